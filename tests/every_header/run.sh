#!/usr/bin/env bash
# ./dev test every_header: the suite `headers`, on the inner headers too.
exec bash "$(dirname "$0")/../headers/run.sh" --inner
