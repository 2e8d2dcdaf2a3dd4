#!/usr/bin/env python3
"""Runs `sbst repair` on a seeded sample of the operator mutants that crates' own tests catch."""

import argparse
import csv
import json
import random
import shutil
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from changes import DIFFERS, mutated
from download import download
from mutants import MUTANTS
from tools import SBST, MeasurementError, run

OPERATORS = ("BinaryOperator", "UnaryOperator")
NO_PATCH = 10
QUICK = {"CARGO_PROFILE_DEV_DEBUG": "false", "RUSTFLAGS": "--cap-lints=allow"}


@dataclass
class Subject:
    crate: Path
    flags: list[str]
    mutants: list[dict[str, Any]]

    def passes(self) -> bool | None:
        """Whether the authors' tests pass, unless they do not compile."""
        tests = ["cargo", "test", "--tests", *self.flags]
        # Some lints, such as that for a constant which overflows, stop a real build.
        if run(["cargo", "build", *self.flags], self.crate, check=False).returncode:
            return None
        if run([*tests, "--no-run"], self.crate, QUICK, check=False).returncode:
            return None
        limited = ["timeout", "10", "prlimit", f"--data={4 << 30}", *tests]
        return not run(limited, self.crate, QUICK, check=False).returncode


def prepare(row: dict[str, str], seed: int) -> Subject:
    crate = download(row["crate"], row["version"])
    for name in row["emptied"].split():
        (crate / name).write_text("")
    flags = row["flags"].split()
    listed = json.loads(run([*MUTANTS, "--list", "--json", "--no-shuffle"], crate).stdout)
    mutants = [one for one in listed if one["genre"] in OPERATORS]
    random.Random(seed).shuffle(mutants)
    shutil.copytree(crate, crate.parent / "original")
    subject = Subject(crate, flags, mutants)
    if not subject.passes():
        raise MeasurementError(f"the tests of {crate.name} fail with no mutant")
    return subject


def caught(subject: Subject) -> Iterator[dict[str, Any]]:
    """The mutants that the tests catch. Each is in the sources until the next is asked for."""
    for mutant in subject.mutants:
        file = subject.crate / mutant["file"]
        text = file.read_bytes()
        file.write_bytes(mutated(text.decode(), mutant).encode())
        if subject.passes() is False:
            yield mutant
        file.write_bytes(text)


def repair(sbst: Path, subject: Subject, mutant: dict[str, Any]) -> tuple[str, float]:
    """What the first patch is, and the seconds that the command took."""
    crate, name = subject.crate, mutant["file"]
    report = crate.parent / f"repair-{mutant['span']['start']['line']}.json"
    started = time.monotonic()
    done = run([sbst, "repair", "--apply", f"--json={report}", *subject.flags], crate, check=False)
    seconds = time.monotonic() - started
    original = crate.parent / "original"
    changed = [
        file.relative_to(original)
        for file in original.rglob("*.rs")
        if not file.is_relative_to(original / "target")
        and file.read_text().split() != (crate / file.relative_to(original)).read_text().split()
    ]
    if done.returncode:
        verdict = "none" if done.returncode == NO_PATCH else f"status {done.returncode}"
    elif not changed:
        verdict = "the original"
    else:
        command = [sbst, "diff", "--baseline-root=../original", *subject.flags]
        status = run(command, crate, check=False).returncode
        verdict = {0: "no difference", DIFFERS: "wrong"}.get(status, "not compared")
    (report.with_suffix(".txt")).write_text(done.stdout + done.stderr)
    for file in {*changed, Path(name)}:
        shutil.copyfile(original / file, crate / file)
    return verdict, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("crates", nargs="*", help="by default, the tuned and the unseen ones")
    parser.add_argument("--sbst", type=Path, default=SBST)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sample", type=int, default=100)
    arguments = parser.parse_args()
    with Path(__file__).with_name("crates.csv").open() as table:
        rows = [
            row
            for row in csv.DictReader(table)
            if row["crate"] in arguments.crates
            or (not arguments.crates and row["set"] in ("tuned", "unseen"))
        ]
    subjects = [prepare(row, arguments.seed) for row in rows]
    # The crates take turns, so that a large one does not decide the figure.
    turns = [(subject, caught(subject)) for subject in subjects]
    results: list[tuple[str, float]] = []
    while turns and len(results) < arguments.sample:
        subject, mutants = turn = turns.pop(0)
        if mutant := next(mutants, None):
            turns.append(turn)
            verdict, seconds = repair(arguments.sbst.resolve(), subject, mutant)
            results.append((verdict, seconds))
            print(
                f"{verdict:14} {seconds:4.0f} s  {subject.crate.name} {mutant['name']}", flush=True
            )
    median = statistics.median(seconds for _, seconds in results)
    print(dict(Counter(verdict for verdict, _ in results)), f"in a median of {median:.0f} s")


if __name__ == "__main__":
    main()
