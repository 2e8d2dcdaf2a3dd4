#!/usr/bin/env python3
"""Shows the first patch of `sbst repair` for each past bug of a published crate.

Nothing here can tell whether a patch is right: read it beside the fixed release.
"""

import argparse
import csv
import json
import shutil
import time
from pathlib import Path

from download import download
from tools import CACHE, SBST, run

OWN_TEST = "shows_the_bug"


def release(row: dict[str, str], which: str) -> Path:
    """A copy of the `buggy` or the `fixed` release. Few old ones have tests that still build."""
    crate = download(row["crate"], row[which], alone=not row["keeps_tests"])
    copy = CACHE / "past-bugs" / f"{row['crate']}-{row['buggy']}" / which
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(crate, copy)
    manifest = copy / "Cargo.toml"
    manifest.write_text(manifest.read_text().replace("autotests = false\n", ""))
    if row["test"]:
        (copy / "tests").mkdir(exist_ok=True)
        (copy / "tests/own.rs").write_text(
            f"#[allow(unused_extern_crates)]\nextern crate {row['crate']};\n\n"
            f"#[test]\nfn {OWN_TEST}() {{ {row['test']} }}\n"
        )
    return copy


def failing_test(sbst: Path, row: dict[str, str], buggy: Path, fixed: Path) -> str | None:
    """The test of the row, or else that of a finding which the fixed release passes."""
    report = buggy.with_name("generate.json")
    report.unlink(missing_ok=True)
    targets = [f"--target={target}" for target in row["targets"].split()]
    effort = ["--time=5", "--deadline=120", "--no-mutants"]
    run([sbst, "generate", *targets, *effort, f"--json={report}"], buggy, check=False)
    if row["test"]:
        run(["cargo", "test", "--test=own"], fixed)
        return OWN_TEST
    if not (report.exists() and (buggy / "tests").exists()):
        return None
    shutil.copytree(buggy / "tests", fixed / "tests", dirs_exist_ok=True)
    findings = sorted(json.loads(report.read_text())["findings"], key=lambda it: it["confidence"])
    likely = (it["test"] for it in findings if not it["deliberate"] and it["test"])
    return next((test for test in likely if passes(test, fixed)), None)


def passes(test: str, crate: Path) -> bool:
    """Runs a test by itself, as another one may abort the process."""
    tests = ["timeout", "60", "cargo", "test", "--test=sbst_generated", "--", "--ignored"]
    return f"test {test} ... ok" in run([*tests, "--exact", test], crate, check=False).stdout


def first_patch(sbst: Path, test: str, buggy: Path) -> str:
    report = buggy.with_name("repair.json")
    started = time.monotonic()
    done = run([sbst, "repair", test, "--deadline=70", f"--json={report}"], buggy, check=False)
    report.with_suffix(".txt").write_text(done.stdout + done.stderr)
    said = f"{test}, in {time.monotonic() - started:.0f} s"
    if done.returncode:
        return f"{said}: no patch, and status {done.returncode}"
    return f"{said}:\n{json.loads(report.read_text())['patches'][0]['diff']}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("crates", nargs="*", help="by default, all of them")
    parser.add_argument("--sbst", type=Path, default=SBST)
    arguments = parser.parse_args()
    sbst = arguments.sbst.resolve()
    with Path(__file__).with_suffix(".csv").open() as table:
        rows = list(csv.DictReader(table))
    for row in rows:
        if row["crate"] in arguments.crates or not arguments.crates:
            buggy, fixed = release(row, "buggy"), release(row, "fixed")
            test = failing_test(sbst, row, buggy, fixed)
            result = first_patch(sbst, test, buggy) if test else "no failing test"
            print(f"{row['crate']} {row['buggy']} ({row['kind']}): {result}", flush=True)


if __name__ == "__main__":
    main()
