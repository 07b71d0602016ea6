"""Adds the code of some releases of Pillow, torchvision and others to the known code.

    python tests/versions/record.py WHEEL...

It prints each function that is new to the list. Read it against the hook that repeats it, in
python/lanefeed/torch/_hooks/, and run the tests with that release, before you keep the change.
"""

import ast
import sys
import zipfile
from pathlib import Path

from lanefeed.torch._hooks.compose import POINTWISE
from lanefeed.torch._hooks.known_code import digest
from lanefeed.torch._hooks.table import HOOKS

LIST = Path(__file__).resolve().parents[2] / "python/lanefeed/torch/_hooks/known_code.txt"
TARGETS = sorted({*POINTWISE, *(target for hook in HOOKS for target in hook.repeats)})


def main() -> None:
    rows = [line.split() for line in LIST.read_text().splitlines()]
    first_seen = {(target, code): release for target, code, release in rows}
    for path in map(Path, sys.argv[1:]):
        release = "-".join(path.name.split("-")[:2])
        with zipfile.ZipFile(path) as wheel:
            for target in TARGETS:
                module, name = target.split(":")
                file = module.replace(".", "/") + ".py"
                code = file in wheel.namelist() and digest(ast.parse(wheel.read(file)), name)
                if code and (target, code) not in first_seen:
                    first_seen[target, code] = release
                    print(release, target)
    rows = sorted((target, release, code) for (target, code), release in first_seen.items())
    LIST.write_text("".join(f"{target} {code} {release}\n" for target, release, code in rows))


if __name__ == "__main__":
    main()
