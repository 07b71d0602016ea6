#!/usr/bin/env bash
# ./dev lint [--fix] [LINTER...]. Runs them all, and fails at the end if any did.
set -euo pipefail
source "$(dirname "$0")/common.sh"
cd "$root"

fix=
if [[ ${1:-} == --fix ]]; then
  fix=yes
  shift
fi

# sources PATTERN...: fills `files` with those that git tracks, or would.
sources() {
  files=()
  while IFS= read -r -d '' file; do
    if [[ -f $file ]]; then files+=("$file"); fi
  done < <(git ls-files -z --cached --others --exclude-standard -- "$@")
}

python_tools() {
  if ! cmp -s scripts/lint-requirements.txt build/lint/requirements.txt; then
    need python3-venv
    python3 -m venv build/lint
    build/lint/bin/pip install --quiet --disable-pip-version-check -r scripts/lint-requirements.txt
    cp scripts/lint-requirements.txt build/lint/requirements.txt
  fi
}

# Other versions of clang-format and clang-tidy judge differently.
lint_format() {
  need clang-format-14
  sources '*.hpp' '*.cpp' '*.c'
  if [[ $fix ]]; then clang-format-14 -i "${files[@]}"; fi
  clang-format-14 --dry-run --Werror "${files[@]}"
}

# The definitions are parsed once, in the files that lanefeed_add_library makes. The rest see only
# declarations. LANEFEED_TIDY_ONLY, a regular expression, picks files by their paths. From version
# 22, clang-tidy passes over system headers, which makes it three times as fast as Debian's.
lint_tidy() {
  local version=22.1
  local prefix=$root/build/clang-tidy-$version
  if [[ ! -x $prefix/bin/clang-tidy ]]; then
    from_conda_forge "$prefix" "clang-tools=$version" "clang-${version%.*}=$version"
  fi
  configure release
  ninja -C build/release build.ninja >/dev/null
  need python3-dev libopencv-core-dev
  python_tools
  local nanobind python_headers
  nanobind=$(build/lint/bin/python -m nanobind --include_dir)
  python_headers=$(python3 -c 'import sysconfig; print(sysconfig.get_path("include"))')
  sources '*.cpp' ':!bench/model/host/schedule.cpp' # which needs LLVM's headers, of 300 MB
  printf '%s\n' build/release/lanefeed_compiled.sources/*.cpp "${files[@]}" | grep -E "${LANEFEED_TIDY_ONLY:-.}" |
    xargs -d '\n' -n 1 -P "$cpus" "$prefix/bin/clang-tidy" -p build/release --quiet \
      --extra-arg=-std=c++17 --extra-arg=-Wno-unknown-warning-option \
      --extra-arg=-Wno-c2y-extensions --extra-arg=-isystem/usr/include/opencv4 \
      --extra-arg="-isystem$nanobind" --extra-arg="-isystem$python_headers" 2>&1 |
    sed -E '/^[0-9]+ warnings? generated/d'
}

lint_python() {
  local tools=build/lint/bin
  python_tools
  if [[ $fix ]]; then
    $tools/ruff check --quiet --fix-only
    $tools/ruff format --quiet
  fi
  local status=0 folder
  $tools/ruff check --quiet || status=1
  $tools/ruff format --quiet --check || status=1
  # Scripts import their neighbours, and names repeat between folders: so, one folder at a time.
  sources '*.py' ':!tests/'
  while IFS= read -r folder; do
    $tools/mypy --no-error-summary "$folder"/*.py || status=1
  done < <(dirname "${files[@]}" | sort -u)
  return $status
}

lint_shell() {
  need shellcheck
  sources '*.sh' dev .ci/run
  shellcheck "${files[@]}"
}

lint_workflows() {
  local version=1.7.12
  local prefix=$root/build/actionlint-$version
  need shellcheck # for the workflows' own scripts
  if [[ ! -x $prefix/bin/actionlint ]]; then
    from_conda_forge "$prefix" "actionlint=$version"
  fi
  "$prefix/bin/actionlint" .github/workflows/*.yml
}

need git
(($#)) || set -- format shell python workflows tidy
failed=()
for linter in "$@"; do
  declare -F "lint_$linter" >/dev/null || die "there is no linter '$linter': see ./dev --help"
  say "lint: $linter"
  # As a job, since `set -e` does not hold in a function whose status is tested.
  "lint_$linter" &
  wait $! || failed+=("$linter")
done
((${#failed[@]} == 0)) || die "these linters failed: ${failed[*]}"
