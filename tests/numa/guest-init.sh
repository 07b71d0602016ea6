#!/bin/sh
# Runs in the NUMA guest. $1 is "cgroup2", or "cgroup1" for the guest that also has odd nodes.
set -eu

# check GROUP CASE [WRAPPER...]: runs one case of guest_test.cpp, inside a control group if given.
check() {
  group=$1 name=$2
  shift 2
  echo "case: $name"
  (
    [ -z "$group" ] || echo 0 >"$group/cgroup.procs"
    exec "$@" /bin/test_numa_guest --test-case="$name" --no-intro
  ) >/report 2>&1 || true
  grep -q 'test cases: *1 | *1 passed' /report || {
    cat /report
    exit 1
  }
}

groups=/sys/fs/cgroup
if [ "$1" = cgroup2 ]; then
  check "" unconfined
  check "" "second of two ranks" env LOCAL_RANK=1 LOCAL_WORLD_SIZE=2
  mount -t cgroup2 none $groups
  echo "+cpu +cpuset" >$groups/cgroup.subtree_control
  cpuset=$groups/cpuset quota=$groups/quota
  mkdir -p $cpuset $quota/child
  echo "300000 100000" >$quota/cpu.max
else
  check "" "node 1 has no memory and node 2 no CPUs"
  mount -t tmpfs none $groups
  for controller in cpu cpuset; do
    mkdir $groups/$controller
    mount -t cgroup -o $controller none $groups/$controller
  done
  cpuset=$groups/cpuset/job quota=$groups/cpu/job
  mkdir -p $cpuset $quota/child
  cat $groups/cpuset/cpuset.mems >$cpuset/cpuset.mems
  echo 300000 >$quota/cpu.cfs_quota_us
fi
echo 2,4 >$cpuset/cpuset.cpus

check $cpuset "cpuset of 2 and 4"
check $quota/child "quota of 3"
check $cpuset "narrowed to 4 in a cpuset of 2 and 4" taskset -c 4
