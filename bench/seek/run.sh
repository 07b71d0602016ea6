#!/usr/bin/env bash
# ./dev bench seek [PHOTOS] [--rounds N] [--page FILE]   the seek index, beside the peers
# ./dev bench seek model [PHOTOS] [--page FILE]          its modelled cost on Arm
#
# PHOTOS, a folder of class folders, defaults to $LANEFEED_TEST_DATA/imagenet-250. DALI is installed
# on first use, in $LANEFEED_DALI_ENV or build/dali.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"

model=
if [[ ${1:-} == model ]]; then
  model=yes
  shift
fi
if [[ ${1:--} == -* ]]; then
  [[ -n ${LANEFEED_TEST_DATA:-} ]] || die "give a folder of photos, or set LANEFEED_TEST_DATA"
  set -- "$LANEFEED_TEST_DATA/imagenet-250" "$@"
fi

if [[ $model ]]; then
  need llvm-19 python3
  build arm trace-seek
  LANEFEED_SYSROOT=$(realpath "${LANEFEED_SYSROOT:-$root/build/sysroot}") \
  PYTHONPATH=$root/bench/model exec python3 "$root/bench/seek/seek_model.py" \
    "$root/build/arm/bin/trace-seek" --page "$root/docs/performance/seek-index-arm.md" "$@"
fi

dali=${LANEFEED_DALI_ENV:-$root/build/dali}
if [[ ! -x $dali/bin/python ]]; then
  conda=$(command -v micromamba || command -v mamba || command -v conda) ||
    die "this needs micromamba, mamba or conda on PATH, to get DALI from conda-forge"
  "$conda" create --yes --quiet --prefix "$dali" --override-channels --channel conda-forge \
    nvidia-dali-python >&2
fi
build release lanefeed-load
PYTHONPATH=$root/bench:$root/bench/recipe exec "$root/dev" python "$root/bench/seek/seek_speed.py" \
  "$root/build/release/bin/lanefeed-load" "$dali/bin/python" \
  --page "$root/docs/performance/seek-index.md" "$@"
