#!/usr/bin/env bash
# ./dev test [SUITE...]
set -euo pipefail
source "$(dirname "$0")/common.sh"

# test_preset PRESET [TARGET]
test_preset() {
  build "$@"
  (cd "$root" && ctest --preset "$1" --parallel "$cpus")
}

suites=("${@:-native}")
if [[ ${suites[*]} == all ]]; then
  suites=(native arm numa asan tsan fuzz dispatch headers package)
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
    native) test_preset release ;;
    arm | asan | tsan) test_preset "$suite" ;;
    *) bash "$root/tests/$suite/run.sh" ;;
  esac
done
