# `./dev` installs the Debian or Ubuntu packages that each suite needs.
name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  native:
    name: ${{ matrix.runner }}, ${{ matrix.suites }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - runner: ubuntu-24.04
            suites: native jpeg3 every_header docs package
          - runner: ubuntu-24.04
            suites: asan tsan fuzz
          # Its reference is Pillow's x86-64 wheel.
          - runner: ubuntu-24.04
            suites: python
          - runner: ubuntu-24.04-arm
            suites: native jpeg3 docs package
          - runner: ubuntu-24.04-arm
            suites: asan tsan
    steps:
      - uses: actions/checkout@v6
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: ./dev test ${{ matrix.suites }}

  # In Debian, whose own apt sources have arm64 packages for the sysroot, and whose compilers and
  # linters are the ones that .ci/run is kept clean for.
  debian:
    name: Debian 12, ${{ matrix.command }}
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        command:
          - test arm bundle numa
          - test dispatch unoptimized gcc15
          - lint
    steps:
      - name: Install git, with which the linters list the files
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends git ca-certificates
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v6
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: ./dev ${{ matrix.command }}

  # The repository has no photos, so these run on the synthetic set. A missed target fails nothing.
  # The cost models are left out, since they give the same figures on any host.
  arm-benchmarks:
    name: Benchmarks on Arm
    runs-on: ubuntu-24.04-arm
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - name: Drop the results of other hosts
        run: rm -r docs/performance docs/performance.md
      - name: Run each benchmark, even after one has failed
        run: |
          status=0
          ./dev bench kernels || status=1
          ./dev bench kernels --benchmark_min_time=0.05 \
            --benchmark_out=docs/performance/every-instruction-set.json || status=1
          ./dev bench peers || status=1
          ./dev bench recipe || status=1
          ./dev bench seek speed --no-dali || status=1
          ./dev bench loader || status=1
          ./dev bench data || status=1
          ./dev bench python || status=1
          cat docs/performance.md >>"$GITHUB_STEP_SUMMARY"
          exit $status
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: arm-benchmarks
          path: |
            docs/performance.md
            docs/performance/
          if-no-files-found: error
