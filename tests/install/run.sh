#!/bin/bash
# Usage: run.sh CASE SOURCE_DIR BUILD_DIR
# Uses tilefft from another project in one of the documented ways.
set -euxo pipefail
source_dir=$2 build_dir=$3
here=$source_dir/tests/install
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

configure() { cmake -G Ninja -S "$here/consumer" -B user -DROUTE="$1" -DFROM="$2" "${@:3}"; }

run_with_pkg_config() {
  # shellcheck disable=SC2046  # The flags are split into words on purpose.
  "$CXX" -std=c++20 "$1" $(pkg-config --cflags --libs tilefft) -o program
  LD_LIBRARY_PATH=$(pkg-config --variable=libdir tilefft) ./program
}

use_installed() {
  cmake --install "$1" --prefix "$work/first" >/dev/null
  mv first prefix
  configure find_package "$work/prefix"
  cmake --build user
  user/consumer

  PKG_CONFIG_PATH=$(dirname "$(find "$work/prefix" -name tilefft.pc)")
  export PKG_CONFIG_PATH
  run_with_pkg_config "$here/consumer.cpp"
}

# Compiling the library again takes minutes, so only a long run does. A short one compiles the
# user's file, and has Ninja check that it has a rule for all the rest.
use_embedded() {
  configure "$@"
  if [[ ${TILEFFT_TEST_DEPTH:-} == long ]]; then
    cmake --build user
    user/consumer
  else
    ninja -C user "$here/consumer.cpp^"
    ninja -C user -n consumer >/dev/null
  fi
}

# Prints a program that runs each C++ example of some pages, in a scope of its own. An example that
# begins with an #include sets things up for those after it.
examples_of() {
  awk 'BEGIN { print "#include <tilefft/tilefft.hpp>\nint main() {" }
    /^```cpp$/ { inside = 1; shared = 0; print "{"; next }
    inside && /^```$/ { inside = 0; if (shared) open++; else print "}"; next }
    inside && /^#include/ { shared = 1; next }
    inside { print }
    END { while (open--) print "}"; print "}" }' "$@"
}

case $1 in
  installed)
    use_installed "$build_dir"
    examples_of "$source_dir/README.md" "$source_dir/docs/usage.md" >examples.cpp
    run_with_pkg_config examples.cpp
    ;;
  shared)
    cmake -G Ninja -S "$source_dir" -B shared -DBUILD_SHARED_LIBS=ON -DTILEFFT_BUILD_TESTS=OFF \
      -DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON
    cmake --build shared
    use_installed shared
    prefix/bin/tilefft devices
    ;;
  subdirectory) use_embedded add_subdirectory "$source_dir" ;;
  fetched)  # From a repository of the working tree, which need not be committed.
    git init --quiet --initial-branch=main repository
    cp -r "$source_dir"/{CMakeLists.txt,cmake,include,src} repository
    git -C repository add .
    git -C repository -c user.name=test -c user.email=test@invalid -c commit.gpgsign=false \
      commit --quiet --message=tree
    use_embedded FetchContent "file://$work/repository"
    ;;
  no_cuda)
    cmake -G Ninja -S "$source_dir" -B plain -DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON \
      -DTILEFFT_BUILD_TESTS=OFF
    ninja -C plain -t commands >commands.txt
    if grep -E 'nvcc|/cuda(-[0-9.]+)?/(include|lib|targets)|libcu' commands.txt; then exit 1; fi
    ;;
  *) exit 2 ;;
esac
