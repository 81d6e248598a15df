#!/bin/bash
# Usage: exports.sh LIBRARY SONAME HEADER PREFIX
# The library has that soname, and exports what the header declares with that prefix, and no more.
set -euo pipefail
library=$1 soname=$2 header=$3 prefix=$4

readelf --dynamic "$library" | grep -F "Library soname: [$soname]"
declared=$("$CC" -E -P "$header" | tr -d '\n' | tr ';' '\n' | grep -v typedef |
  grep -oP "\\b$prefix\\w+(?= ?[(\\[])" | sort -u)
exported=$(nm --dynamic --defined-only --format=just-symbols "$library" | sort)
diff <(echo "$declared") <(echo "$exported")
