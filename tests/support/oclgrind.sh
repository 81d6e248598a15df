#!/bin/bash
# Usage: oclgrind.sh COMMAND...
# Runs a command with Oclgrind as its only OpenCL device, and fails on a data race or a bad access.
#
# The `oclgrind` launcher preloads its functions, which a library that opens the OpenCL loader at
# run time never sees. So this names Oclgrind to the loader instead.
set -euo pipefail

driver=$(dirname "$(realpath "$(command -v oclgrind)")")/../lib/oclgrind/liboclgrind-rt-icd.so
if [[ ! -f $driver ]]; then
  echo "Oclgrind is missing: install Debian's oclgrind" >&2
  exit 1
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

status=0
OCL_ICD_VENDORS=$driver OCLGRIND_LOG=$work/log OCLGRIND_DATA_RACES=${OCLGRIND_DATA_RACES:-1} \
  OCLGRIND_LOCAL_MEM_SIZE=262144 OCLGRIND_MAX_ERRORS=20 "$@" || status=$?

# Oclgrind reports only in its log, which it creates with the first context.
if [[ ! -f $work/log ]]; then
  echo "The command never used Oclgrind" >&2
  exit 1
fi
cat "$work/log"
[[ $status -eq 0 && ! -s $work/log ]]
