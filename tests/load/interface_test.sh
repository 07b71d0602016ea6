#!/usr/bin/env bash
# Usage: interface_test.sh LANEFEED_LOAD. Guards the flags and the JSON keys, which may only grow.
# Add to the commands here and to json_keys.txt, and never change or remove what is there. The test
# also fails for a flag, a choice or a key that the program has and they lack.
set -euo pipefail
export LC_ALL=C
program=$(realpath "$1")
here=$(dirname "$(realpath "$0")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# exits STATUS ARGUMENT...
exits() {
  local status=0
  "$program" "${@:2}" >out 2>err || status=$?
  ((status == $1)) || fail "${*:2}: the status is $status, not $1: $(<err)"
  echo " ${*:2} " >>used
}

works() { exits 0 "$@"; }

# keys NAME: notes the path and the type of every value in the last output.
keys() {
  grep -oE '"([^"\\]|\\.)*":?|[][{}]|[^][{}", ]+' out | awk -v path="$1" '
    /^".*":$/ { path = within[depth] "." substr($0, 2, length($0) - 3); next }
    /^[]}]$/ { path = within[--depth]; next }
    /^[{]$/ { print path, "object"; within[++depth] = path; next }
    /^[[]$/ { print path, "list"; within[++depth] = path = path "[]"; next }
    { print path, /^"/ ? "string" : /^(true|false)$/ ? "bool" : /^-?[0-9]/ ? "number" : $0 }' >>found
}

cp -R "$here/../interface/stored/photos" data
photo=data/cat/0.jpg
echo "${photo#data/},0" >list.csv
tar -cf shard.tar "$photo"
mkdir -p host/sys/devices/system/cpu
echo 0-3 >host/sys/devices/system/cpu/online

works
works shard.tar
works list.csv --root data
works --epochs=2 -- data
works data --classes-from data
printf 'id,age,weight\ncat/0,3,4\n' >ids.csv
works ids.csv --root data --path-column id --label-column 1 --suffix .jpg
works list.csv --root data --label-column none
# Its mask is a JPEG, so the one sample is bad.
exits 1 --check ids.csv --root data --path-column id --label-column 1 --suffix .jpg \
  --mask-column id --mask-root ./data --mask-suffix .jpg
works shard.tar --folder-labels
for recipe in train eval deit dino; do works data --recipe $recipe --seed 3 --save $recipe.npy; done
cksum {train,eval,deit,dino,dino.view{1,9}}.npy | diff "$here/recipe_checksums.txt" - >&2 ||
  fail "a recipe gives other bytes for the same seed"
for dtype in u8 f32 f16 bf16; do works data --dtype $dtype; done
for layout in nchw nhwc; do works data --layout $layout; done
for pillow in 12 13; do works data --pillow $pillow; done
for sharding in pad drop exact; do works data --rank 1 --world-size 2 --sharding $sharding; done
for color in rgb gray; do works data --color $color; done
for action in fail skip; do works data --on-error $action; done
for index in off memory photos.index; do works data --index $index; done
for pinning in node core off; do works data --pinning $pinning; done
works data --batch-size 2 --drop-last --epochs 2 --seed 7
works data --exif-orientation --accept-truncated --scaled-jpeg
works data --max-pixels 100000000 --max-file-bytes 100000000 --max-scans 50
works data --max-bad-share 0.5 --timeout-seconds 60.5
works data --threads 2 --prefetch 3 --index-max-bytes 1000000
works data --cpus all
works data --local-rank 1 --local-world-size 2
works data --step-ms 0.5 --synthetic
works data --save images.npy --preview sheet.png
works data --preview sheet.jpg
works data --json
works data --check
works --doctor --host-root host --cpus 0-1,3 --node 0
works shard.tar --json --sweep --sweep-seconds 0.01 --threads 2 --batch-size 2 --chart chart.svg
keys sweep
works --version
works -h
exits 1 missing
exits 2 --no-such-flag

works --help
while read -r flag value _; do
  grep -qe " ${flag}[ =]" used || fail "$flag is new: add a command that uses it"
  [[ $value == *'|'* ]] || continue
  for choice in ${value//|/ }; do
    [[ $choice == [A-Z]* ]] || grep -qFe " $flag $choice " used ||
      fail "$flag $choice is new: add a command that uses it"
  done
done < <(grep '^  --' out)

# A bad file and a damaged one, so that the lists of those are not empty.
echo '<html>' >data/dog/bad.jpg
{ head -c $(($(wc -c <sheet.jpg) / 2)) sheet.jpg && printf '\xff\xd9'; } >data/dog/holed.jpg
works data --json --on-error skip --epochs 2 --batch-size 2
keys load
exits 1 data --json --check
keys check
works shard.tar --json --check --suffix .jpg
keys check
works --json --doctor
keys doctor

# Whether there are warnings depends on the host.
sort -u found | grep -vxF -e 'load.report.warnings[] string' -e 'sweep.warnings[] string' >now
sort "$here/json_keys.txt" >kept
[[ -z $(comm -23 kept now) ]] || fail "these keys are gone, or have another type: $(comm -23 kept now)"
[[ -z $(comm -13 kept now) ]] || fail "add these new keys to json_keys.txt: $(comm -13 kept now)"
echo "lanefeed-load: $(grep -oe ' --[a-z][a-z-]*' used | sort -u | grep -cv no-such) flags and $(wc -l <kept) keys are kept"
