#!/usr/bin/env python3
"""Runs sbst on published crates, and scores its tests with tools that share no code with it."""

import argparse
import csv
import json
import re
import statistics
import sys
import time
from pathlib import Path

import llvm
import mutants
from download import download
from tools import CACHE, ROOT, SBST, MeasurementError, run

HERE = Path(__file__).resolve().parent
SETS = ["tuned", "unseen", "popular", "floats"]


def lengths_of_tests(crate: Path) -> list[int]:
    """In lines, from `fn` to the closing brace."""
    texts = (path.read_text() for path in crate.glob("tests/sbst_generated/*.rs"))
    test = re.compile(r"^#\[test\]$.*?^(fn .*?^\})$", re.MULTILINE | re.DOTALL)
    return [body.count("\n") + 1 for text in texts for body in test.findall(text)]


def percent(hits: dict[llvm.Place, bool]) -> float:
    return 100 * sum(hits.values()) / len(hits)


def measure(
    crate: Path, flags: list[str], alone: bool, options: argparse.Namespace
) -> dict[str, float]:
    row: dict[str, float] = {}
    if not options.authors:
        report, started = crate.parent / "report.json", time.monotonic()
        command = [SBST, "generate", "--all", f"--json={report}"]
        command += [f"--seed={options.seed}", f"--time={options.time}"]
        run([*command, f"--algorithm={options.algorithm}", *flags], crate)
        row["seconds"] = time.monotonic() - started
        reported = json.loads(report.read_text())
        row["outcomes"] = sum(one["covered"] for one in reported["targets"])
        row["likely bugs"] = sum(one["confidence"] == "high" for one in reported["findings"])
    covered = llvm.coverage(crate, not options.authors, flags, alone)
    row |= {"tests": covered.passed, "failed": covered.failed, "suite seconds": covered.seconds}
    row |= {"regions": percent(covered.regions), "branches": percent(covered.branches)}
    if options.mutants:
        names = mutants.sample(crate, covered, options.seed)
        row["mutants"] = mutants.score(crate, not options.authors, flags, names)
    return row


def show(name: str, row: dict[str, float]) -> None:
    print(f"{name:16}", "  ".join(f"{key} {round(x, 1):g}" for key, x in row.items()), flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these crates")
    parser.add_argument("--set", choices=SETS, default="tuned")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--time", type=int, default=60, help="seconds of search for each crate")
    parser.add_argument("--algorithm", default="auto")
    parser.add_argument("--mutants", action="store_true", help="add the mutation score")
    parser.add_argument("--authors", action="store_true", help="score the crates' own tests")
    options = parser.parse_args()
    listed = {one["crate"]: one for one in csv.DictReader((HERE / "crates.csv").open())}
    for unknown in set(options.names) - set(listed):
        parser.error(f"{unknown} is not in crates.csv")
    CACHE.mkdir(exist_ok=True)
    run(["cargo", "build", "--release", "--locked"], ROOT)
    rows, lengths = [], []
    for name in options.names or [
        name for name, one in listed.items() if one["set"] == options.set
    ]:
        # The dev-dependencies of a popular crate take long to build.
        alone = listed[name]["set"] == "popular" and not options.authors
        crate = download(name, listed[name]["version"], alone)
        # A "test" that only rewrites the crate's source says nothing of it, and may not end.
        for file in listed[name]["emptied"].split():
            (crate / file).write_text("")
        rows.append(measure(crate, listed[name]["flags"].split(), alone, options))
        lengths += lengths_of_tests(crate)
        show(name, rows[-1])
    show("mean", {key: statistics.mean(row[key] for row in rows) for key in rows[0]})
    if lengths:
        print(f"the median test has {statistics.median(lengths):g} lines; they are in {CACHE}")
    return any(row["failed"] for row in rows)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (MeasurementError, FileNotFoundError) as error:
        sys.exit(f"{error}\ndocs/benchmarks.md lists the tools that this needs")
