#!/usr/bin/env bash
# peer_python.sh dali|ffcv: prints the path of the Python that has this peer. It is made on first
# use, in $LANEFEED_DALI_ENV or build/dali, and in $LANEFEED_FFCV_ENV or build/ffcv.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"

install_dali() {
  [[ -x $prefix/bin/python ]] || from_conda_forge "$prefix" nvidia-dali-python=1.53 ||
    die "could not install DALI from conda-forge"
}

# PyPI has only FFCV's source, which asks pkg-config for OpenCV 4 and TurboJPEG. pip must not add
# the dependencies that it lists: they include a second OpenCV, and what only a GPU or FFCV's own
# benchmarks import.
install_ffcv() {
  if compgen -G "$prefix/lib/python3.*/site-packages/ffcv-*-info" >/dev/null; then return; fi
  need g++
  [[ -x $prefix/bin/python ]] ||
    from_conda_forge "$prefix" python=3.11 'libopencv=4.*=headless*' py-opencv libjpeg-turbo \
      pkg-config numba pip setuptools pytorch-cpu 'torchvision=*=cpu*' tqdm psutil ||
    die "could not install what FFCV needs from conda-forge"
  PATH=$prefix/bin:$PATH LDFLAGS=-Wl,-rpath,$prefix/lib "$prefix/bin/python" -I -m pip install \
    --quiet --root-user-action ignore --no-deps --no-build-isolation --no-cache-dir \
    ffcv==1.0.2 >&2 || die "could not build FFCV"
}

case ${1:-} in
  dali) prefix=${LANEFEED_DALI_ENV:-$root/build/dali} ;;
  ffcv) prefix=${LANEFEED_FFCV_ENV:-$root/build/ffcv} ;;
  *) die "usage: peer_python.sh dali|ffcv" ;;
esac
prefix=$(realpath -m "$prefix")
"install_$1"
echo "$prefix/bin/python"
