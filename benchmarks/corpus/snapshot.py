#!/usr/bin/env python3
"""Saves what a build of sbst generates, so that `diff -r` can compare it with another build's."""

import argparse
import csv
import json
import re
import shutil
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from download import download
from tools import CACHE, MeasurementError, run

HERE = Path(__file__).resolve().parent
COMMAND = ["generate", "--all", "--fresh", "--seed=1", "--evaluations=200000"]
NOT_COPIED = shutil.ignore_patterns("target", "sbst_generated")
# The report's keys that hold times, which no two runs share.
TIMED = {"seconds", "history"}


@dataclass
class Subject:
    name: str
    source: Path
    flags: list[str]


def local(folder: Path) -> Subject:
    """A project's `expect.json`, if it has one, gives its flags under `args`."""
    expect = folder / "expect.json"
    flags = json.loads(expect.read_text())["args"] if expect.exists() else []
    return Subject(folder.resolve().name, folder, flags)


def published(wanted: list[str]) -> list[Subject]:
    rows = [row for row in csv.DictReader((HERE / "crates.csv").open()) if row["set"] == "tuned"]
    return [
        Subject(row["crate"], download(row["crate"], row["version"]), row["flags"].split())
        for row in rows
        if not wanted or row["crate"] in wanted
    ]


def contents(root: Path) -> dict[Path, bytes]:
    files = (path for path in root.rglob("*") if path.is_file() and path.name != "Cargo.lock")
    return {path.relative_to(root): path.read_bytes() for path in files}


def save(sbst: Path, subject: Subject, work: Path, out: Path) -> None:
    """Saves the files that a run adds or changes, its exit status, and its report without times."""
    root, report = work / subject.name / "project", work / subject.name / "report.json"
    for folder in (root, out):
        shutil.rmtree(folder, ignore_errors=True)
    report.unlink(missing_ok=True)
    shutil.copytree(subject.source, root, ignore=NOT_COPIED, symlinks=True)
    for manifest in root.glob("Cargo.toml"):
        runtime = json.dumps(str(HERE.parents[1] / "runtime"))
        manifest.write_bytes(manifest.read_bytes().replace(b'"../runtime"', runtime.encode()))
    before = contents(root)
    target = {"CARGO_TARGET_DIR": str(work / subject.name / "target")}
    done = run([sbst, *COMMAND, f"--json={report}", *subject.flags], root, target, check=False)
    saved = {path: text for path, text in contents(root).items() if before.get(path) != text}
    saved[Path("status")] = f"{done.returncode}\n".encode()
    saved[Path("stdout")] = re.sub(r"[\d.]+ s\b", "_ s", done.stdout).encode()
    if report.exists():
        kept = {key: it for key, it in json.loads(report.read_text()).items() if key not in TIMED}
        saved[Path("report.json")] = json.dumps(kept, indent=1).encode()
    for path, text in saved.items():
        (out / path).parent.mkdir(parents=True, exist_ok=True)
        (out / path).write_bytes(text.replace(bytes(work), b"WORK"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sbst", type=Path, help="the binary")
    parser.add_argument("out", type=Path, help="the folder to save in")
    parser.add_argument("projects", nargs="*", type=Path, help="further projects")
    parser.add_argument("--only", nargs="+", default=[], metavar="NAME", help="only these subjects")
    parser.add_argument("--work", type=Path, default=CACHE / "snapshot", help="where to build")
    options = parser.parse_args()
    folders = [HERE / "../../examples", HERE / "../gauntlet", *options.projects]
    for subject in [*map(local, folders), *published(options.only)]:
        if not options.only or subject.name in options.only:
            started = time.monotonic()
            save(
                options.sbst.resolve(), subject, options.work.resolve(), options.out / subject.name
            )
            print(f"{subject.name:20} {time.monotonic() - started:.1f} s", flush=True)


if __name__ == "__main__":
    try:
        main()
    except (MeasurementError, FileNotFoundError) as error:
        sys.exit(str(error))
