#!/usr/bin/env bash
# Compiles each public header as a file's only include, with and without its definitions. With
# --inner, the others too, without. A NAME_inl.hpp is a fragment of another header.
# Then checks that no macro is left behind, and that tests/interface uses every public declaration.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"
need_libraries
need clang python3
cd "$root/include"

# compile FLAG, for each header on standard input.
compile() {
  # shellcheck disable=SC2016  # the inner shell expands these
  xargs -n 1 -P "$cpus" bash -c '"${CXX:-c++}" -std=c++17 -fsyntax-only -Wall -Wextra -Werror -I. \
    -DLANEFEED_WITH_PNG -DLANEFEED_WITH_WEBP "$0" -xc++ - <<<"#include <$1>"' "$1"
}

public=$(find lanefeed -maxdepth 2 -name '*.hpp')
all=$public
if [[ ${1:-} == --inner ]]; then all=$(find lanefeed -name '*.hpp' ! -name '*_inl.hpp'); fi
compile -DLANEFEED_DECLARATIONS_ONLY <<<"$all"
compile -ULANEFEED_DECLARATIONS_ONLY <<<"$public"

# These stay defined, since a header that is included later needs them.
kept='VERSION_.*|ABI.*|BUILD_.*|(ALWAYS_)?INLINE|WITH_(STEP_)?DEFINITIONS|(BEGIN|END)_NAMESPACE'
macros=$("${CXX:-c++}" -std=c++17 -E -dM -I. -xc++ - <<<"#include <lanefeed/lanefeed.hpp>")
if grep -oE '^#define LANEFEED_\w+' <<<"$macros" | grep -vE " LANEFEED_($kept)\$"; then
  die "the headers leave these macros defined"
fi

python3 -B "$root/tests/headers/public_names_test.py"
python3 -B "$root/tests/headers/public_names.py"
echo "headers: $(wc -l <<<"$all"$'\n'"$public") passed, 0 failed"
