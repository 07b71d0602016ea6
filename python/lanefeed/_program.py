"""The command `lanefeed-load`, which hands over to the program that the package carries."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    program = Path(__file__).parent / "bin" / "lanefeed-load"
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execv(program, [program.name, *sys.argv[1:]])
    except OSError as error:
        sys.exit(f"lanefeed-load: cannot start {program}: {error.strerror}")
