#!/usr/bin/env bash
# ./dev test upgrade: runs the examples and tests of release 0.1.0, unchanged, against this checkout.
# They load the states and the index file that it stored. It needs the repository's history, and
# downloads a model from Hugging Face.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
source "$here/../../scripts/common.sh"
source "$root/scripts/python-package.sh"
source "$root/tests/support/checks.sh"

release=b14ff30
build release
use_python_package

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
git -C "$root" archive --prefix=old/ $release README.md docs examples pyproject.toml tests | tar -x
photos=$work/old/tests/interface/stored/photos

check_cpp_examples() {
  cmake --install "$root/build/release" --prefix prefix
  cmake -S old/examples -B examples -G Ninja -DCMAKE_PREFIX_PATH="$work/prefix"
  cmake --build examples --parallel "$cpus"
  # (120 / 255 - 0.485) / 0.229
  examples/own_loader | grep "first value is -0.0629"
  examples/own_decoder | grep "the label is now"
  examples/training_loop "$photos" | grep "4 images"
}

# One check differs: the default of the index's budget was 1 GiB.
check_cpp_interface() {
  c++ -std=c++17 -DLANEFEED_DECLARATIONS_ONLY -DLANEFEED_TEST_SOURCE_DIR="\"$work/old/tests\"" \
    -I"$root/include" -Iold/tests old/tests/interface/*.cpp old/tests/support/main.cpp \
    "$root/build/release/liblanefeed_compiled.a" -pthread -l{hwy,sleef,jpeg,png,webpdemux,webp} \
    -o interface
  ./interface >said || true
  cat said
  grep -F 'ERROR' said | grep -F 'index.max_bytes == 1 << 30'
  grep -E 'assertions:.* passed \| +1 failed' said
  grep -E 'test cases:.* passed \| +1 failed' said
}

check_python_examples() {
  local way
  for way in torch accelerate lanefeed; do
    "$root/dev" python old/examples/python/imagenet_loop.py "$photos" $way --batch-size 4 --steps 3 |
      grep images_per_second
  done
  "$root/dev" python old/examples/python/timm_evaluation.py "$photos" --model resnet18.a1_in1k \
    --batch-size 2
}

check_python_tests() {
  cd old
  export PYTHONPATH=$here:$PYTHONPATH
  local pytest=(-B -m pytest --quiet -p no:cacheprovider -p outdated)
  "$root/dev" python 13 "${pytest[@]}"
  "$root/dev" python 12 "${pytest[@]}" -m either_pillow
}

run_checks upgrade cpp_examples cpp_interface python_examples python_tests
