#!/bin/bash
# Usage: expect_errors.sh SOURCE COMPILER [OPTION...]
# Fails unless the words of each "// error:" comment in SOURCE are in one of the compiler's errors.
set -uo pipefail

source=$1
shift
errors=$("$@" -fsyntax-only "$source" 2>&1 | grep 'error: ')
status=0
count=0
while read -r words; do
  count=$((count + 1))
  if ! grep -qF -- "$words" <<<"$errors"; then
    echo "No error says: $words"
    status=1
  fi
done < <(sed -n 's|^ *// error: ||p' "$source")

echo "$count errors expected"
[[ $status -eq 0 && $count -gt 0 ]]
