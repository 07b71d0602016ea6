#!/usr/bin/env bash
# ./dev test unoptimized: the suite `dispatch`'s mix of -march flags, at -O0.
exec bash "$(dirname "$0")/../dispatch/run.sh" gcc20 clang17
