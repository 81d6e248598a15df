#!/bin/bash
# Usage: run.sh sycl_tests|sycl_overhead
# Builds that program with DPC++, against the tilefft in build/, and runs it on Intel's OpenCL for
# CPUs. Both come from conda-forge, into SYCL_PREFIX.
set -euo pipefail
cd "$(dirname "$0")/../../.."
work=$PWD/build-sycl
toolchain=${SYCL_PREFIX:-$work/toolchain}

if [[ ! -x $toolchain/bin/icpx ]]; then
  if ! command -v micromamba >/dev/null; then
    echo "micromamba is needed, to install DPC++ from conda-forge" >&2
    exit 1
  fi
  echo "Installing DPC++ (3.4 GB) in $toolchain"
  micromamba create --yes --quiet --prefix "$toolchain" --override-channels --channel conda-forge \
    dpcpp_linux-64=2025.3.2 intel-opencl-rt=2025.3.2
fi

cmake --install build --prefix "$work/tilefft" >/dev/null
cmake -G Ninja -S tests/compat/sycl -B "$work/user" --log-level=WARNING \
  -DCMAKE_CXX_COMPILER="$toolchain/bin/icpx" -DCMAKE_PREFIX_PATH="$work/tilefft"
cmake --build "$work/user" --target "$1"
LD_LIBRARY_PATH=$toolchain/lib OCL_ICD_VENDORS=$toolchain/etc/OpenCL/vendors \
  XDG_CACHE_HOME=$work/cache timeout 900 "$work/user/$1"
