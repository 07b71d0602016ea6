#!/usr/bin/env bash
# ./dev test numa: placement on captures of real hosts, and in an arm64 kernel with two nodes.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"

work=$(mktemp -d)
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT

test_captures() {
  if [[ ! -d ${LANEFEED_TEST_DATA:-}/topologies ]]; then
    say "skipped the captured topologies: LANEFEED_TEST_DATA names no folder that has them"
    return
  fi
  need bzip2
  command -v lstopo-no-graphics >/dev/null || need hwloc-nox
  build release test_numa_captures
  local archive capture kind
  mkdir "$work/captures"
  for archive in "$LANEFEED_TEST_DATA"/topologies/*.tar.bz2; do
    tar -xjf "$archive" -C "$work/captures"
  done
  for capture in "$work"/captures/*; do
    for kind in pu core numa; do
      HWLOC_FSROOT=$capture HWLOC_COMPONENTS=linux,stop HWLOC_HIDE_ERRORS=2 \
        lstopo-no-graphics --no-io --physical --cpuset --taskset --only $kind >"$capture.$kind"
    done
  done
  LANEFEED_CAPTURES=$work/captures "$root/build/release/tests/numa/test_numa_captures"
}

# boot CGROUP_VERSION QEMU_OPTION...
boot() {
  "$root/toolchains/numa-guest.sh" "$root/tests/numa/guest-init.sh" "$1" \
    "$root/build/arm/tests/numa/test_numa_guest" "${@:2}"
}

test_captures
need qemu-system-arm cpio
build arm test_numa_guest
say "a guest with two nodes and cgroup v2"
boot cgroup2 -numa node,nodeid=0,cpus=0-2,memdev=low -numa node,nodeid=1,cpus=3-5,memdev=high
say "a guest with cgroup v1, a node without memory and one without CPUs"
boot cgroup1 -numa node,nodeid=0,cpus=0-2,memdev=low -numa node,nodeid=1,cpus=3-5 \
  -numa node,nodeid=2,memdev=high
