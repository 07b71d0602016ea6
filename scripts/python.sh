#!/usr/bin/env bash
# ./dev python [12|13] ARGUMENTS
#
# The Python of the conformance scripts and the peer benchmarks: CPU builds of torch and
# torchvision from conda-forge, and one of PyPI's two Pillow wheels, which are the reference for
# the bytes. It is made on first use, in $LANEFEED_PYTHON_ENV or build/python.
set -euo pipefail
source "$(dirname "$0")/common.sh"

environment=$(realpath -m "${LANEFEED_PYTHON_ENV:-$root/build/python}")
python=$environment/conda/bin/python
pillow=13
if [[ ${1:-} == 12 || ${1:-} == 13 ]]; then
  pillow=$1
  shift
fi

if [[ ! -f $environment/conda.done ]]; then
  say "making a Python environment in $environment"
  rm -rf "$environment/conda"
  from_conda_forge "$environment/conda" python=3.12 pytorch-cpu 'torchvision=*=cpu*' pip
  touch "$environment/conda.done"
fi
if [[ ! -f $environment/pillow$pillow.done ]]; then
  say "installing Pillow $pillow"
  "$python" -m pip install --quiet --root-user-action ignore --only-binary :all: --upgrade \
    --target "$environment/pillow$pillow" "pillow==$pillow.*" >&2
  touch "$environment/pillow$pillow.done"
fi

PYTHONPATH=$environment/pillow$pillow${PYTHONPATH:+:$PYTHONPATH} exec "$python" "$@"
