//! libFuzzer and proptest, on the subjects of `benchmarks/rates`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use crate::common::output_of;

/// What cargo-fuzz passes when it is given no sanitizer.
const COVERAGE_FLAGS: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=4 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares -Ccodegen-units=1";

pub struct Peers {
    libfuzzer: PathBuf,
    proptest: PathBuf,
}

impl Peers {
    pub fn build(package: &Path, folder: &Path) -> Self {
        let version = output_of(Command::new("rustc").arg("-vV"));
        let host = version.lines().find_map(|line| line.strip_prefix("host: ")).unwrap();
        let build = |name: &str, flags: &str| {
            let mut cargo = Command::new("cargo");
            // With a target, the flags do not reach the build scripts.
            cargo.args(["build", "--release", "--locked", "--target", host, "--features", name]);
            output_of(
                cargo
                    .current_dir(package)
                    .env("RUSTFLAGS", flags)
                    .arg("--target-dir")
                    .arg(folder.join(name)),
            );
            folder.join(name).join(host).join("release").join(name)
        };
        Self { libfuzzer: build("libfuzzer", COVERAGE_FLAGS), proptest: build("proptest", "") }
    }

    /// Executions a second. libFuzzer's own figure is rounded to whole seconds, so it is timed here.
    pub fn libfuzzer(&self, subject: &str) -> f64 {
        const RUNS: u32 = 1_500_000;
        let started = Instant::now();
        output_of(
            Command::new(&self.libfuzzer)
                .env("SUBJECT", subject)
                .args([&format!("-runs={RUNS}"), "-seed=1"]),
        );
        f64::from(RUNS) / started.elapsed().as_secs_f64()
    }

    /// Cases a second.
    pub fn proptest(&self, subject: &str) -> f64 {
        output_of(Command::new(&self.proptest).env("SUBJECT", subject)).trim().parse().unwrap()
    }
}
