"""What a crate's tests cover, by LLVM's count."""

import json
import os
import re
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tools import CACHE, MARK, MeasurementError, run

WRAPPER = """#!/bin/sh
RUSTC_BOOTSTRAP=1 exec "$@" -Cinstrument-coverage -Zcoverage-options=branch
"""

# A file, and the lines and columns of a span. A branch outcome also has its side.
Place = tuple[Any, ...]


@dataclass
class Coverage:
    regions: dict[Place, bool] = field(default_factory=dict)
    branches: dict[Place, bool] = field(default_factory=dict)
    passed: int = 0
    failed: int = 0
    seconds: float = 0


def program(name: str) -> Path:
    """One of LLVM's tools, in the version that rustc uses."""
    if "LLVM_BIN" in os.environ:
        return Path(os.environ["LLVM_BIN"], name)
    major = run(["rustc", "-vV"], CACHE).stdout.split("LLVM version: ")[1].split(".")[0]
    prefix = CACHE / f"llvm-{major}"
    if not prefix.exists():
        package = f"llvm-tools={major}"
        run(["micromamba", "create", "-y", "-p", prefix, "-c", "conda-forge", package], CACHE)
    return prefix / "bin" / name


def artifacts(command: list[str], crate: Path, env: dict[str, str]) -> list[dict[str, Any]]:
    """Builds, and returns what cargo made from the crate itself."""
    output = run([*command, "--message-format=json-render-diagnostics"], crate, env).stdout
    made = [json.loads(line) for line in output.splitlines() if '"compiler-artifact"' in line]
    own = [one for one in made if Path(one["manifest_path"]).is_relative_to(crate)]
    return [one for one in own if "custom-build" not in one["target"]["kind"]]


def functions(
    objects: list[Any], profile: list[str], crate: Path
) -> Iterator[tuple[dict[Place, int], Counter[Place]]]:
    """Each function's regions and branch outcomes, with their counts."""
    for binary in objects:
        command = [program("llvm-cov"), "export", "--skip-expansions", *profile, binary]
        done = run(command, crate, check=False)
        if "no coverage data" in done.stderr:
            continue
        if done.returncode:
            raise MeasurementError(f"llvm-cov failed:\n{done.stderr[-1500:]}")
        for function in json.loads(done.stdout)["data"][0].get("functions", []):
            files = [os.path.normpath(crate / name) for name in function["filenames"]]
            regions = {(files[r[5]], *r[:4]): r[4] for r in function["regions"] if r[7] == 0}
            branches: Counter[Place] = Counter()
            # A guard is listed once for each alternative of its pattern.
            for b in function["branches"]:
                branches.update({(files[b[6]], *b[:4], side): b[4 + side] for side in (0, 1)})
            if Path(files[0]).is_relative_to(crate):
                yield regions, branches


def within(crate: Path, places: Iterable[Place]) -> set[Place]:
    """With paths that are the same for any copy of the crate."""
    return {(os.path.relpath(file, crate), *span) for file, *span in places}


def coverage(crate: Path, generated: bool, flags: list[str], alone: bool = False) -> Coverage:
    """Runs only the generated tests, or only the others. Doctests never count.

    The others do not compile in a library that is `alone`, without its dev-dependencies.
    """
    wrapper, result = CACHE / "cover", Coverage()
    if not wrapper.exists():
        wrapper.write_text(WRAPPER)
        wrapper.chmod(0o755)
    with tempfile.TemporaryDirectory() as scratch:
        env = {
            "CARGO_TARGET_DIR": str(crate.parent / "covered"),
            "RUSTC_WORKSPACE_WRAPPER": str(wrapper),
            "CARGO_PROFILE_DEV_DEBUG": "false",
            "CARGO_INCREMENTAL": "0",
            "LLVM_PROFILE_FILE": f"{scratch}/build-%p.ignored",
        }
        # The plain build fixes the total, so that test code never counts.
        plain = artifacts(["cargo", "build", *flags], crate, env)
        for name in (name for one in plain for name in one["filenames"] if name.endswith(".rlib")):
            run(["ar", "x", name], Path(scratch))
        objects = list(Path(scratch).glob("*.o"))
        for regions, branches in functions(objects, ["--empty-profile"], crate):
            result.regions |= dict.fromkeys(regions, False)
            result.branches |= dict.fromkeys(branches, False)

        which = f"--test={MARK}*" if alone else "--tests"
        built = artifacts(["cargo", "test", which, "--no-run", *flags], crate, env)
        tests = [one for one in built if one["executable"] and one["profile"]["test"]]
        for test in (one for one in tests if one["target"]["name"].startswith(MARK) == generated):
            started, env = time.monotonic(), {"LLVM_PROFILE_FILE": f"{scratch}/%p-%m.profraw"}
            said = run([test["executable"]], crate, env, check=False).stdout
            result.seconds += time.monotonic() - started
            counts = re.search(r"test result: \w+\. (\d+) passed; (\d+) failed", said)
            result.passed += int(counts[1]) if counts else 0
            result.failed += int(counts[2]) if counts else 1

        raw, merged = Path(scratch).glob("*.profraw"), f"{scratch}/all.profdata"
        run([program("llvm-profdata"), "merge", "-o", merged, *raw], crate)
        objects = [one["executable"] for one in tests]
        for regions, branches in functions(objects, ["--instr-profile", merged], crate):
            if min(regions) in result.regions:
                result.regions |= {
                    at: True for at in regions.keys() & result.regions if regions[at]
                }
                # A generic or inline function has branches only where it is instantiated.
                for at, count in branches.items():
                    result.branches[at] = count > 0 or result.branches.get(at, False)
    return result
