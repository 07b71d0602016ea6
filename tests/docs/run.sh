#!/usr/bin/env bash
# Checks the manual against the code. tests/python runs its Python, and tests/package the commands
# and the CMake project of docs/building.md.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"
need python3

build release lanefeed-load
python3 "$root/tests/docs/check.py" "$cpus"
