#!/usr/bin/env bash
# ./dev bench summary: rewrites docs/performance.md and the README's figures from the saved results.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"

need python3
exec python3 -m harness.summary
