#!/usr/bin/env bash
# ./dev test wheel, or run.sh [native] [arm] [git]
#
# Installs the package as users do, each way into a new environment outside the checkout, and runs
# job.py and lanefeed-load there. `git` builds the last commit, so it does not see uncommitted
# changes. $LANEFEED_WHEEL, with one way, names a wheel for Python 3.12 that is built already.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
source "$here/../../scripts/common.sh"
source "$root/scripts/wheel-manylinux.sh"

python=$("$root/dev" python -c 'import sys; print(sys.executable)')
given=${LANEFEED_WHEEL:+$(realpath -e "$LANEFEED_WHEEL")}
photos=$root/tests/interface/stored/photos
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp "$here"/{job,formats}.py .
pip=(-m pip install --quiet --disable-pip-version-check --no-compile --root-user-action ignore)

make_wheel() { if [[ $given ]]; then echo "$given"; else PYTHON=$python "$root/dev" wheel "$@"; fi; }

# check_program COMMAND...
check_program() {
  "$@" --doctor | grep -E '^instructions +(avx2|neon_dot)'
  "$@" --check "$photos" | grep "4 load, 0 bad"
  "$@" "$photos" --batch-size 2 --epochs 2 --json | grep -q '"epochs"'
}

# beside_torch FOLDER PACKAGE: a new environment sees the conda one's torch, which would take
# gigabytes from PyPI.
beside_torch() {
  "$python" -m venv --system-site-packages "$1"
  "$1/bin/python" "${pip[@]}" --ignore-installed --no-deps pillow "$2"
  "$1/bin/python" job.py torch
  check_program "$1/bin/lanefeed-load"
}

# on_old_system MACHINE WHEEL [EMULATOR...]: under glibc 2.28's own loader, which sees none of this
# system's libraries, with a Python that has no image library beside it.
on_old_system() {
  local bare=$scratch/bare-$1 site=$scratch/site-$1 name
  [[ $2 == *-manylinux_2_28_$1.whl ]] || die "$2 is not a manylinux_2_28 wheel for $1"
  use_compiler "$1"
  local run=("${@:3}" "$system/lib64/ld-$glibc.so" --inhibit-cache
    --library-path "$system/lib64:$bare/lib")
  CONDA_OVERRIDE_GLIBC=$glibc from_conda_forge "$bare" --platform "linux-${1#x86_}" \
    python=3.12 libstdcxx
  if compgen -G "$bare/lib/lib@(hwy|sleef|jpeg|png|webp|z-ng)*"; then die "$bare is not bare"; fi
  local install=("$python" "${pip[@]}" --target "$site" --only-binary :all:
    --platform "manylinux_2_28_$1" --platform "manylinux2014_$1")
  "${install[@]}" "$2"
  for name in libhwy libjpeg-turbo libpng libwebp zlib-ng sleef libstdc++ nanobind; do
    compgen -G "$site/lanefeed-*/licenses/bundled/$name" >/dev/null || die "no licence of $name"
  done

  local old_python=(env PYTHONPATH="$site" "${run[@]}" "$bare/bin/python3.12")
  "${old_python[@]}" -c 'import os; print(os.confstr("CS_GNU_LIBC_VERSION"))' | grep -x "glibc $glibc"
  "${old_python[@]}" job.py
  check_program "${run[@]}" "$site/lanefeed/bin/lanefeed-load"
  "${install[@]}" pillow
  "${old_python[@]}" formats.py
}

check_native() {
  local wheel
  wheel=$(make_wheel)
  on_old_system "$(uname -m)" "$wheel"
  beside_torch native "$wheel"
  if [[ $(uname -m) == x86_64 ]]; then
    use_libraries x86_64 3.12
    "$gnu-gcc" -O2 -isystem "$libraries/include" "$here/filters_test.c" -o filters_test
    ./filters_test
  fi
}

check_arm() {
  local wheel
  need qemu-user
  wheel=$(make_wheel arm)
  on_old_system aarch64 "$wheel" qemu-aarch64 -cpu neoverse-n1
}

check_git() {
  need git g++ libhwy-dev libsleef-dev libjpeg-dev libpng-dev libwebp-dev
  beside_torch from-git "git+file://$root"
}

shopt -s extglob
(($#)) || set -- native arm git
for way in "$@"; do
  [[ $way =~ ^(native|arm|git)$ ]] || die "there is no way '$way': choose from native, arm, git"
  say "wheel: $way"
  "check_$way"
done
echo "wheel: $# passed, 0 failed"
