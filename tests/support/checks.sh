# What the suites that follow the manual share. Source it after common.sh.
# shellcheck shell=bash disable=SC2154  # common.sh sets $root

# documented PAGE LANGUAGE TEXT: prints the one block of code on that page that holds the text.
documented() {
  awk -v fence="\`\`\`$2" -v text="$3" '
    /^```$/ { if (inside && index(block, text)) { printf "%s", block; found++ } inside = 0 }
    inside { block = block $0 "\n" }
    $0 == fence { inside = 1; block = "" }
    END { exit found != 1 }' "$root/docs/$1"
}

# follow PAGE TEXT: runs the one block of commands on that page that holds the text.
follow() {
  local commands
  commands=$(documented "$1" sh "$2") && bash -ec "$commands"
}

# run_checks SUITE NAME...: runs each check_NAME, and shows the output only of one that fails.
run_checks() {
  local check start
  for check in "${@:2}"; do
    start=$SECONDS
    # As a job, since `set -e` does not hold in a function whose status is tested.
    "check_$check" >log 2>&1 &
    if ! wait $!; then
      cat log >&2
      die "$1: $check failed"
    fi
    echo "$1: $check works ($((SECONDS - start)) s)"
  done
  echo "$1: $(($# - 1)) passed, 0 failed"
}
