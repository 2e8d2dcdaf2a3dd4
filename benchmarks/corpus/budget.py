#!/usr/bin/env python3
"""Compares a run that is given no budget with one that is given a time, on published crates."""

import argparse
import csv
import shutil
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import llvm
import mutants
from download import download
from run import percent, show
from tools import CACHE, SBST, MeasurementError, run

TESTS = "tests/sbst_generated"


@dataclass
class Suite:
    """The tests that one run wrote."""

    label: str
    seed: int
    folder: Path
    seconds: float


def generate(listed: dict[str, str], seed: int, budget: list[str], sbst: Path) -> Suite:
    """A first run, on a fresh copy of the crate."""
    crate, label = download(listed["crate"], listed["version"]), "".join(budget) or "no budget"
    command = [sbst, "generate", "--all", f"--seed={seed}", *budget, *listed["flags"].split()]
    started = time.monotonic()
    run(command, crate)
    seconds, folder = time.monotonic() - started, CACHE / "suites" / f"{crate.name}-{seed}-{label}"
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(crate / TESTS, folder)
    print(f"{crate.name}, seed {seed}, {label}: {seconds:.1f} s", file=sys.stderr, flush=True)
    return Suite(label, seed, folder, seconds)


def score(listed: dict[str, str], suites: list[Suite]) -> list[dict[str, float]]:
    """A row for each suite of a crate. Suites of one seed meet the same mutants."""
    crate, flags = download(listed["crate"], listed["version"], alone=True), listed["flags"].split()
    # sbst declared its tests only in the copy that it ran on, so here cargo has to find them.
    manifest = crate / "Cargo.toml"
    manifest.write_text(manifest.read_text().replace("autotests = false\n", ""))
    rows = []
    for suite in suites:
        shutil.rmtree(crate / TESTS, ignore_errors=True)
        # cargo notices a new suite by the times of its files.
        shutil.copytree(suite.folder, crate / TESTS, copy_function=shutil.copyfile)
        covered = llvm.coverage(crate, True, flags, alone=True)
        if covered.failed:
            raise MeasurementError(f"{covered.failed} of the tests in {suite.folder} fail")
        caught = mutants.score(crate, True, flags, mutants.sample(crate, covered, suite.seed))
        regions = percent(covered.regions)
        rows.append({"seconds": suite.seconds, "regions": regions, "mutants": caught})
        show(f"{crate.name}, seed {suite.seed}, {suite.label}:", rows[-1])
    return rows


def summarise(scored: list[tuple[Suite, dict[str, float]]]) -> None:
    """The median of the seconds, and the mean of each score."""
    for label in dict.fromkeys(suite.label for suite, _ in scored):
        rows = [row for suite, row in scored if suite.label == label]
        means = {key: statistics.mean(row[key] for row in rows) for key in ("regions", "mutants")}
        show(f"{label}:", {"seconds": statistics.median(row["seconds"] for row in rows)} | means)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these crates")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--time", type=int, default=60, help="seconds for the run with a budget")
    parser.add_argument("--sbst", type=Path, default=SBST)
    options = parser.parse_args()
    with Path(__file__).with_name("crates.csv").open() as file:
        listed = {one["crate"]: one for one in csv.DictReader(file)}
    for unknown in set(options.names) - set(listed):
        parser.error(f"{unknown} is not in crates.csv")
    names = options.names or [name for name, one in listed.items() if one["set"] == "tuned"]
    crates, sbst = [listed[name] for name in names], options.sbst.resolve()
    CACHE.mkdir(exist_ok=True)
    seeds, budgets = range(1, options.seeds + 1), [[], [f"--time={options.time}"]]
    # The runs are timed, so all of them come before any scoring.
    suites = [
        [generate(crate, seed, budget, sbst) for seed in seeds for budget in budgets]
        for crate in crates
    ]
    llvm.program("llvm-cov")
    with ThreadPoolExecutor(2) as pool:
        rows = list(pool.map(score, crates, suites))
    summarise([pair for both in zip(suites, rows, strict=True) for pair in zip(*both, strict=True)])


if __name__ == "__main__":
    try:
        main()
    except (MeasurementError, FileNotFoundError) as error:
        sys.exit(f"{error}\ndocs/benchmarks.md lists the tools that this needs")
