#!/usr/bin/env bash
# Usage: numa-guest.sh SCRIPT ARGUMENT PROGRAM [QEMU_OPTION...]
#
# Boots the distribution's arm64 kernel on six emulated CPUs, with BusyBox and the aarch64 PROGRAM
# in /bin, runs `sh SCRIPT ARGUMENT` there, and fails if that does. The guest has no network and no
# disk. Its memory is two backends, `low` and `high`, for the caller's -numa options to place.
# The kernel and BusyBox are fetched once, into $LANEFEED_NUMA_GUEST or build/numa-guest.
set -euo pipefail

here=$(dirname "$(realpath "$0")")
script=$1 argument=$2 program=$3
guest=$(realpath -m "${LANEFEED_NUMA_GUEST:-$here/../build/numa-guest}")
sysroot=${LANEFEED_SYSROOT:-$here/../build/sysroot}

fetch() (
  echo "Unpacking an arm64 kernel and BusyBox into $guest" >&2
  source "$here/private-apt.sh"
  cd "$work"
  latest=linux-image-cloud-arm64
  if grep -qi ubuntu /etc/os-release; then latest=linux-image-virtual; fi
  private_apt download "$latest" busybox-static
  kernel=$(dpkg-deb -f "$latest"_*.deb Depends | grep -oE 'linux-image-[0-9][^ ,]*')
  private_apt download "$kernel"
  dpkg-deb -x busybox-static_*.deb unpacked
  dpkg-deb --fsys-tarfile "$kernel"_*.deb | tar -x -C unpacked --wildcards './boot/vmlinuz*'
  mkdir -p "$guest"
  cp "$(find unpacked -type f -name busybox -path '*/bin/*')" "$guest/busybox"
  cp unpacked/boot/vmlinuz* "$guest/vmlinuz.part"
  mv "$guest/vmlinuz.part" "$guest/vmlinuz"
)

# add_libraries FILE: copies what it loads, and what those load, into the guest's /lib.
add_libraries() {
  local name folder
  for name in $(readelf -d "$1" | sed -nE 's/.*\(NEEDED\).*\[(.*)\]/\1/p') ld-linux-aarch64.so.1; do
    for folder in /usr/aarch64-linux-gnu/lib {"$sysroot",}{/usr,}/lib/aarch64-linux-gnu; do
      if [[ -f $folder/$name && ! -f $tree/lib/$name ]]; then
        cp -L "$folder/$name" "$tree/lib/"
        add_libraries "$folder/$name"
      fi
    done
  done
}

[[ -f $guest/vmlinuz ]] || fetch
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
tree=$scratch/tree
mkdir -p "$tree"/{bin,lib,proc,sys}
cp "$guest/busybox" "$program" "$tree/bin/"
cp "$script" "$tree/script"
printf '%s' "$argument" >"$tree/argument"
add_libraries "$program"
cat >"$tree/init" <<'END'
#!/bin/busybox sh
/bin/busybox mount -t proc none /proc
/bin/busybox --install -s /bin
mount -t sysfs none /sys
uname -srm
sh /script "$(cat /argument)"
echo "guest status: $?"
poweroff -f
END
chmod +x "$tree/init"
(cd "$tree" && find . | cpio --quiet -o -H newc) >"$scratch/initramfs"

# Automatic balancing is off, or the kernel would move misplaced pages and hide the mistake.
timeout 600 qemu-system-aarch64 -M virt -cpu max,pauth-impdef=on -smp 6 -m 1G \
  -object memory-backend-ram,id=low,size=512M -object memory-backend-ram,id=high,size=512M \
  -nic none -display none -monitor none -serial stdio -no-reboot \
  -kernel "$guest/vmlinuz" -initrd "$scratch/initramfs" \
  -append "console=ttyAMA0 loglevel=1 panic=-1 numa_balancing=disable cryptomgr.notests" \
  "${@:4}" </dev/null | tr -d '\r' | tee "$scratch/console"
grep -qx 'guest status: 0' "$scratch/console"
