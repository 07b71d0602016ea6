#!/usr/bin/env bash
# Usage: cli_test.sh LANEFEED_LOAD. Runs the program as a user would.
set -euo pipefail
program=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
  echo "FAILED: $*" >&2
  cat out err >&2
  exit 1
}

# expect STATUS WORDS ARGUMENT...
expect() {
  local status=0
  "$program" "${@:3}" >out 2>err || status=$?
  ((status == $1)) || fail "${*:3}: the status is $status, not $1"
  grep -qF -- "$2" out err || fail "${*:3}: nothing says '$2'"
}

has() { grep -qaF -- "$2" "$1" || fail "$1 lacks '$2'"; }

expect 0 --world-size --help
expect 0 instructions --doctor
expect 2 'no flag --thread ' --thread 2
expect 2 '--batch-size takes a whole number from 1' --batch-size 0
expect 2 '--seed takes a whole number' --seed -1
expect 2 '--dtype takes u8|f32|f16|bf16, not "f64"' --dtype=f64
expect 2 '--epochs needs a value' --epochs --json
for word in none false disk on OFF 0; do
  expect 2 "--index takes off|memory|FILE, not \"$word\"" --index $word
  [[ ! -e $word ]] || fail "--index $word made a file"
done
LANEFEED_ISA=portable expect 0 'forced by LANEFEED_ISA' --doctor
expect 1 missing-folder missing-folder

# The contact sheet of the synthetic set is the image for all that follows.
expect 0 'synthetic sample set' --batch-size 4 --world-size 32 --preview sheet.jpg
mkdir -p data/{cats,dogs}
for name in cats/{1,2,3} dogs/{4,5}; do cp sheet.jpg "data/$name.jpg"; done

expect 0 '5 images, 2 classes' data --batch-size 2 --preview sheet.png --dtype bf16 --layout nhwc
has sheet.png IEND
expect 2 '.png or a .jpg' data --preview sheet.gif
expect 1 'cannot write none/a.npy' data --save none/a.npy
expect 1 'rank 2 is outside' data --rank 2 --world-size 2
expect 0 '5 images' data --index ./none
[[ -s none ]] || fail "--index ./none made no file"
LANEFEED_ISA=none expect 1 portable data

expect 0 '"threads": 1' data --json --epochs 2 --threads 1 --save one.npy
has out '"epochs": [{"images": 5, "seconds": '
has one.npy "{'descr': '|u1', 'fortran_order': False, 'shape': (5, 3, 224, 224), }"
(($(wc -c <one.npy) == 128 + 5 * 3 * 224 * 224)) || fail "one.npy has the wrong size"
expect 0 '7 threads' data --epochs 2 --threads 7 --batch-size 3 --save seven.npy
cmp one.npy seven.npy
expect 0 'epoch 1' data --epochs 2 --seed 1 --save other.npy
if cmp -s one.npy other.npy; then fail "the seed changes nothing"; fi
expect 0 '3 images in' data --recipe eval --dtype f32 --rank 1 --world-size 2 --save shard.npy
has shard.npy "'<f4', 'fortran_order': False, 'shape': (3, 3, 224, 224)"
expect 0 '5 images in' data --recipe dino --threads 1 --save dino.npy --preview views.jpg
has dino.view1.npy "'<f4', 'fortran_order': False, 'shape': (5, 3, 224, 224)"
has dino.view9.npy "'<f4', 'fortran_order': False, 'shape': (5, 3, 96, 96)"
expect 0 '3 threads' data --recipe dino --threads 3 --batch-size 2 --save again.npy
for view in '' .view{1..9}; do cmp "dino$view.npy" "again$view.npy"; done
if cmp -s dino.view2.npy dino.view3.npy; then fail "two views have the same draws"; fi

expect 0 '# measured' data --sweep --sweep-seconds 0 --threads 3 --batch-size 1 --chart chart.svg
for row in '1  off' '1  core' '2  off' '3  core'; do has out "      $row "; done
has chart.svg '>pinning core<'
expect 2 '--chart needs --sweep' data --chart chart.svg
expect 2 '--chart takes a .svg file' data --sweep --chart chart.png
expect 2 '--sweep cannot go with' data --sweep --synthetic
expect 1 'cannot write none/a.svg' data --sweep --chart none/a.svg

# A name with a quote, a tab, an accent and a byte that is not UTF-8.
echo '<html>' >"data/dogs/a\""$'\t\xc3\xa9\xff'.jpg
expect 1 'data/dogs/a"' data
expect 0 '"images": 6, "seconds"' data --on-error skip --json
has out 'data/dogs/a\"\u0009'$'\xc3\xa9''\ufffd.jpg", "cause": '
has err 'skipped data/dogs/a"'

head -c 3000 sheet.jpg >data/cats/cut.jpg
{ cat data/cats/cut.jpg && printf '\xff\xd9'; } >data/cats/holed.jpg
expect 1 'samples    8: 6 load, 2 bad' --check data --threads 3
has out 'classes    2: cats, dogs'
has out 'bad        data/cats/cut.jpg: the JPEG is cut short'
has out 'bad        data/dogs/a"\x09'
has out 'damaged    data/cats/holed.jpg'
has out 'formats    6 JPEG'
expect 1 '"good": 7, "bad": [{"index": 7, ' --check data --json --accept-truncated
expect 1 'max_pixels' --check data/cats --max-pixels 100

# The same five images give the same batches from a list and from shards that the real tar wrote.
(cd data && printf '%s,0\n' cats/{1,2,3}.jpg dogs/{4,5}.jpg >list.csv)
tar -C data --format=gnu -cf part-0.tar cats/{1,2,3}.jpg
tar -C data --format=pax -cf part-1.tar dogs/{4,5}.jpg
expect 0 '5 load, 0 bad' --check part-{0..1}.tar
for data in data/list.csv 'part-{0..1}.tar'; do
  expect 0 '5 images' "$data" --epochs 2 --save same.npy
  cmp one.npy same.npy
done

# The first column only numbers the rows.
for row in {1..12}; do echo "$row cats/1.jpg"; done >data/images.txt
expect 0 'warning    the list data/images.txt: the 12 labels' --check data/images.txt
expect 0 '"warnings": ["the list data/images.txt' data/images.txt --json
(($(grep -c 'nearly all different' err) == 1)) || fail "the warning is not told once"
expect 0 '"unlabelled": 12, "left_out": 0, "warnings": []' --check --json data/images.txt --label-column none
expect 0 '12 images, 1 class' data/images.txt --folder-labels
printf 'breed;id\npug;cats/1\nyak;dogs/4\n' >ids.csv
expect 1 suffix ids.csv --root data
expect 0 '2 images, 2 classes' ids.csv --root data --suffix .jpg --path-column 1 --label-column breed
expect 1 'the mask: the image is JPEG, but ids' --check ids.csv --root data --suffix .jpg \
  --path-column id --mask-column id --mask-root ./data --mask-suffix .jpg
expect 2 '--label-column takes a whole number from 0' ids.csv --label-column -1
echo "lanefeed-load: all passed"
