#!/usr/bin/env python3
"""Runs sbst on made-up crates of two sizes, and compares their coverage, time and memory."""

import argparse
import json
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

from tools import CACHE, ROOT, SBST, MeasurementError, run

MOST_MEMORY_MIB = 1024
# The larger crate may take this much longer than its size alone accounts for.
SLACK = 1.2
TYPES_IN_A_MODULE = 5

# OWN stands for the type, and OTHER for another one that its methods take and give.
HEAD = """
#[derive(Clone, Debug)]
pub struct OWN<K, V> { entries: Vec<(K, V)>, limit: usize }
impl<K: Ord + Clone, V: Clone> OWN<K, V> {
    pub fn new(limit: u8) -> Self { Self { entries: Vec::new(), limit: limit.into() } }
    pub fn size(&self) -> usize { self.entries.len() }
    pub fn first(&self) -> Option<&(K, V)> { self.entries.first() }
    pub fn insert(&mut self, key: K, value: V) -> bool {
        if self.entries.len() >= self.limit { return false; }
        self.entries.push((key, value));
        true
    }
"""
GROUP = """
    pub fn is_above_NUMBER(&self, other: &crate::OTHER<K, V>, by: u8) -> bool {
        if by > NUMBER { self.size() > other.size() } else { false }
    }
    pub fn take_from_NUMBER(&mut self, other: &crate::OTHER<K, V>) -> bool {
        match other.first() {
            Some((key, value)) => self.insert(key.clone(), value.clone()),
            None => false,
        }
    }
    pub fn to_other_NUMBER(&self, limit: u8) -> Option<crate::OTHER<K, V>> {
        if limit < NUMBER { None } else { Some(crate::OTHER::new(limit)) }
    }
    pub fn from_other_NUMBER(other: crate::OTHER<K, V>) -> Self {
        if other.size() == 0 { Self::new(0) } else { Self::new(NUMBER) }
    }
"""
GROUPS = 4
FUNCTIONS_OF_A_TYPE = HEAD.count("pub fn") + GROUPS * GROUP.count("pub fn")


def source_of_type(own: int, count: int) -> str:
    """Each group of methods is about another type, so that all the types lead to each other."""
    groups = (
        GROUP.replace("OTHER", f"Store{(own + step * step) % count}").replace("NUMBER", f"{step}0")
        for step in range(1, GROUPS + 1)
    )
    return (HEAD + "".join(groups) + "}\n").replace("OWN", f"Store{own}")


def write_crate(functions: int) -> Path:
    crate, count = CACHE / f"scale-{functions}", functions // FUNCTIONS_OF_A_TYPE
    shutil.rmtree(crate, ignore_errors=True)
    (crate / "src").mkdir(parents=True)
    (crate / "Cargo.toml").write_text('[package]\nname = "stores"\nedition = "2024"\n[workspace]\n')
    firsts = range(0, count, TYPES_IN_A_MODULE)
    for first in firsts:
        types = range(first, min(first + TYPES_IN_A_MODULE, count))
        text = "".join(source_of_type(own, count) for own in types)
        (crate / f"src/part{first}.rs").write_text(text)
    (crate / "src/lib.rs").write_text(
        "".join(f"mod part{n};\npub use part{n}::*;\n" for n in firsts)
    )
    return crate


def peak_kib(process: int) -> int:
    """The most memory that a process or any child that is a copy of sbst has had, as far as they live."""
    try:
        status = Path(f"/proc/{process}/status").read_text()
        lists = [path.read_text() for path in Path(f"/proc/{process}/task").glob("*/children")]
    except OSError:
        return 0
    peak = re.search(r"^Name:\tsbst$.*^VmHWM:\s*(\d+)", status, re.MULTILINE | re.DOTALL)
    children = (peak_kib(int(child)) for text in lists for child in text.split())
    return max([int(peak[1]), *children]) if peak else 0


def measure(functions: int) -> dict[str, float]:
    crate, peak = write_crate(functions), 0
    path, started = crate / "report.json", time.monotonic()
    with (crate / "log.txt").open("w") as log:
        command = [str(SBST), "generate", "--all", "-v", f"--json={path}"]
        sbst = subprocess.Popen(command, cwd=crate, stdout=log, stderr=log)
        while sbst.poll() is None:
            peak = max(peak, peak_kib(sbst.pid))
            time.sleep(0.1)
    if sbst.returncode:
        raise MeasurementError(f"sbst failed; see {crate / 'log.txt'}")
    seconds, report = time.monotonic() - started, json.loads(path.read_text())
    searching = report["seconds"]["search"] + report["seconds"]["mutation"]
    tests, covered, branches = (
        sum(target[key] for target in report["targets"]) for key in ("tests", "covered", "branches")
    )
    row = {"functions": len(report["targets"]), "coverage": 100 * covered / branches}
    row |= {"tests": tests, "search": searching, "rest": seconds - searching, "MiB": peak / 1024}
    print("  ".join(f"{key} {round(x, 1):g}" for key, x in row.items()), flush=True)
    return row


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--functions", type=int, nargs=2, default=[500, 5000], metavar="N")
    options = parser.parse_args()
    run(["cargo", "build", "--release", "--locked"], ROOT)
    # The probes are built once for a toolchain, which would count against the smaller crate.
    run([SBST, "list"], ROOT / "examples")
    small, large = map(measure, options.functions)
    size, slowdown = (large[key] / small[key] for key in ("functions", "rest"))
    print(f"{size:.1f} times the functions take {slowdown:.1f} times as long outside the search")
    return not (
        large["coverage"] >= small["coverage"]
        and slowdown <= SLACK * size
        and large["MiB"] <= MOST_MEMORY_MIB
    )


if __name__ == "__main__":
    try:
        sys.exit(main())
    except MeasurementError as error:
        sys.exit(str(error))
