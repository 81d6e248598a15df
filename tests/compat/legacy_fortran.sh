#!/bin/bash
# Usage: legacy_fortran.sh DROP_IN_FOLDER FFTW_INCLUDE_DIR
# A Fortran program that was linked with FFTW passes on that, and then on the drop-in.
set -euxo pipefail
here=$(realpath "$(dirname "$0")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

gfortran -I"$2" "$here/legacy_fortran.f90" -lfftw3_threads -lfftw3 -lfftw3f -o program
./program >theirs.txt
if grep tilefft theirs.txt; then exit 1; fi
LD_LIBRARY_PATH=$1 ./program | grep tilefft
