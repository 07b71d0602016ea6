#!/usr/bin/env bash
# ./dev bundle [PRESET [FOLDER]]: a folder with the Arm builds of the kernel benchmarks and
# lanefeed-load, which runs on a host with nothing installed. It carries every library that they
# need, and the C library's own loader, so the host's glibc does not matter.
set -euo pipefail
source "$(dirname "$0")/common.sh"

preset=${1:-arm}
[[ $preset =~ ^(arm|graviton[234]|kunpeng920)$ ]] || die "'$preset' is not an Arm preset"
folder=$(realpath -m "${2:-$root/build/lanefeed-$preset}")
programs=(bench-kernels lanefeed-load)
build "$preset" "${programs[@]}"
sysroot=${LANEFEED_SYSROOT:-$root/build/sysroot}

# carry LIBRARY, and all that it needs.
carry() {
  [[ ! -f $folder/lib/$1 ]] || return 0
  local file
  for file in "$sysroot"/{usr/,}lib/aarch64-linux-gnu/"$1" "$(aarch64-linux-gnu-g++ -print-file-name="$1")"; do
    [[ -f $file ]] || continue
    install -m 755 "$file" "$folder/lib/$1"
    carry_needs "$file"
    return
  done
  die "cannot find the arm64 build of $1"
}

carry_needs() {
  local library
  for library in $(aarch64-linux-gnu-objdump -p "$1" | awk '$1 == "NEEDED" { print $2 }'); do
    carry "$library"
  done
}

# Any other folder's lib/ is somebody's own.
[[ ! -e $folder/lib || -f $folder/lib/lanefeed-load ]] || die "$folder is in use: name a new folder"
rm -rf "${folder:?}/lib"
mkdir -p "$folder/lib"
for program in "${programs[@]}"; do
  install -m 755 "$root/build/$preset/bin/$program" "$folder/lib/$program"
  carry_needs "$folder/lib/$program"
  cat >"$folder/$program" <<END
#!/bin/sh
lib=\$(dirname "\$(readlink -f "\$0")")/lib
exec "\$lib/ld-linux-aarch64.so.1" --library-path "\$lib" "\$lib/$program" "\$@"
END
  chmod +x "$folder/$program"
done
carry ld-linux-aarch64.so.1
echo "$folder"
