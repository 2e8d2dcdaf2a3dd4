"""What libFuzzer covers of a published crate over time, with a harness of `benchmarks/fuzz`."""

import contextlib
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import llvm
from tools import CACHE, ROOT, MeasurementError, run

PACKAGE = ROOT / "benchmarks/fuzz"
# What cargo-fuzz passes when it is given no sanitizer.
SANITIZER_COVERAGE = ["level=4", "inline-8bit-counters", "pc-table", "trace-compares"]
FUZZ_FLAGS = "-Cpasses=sancov-module -Ccodegen-units=1" + "".join(
    f" -Cllvm-args=-sanitizer-coverage-{option}" for option in SANITIZER_COVERAGE
)


def build(program: str, rustflags: str, flags: Sequence[str]) -> Path:
    host = run(["rustc", "--print=host-tuple"], PACKAGE).stdout.strip()
    # With a target, the flags do not reach the build scripts.
    command = ["cargo", "build", "--locked", f"--bin={program}", f"--target={host}", *flags]
    env = {"RUSTFLAGS": rustflags, "CARGO_TARGET_DIR": str(CACHE / program)}
    return Path(llvm.artifacts(command, PACKAGE, env)[-1]["executable"])


def fuzz(name: str, seed: int, moments: Sequence[float], folder: Path) -> list[Path]:
    """Runs libFuzzer once, and returns a copy of its corpus at each moment."""
    fuzzer = build("libfuzzer", FUZZ_FLAGS, ["--release", "--features=libfuzzer"])
    corpus, copies = folder / "corpus", [folder / str(moment) for moment in moments]
    for new in [corpus, *copies]:
        new.mkdir()
    command = [str(fuzzer), str(corpus), "-use_value_profile=1", f"-seed={seed}"]
    env, started = os.environ | {"SUBJECT": name}, time.monotonic()
    with subprocess.Popen(command, cwd=folder, env=env, stderr=subprocess.DEVNULL) as process:
        for moment, copy in zip(moments, copies, strict=True):
            time.sleep(max(0, started + moment - time.monotonic()))
            for file in list(corpus.iterdir()):
                # libFuzzer removes an input when it finds a shorter one that does the same.
                with contextlib.suppress(FileNotFoundError):
                    os.link(file, copy / file.name)
        if process.poll() is not None:
            raise MeasurementError(f"libFuzzer ended early on {name}")
        process.kill()
    return copies


def covered(name: str, corpus: Path) -> set[llvm.Place]:
    """The regions that the inputs reach which do not panic, by their paths within the crate."""
    replay = build("replay", "-Cinstrument-coverage", [])
    metadata = run(["cargo", "metadata", "--locked", "--format-version=1"], PACKAGE).stdout
    package = next(one for one in json.loads(metadata)["packages"] if one["name"] == name)
    crate, raw, merged = Path(package["manifest_path"]).parent, f"{corpus}.raw", f"{corpus}.data"
    # The first run removes the inputs that panic, and the second replaces its counts.
    for _ in range(2):
        run([replay, corpus], corpus, {"SUBJECT": name, "LLVM_PROFILE_FILE": raw})
    run([llvm.program("llvm-profdata"), "merge", "-o", merged, raw], corpus)
    functions = llvm.functions([replay], ["--instr-profile", merged], crate)
    return llvm.within(crate, (at for regions, _ in functions for at in regions if regions[at]))


def over_time(name: str, seed: int, moments: Sequence[float]) -> dict[float, set[llvm.Place]]:
    with tempfile.TemporaryDirectory() as scratch:
        corpora = fuzz(name, seed, moments, Path(scratch))
        return {at: covered(name, corpus) for at, corpus in zip(moments, corpora, strict=True)}
