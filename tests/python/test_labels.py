"""Where a catalog's paths and labels come from. Python's csv, json and tarfile write the inputs."""

import csv
import io
import json
import pickle
import random
import tarfile
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import lanefeed as lf


def labels_of(catalog: lf.Catalog) -> list[int]:
    return [catalog.label(i) for i in range(len(catalog))]


def touch(root: Path, *names: str) -> None:
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(name)


def write_tar(path: Path, members: dict[str, str]) -> Path:
    with tarfile.open(path, "w") as tar:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content.encode()))
    return path


def random_table(draws: random.Random, ids: list[str]) -> list[dict[str, Any]]:
    """The columns come in any order, and the notes hold whatever could upset a reader."""
    pieces = [*"a ,;|\t\"'\\{}é🐈", "\n", "\r\n", '""', "x.jpg"]
    keys = draws.sample(["id", "kind", "note", "more"], 4)
    rows = []
    for name in ids:
        notes = ["".join(draws.choices(pieces, k=draws.randrange(8))) for _ in range(2)]
        row = {"id": name, "kind": draws.randrange(5), "note": notes[0], "more": notes[1]}
        rows.append({key: row[key] for key in keys})
    return rows


@pytest.mark.parametrize("form", [",", ";", "\t", "|", "json"])
def test_any_table_gives_back_the_columns_that_were_written(tmp_path: Path, form: str) -> None:
    draws = random.Random(form)
    ids = [f"é {i}" for i in range(120)]
    touch(tmp_path, *(f"{name}.jpg" for name in ids))
    for _ in range(30):
        rows = random_table(draws, ids)
        encoding = draws.choice(["utf-8", "utf-8-sig", "utf-16"])
        with (tmp_path / "list").open("w", newline="", encoding=encoding) as file:
            if form == "json":
                ensure_ascii = draws.random() < 0.5
                file.writelines(json.dumps(row, ensure_ascii=ensure_ascii) + "\n" for row in rows)
            else:
                quoting = draws.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC])
                writer = csv.DictWriter(file, list(rows[0]), delimiter=form, quoting=quoting)
                writer.writeheader()
                writer.writerows(rows)
        path, label = (draws.choice([key, list(rows[0]).index(key)]) for key in ("id", "kind"))
        got = lf.ImageList(tmp_path / "list", path_column=path, label_column=label, suffix=".jpg")
        assert [got.name(i) for i in range(len(got))] == [f"{tmp_path}/{name}.jpg" for name in ids]
        assert labels_of(got) == [row["kind"] for row in rows]


def test_labels_that_look_wrong_warn_once_and_an_option_settles_it(tmp_path: Path) -> None:
    names = [f"{i // 6:03}.Bird/{i}.jpg" for i in range(12)]
    touch(tmp_path / "images", *names)
    file, root = tmp_path / "images.txt", tmp_path / "images"
    file.write_text("".join(f"{i + 1} {name}\n" for i, name in enumerate(names)))
    with pytest.warns(lf.LoaderWarning, match="row numbers.*label_column") as caught:
        catalog = lf.ImageList(file, root=root)
    assert [(str(w.message), w.filename) for w in caught] == [(catalog.warnings[0], __file__)]
    assert pickle.loads(pickle.dumps(catalog)).warnings == catalog.warnings
    told: list[str] = []
    with lf.Loader(catalog, lf.Pipeline([lf.CenterCrop(8)]), on_warning=told.append) as loader:
        assert catalog.warnings[0] in loader.report().warnings
    assert catalog.warnings[0] not in told

    for none in (None, "none"):
        assert labels_of(lf.open_catalog(file, root=root, label_column=none)) == [-1] * 12
    assert lf.ImageList(file, root=root, label_column=np.int64(0)).label(11) == 12
    by_folder = pickle.loads(pickle.dumps(lf.ImageList(file, root=root, folder_labels=True)))
    assert (labels_of(by_folder), by_folder.warnings) == ([0] * 6 + [1] * 6, [])


def test_a_shards_labels_come_from_folders_or_a_member(tmp_path: Path) -> None:
    members = {
        "dog/b.jpg": "b",
        "dog/b.json": '{"y": 7}',
        "cat/a.jpg": "a",
        "cat/a.json": '{"y": 8}',
    }
    shard = write_tar(tmp_path / "a.tar", members)
    with pytest.warns(lf.LoaderWarning, match="folder_labels or classes"):
        assert labels_of(lf.TarShards(shard)) == [-1, -1]
    assert labels_of(lf.TarShards(shard, classes=["dog", "cat"])) == [0, 1]
    assert labels_of(lf.TarShards([shard], folder_labels=True)) == [1, 0]
    assert labels_of(lf.TarShards(shard, label_column="json.y")) == [7, 8]


@pytest.mark.parametrize(
    "option",
    [{"label_column": True}, {"label_column": 1.5}, {"path_column": None}, {"suffix": 3}],
    ids=str,
)
def test_a_bad_column_option_is_named(tmp_path: Path, option: dict[str, Any]) -> None:
    touch(tmp_path, "list.txt")
    with pytest.raises(lf.ArgumentError, match=next(iter(option))):
        lf.ImageList(tmp_path / "list.txt", **option)
