#!/usr/bin/env bash
# Runs the examples of `accelerate` with the real timm, torchvision, pandas, Hugging Face, open_clip
# and WebDataset, and a real S3 server; and the DataLoader on two ranks of Lightning and Accelerate.
# It also runs the manual's scripts that need those. Arguments go to pytest.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"
source "$root/scripts/python-package.sh"

need curl
minio=$root/build/minio
[[ -x $minio/bin/minio ]] || from_conda_forge "$minio" minio-server
use_python_package
use_ecosystem
cd "$root"
export PATH=$minio/bin:$PATH PYTHONPATH=$PYTHONPATH:$root/tests/python
./dev python -m pytest --quiet -p no:cacheprovider tests/ecosystem "$@"
