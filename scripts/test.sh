#!/usr/bin/env bash
# ./dev test [SUITE...]
set -euo pipefail
source "$(dirname "$0")/common.sh"

run_ctest() { (cd "$root" && ctest --parallel "$cpus" --preset "$@"); }

suites=("${@:-native}")
if [[ ${suites[*]} == all ]]; then
  suites=(native arm numa asan tsan fuzz jpeg3 gcc15 dispatch unoptimized every_header docs
    package python ecosystem versions upgrade bundle model)
fi
for suite in "${suites[@]}"; do
  [[ $suite =~ ^(native|arm|asan|tsan)$ || -f $root/tests/$suite/run.sh ]] ||
    die "there is no test suite '$suite': see ./dev --help"
done
if [[ -n ${LANEFEED_TEST_DATA:-} ]]; then
  LANEFEED_TEST_DATA=$(realpath -e "$LANEFEED_TEST_DATA")
fi

for suite in "${suites[@]}"; do
  case $suite in
    native)
      build release
      run_ctest release
      ;;
    arm | asan)
      build "$suite"
      run_ctest "$suite"
      ;;
    tsan) # only the programs that start threads
      build tsan test_loader test_pipeline
      run_ctest tsan --tests-regex '^(loader|pipeline)$'
      ;;
    *) bash "$root/tests/$suite/run.sh" ;;
  esac
done
