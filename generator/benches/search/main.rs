//! How well and how fast the search goes. `cargo bench -p cargo-sbst --bench search` runs every
//! part but `memory`, or the ones that are named after `--`. `SBST_PEER` may name another sbst, to
//! which `hard` then gives ratios.

#[path = "../common/mod.rs"]
mod common;
mod peers;

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use common::{copy_of_benchmarks, median, output_of};
use peers::Peers;
use serde_json::Value;

const SBST: &str = env!("CARGO_BIN_EXE_sbst");
const HARD_CRATES: [&str; 2] = ["gauntlet", "hard"];

struct Bench {
    folder: PathBuf,
}

struct Outcome {
    evaluations: f64,
    seconds: f64,
    /// The seconds of search until the last new branch. The search for failures goes on after it.
    seconds_to_cover: f64,
    covered: u64,
    branches: u64,
}

fn main() {
    let named: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let bench = Bench { folder: copy_of_benchmarks("search") };
    type Part = (&'static str, fn(&Bench));
    let parts: [Part; 4] = [
        ("hard", Bench::hard),
        ("scaling", Bench::scaling),
        ("rates", Bench::rates),
        ("memory", Bench::memory),
    ];
    for (name, part) in parts {
        if named.iter().any(|wanted| wanted == name) || (named.is_empty() && name != "memory") {
            println!("\n## {name}");
            part(&bench);
        }
    }
}

impl Bench {
    fn command(&self, program: &str, package: &str, flags: &str) -> Command {
        let mut sbst = Command::new(program);
        sbst.current_dir(self.folder.join(package)).args([
            "generate",
            "--dry-run",
            "--no-mutants",
            "--json=report.json",
        ]);
        sbst.args(flags.split_whitespace());
        sbst
    }

    fn generate(&self, package: &str, flags: &str) -> Outcome {
        self.generate_with(SBST, package, flags)
    }

    fn generate_with(&self, program: &str, package: &str, flags: &str) -> Outcome {
        output_of(&mut self.command(program, package, flags));
        let report = std::fs::read(self.folder.join(package).join("report.json")).unwrap();
        let report: Value = serde_json::from_slice(&report).unwrap();
        let sum = |field| {
            report["targets"]
                .as_array()
                .unwrap()
                .iter()
                .map(|one| one[field].as_u64().unwrap())
                .sum()
        };
        let history = report["history"].as_array().unwrap();
        Outcome {
            evaluations: report["evaluations"].as_f64().unwrap(),
            seconds: report["seconds"]["search"].as_f64().unwrap(),
            seconds_to_cover: history.last().map_or(0.0, |point| point[0].as_f64().unwrap()),
            covered: sum("covered"),
            branches: sum("branches"),
        }
    }

    /// Evaluations a second.
    fn rate(&self, subject: &str, jobs: u32, seconds: u32) -> f64 {
        let outcome =
            self.generate("rates", &format!("--target crate::{subject} --time {seconds} -j{jobs}"));
        outcome.evaluations / outcome.seconds
    }

    fn hard(&self) {
        let peer = std::env::var("SBST_PEER").ok();
        let programs: Vec<_> = [SBST].into_iter().chain(peer.as_deref()).collect();
        for package in HARD_CRATES {
            let mut runs: Vec<Vec<Outcome>> = programs.iter().map(|_| Vec::new()).collect();
            for seed in 1..=10 {
                for (program, runs) in programs.iter().zip(&mut runs) {
                    let flags = format!("--all --time 10 --seed {seed}");
                    runs.push(self.generate_with(program, package, &flags));
                }
            }
            let middle = |runs: &[Outcome]| median(runs.iter().map(|run| run.seconds_to_cover));
            for (name, own) in ["sbst", "peer"].into_iter().zip(&runs) {
                let whole = own.iter().filter(|run| run.covered == run.branches).count();
                println!(
                    "{package}, {name}: {whole} of 10 seeds cover all, in a median of {:.3} s and at most {:.2} s",
                    middle(own),
                    own.iter().map(|run| run.seconds_to_cover).fold(0.0, f64::max)
                );
            }
            if let [own, peer] = &runs[..] {
                println!("{package}: {:.2} times the peer's median", middle(own) / middle(peer));
            }
        }
        let evaluations = (1..=21).map(|seed| {
            self.generate("gauntlet", &format!("--target classify --seed {seed}")).evaluations
        });
        println!("classify: a median of {} evaluations", median(evaluations));
    }

    fn peers(&self) -> Peers {
        Peers::build(&self.folder.join("rates"), &self.folder.join("peers"))
    }

    fn scaling(&self) {
        let (peers, root) = (self.peers(), self.folder.join("rates/src/lib.rs"));
        let plain = std::fs::read_to_string(&root).unwrap();
        let more = (0..1000).map(|n| {
            format!(
                "pub fn f{n}(x: u32) -> u32 {{ if x > {n} && x % 7 == 0 {{ x }} else {{ {n} }} }}\n"
            )
        });
        let large = plain.clone() + &more.collect::<String>();
        // In turns, so that a slow spell of the machine hits them all.
        let turns = [(); 5].map(|()| {
            let (one, fuzzer, two) = (
                self.rate("classify", 1, 3),
                peers.libfuzzer("classify"),
                self.rate("classify", 2, 3),
            );
            std::fs::write(&root, &large).unwrap();
            let in_large = self.rate("classify", 1, 3);
            std::fs::write(&root, &plain).unwrap();
            [one / 1e6, fuzzer / 1e6, one / fuzzer, in_large / one, two / one]
        });
        let labels = [
            "million a second",
            "libFuzzer",
            "ratio to libFuzzer",
            "with 1,000 more functions",
            "with two workers",
        ];
        for (at, label) in labels.into_iter().enumerate() {
            println!("{label:26} {:.2}", median(turns.iter().map(|turn| turn[at])));
        }
    }

    fn rates(&self) {
        let (peers, mut ratios) = (self.peers(), Vec::new());
        let mut list = Command::new(SBST);
        let listed = output_of(list.arg("list").current_dir(self.folder.join("rates")));
        let public = listed.lines().take_while(|line| !line.is_empty());
        println!(
            "{:20} {:>9} {:>9} {:>9}   thousands a second",
            "", "sbst", "libFuzzer", "proptest"
        );
        for subject in public.filter_map(|line| line.split(' ').next()) {
            let [own, fuzzer, proptest] =
                [self.rate(subject, 1, 2), peers.libfuzzer(subject), peers.proptest(subject)]
                    .map(|rate| rate / 1e3);
            println!("{subject:20} {own:9.0} {fuzzer:9.0} {proptest:9.0}");
            ratios.push((own / fuzzer, own / proptest));
        }
        println!(
            "median ratio to libFuzzer {:.2}, to proptest {:.2}",
            median(ratios.iter().map(|r| r.0)),
            median(ratios.iter().map(|r| r.1))
        );
    }

    /// The resident memory of the supervisor and its worker, once a minute.
    fn memory(&self) {
        let mut command = self.command(SBST, "rates", "--all --time 610 -j1");
        let mut sbst = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let (id, started) = (sbst.id().to_string(), Instant::now());
        for minute in 1..=10 {
            std::thread::sleep(Duration::from_secs(60 * minute).saturating_sub(started.elapsed()));
            let sizes =
                output_of(Command::new("ps").args(["-o", "rss=", "-p", &id, "--ppid", &id]));
            println!(
                "minute {minute:2}: {} KiB",
                sizes.split_whitespace().collect::<Vec<_>>().join(" and ")
            );
        }
        assert!(sbst.wait().unwrap().success());
    }
}
