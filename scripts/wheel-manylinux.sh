# Source it after common.sh, for what a manylinux_2_28 wheel is built with. It all comes from
# conda-forge, into build/wheel, except for SLEEF on aarch64, which is Debian's.
# shellcheck shell=bash disable=SC2154  # common.sh sets $root

glibc=2.28

# copy_licences ENVIRONMENT PACKAGE...: into its notices/. Only conda's cache has them.
copy_licences() {
  local package unpacked
  for package in "${@:2}"; do
    unpacked=$(sed -nE 's/^ *"extracted_package_dir": "(.*)",?$/\1/p' "$1/conda-meta/$package"-[0-9]*)
    [[ -d $unpacked/info/licenses ]] || die "conda's cache has no licence of $package"
    cp -r "$unpacked/info/licenses" "$1/notices/${package%-base}"
  done
}

# use_compiler MACHINE: sets $gnu, the prefix of its programs' names, and $system, its C library.
use_compiler() {
  local folder=$root/build/wheel/gcc-$1 platform=linux-${1#x86_}
  if [[ ! -f $folder/done ]]; then
    say "getting GCC and glibc $glibc for $1"
    rm -rf "$folder"
    from_conda_forge "$folder" "gxx_impl_$platform=14" "sysroot_$platform=$glibc"
    touch "$folder/done"
  fi
  gnu=$folder/bin/$1-conda-linux-gnu
  # shellcheck disable=SC2034  # for the caller
  system=$folder/$1-conda-linux-gnu/sysroot
}

# use_libraries MACHINE PYTHON_VERSION: sets $gnu and $system, and $libraries, a prefix with the
# libraries, their licences in notices/, and that Python.
use_libraries() {
  use_compiler "$1"
  libraries=$root/build/wheel/libraries-$2-$1
  local stamp sysroot part packages=(libhwy libjpeg-turbo libpng libwebp-base zlib-ng)
  stamp=$(cat "${BASH_SOURCE[0]}" "$root"/toolchains/libpng/* | cksum)
  if [[ -f $libraries/done && $(<"$libraries/done") == "$stamp" ]]; then return; fi

  say "getting the libraries for $1"
  [[ $1 == aarch64 ]] || packages+=(sleef)
  rm -rf "$libraries"
  CONDA_OVERRIDE_GLIBC=$glibc from_conda_forge "$libraries" --platform "linux-${1#x86_}" \
    "${packages[@]}" 'libhwy>=1.3' 'libjpeg-turbo>=3.1' libpng=1.6 zlib "python=$2"
  mkdir "$libraries/notices"
  copy_licences "$libraries" "${packages[@]}"
  echo "This software is based in part on the work of the Independent JPEG Group." \
    >"$libraries/notices/libjpeg-turbo/NOTICE"
  cp "$libraries/share/doc/libjpeg-turbo/README.ijg" "$libraries/notices/libjpeg-turbo/"
  cp -rL "$libraries/share/licenses/libstdc++" "$libraries/notices/"
  if [[ $1 == aarch64 ]]; then
    "$root/toolchains/make-sysroot.sh"
    sysroot=${LANEFEED_SYSROOT:-$root/build/sysroot}
    cp -P "$sysroot"/usr/lib/aarch64-linux-gnu/libsleef.so* "$libraries/lib/"
    cp "$(find "$sysroot/usr/include" -name sleef.h)" "$libraries/include/"
    install -D -m 644 -t "$libraries/notices/sleef" "$sysroot/usr/share/doc/libsleef-dev/copyright"
  fi

  # The shared libpng would load the system's zlib.
  cp -L "$libraries/lib/libpng16.a" "$libraries/lib/libpng-on-ng.a"
  for part in zlib_on_ng filters_x86; do
    [[ $part != *_x86 || $1 == x86_64 ]] || continue
    "$gnu-gcc" -O2 -fPIC -Wall -Wextra -Werror -isystem "$libraries/include" \
      -c "$root/toolchains/libpng/$part.c" -o "$libraries/lib/$part.o"
    "$gnu-ar" rs "$libraries/lib/libpng-on-ng.a" "$libraries/lib/$part.o"
  done
  # auditwheel takes zlib-ng's symbol versions, such as ZLIB_NG_2.0.0, for versions of the system's
  # zlib. So the linker gets this list of its names, which has none. The wheel carries the real one.
  "$gnu-nm" --undefined-only "$libraries/lib/zlib_on_ng.o" |
    sed -nE 's/.* (zng_.*)/void \1(void) {}/p' |
    "$gnu-gcc" -shared -fPIC -xc - -Wl,-soname,libz-ng.so.2 -o "$libraries/lib/libz-ng-names.so"
  echo "$stamp" >"$libraries/done"
}
