#!/usr/bin/env bash
# Takes Lanefeed into other projects in each documented way, and runs what they build. These builds
# are unoptimized, since it is the packaging that is under test.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"
need_libraries
need git pkg-config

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

check_install() {
  cmake -S "$root" -B install -DLANEFEED_BUILD_TESTS=OFF -DLANEFEED_BUILD_BENCH=OFF
  cmake --install install --prefix "$work/before"
  mv before prefix
}

check_add_subdirectory() {
  cmake -S "$root/tests/package" -B subdirectory -DWAY=subdirectory
  cmake --build subdirectory --parallel "$cpus"
  subdirectory/consumer photos/grey/0.jpg
}

check_find_package() {
  cmake -S "$root/examples" -B examples -DCMAKE_PREFIX_PATH="$work/prefix"
  cmake --build examples --parallel "$cpus"
  own_loader_works examples/own_loader
  links_no_codec examples/own_loader
  says "the label is now" examples/own_decoder
  says "1 images; the first has label 0" examples/training_loop photos
}

# Without libjpeg, which the kernels do not need.
check_fetch_content() {
  mkdir repository
  cp -R "$root"/{CMakeLists.txt,cmake,include} repository
  git -C repository init --quiet --initial-branch main
  git -C repository add .
  git -C repository -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false \
    commit --quiet --message "The working tree"
  cmake -S "$root/tests/package" -B fetch -DWAY=fetch -DURL="file://$work/repository" \
    -DCMAKE_DISABLE_FIND_PACKAGE_JPEG=ON
  cmake --build fetch --parallel "$cpus"
  own_loader_works fetch/own_loader
  links_no_codec fetch/own_loader
}

check_pkg_config() {
  # By a relative path, since pkg-config's words cannot hold the space in this folder's name.
  export PKG_CONFIG_PATH=prefix/share/pkgconfig
  local flags
  read -ra flags <<<"$CXXFLAGS $(pkg-config --cflags --libs lanefeed)"
  "${CXX:-c++}" -std=c++17 -I "$root/tests" "$root/tests/package/consumer.cpp" "${flags[@]}" -o plain
  ./plain photos/grey/0.jpg
  pkg-config --libs lanefeed-kernels >libraries
  grep -- -lhwy libraries
  ! grep -E 'jpeg|png|webp' libraries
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

passed=0
for check in install add_subdirectory find_package fetch_content pkg_config missing_dependencies; do
  # As a job, since `set -e` does not hold in a function whose status is tested.
  "check_$check" >log 2>&1 &
  if ! wait $!; then
    cat log >&2
    die "package: $check failed"
  fi
  echo "package: $check works"
  passed=$((passed + 1))
done
echo "$passed passed, 0 failed"
