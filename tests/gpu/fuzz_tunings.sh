#!/usr/bin/env bash
# Builds fuzz_tunings.cpp with Clang, and runs it. Usage: fuzz_tunings.sh WORK_FOLDER SECONDS
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
mkdir -p "$1/corpus"
cd "$1"
printf 'tilefft tunings 1\ndevice\ttransform\t%s %s\n' \
  'cut passes=2 cut padded=64 factors=8x8 launch threads=32 resident=2 piece_kib=1 lag_kib=1 prefetch' \
  'stream_in stream_out tile widths=1x2 copy_in copy_out chained paired axis rader radices=4x4' >corpus/seed
clang++ -std=c++20 -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover \
  -I"$root/include" -I"$root/src" "$root/tests/gpu/fuzz_tunings.cpp" \
  "$root/src/gpu/tuning_file.cpp" "$root/src/gpu/schedule/recipe.cpp" \
  "$root"/src/support/os/posix/{environment,locked_file}.cpp -o fuzz_tunings
./fuzz_tunings corpus -max_total_time="$2" -max_len=512 -malloc_limit_mb=64 -timeout=10
