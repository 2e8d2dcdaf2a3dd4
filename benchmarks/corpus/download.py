"""Fetches a published crate through cargo."""

import json
import re
import shutil
import tempfile
from pathlib import Path

from tools import CACHE, run

BENCHMARKS = re.compile(
    r"^\[(?:\[bench\]|dev-dependencies\.(?:criterion|divan|bencher))\]\n(?:(?!\[).*\n?)*",
    re.MULTILINE,
)


def download(name: str, version: str) -> Path:
    """A fresh copy, without its benchmarks. It stays, so that its tests can be read."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "lib.rs").touch()
        Path(scratch, "Cargo.toml").write_text(
            '[package]\nname = "probe"\n[lib]\npath = "lib.rs"\n[workspace]\n'
            f'[dependencies]\n{name} = "={version}"\n'
        )
        found = json.loads(run(["cargo", "metadata", "--format-version=1"], Path(scratch)).stdout)
    source = next(Path(p["manifest_path"]).parent for p in found["packages"] if p["name"] == name)
    return copy(source, name, BENCHMARKS)


def copy(source: Path, name: str, unwanted: re.Pattern[str]) -> Path:
    """A fresh copy of a package that is its own workspace, without these tables of its manifest."""
    crate, ignored = CACHE / name / name, shutil.ignore_patterns("benches", "Cargo.lock")
    shutil.rmtree(crate.parent, ignore_errors=True)
    shutil.copytree(source, crate, ignore=ignored, copy_function=shutil.copyfile)
    text = unwanted.sub("", (crate / "Cargo.toml").read_text())
    (crate / "Cargo.toml").write_text(text if "[workspace" in text else text + "\n[workspace]\n")
    return crate
