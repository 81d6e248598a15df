#!/bin/bash
# Usage: installed.sh SOURCE_DIR BUILD_DIR MPIEXEC
# Builds the first example of docs/guide/mpi.md against an install, as it says to, and runs it.
set -euxo pipefail
page=$1/docs/guide/mpi.md
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cmake --install "$2" --prefix "$work/prefix" >/dev/null
cd "$work"

first_block() { awk -v fence="\`\`\`$1" '$0 == fence { inside = 1; next } inside && /^```/ { exit } inside' "$page"; }
first_block cpp >app.cpp
{
  echo 'cmake_minimum_required(VERSION 3.25)'
  echo 'project(app LANGUAGES CXX)'
  first_block cmake
} >CMakeLists.txt
cmake -G Ninja -B user -DCMAKE_PREFIX_PATH="$work/prefix"
cmake --build user
"$3" -n 2 user/app | grep -x 'The sum is 262144.'
