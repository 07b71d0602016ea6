#!/usr/bin/env bash
# Runs the tests of `compile` and `accelerate` on the oldest torch, torchvision, timm and Pillow that
# the manual names. The python suite has the newest. Arguments go to pytest.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"
source "$root/scripts/python-package.sh"

oldest=$root/build/oldest
if [[ ! -f $oldest/done ]]; then
  rm -rf "$oldest"
  from_conda_forge "$oldest/conda" python=3.12 'pytorch=2.5.*=cpu*' 'torchvision=0.20.*=cpu*' pip
  "$oldest/conda/bin/python" -m pip install --quiet --root-user-action ignore --no-deps \
    --only-binary :all: --target "$oldest/site" pillow==11.0.0 timm==1.0.20 >&2
  touch "$oldest/done"
fi
use_python_package
cd "$root"
PYTHONPATH=$oldest/site:$PYTHONPATH "$oldest/conda/bin/python" -m pytest --quiet \
  -p no:cacheprovider tests/python/test_{compile,any_data_set,accelerate}.py "$@"
