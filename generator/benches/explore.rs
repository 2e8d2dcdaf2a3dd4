//! `sbst explore` beside stateright's breadth-first checker, on the types of `benchmarks/states`.

mod common;

use std::path::Path;
use std::process::Command;

use common::{copy_of_benchmarks, median, output_of};
use serde_json::Value;

/// Each type, its tokens and its turns. With 74 tokens there are ten times the states of 40, and with
/// 133 a hundred times. A short run is the noisiest, so it has more turns.
const SUBJECTS: [(&str, Option<u16>, usize); 4] = [
    ("Pipeline", Some(40), 21),
    ("Pipeline", Some(74), 5),
    ("Pipeline", Some(133), 3),
    ("Table", None, 21),
];

/// The states, the seconds of exploration, and the peak memory of the process in MiB.
type Figures = [f64; 3];

fn sbst(package: &Path, target: &str) -> (Figures, Value) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sbst"));
    output_of(command.current_dir(package).args([
        "explore",
        "--dry-run",
        "--json=report.json",
        "--target",
        target,
    ]));
    let report: Value =
        serde_json::from_slice(&std::fs::read(package.join("report.json")).unwrap()).unwrap();
    let number = |field| report[field].as_f64().unwrap();
    (
        [
            number("states"),
            number("sweep_seconds"),
            number("peak_memory_bytes") / f64::from(1 << 20),
        ],
        report,
    )
}

fn stateright(program: &Path, tokens: Option<u16>) -> Figures {
    let said = output_of(Command::new(program).args(tokens.map(|tokens| tokens.to_string())));
    let numbers: Vec<f64> = said.split_whitespace().map(|word| word.parse().unwrap()).collect();
    [numbers[0], numbers[1], numbers[2] / 1024.0]
}

fn main() {
    let package = copy_of_benchmarks("explore").join("states");
    let build = ["build", "--release", "--locked", "--features=stateright", "--target-dir=peer"];
    output_of(Command::new("cargo").current_dir(&package).args(build));
    let peer = package.join("peer/release/stateright");
    let config = std::fs::read_to_string(package.join("sbst.toml")).unwrap();

    for (target, tokens, turns) in SUBJECTS {
        let bound = format!("{0}..={0}", tokens.unwrap_or_default());
        std::fs::write(package.join("sbst.toml"), config.replace("40..=40", &bound)).unwrap();
        // In turns, so that a slow spell of the machine hits both.
        let turn = |_| (sbst(&package, target), stateright(&peer, tokens));
        let turns = Vec::from_iter((0..turns).map(turn));
        let (([states, ..], report), [their_states, ..]) = &turns[0];
        assert_eq!(states, their_states);
        let (visits, peak, sweeps) = (&report["visits"], &report["peak_stored"], &report["sweeps"]);
        println!(
            "{target}: {states} states, {visits} visits, {peak} stored at most, {sweeps} sweeps"
        );
        let middle = |of: &dyn Fn(&Figures, &Figures) -> f64| {
            median(turns.iter().map(|((own, _), peer)| of(own, peer)))
        };
        println!(
            "  million states a second: {:.2} against {:.2}, a ratio of {:.2}",
            middle(&|own, _| own[0] / own[1] / 1e6),
            middle(&|_, peer| peer[0] / peer[1] / 1e6),
            middle(&|own, peer| peer[1] / own[1]),
        );
        println!(
            "  peak in MiB: {:.1} against {:.1}",
            middle(&|own, _| own[2]),
            middle(&|_, peer| peer[2])
        );
    }
}
