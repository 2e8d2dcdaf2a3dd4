//! The peer for containment: the same search of the same library, but in this process, with no
//! sandbox, worker, shared memory, watchdog or replay.

use std::path::Path;
use std::time::Instant;

use sbst::abi::{Bytes, Call, Mode, Reply, TraceBuffer};
use sbst_search::*;

struct Bare {
    call: unsafe extern "C" fn(&Call) -> Reply,
    trace: &'static TraceBuffer,
}

impl Executor for Bare {
    fn execute(&mut self, input: &[u128], run: &mut Run, _: Ask) -> Result<(), Stop> {
        let (input, input_len, trace) = (input.as_ptr(), input.len(), self.trace);
        let call = Call {
            statements: 0,
            longest_wait: 0,
            switch: sbst::mutant::OFF,
            has_checks: false,
            target: 0,
            mode: Mode::Trace,
            input,
            input_len,
            trace,
            perturbation: 0,
            max_steps: u64::MAX,
            steps_to_unwind: u64::MAX,
            max_stack: usize::MAX,
        };
        // SAFETY: the pointers are valid, and there is one thread.
        unsafe { (self.call)(&call) };
        run.hits.clear();
        run.hits.extend(self.trace.records().iter().map(|record| {
            let (whole, rest) = record.distance();
            Hit {
                site: SiteId(record.site()),
                taken: record.taken(),
                distance: Distance::new(whole, rest),
            }
        }));
        Ok(())
    }
}

/// The seconds that uniform random search takes, on a library that holds only `classify`.
pub fn search(library: &Path, evaluations: u64) -> f64 {
    let (mut graph, mut grammar) = (Graph::default(), Grammar::default());
    // Its entry, its two conditions and its subtraction.
    let nested = [
        (SiteKind::Entry, vec![]),
        (SiteKind::Condition, vec![(0, true)]),
        (SiteKind::Condition, vec![(1, true)]),
        (SiteKind::Absent, vec![]),
    ];
    let functions = vec![graph.add_function(nested)];
    let int = grammar.add(Shape::Int(IntRange::of(true, 32)));
    let input = grammar.add(Shape::Record(vec![int, int]));
    let targets = vec![Target { salt: 0, input, functions, literals: Constants::default() }];
    let problem = Problem { graph, grammar, targets, ..Problem::default() };

    // SAFETY: the library was built from the same `abi`, zeroes are an empty trace, and neither is freed.
    let mut bare = unsafe {
        let library = Box::leak(Box::new(libloading::Library::new(library).unwrap()));
        let setup = sbst::setup::Setup::default().encode();
        let load = library.get::<unsafe extern "C" fn(Bytes) -> bool>(b"sbst_load").unwrap();
        load(Bytes { start: setup.as_ptr(), len: setup.len() });
        let trace = &*std::alloc::alloc_zeroed(std::alloc::Layout::new::<TraceBuffer>()).cast();
        Bare { call: *library.get(b"sbst_call").unwrap(), trace }
    };
    let budget = Budget { evaluations: Some(evaluations), until_stalled: false };
    let mut campaign = Campaign::new(&problem, Algorithm::Random, 1, budget);
    let started = Instant::now();
    while let Some(wave) = Some(campaign.next_wave()).filter(|wave| !wave.is_empty()) {
        wave.into_iter().for_each(|round| campaign.merge(round.run(&problem, &mut bare)));
    }
    assert_eq!(campaign.evaluations(), evaluations);
    started.elapsed().as_secs_f64()
}
