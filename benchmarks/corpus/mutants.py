"""How many of cargo-mutants' mutants a crate's tests catch."""

import random
import re
import tempfile
from pathlib import Path

from llvm import Coverage
from tools import MARK, MeasurementError, run

SAMPLE = 50
MUTANTS = ["cargo", "mutants", "--no-config"]


def sample(crate: Path, covered: Coverage, seed: int) -> list[str]:
    """The names of some of the mutants in the code that this build compiles."""
    lines = {f"{at[0]}:{line}" for at in covered.regions for line in range(at[1], at[3] + 1)}
    names = run([*MUTANTS, "--list", "--no-shuffle"], crate).stdout.splitlines()
    names = [name for name in names if str(crate / ":".join(name.split(":")[:2])) in lines]
    return random.Random(seed).sample(names, min(SAMPLE, len(names)))


def score(crate: Path, generated: bool, flags: list[str], names: list[str]) -> float:
    """Of those that compile, the percentage that fail a test or time out."""
    # A generated suite takes under a second, and needs none of the authors' tests to be built.
    own = [f"--cargo-arg=--test={MARK}*", "--timeout=5"]
    tests = own if generated else ["--test-tool=nextest", "--timeout=15"]
    exactly = "|".join(re.sub(r"[][\\.+*?()|{}^$]", r"\\\g<0>", name) for name in names)
    with tempfile.TemporaryDirectory() as out:
        # A mutant can allocate without end, or loop at compile time.
        command = ["prlimit", f"--data={4 << 30}", *MUTANTS, *tests, "--build-timeout=90"]
        command += ["--in-place", "--cap-lints=true", f"--re=^({exactly})$", f"--output={out}"]
        command += flags
        done = run(command, crate, {"CARGO_PROFILE_DEV_DEBUG": "false"}, check=False)
        if done.returncode not in (0, 2, 3):
            raise MeasurementError(f"cargo-mutants failed:\n{(done.stdout + done.stderr)[-1500:]}")
        caught, timed_out, missed, unviable = (
            len(set(Path(out, f"mutants.out/{kind}.txt").read_text().splitlines()) & set(names))
            for kind in ("caught", "timeout", "missed", "unviable")
        )
    if caught + timed_out + missed + unviable != len(names):
        raise MeasurementError("cargo-mutants did not test the whole sample")
    return 100 * (caught + timed_out) / (caught + timed_out + missed)
