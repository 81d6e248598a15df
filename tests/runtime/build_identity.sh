#!/bin/bash
# Usage: build_identity.sh CMAKE SCRIPT
# The identity of a build follows the contents of its sources and its toolchain, and nothing else.
set -euo pipefail
cmake=$1 script=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# identity FOLDER TEXT TOOLCHAIN
identity() {
  mkdir -p "$work/$1"
  echo "unchanged" > "$work/$1/a.cpp"
  echo "$2" > "$work/$1/b.cpp"
  printf '%s' "$work/$1/a.cpp;$work/$1/b.cpp" > "$work/list"
  "$cmake" -DSOURCE_LIST="$work/list" -DTOOLCHAIN="$3" -DOUTPUT="$work/out.cpp" -P "$script"
  grep -oE '[0-9a-f]{64}' "$work/out.cpp"
}

first=$(identity here one gcc)
moved=$(identity "some where" one gcc)
edited=$(identity here two gcc)
rebuilt=$(identity here one clang)
[[ $moved == "$first" && $edited != "$first" && $rebuilt != "$first" ]]
