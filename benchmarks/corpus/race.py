#!/usr/bin/env python3
"""Compares the regions that sbst and libFuzzer reach over time, each on one core."""

import argparse
import csv
import shutil
import sys
from pathlib import Path

import libfuzzer
import llvm
from download import download
from matplotlib.figure import Figure
from tools import CACHE, SBST, MeasurementError, run

# For each crate, the public functions that its harness calls. With none, that is most of them.
TARGETS = {
    "semver": ["VersionReq::parse"],
    "humantime": ["parse_duration"],
    "rustc-demangle": ["try_demangle", "Demangle::fmt"],
    "xmlparser": ["Tokenizer::from", "Tokenizer::from_fragment", "Tokenizer::next"],
    "fixedbitset": [],
}
SBST_SECONDS = [0.3, 1, 3]
LIBFUZZER_SECONDS = [0.3, 1, 3, 10, 30]

# For each tool, the number of regions at each moment.
Curves = dict[str, dict[float, int]]


def with_sbst(crate: Path, seconds: float, options: argparse.Namespace) -> set[llvm.Place]:
    """The regions that the tests of a new search cover."""
    shutil.rmtree(crate / "tests/sbst_generated", ignore_errors=True)
    command = [options.sbst, "generate", "--no-mutants", "--jobs=1", f"--time={seconds}"]
    targets = [f"--target={target}" for target in TARGETS[crate.name]] or ["--all"]
    run([*command, f"--seed={options.seed}", *targets], crate)
    regions = llvm.coverage(crate, True, [], alone=True).regions
    return llvm.within(crate, (at for at in regions if regions[at]))


def race(name: str, version: str, options: argparse.Namespace) -> Curves:
    """sbst's count has only the regions that libFuzzer reaches in the end."""
    theirs = libfuzzer.over_time(name, options.seed, LIBFUZZER_SECONDS)
    crate, goal = download(name, version, alone=True), theirs[LIBFUZZER_SECONDS[-1]]
    own = {seconds: with_sbst(crate, seconds, options) for seconds in SBST_SECONDS}
    last = own[SBST_SECONDS[-1]]
    print(f"{name}: sbst has {len(last & goal)} of {len(goal)}, and {len(last - goal)} others")
    lines = sorted({(file, line) for file, line, *_ in goal - last})
    print("  missed:", *(f"{file}:{line}" for file, line in lines), flush=True)
    return {
        "sbst": {at: len(regions & goal) for at, regions in own.items()},
        "libFuzzer": {at: len(regions) for at, regions in theirs.items()},
    }


def plot(races: dict[str, Curves], file: Path) -> None:
    figure = Figure(figsize=(2.4 * len(races), 2.8), layout="constrained")
    for at, (name, curves) in enumerate(races.items()):
        axes = figure.add_subplot(1, len(races), at + 1, title=name, xlabel="seconds", xscale="log")
        for (tool, curve), marker in zip(curves.items(), "os", strict=True):
            axes.plot(list(curve), list(curve.values()), marker=marker, label=tool)
        axes.set_xticks(LIBFUZZER_SECONDS, map(str, LIBFUZZER_SECONDS))
        axes.set_ylim(0, 1.05 * max(curves["libFuzzer"].values()))
    figure.axes[0].set_ylabel("regions")
    figure.axes[0].legend(loc="lower right")
    figure.savefig(file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"only these of {', '.join(TARGETS)}")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sbst", type=Path, default=SBST)
    parser.add_argument("--plot", type=Path, default=CACHE / "race.png")
    options = parser.parse_args()
    options.sbst = options.sbst.resolve()
    for unknown in set(options.names) - set(TARGETS):
        parser.error(f"{unknown} has no harness")
    listed = csv.DictReader(Path(__file__).with_name("crates.csv").open())
    versions = {one["crate"]: one["version"] for one in listed}
    CACHE.mkdir(exist_ok=True)
    races = {name: race(name, versions[name], options) for name in options.names or TARGETS}
    plot(races, options.plot)
    print(f"the plot is {options.plot}")


if __name__ == "__main__":
    try:
        main()
    except (MeasurementError, FileNotFoundError) as error:
        sys.exit(f"{error}\ndocs/benchmarks.md lists the tools that this needs")
