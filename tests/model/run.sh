#!/usr/bin/env bash
# Tests the cycle model's tracer and scheduler, on code whose cost is known.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"

need llvm-19-dev python3
need_arm
LANEFEED_SYSROOT=$(realpath "${LANEFEED_SYSROOT:-$root/build/sysroot}") \
PYTHONPATH=$root/bench:$root/bench/model exec python3 "$root/tests/model/test_model.py" "$@"
