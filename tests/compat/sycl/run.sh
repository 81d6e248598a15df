#!/bin/bash
# Usage: run.sh sycl_tests|sycl_overhead|opencl_tests
# Runs a program on Intel's OpenCL for CPUs. DPC++ builds the first two, against the tilefft in
# build/. Both come from conda-forge, into SYCL_PREFIX. opencl_tests stands for the tests in build/
# that take any OpenCL device, since that compiler has faults of its own.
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

on_intel() {
  LD_LIBRARY_PATH=$toolchain/lib OCL_ICD_VENDORS=$toolchain/etc/OpenCL/vendors \
    XDG_CACHE_HOME=$work/cache timeout 900 "$@"
}

if [[ $1 == opencl_tests ]]; then
  export TILEFFT_TEST_DEVICE=opencl:0 TILEFFT_TEST_DEPTH=light TILEFFT_TUNINGS=off
  for program in api opencl_memory gpu_exit; do
    on_intel "build/tests/${program}_tests" --gtest_brief=1
  done
  exit
fi

cmake --install build --prefix "$work/tilefft" >/dev/null
cmake -G Ninja -S tests/compat/sycl -B "$work/user" --log-level=WARNING \
  -DCMAKE_CXX_COMPILER="$toolchain/bin/icpx" -DCMAKE_PREFIX_PATH="$work/tilefft"
cmake --build "$work/user" --target "$1"
on_intel "$work/user/$1"
