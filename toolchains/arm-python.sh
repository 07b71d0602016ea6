#!/usr/bin/env bash
# Unpacks the distribution's arm64 Python, with its headers, into $LANEFEED_ARM_PYTHON or
# build/arm-python, and prints that folder. Like make-sysroot.sh, it needs no root.
set -euo pipefail

here=$(dirname "$(realpath "$0")")
target=$(realpath -m "${LANEFEED_ARM_PYTHON:-$here/../build/arm-python}")
if [[ ! -f $target/.done ]]; then
  version=$(/usr/bin/python3 -c 'import sysconfig; print(sysconfig.get_python_version())')
  echo "Unpacking Python $version for arm64, into $target" >&2
  source "$here/private-apt.sh"
  private_apt install --yes --download-only --no-install-recommends \
    "python$version" "libpython$version-dev"
  mkdir -p "$target"
  for archive in "$work"/cache/archives/*.deb; do dpkg-deb -x "$archive" "$target"; done
  touch "$target/.done"
fi
echo "$target"
