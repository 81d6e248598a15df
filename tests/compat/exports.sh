#!/bin/bash
# Usage: exports.sh LIBRARY SONAME HEADER PREFIX
# The library has that soname, and exports what the header declares with that prefix, and no more.
# One that stands in for FFTW also exports its Fortran calls, and 3.3.11's copy_plan.
set -euo pipefail
library=$1 soname=$2 header=$3 prefix=$4

exports_of() { nm --dynamic --defined-only --format=just-symbols "$@"; }

readelf --dynamic "$library" | grep -F "Library soname: [$soname]"
wanted=$("$CC" -E -P -I"$(dirname "$header")" "$header" | tr -d '\n' | tr ';' '\n' | grep -v typedef |
  grep -oP "\\b$prefix\\w+(?= ?[(\\[])")
if [[ $prefix == fftw* ]]; then
  wanted+=$'\n'${prefix}copy_plan
  for fftw in "${soname%%.*}"{,_threads}.so; do
    wanted+=$'\n'$(exports_of "$("$CC" -print-file-name="$fftw")" | grep '^[ds]fftw_')
  done
fi
diff <(sort -u <<<"$wanted") <(exports_of "$library" | sort)
