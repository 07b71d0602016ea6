#!/usr/bin/env bash
# ./dev test wheel, or run.sh [native] [git] [arm]
#
# Installs the package as users do, each way into a new environment outside the checkout, and runs
# job.py there. `git` builds the last commit, so it does not see uncommitted changes.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
source "$here/../../scripts/common.sh"

need python3-dev python3-venv
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp "$here/job.py" .
pip=(-m pip install --quiet --disable-pip-version-check)

# A new environment that sees the conda one's torch, which would take gigabytes from PyPI.
beside_torch() {
  "$root/dev" python -m venv --system-site-packages "$1"
  "$1/bin/python" "${pip[@]}" --ignore-installed --no-deps pillow
}

check_native() {
  local wheel library
  beside_torch native
  wheel=$(PYTHON=$("$root/dev" python -c 'import sys; print(sys.executable)') "$root/dev" wheel)
  native/bin/python "${pip[@]}" "$wheel"
  for library in sleef jpeg png16 webp; do
    ldd native/lib/python*/site-packages/lanefeed/_core*.so | grep "lib$library-.*lanefeed.libs" ||
      die "the wheel does not carry lib$library"
  done
  native/bin/python job.py torch
}

check_git() {
  beside_torch from-git
  from-git/bin/python "${pip[@]}" "git+file://$root"
  from-git/bin/python job.py torch
}

check_arm() {
  local wheel target version libraries
  wheel=$("$root/dev" wheel arm)
  target=$("$root/toolchains/arm-python.sh")
  version=$(/usr/bin/python3 -c 'import sysconfig; print(sysconfig.get_python_version())')
  /usr/bin/python3 -m venv installer
  installer/bin/python "${pip[@]}" --target arm --no-compile --only-binary :all: \
    --platform manylinux_2_28_aarch64 --platform "$(basename "${wheel##*[-.]manylinux}" .whl | sed 's/^/manylinux/')" "$wheel"
  # The sysroot is not among them, so the wheel must bring its own codecs.
  libraries=/usr/aarch64-linux-gnu/lib:$target/usr/lib/aarch64-linux-gnu:$target/lib/aarch64-linux-gnu
  qemu-aarch64 -L /usr/aarch64-linux-gnu -cpu neoverse-n1 -E "LD_LIBRARY_PATH=$libraries" \
    -E "PYTHONHOME=$target/usr" -E PYTHONPATH=arm "$target/usr/bin/python$version" job.py
}

(($#)) || set -- native git arm
for way in "$@"; do
  declare -F "check_$way" >/dev/null || die "there is no way '$way': choose from native, git, arm"
  say "wheel: $way"
  "check_$way"
done
echo "wheel: $# passed, 0 failed"
