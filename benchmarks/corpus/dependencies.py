#!/usr/bin/env python3
"""Runs sbst with a short deadline on every library in its own Cargo.lock."""

import argparse
import json
import os
import re
import shutil
import sys
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from download import library_alone
from tools import CACHE, ROOT, SBST, MeasurementError, run

CARGO_BUILDS = re.compile(r"\] cargo took ([\d.]+) s")
# The exit statuses for a crate that does not compile, and for one that gets no tests.
DOES_NOT_COMPILE, NO_TESTS = 3, 4


@dataclass
class Result:
    """`verdict` starts with "broken" unless the run did what it should."""

    verdict: str
    seconds: float
    tests: int = 0
    covered: int = 0
    branches: int = 0


def libraries() -> dict[str, Path]:
    """The folder of each published library that is no procedural macro, by name and version."""
    listed = json.loads(run(["cargo", "metadata", "--format-version=1", "--locked"], ROOT).stdout)
    return {
        f"{package['name']}-{package['version']}": Path(package["manifest_path"]).parent
        for package in listed["packages"]
        if package["source"] and any("lib" in one["kind"] for one in package["targets"])
    }


def measure(crate: Path, deadline: float) -> Result:
    path, started = crate.parent / "report.json", time.monotonic()
    command = [SBST, "generate", "--all", "-v", f"--deadline={deadline}", f"--json={path}"]
    done = run(command, crate, check=False)
    seconds = time.monotonic() - started - sum(map(float, CARGO_BUILDS.findall(done.stderr)))
    (crate.parent / "log.txt").write_text(done.stderr + done.stdout)
    if done.returncode == DOES_NOT_COMPILE:
        builds = run(["cargo", "build"], crate, check=False).returncode == 0
        return Result("broken: cargo builds it" if builds else "cargo cannot build it", seconds)
    if done.returncode not in (0, NO_TESTS):
        return Result(f"broken: status {done.returncode}", seconds)
    if "which nothing that it links defines" in done.stderr:
        return Result("it cannot be linked on this system", seconds)
    report = json.loads(path.read_text())
    tests, covered, branches = (
        sum(target[key] for target in report["targets"]) for key in ("tests", "covered", "branches")
    )
    if report["internal_errors"]:
        verdict = "broken: an internal error"
    elif seconds > deadline:
        verdict = "broken: late"
    elif done.returncode == 0:
        passes = run(["cargo", "test", "--test=sbst_generated"], crate, check=False).returncode == 0
        verdict = "passing tests" if passes else "broken: its tests fail"
    elif report["unfinished"]["stopped_while"]:
        verdict = "no time for a test"
    elif not report["targets"]:
        verdict = "no function in this build"
    else:
        verdict = "no function can be tested"
    return Result(verdict, seconds, tests, covered, branches)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only the crates whose names start so")
    parser.add_argument("--deadline", type=float, default=12, help="seconds for each crate")
    options = parser.parse_args()
    os.environ["CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS"] = "fallback"
    run(["cargo", "build", "--release", "--locked"], ROOT)
    # The probes are built once for a toolchain, and that is no part of any deadline.
    run([SBST, "list"], ROOT / "examples")
    results = []
    for name, source in libraries().items():
        if name.startswith(tuple(options.names or [""])):
            crate = library_alone(source, name)
            result = measure(crate, options.deadline)
            shutil.rmtree(crate / "target", ignore_errors=True)
            figures = f"{result.seconds:5.1f} s  {result.covered}/{result.branches} branches"
            print(f"{name:32} {figures}  {result.tests} tests  {result.verdict}", flush=True)
            results.append(result)
    if not results:
        parser.error("no library in Cargo.lock has such a name")
    for verdict, count in Counter(result.verdict for result in results).most_common():
        print(f"{count:4} {verdict}")
    print(
        f"{sum(result.tests for result in results)} tests cover",
        f"{sum(result.covered for result in results)} of",
        f"{sum(result.branches for result in results)} branches; the longest run took",
        f"{max(result.seconds for result in results):.1f} s; the tests and logs are in {CACHE}",
    )
    return any(result.verdict.startswith("broken") for result in results)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except MeasurementError as error:
        sys.exit(str(error))
