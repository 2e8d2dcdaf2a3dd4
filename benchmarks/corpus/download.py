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
# The tables of a manifest that only the authors' tests, examples and benchmarks need.
NOT_THE_LIBRARY = re.compile(
    r"^\[(?:\[(?:bench|test|example)\]|(?:target\..*\.)?dev-dependencies.*)\]\n(?:(?!\[).*\n?)*",
    re.MULTILINE,
)
FEATURE_OF_ANOTHER = re.compile(r'(?<=[ \[])"([\w-]+)\??/[\w-]+"[,\]]')


def download(name: str, version: str, alone: bool = False) -> Path:
    """A fresh copy with no benchmarks, or the library `alone`. It stays, so that it can be read."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "lib.rs").touch()
        Path(scratch, "Cargo.toml").write_text(
            '[package]\nname = "probe"\n[lib]\npath = "lib.rs"\n[workspace]\n'
            f'[dependencies]\n{name} = "={version}"\n'
        )
        found = json.loads(run(["cargo", "metadata", "--format-version=1"], Path(scratch)).stdout)
    source = next(Path(p["manifest_path"]).parent for p in found["packages"] if p["name"] == name)
    return library_alone(source, name) if alone else copy(source, name, BENCHMARKS)


def library_alone(source: Path, name: str) -> Path:
    """A copy without the authors' tests, what only those need, and their choice of toolchain."""
    crate = copy(source, name, NOT_THE_LIBRARY)
    shutil.rmtree(crate / "tests", ignore_errors=True)
    for file in crate.glob("rust-toolchain*"):
        file.unlink()
    text = (crate / "Cargo.toml").read_text()
    for owner in set(FEATURE_OF_ANOTHER.findall(text)):
        if f"dependencies.{owner}]" not in text:
            text = re.sub(rf'"{re.escape(owner)}\??/[^"]*",?', "", text)
    (crate / "Cargo.toml").write_text(text)
    return crate


def copy(source: Path, name: str, unwanted: re.Pattern[str]) -> Path:
    """A fresh copy of a package that is its own workspace, without these tables of its manifest."""
    crate, ignored = CACHE / name / name, shutil.ignore_patterns("benches", "Cargo.lock")
    shutil.rmtree(crate.parent, ignore_errors=True)
    shutil.copytree(source, crate, ignore=ignored, copy_function=shutil.copyfile)
    text = unwanted.sub("", (crate / "Cargo.toml").read_text())
    (crate / "Cargo.toml").write_text(text if "[workspace" in text else text + "\n[workspace]\n")
    return crate
