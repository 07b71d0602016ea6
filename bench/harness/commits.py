"""Builds the programs of an earlier commit, from the repository's history."""

import subprocess
from pathlib import Path

from .paths import BUILD, ROOT

# The first release: its commit, and its name on the pages.
RELEASE, FIRST_VERSION = "b14ff30", "0.1.0"


def tree_of(commit: str) -> Path:
    name = subprocess.check_output(["git", "-C", ROOT, "rev-parse", "--short", commit], text=True)
    tree = BUILD / "against" / name.strip()
    if not (tree / "dev").exists():
        tree.mkdir(parents=True, exist_ok=True)
        archive = subprocess.check_output(["git", "-C", ROOT, "archive", commit])
        subprocess.run(["tar", "-x", "-C", tree], input=archive, check=True)
    return tree


def programs_of(commit: str, preset: str, *targets: str) -> Path:
    """The folder that they are in."""
    tree = tree_of(commit)
    subprocess.run([tree / "dev", "build", preset, *targets], check=True)
    return tree / "build" / preset / "bin"
