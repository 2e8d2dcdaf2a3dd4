#!/usr/bin/env python3
"""Runs `sbst repair` on each bug of `benchmarks/planted`, and compares its patch with the fix."""

import argparse
import csv
import json
import shutil
import statistics
import time
from pathlib import Path
from typing import Any

from changes import DIFFERS
from tools import CACHE, ROOT, SBST, MeasurementError, run

FIXED = ROOT / "benchmarks/planted"


def copy(name: str) -> Path:
    crate = CACHE / "planted" / name
    shutil.rmtree(crate, ignore_errors=True)
    return shutil.copytree(FIXED, crate, ignore=shutil.ignore_patterns("target", "bugs.csv"))


def plant(bug: dict[str, str], crate: Path) -> None:
    file = crate / f"src/{bug['module']}.rs"
    text = file.read_text()
    if text.count(bug["right"]) != 1:
        raise MeasurementError(f"{file.name} does not have its right line once")
    file.write_text(text.replace(bug["right"], bug["wrong"]))


def failing_test(bug: dict[str, str], findings: list[dict[str, Any]], crate: Path) -> str | None:
    """The test of the row, which is put in the crate, or else the id of the module's finding."""
    module, own = bug["module"], crate / "tests/own.rs"
    own.unlink(missing_ok=True)
    if bug["test"]:
        own.write_text(f"use planted::{module}::*;\n\n#[test]\nfn own_test() {{ {bug['test']} }}\n")
        return "own_test"
    likely = (it for it in findings if not it["deliberate"] and it["test"])
    return next((it["id"] for it in likely if it["target"].startswith(f"{module}::")), None)


def compare(sbst: Path, module: str, patched: Path) -> str:
    """How a module differs from its fixed version. The other modules have no bugs here."""
    crate = copy("compared")
    shutil.copyfile(patched / f"src/{module}.rs", crate / f"src/{module}.rs")
    status = run([sbst, "diff", "--baseline-root=../fixed"], crate, check=False).returncode
    return {0: "no difference", DIFFERS: "differs"}.get(status, "not compared")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", nargs="*", help="by default, all of them")
    parser.add_argument("--sbst", type=Path, default=SBST)
    arguments = parser.parse_args()
    sbst = arguments.sbst.resolve()
    with (FIXED / "bugs.csv").open() as table:
        bugs = list(csv.DictReader(table))
    copy("fixed")
    crate = copy("buggy")
    for bug in bugs:
        plant(bug, crate)
    report = crate.with_name("report.json")
    run([sbst, "generate", "--all", "--time=60", f"--json={report}"], crate, check=False)
    findings = sorted(json.loads(report.read_text())["findings"], key=lambda it: it["confidence"])
    sources = {file: file.read_text() for file in crate.glob("src/*.rs")}
    times = []
    for bug in bugs:
        module = bug["module"]
        if arguments.modules and module not in arguments.modules:
            continue
        if not (test := failing_test(bug, findings, crate)):
            print(f"{module} ({bug['kind']}): no finding", flush=True)
            continue
        started = time.monotonic()
        done = run([sbst, "repair", test, "--apply", f"--json={report}"], crate, check=False)
        times.append(time.monotonic() - started)
        crate.with_name(f"{module}.txt").write_text(done.stdout + done.stderr)
        if done.returncode:
            result = f"no patch, and status {done.returncode}"
        else:
            patch = json.loads(report.read_text())["patches"][0]["diff"]
            result = f"{compare(sbst, module, crate)}\n{patch}"
        print(f"{module} ({bug['kind']}), in {times[-1]:.0f} s: {result}", flush=True)
        for file, text in sources.items():
            file.write_text(text)
    print(f"The median run took {statistics.median(times):.0f} s")


if __name__ == "__main__":
    main()
