#!/usr/bin/env bash
# ./dev build [PRESET [TARGET...]]
set -euo pipefail
source "$(dirname "$0")/common.sh"

build "${@:-release}"
