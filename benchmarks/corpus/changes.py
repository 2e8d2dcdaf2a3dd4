#!/usr/bin/env python3
"""Runs `sbst diff` on published crates, against copies that behave alike and against mutants."""

import argparse
import csv
import json
import random
import shutil
import statistics
import sys
import time
from pathlib import Path
from typing import Any

from download import download
from mutants import MUTANTS
from refactor import refactor
from tools import SBST, MeasurementError, run

DOES_NOT_COMPILE, DIFFERS = 3, 9


def diff(sbst: Path, crate: Path, flags: list[str]) -> tuple[int, float, dict[str, Any]]:
    """Compares a crate with its original. Gives the exit status, the seconds and the report."""
    report, started = crate.parent / "diff.json", time.monotonic()
    report.unlink(missing_ok=True)
    command = [sbst, "diff", "--baseline-root=../original", f"--json={report}", *flags]
    done = run(command, crate, check=False)
    if done.returncode not in (0, DOES_NOT_COMPILE, 4, DIFFERS):
        raise MeasurementError(f"sbst diff failed:\n{done.stderr[-1500:]}")
    found = json.loads(report.read_text()) if report.exists() else {}
    return done.returncode, time.monotonic() - started, found


def alike(sbst: Path, crate: Path, flags: list[str]) -> bool:
    """Whether there is no difference from the crate itself, and none from a refactored copy."""
    statuses = []
    for is_refactored in (False, True):
        copy = f"{refactor(crate, flags)} names changed" if is_refactored else "itself"
        status, seconds, report = diff(sbst, crate, ["--all", *flags])
        compared = sum(one["compared"] for one in report.get("targets", []))
        figures = f"{compared} functions  {report.get('evaluations')} calls  {seconds:.0f} s"
        print(f"{crate.name:16} {copy:18} status {status}  {figures}", flush=True)
        statuses.append(status)
    return not any(statuses)


def mutated(text: str, mutant: dict[str, Any]) -> str:
    lines = text.splitlines(keepends=True)
    start, end = (
        sum(map(len, lines[: at["line"] - 1])) + at["column"] - 1
        for at in (mutant["span"]["start"], mutant["span"]["end"])
    )
    replacement: str = mutant["replacement"]
    return text[:start] + replacement + text[end:]


def against_mutants(sbst: Path, crate: Path, flags: list[str], seed: int, size: int) -> bool:
    """Whether `diff` tells as many mutants from the original as the generated tests catch."""
    run([sbst, "generate", "--all", "--time=30", f"--seed={seed}", *flags], crate)
    listed = json.loads(run([*MUTANTS, "--list", "--json", "--no-shuffle"], crate).stdout)
    tests = ["cargo", "test", "--test=sbst_generated", *flags]
    told, caught, times = 0, 0, []
    for mutant in random.Random(seed).sample(listed, min(size, len(listed))):
        file = crate / mutant["file"]
        original = file.read_text()
        file.write_text(mutated(original, mutant))
        status, seconds, _ = diff(sbst, crate, [f"--seed={seed}", *flags])
        if status != DOES_NOT_COMPILE:
            limited = ["timeout", "15", "prlimit", f"--data={4 << 30}", *tests]
            fails = bool(run(limited, crate, check=False).returncode)
            told, caught = told + (status == DIFFERS), caught + fails
            times.append(seconds)
            if status != DIFFERS:
                print(f"  status {status}, {'caught' if fails else 'missed'}: {mutant['name']}")
        file.write_text(original)
    # The first run also builds the baseline.
    warm = f"median {statistics.median(times[1:]):.1f} s  longest {max(times[1:]):.1f} s"
    print(f"{crate.name:16} of {len(times)}: diff {told}  tests {caught}  {warm}", flush=True)
    return told >= caught


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these crates")
    parser.add_argument("--set", default="tuned")
    parser.add_argument("--mutants", type=int, metavar="N", help="try so many mutants of each")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sbst", type=lambda path: Path(path).resolve(), default=SBST)
    options = parser.parse_args()
    with Path(__file__).with_name("crates.csv").open() as listing:
        rows = [row for row in csv.DictReader(listing) if row["set"] == options.set]
    results = []
    for row in (row for row in rows if row["crate"] in options.names or not options.names):
        crate, flags = download(row["crate"], row["version"], alone=True), row["flags"].split()
        shutil.copytree(crate, crate.parent / "original")
        try:
            if options.mutants:
                sample = (options.seed, options.mutants)
                results.append(against_mutants(options.sbst, crate, flags, *sample))
            else:
                results.append(alike(options.sbst, crate, flags))
        except MeasurementError as error:
            print(f"{crate.name}: {error}", file=sys.stderr)
            results.append(False)
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
