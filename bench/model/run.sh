#!/usr/bin/env bash
# ./dev bench model [PART] [FLAGS]: the modelled cost on Arm, beside the peers'. Each part has a page:
#   accuracy  the model of the x86 build, against measured time
#   samples   whole samples
#   resize    resize, flip and collate
#   augment   colour, blurs and warps
# By default it runs them all.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"

need llvm-19-dev python3 python3-pip git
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
model() { python3 "$root/bench/model/$1.py" "${@:2}"; }
run_accuracy() {
  build release trace-{kernels,augment,seek,sample,to-tensor} time-clock && model accuracy "$@"
}
run_samples() { build arm trace-sample trace-to-tensor && model samples "$@"; }
run_resize() { build arm trace-kernels && model kernels "$@"; }
run_augment() { build arm trace-augment && model augment "$@"; }

parts=(accuracy samples resize augment)
if [[ " ${parts[*]} " == *" ${1:-} "* ]]; then
  "run_$1" "${@:2}"
  exit
fi
for flag in "$@"; do
  [[ $flag =~ ^--(print-only|check)$ ]] || die "name a part before $flag: one of ${parts[*]}"
done
failed=()
for part in "${parts[@]}"; do "run_$part" "$@" || failed+=("$part"); done
((${#failed[@]} == 0)) || die "these parts of the model failed, or missed a target: ${failed[*]}"
