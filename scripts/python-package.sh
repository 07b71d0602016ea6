# Source it after common.sh for `use_python_package`, after which `./dev python` can import
# lanefeed, from $LANEFEED_WHEEL or else a wheel of this checkout, and what its tests and examples
# need.
# shellcheck shell=bash disable=SC2154  # common.sh sets $root

use_python_package() {
  local site=$root/build/python-package requirements=$root/tests/python/requirements.txt
  local python wheel
  python=$("$root/dev" python -c 'import sys; print(sys.executable)')
  local install=("$python" -m pip install --quiet --disable-pip-version-check --root-user-action ignore)
  if ! cmp -s "$requirements" "$site/requirements.txt"; then
    rm -rf "$site"
    "${install[@]}" --target "$site/others" -r "$requirements" >&2
    # With its dependencies, pip would fetch a second torch.
    "${install[@]}" --target "$site/timm" --no-deps 'timm>=1.0.20,<2' >&2
    cp "$requirements" "$site/"
  fi
  wheel=${LANEFEED_WHEEL:-$(PYTHON=$python "$root/dev" wheel local)}
  rm -rf "$site/lanefeed"
  "${install[@]}" --target "$site/lanefeed" --no-deps "$wheel" >&2
  export PYTHONPATH=$site/lanefeed:$site/others:$site/timm
}

# The same, but the wheel of this checkout is the manylinux one that users install.
use_manylinux_package() {
  local python
  python=$("$root/dev" python -c 'import sys; print(sys.executable)')
  LANEFEED_WHEEL=${LANEFEED_WHEEL:-$(PYTHON=$python "$root/dev" wheel)}
  use_python_package
}

# Call it after use_python_package. It adds the other libraries of tests/ecosystem/.
use_ecosystem() {
  local site=$root/build/python-package/ecosystem requirements=$root/tests/ecosystem/requirements.txt
  local install=("$root/dev" python -m pip install --quiet --disable-pip-version-check
    --root-user-action ignore --target "$site")
  if ! cmp -s "$requirements" "$site/requirements.txt"; then
    rm -rf "$site"
    PYTHONPATH='' "${install[@]}" -r "$requirements" >&2
    # With its dependencies, pip would fetch a second torch.
    PYTHONPATH='' "${install[@]}" --no-deps open_clip_torch accelerate lightning torchmetrics >&2
    cp "$requirements" "$site/"
  fi
  export PYTHONPATH=$PYTHONPATH:$site:$root/examples/python/accelerate
}
