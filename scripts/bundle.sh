#!/usr/bin/env bash
# ./dev bundle [PRESET [FOLDER]]: a folder with the Arm builds of the kernel benchmarks and
# lanefeed-load, which runs on a host with nothing installed. It carries every library that they
# need, and the C library's own loader, so the host's glibc does not matter.
set -euo pipefail
source "$(dirname "$0")/common.sh"

presets=(arm graviton2 graviton3 graviton4 kunpeng920)
preset=${1:-arm}
[[ $preset != *' '* && " ${presets[*]} " == *" $preset "* ]] ||
  die "'$preset' is not an Arm preset: choose from ${presets[*]}"
folder=$(realpath -m "${2:-$root/build/lanefeed-$preset}")
# Any other folder's files are somebody's own.
[[ ! -e $folder || -f $folder/lib/lanefeed-load || -z $(ls -A "$folder") ]] ||
  die "$folder is in use: name a new folder"
programs=(lanefeed-load bench-kernels)
build "$preset" "${programs[@]}"
sysroot=${LANEFEED_SYSROOT:-$root/build/sysroot}

# notice_of FILE: prints the path of a library's copyright file, if there is one.
notice_of() {
  local name=${1##*/} package notice
  if [[ $1 == "$sysroot"/* ]]; then
    # The sysroot has no package database, but a package is named after its library.
    name=${name%%.so*}
    for notice in "$sysroot/usr/share/doc/${name/%libz/zlib}"{,[0-9-]*}/copyright; do
      if [[ -f $notice && $notice != *-dev/copyright ]]; then
        echo "$notice"
        return
      fi
    done
  elif package=$(dpkg-query -S "$(realpath "$1")" 2>/dev/null); then
    echo "/usr/share/doc/${package%%:*}/copyright"
  fi
}

# carry_notice FILE, and the licences that it refers to instead of quoting.
carry_notice() {
  local notice text
  notice=$(notice_of "$1")
  if [[ ! -f $notice ]]; then
    say "found no licence notice for ${1##*/}: add one before you pass the folder on"
    return
  fi
  install -m 644 "$notice" "$folder/licences/${1##*/}.txt"
  for text in /usr/share/common-licenses/*; do
    if grep -qsF "$text" "$notice"; then
      install -D -m 644 "$text" "$folder/licences/common-licenses/${text##*/}"
    fi
  done
}

# carry LIBRARY, and all that it needs.
carry() {
  [[ ! -f $folder/lib/$1 ]] || return 0
  local file
  for file in "$sysroot"/{usr/,}lib/aarch64-linux-gnu/"$1" "$(aarch64-linux-gnu-g++ -print-file-name="$1")"; do
    [[ -f $file ]] || continue
    install -m 755 "$file" "$folder/lib/$1"
    carry_notice "$file"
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

rm -rf "${folder:?}"/{lib,licences}
mkdir -p "$folder"/{lib,licences}
for program in "${programs[@]}"; do
  install -m 755 "$root/build/$preset/bin/$program" "$folder/lib/$program"
  carry_needs "$folder/lib/$program"
  cat >"$folder/$program" <<END
#!/bin/sh
here=\$(dirname "\$(readlink -f "\$0")")
exec "\$here/run" "\$here/lib/$program" "\$@"
END
  chmod +x "$folder/$program"
done
carry ld-linux-aarch64.so.1
# The linker may drop Highway from these programs, and keep it in the caller's own.
for file in "$sysroot"/usr/lib/aarch64-linux-gnu/libhwy.so.?; do
  [[ ! -f $file ]] || carry "${file##*/}"
done
install -m 644 "$root/LICENSE" "$folder/licences/lanefeed.txt"

cat >"$folder/run" <<'END'
#!/bin/sh
# Runs an aarch64 program with this folder's libraries.
if [ $# -eq 0 ] || [ "$1" = --help ]; then
  echo "Usage: $0 PROGRAM [ARGUMENTS]" >&2
  exit 2
fi
if [ "$(uname -sm)" != "Linux aarch64" ]; then
  echo "${1##*/}: this folder is for 64-bit Arm Linux, and this host is $(uname -sm)." \
    "Copy the whole folder to an Arm host: see its README." >&2
  exit 126
fi
lib=$(dirname "$(readlink -f "$0")")/lib
# The loader would look for a bare name among the libraries.
case $1 in
  */*) program=$1 ;;
  *) program=./$1 ;;
esac
shift
exec "$lib/ld-linux-aarch64.so.1" --library-path "$lib" "$program" "$@"
END
chmod +x "$folder/run"

cat >"$folder/README" <<END
Lanefeed's benchmarks for 64-bit Arm Linux, built with the "$preset" preset. Copy the whole folder to
the host. It needs nothing installed.

  ./lanefeed-load --doctor     show the host, and the instruction set that Lanefeed picks
  ./bench-kernels              time every kernel on every instruction set, which takes minutes
  ./bench-kernels --benchmark_filter=bilinear/rgb/500x375
  ./lanefeed-load [DATA]       load images as training would, and report the rate
  ./lanefeed-load [DATA] --sweep   measure from one thread to all, and say where scaling stops
  ./run PROGRAM [ARGUMENTS]    run your own cross-compiled program with the libraries in lib/

Both programs take --help. docs/graviton.md in Lanefeed's source has the rest.

licences/ has Lanefeed's licence, and the notice of each library in lib/. Where one refers to
/usr/share/common-licenses, see licences/common-licenses. The libraries are unchanged copies from
the sysroot and the cross compiler; the distribution that built them has their source.
END
echo "$folder"
