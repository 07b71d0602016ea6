#!/usr/bin/env bash
# ./dev bench model [resize|augment] [FLAGS]: the kernels' modelled cost on Arm, beside the peers'.
# One page has resize, flip and collate, and the other colour, blurs and warps. By default, both.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"

need llvm-19-dev python3 python3-pip
configure arm
LANEFEED_SYSROOT=$(realpath "${LANEFEED_SYSROOT:-$root/build/sysroot}")
export LANEFEED_SYSROOT

python=$root/build/arm-python
if [[ ! -f $python/done ]]; then
  say "unpacking an arm64 Python, and the peers' wheels"
  source "$root/toolchains/private-apt.sh"
  private_apt install --yes --download-only --no-install-recommends python3
  mkdir -p "$python"
  for archive in "$work"/cache/archives/*.deb; do dpkg-deb -x "$archive" "$python"; done
  version=$(readlink "$python/usr/bin/python3")
  python3 -m pip install --quiet --upgrade --no-deps --only-binary :all: --target "$python/wheels" \
    --python-version "${version#python}" --platform manylinux_2_28_aarch64 \
    --platform manylinux2014_aarch64 'pillow==13.*' pic-scale >&2
  touch "$python/done"
fi

export PYTHONPATH=$PYTHONPATH:$root/bench/peers:$root/bench/augment_kernels
run_resize() { build arm trace-kernels && python3 "$root/bench/model/kernels.py" "$@"; }
run_augment() { build arm trace-augment && python3 "$root/bench/model/augment.py" "$@"; }

if [[ ${1:-} == resize || ${1:-} == augment ]]; then
  "run_$1" "${@:2}"
else
  status=0
  run_resize "$@" || status=$?
  run_augment "$@" || status=$?
  exit $status
fi
