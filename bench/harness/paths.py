"""Where the programs are, and where the results go."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
PROGRAMS = BUILD / "release" / "bin"
ARM_PROGRAMS = BUILD / "arm" / "bin"
PAGES = ROOT / "docs" / "performance"
RECORDS = PAGES / "records"
