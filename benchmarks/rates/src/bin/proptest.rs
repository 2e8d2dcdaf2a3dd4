//! Prints how many cases a second proptest runs of the subject that `SUBJECT` names.

use std::time::{Duration, Instant};

use proptest::prelude::any;
use proptest::test_runner::{Config, TestRunner};

const BATCH: u32 = 2_000;

macro_rules! batches {
    ($($name:ident($($parameter:ident: $type:ty),*) $call:expr;)*) => {
        fn batch(name: &str, runner: &mut TestRunner) {
            match name {
                $(stringify!($name) => runner.run(&any::<($($type,)*)>(), |($($parameter,)*)| {
                    rates::$name($($parameter),*);
                    Ok(())
                }).unwrap(),)*
                _ => panic!("no subject is called {name}"),
            }
        }
    };
}

rates::with_subjects!(batches);

fn main() {
    let (name, started, mut cases) = (std::env::var("SUBJECT").unwrap(), Instant::now(), 0);
    while started.elapsed() < Duration::from_millis(500) {
        batch(
            &name,
            &mut TestRunner::new(Config {
                cases: BATCH,
                failure_persistence: None,
                ..Config::default()
            }),
        );
        cases += BATCH;
    }
    println!("{}", f64::from(cases) / started.elapsed().as_secs_f64());
}
