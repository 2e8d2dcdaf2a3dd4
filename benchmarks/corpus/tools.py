"""Runs other programs."""

import os
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

CACHE = Path(tempfile.gettempdir()) / "sbst-corpus"
ROOT = Path(__file__).resolve().parents[2]
SBST = ROOT / "target/release/sbst"
# A generated test has this in the name of its test target.
MARK = "sbst_"


class MeasurementError(Exception):
    """A crate could not be measured."""


def run(
    command: Sequence[object], folder: Path, env: dict[str, str] | None = None, check: bool = True
) -> subprocess.CompletedProcess[str]:
    words = [str(word) for word in command]
    done = subprocess.run(
        words,
        cwd=folder,
        env=os.environ | (env or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    if check and done.returncode:
        raise MeasurementError(f"`{' '.join(words[:3])}` failed:\n{done.stderr[-1500:]}")
    return done
