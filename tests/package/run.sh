#!/usr/bin/env bash
# Takes Lanefeed into other projects in each documented way, and runs what they build. Most builds
# are unoptimized, since it is the packaging that is under test.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"
source "$root/tests/support/checks.sh"
need_libraries
need git pkg-config libopencv-core-dev
# For check_program, and before the flags below can reach it. The native suite has built it already.
build release lanefeed-load

work=$(mktemp -d "${TMPDIR:-/tmp}/lanefeed package.XXXXXX")
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir -p photos/grey
export CXXFLAGS="-Wall -Wextra -Wpedantic -Werror"
# Keeps every library on the link line, used or not, where readelf can see it.
export LDFLAGS=-Wl,--no-as-needed
export CMAKE_GENERATOR=Ninja

# says TEXT COMMAND...: the command succeeds, and prints the text.
says() { "${@:2}" >said && grep -F -- "$1" said; }

# stops_with TEXT CMAKE_ARGUMENTS...: configuring fails, and prints the text.
stops_with() {
  rm -rf stopped
  if cmake -B stopped "${@:2}" >said 2>&1; then return 1; fi
  cat said
  tr -s ' \n' ' ' <said | grep -F -- "$1"
}

links_no_codec() {
  readelf -d "$1" >needed
  grep libhwy needed
  ! grep -E 'jpeg|png|webp' needed
}

# (120 / 255 - 0.485) / 0.229
own_loader_works() { says "first value is -0.0629" "$1"; }

training_loop_works() { says "1 images; the first has label 0" "$1" photos; }

check_install() {
  mkdir repository
  cp -R "$root"/{CMakeLists.txt,LICENSE,cmake,include,toolchains} repository
  (cd repository && HOME=$work follow building.md 'cmake --install')
  rm -r repository/build
  mv .local prefix
  ln -s prefix .local
}

# Installs the checkout's own build, which saves compiling the library once more.
check_program() {
  [[ ! -e prefix/bin ]]
  cmake --install "$root/build/release" --prefix installed
  mv installed moved
  says "4 load, 0 bad" moved/bin/lanefeed-load --check "$root/tests/interface/stored/photos"

  # The manual's way, as a dry run. It needs no Google Benchmark, and installs the program or fails.
  cp -R "$root/tools" repository
  documented building.md sh LANEFEED_BUILD_TOOLS |
    sed -e 's/cmake -S/cmake -DCMAKE_DISABLE_FIND_PACKAGE_benchmark=ON -S/' \
      -e 's/--target install/--target help/' >tools.sh
  (cd repository && HOME=$work/unbuilt bash -e ../tools.sh) >said
  grep '^lanefeed-load:' said
  if cmake --install repository/build/tools >said 2>&1; then return 1; fi
  tr -s ' \n' ' ' <said | grep 'INSTALL cannot find .*/bin/lanefeed-load'
  rm -r repository/{build,tools}
}

check_add_subdirectory() {
  cmake -S "$root/tests/package" -B subdirectory -DWAY=subdirectory
  cmake --build subdirectory --parallel "$cpus"
  subdirectory/consumer photos/grey/0.jpg
}

check_find_package() {
  cmake -S "$root/examples" -B examples -DCMAKE_PREFIX_PATH="$work/prefix"
  cmake --build examples --parallel "$cpus" --target own_loader own_decoder opencv_letterbox
  own_loader_works examples/own_loader
  links_no_codec examples/own_loader
  says "the label is now" examples/own_decoder
  for channels in 3 4; do
    says "$channels channels: RGB 1.00 0.40 0.20, margin 0.45, box 100x80 at (200, 120)" \
      examples/opencv_letterbox
  done
}

# The project of docs/own-loader.md, whose CMakeLists.txt is also the one in docs/building.md.
check_compiled_once() {
  mkdir -p once/imagenet
  cp -R "$root/tests/interface/stored/photos" once/imagenet/train
  documented own-loader.md cmake find_package >once/CMakeLists.txt
  documented building.md cmake find_package | diff - once/CMakeLists.txt
  documented own-loader.md cpp 'train.run(' >once/main.cpp
  documented own-loader.md sh build/main | sed 's/TYPE=Release/TYPE=None/' >once/build.sh
  (cd once && HOME=$work bash -e build.sh) >said
  documented own-loader.md output 'hit rate' | diff - <(tail -n 4 said)

  cp "$root/examples/training_loop.cpp" once/main.cpp
  cmake --build once/build --parallel "$cpus"
  training_loop_works once/build/main
}

# Without libjpeg, which the kernels do not need.
check_fetch_content() {
  git -C repository init --quiet --initial-branch main
  git -C repository add .
  git -C repository -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false \
    commit --quiet --message "The working tree"
  cmake -S "$root/tests/package" -B fetch -DWAY=fetch -DURL="file://$work/repository" \
    -DCMAKE_DISABLE_FIND_PACKAGE_JPEG=ON -DCMAKE_CXX_FLAGS="$CXXFLAGS -ffast-math"
  says "-O2 -fno-fast-math" cmake --build fetch --parallel "$cpus" --verbose
  own_loader_works fetch/own_loader
  links_no_codec fetch/own_loader
}

check_pkg_config() {
  cp "$root/examples/training_loop.cpp" main.cpp
  # By a relative path, since pkg-config's words cannot hold the space in this folder's name.
  HOME=. follow building.md pkg-config
  training_loop_works ./main
  PKG_CONFIG_PATH=prefix/share/pkgconfig pkg-config --libs lanefeed-kernels >libraries
  grep -- -lhwy libraries
  ! grep -E 'jpeg|png|webp' libraries
}

# A project that asks for the first release gets this one, under the version that the headers have.
check_versions() {
  local version installed=(-S "$root/tests/package" -DCMAKE_PREFIX_PATH="$work/prefix" -DWAY=lanefeed)
  version=$(awk '$2 ~ /^LANEFEED_VERSION_/ { print $3 }' prefix/include/lanefeed/core/config.hpp |
    paste -sd .)
  says "Lanefeed is at $version." cmake -B versions "${installed[@]}" -DASKED=0.1
  if cmake -B versions "${installed[@]}" -DASKED=99 >said 2>&1; then return 1; fi
  grep 'requested version "99"' said
  PKG_CONFIG_PATH=prefix/share/pkgconfig pkg-config --print-errors --exists \
    lanefeed{,-kernels}' >= 0.1' "lanefeed = $version"
}

check_missing_dependencies() {
  local no_headers=(-DCMAKE_FIND_ROOT_PATH="$work/photos" -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY)
  local installed=(-S "$root/tests/package" -DCMAKE_PREFIX_PATH="$work/prefix")
  stops_with "Highway: install libhwy-dev" -S "$root" "${no_headers[@]}" -DLANEFEED_WITH_WEBP=ON
  for package in libsleef-dev libjpeg-dev libwebp-dev doctest-dev; do grep "$package" said; done
  if grep libpng-dev said; then return 1; fi
  stops_with "install libsleef-dev" "${installed[@]}" -DWAY=kernels "${no_headers[@]}"
  stops_with "install libjpeg-dev" "${installed[@]}" -DWAY=lanefeed -DCMAKE_DISABLE_FIND_PACKAGE_JPEG=ON
  cmake -B kernels "${installed[@]}" -DWAY=kernels -DCMAKE_DISABLE_FIND_PACKAGE_JPEG=ON
}

check_old_dependencies() {
  mkdir -p old/hwy
  printf '#define HWY_%s\n' 'MAJOR 0' 'MINOR 16' 'PATCH 0' >old/hwy/highway.h
  printf '#define SLEEF_VERSION_%s\n' 'MAJOR 3' 'MINOR 3' 'PATCHLEVEL 1' >old/sleef.h
  printf '#define PNG_LIBPNG_VER_%s\n' 'MAJOR   1' 'MINOR   5' 'RELEASE 13' >old/png.h
  stops_with "Highway 1.0.3 or later, not 0.16.0" -S "$root" \
    -D{LANEFEED_HWY,LANEFEED_SLEEF,PNG_PNG}_INCLUDE_DIR="$work/old"
  grep "SLEEF 3.4 or later, not 3.3.1" said
  grep "libpng 1.6.3 or later, not 1.5.13" said
}

run_checks package install program add_subdirectory find_package compiled_once fetch_content \
  pkg_config versions missing_dependencies old_dependencies
