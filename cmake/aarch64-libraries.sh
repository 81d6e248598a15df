#!/bin/sh
# Usage: cmake/aarch64-libraries.sh FOLDER
# Unpacks Debian's arm64 builds of the tests' libraries there. It installs nothing on the system.
set -eu

folder=$(realpath -m "${1:?usage: cmake/aarch64-libraries.sh FOLDER}")
[ ! -d "$folder" ] || exit 0

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir -p lists/partial
set -- -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User= \
  -o Dir::State::Lists="$work/lists" -o Dir::State::status=/dev/null -o Dir::Cache="$work"
apt-get "$@" update
apt-get "$@" download libfftw3-dev libgtest-dev libgmock-dev
for package in *.deb; do dpkg-deb --extract "$package" unpacked; done
mkdir -p "$(dirname "$folder")"
mv unpacked "$folder"
