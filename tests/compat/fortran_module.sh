#!/bin/bash
# Usage: fortran_module.sh MODULE_SOURCE C_LIBRARY
set -euxo pipefail
here=$(realpath "$(dirname "$0")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

gfortran -std=f2018 -O2 -Wall -Wextra -Werror "$1" "$here/fortran_module.f90" "$2" -o program
TILEFFT_DEVICE=cpu LD_LIBRARY_PATH=$(dirname "$2") ./program
