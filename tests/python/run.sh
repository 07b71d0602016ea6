#!/usr/bin/env bash
# Builds the wheel, and tests it beside CPU torch and PyPI's Pillow. Arguments go to pytest.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"
source "$root/scripts/python-package.sh"

use_python_package
cd "$root"
pytest=(-m pytest --quiet -p no:cacheprovider)
./dev python 13 "${pytest[@]}" "$@"
(($#)) || ./dev python 12 "${pytest[@]}" -m either_pillow
