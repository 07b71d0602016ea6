#!/usr/bin/env bash
# Checks the manual against the code. tests/python runs its Python, tests/package the commands and
# CMake projects for C++ users, and tests/bundle the commands for Arm hosts.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"
need python3

build release lanefeed-load
python3 "$root/tests/docs/check.py" "$cpus"
