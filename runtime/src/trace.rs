//! The library's view of a run: the approach level, distance and fitness of each branch.

use std::alloc::{Layout, alloc_zeroed, handle_alloc_error};
use std::cell::Cell;
use std::collections::HashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{LazyLock, Mutex, PoisonError};

use crate::abi::{Record, SiteKind, TraceBuffer};
use crate::probes::{Distance, Function, Site, recorder};

/// Runs `run`, and reports on every branch of each instrumented function that it enters.
///
/// ```
/// #[sbst::instrument]
/// fn classify(x: i32, y: i32) -> &'static str {
///     if x > 100 {
///         if y == x - 50 {
///             return "target";
///         }
///     }
///     "other"
/// }
///
/// let (result, trace) = sbst::trace(|| classify(150, 0));
/// let inner = trace.branch("y == x - 50", true).unwrap();
/// assert_eq!(result, "other");
/// assert_eq!(inner.approach_level(), 0);
/// assert_eq!(inner.distance(), 101.0);
/// assert_eq!(inner.fitness(), 101.0 / 102.0);
/// ```
///
/// The trace is process-wide, so it includes branches taken on other threads. Calls to `trace`
/// take turns, but instrumented code that another thread runs outside of one is recorded too.
///
/// # Panics
///
/// If `run` panics, or calls `trace`. To trace a run that panics, catch the panic inside `run`.
pub fn trace<R>(run: impl FnOnce() -> R) -> (R, Trace) {
    static BUFFER: LazyLock<Mutex<&TraceBuffer>> = LazyLock::new(|| Mutex::new(new_buffer()));
    thread_local!(static TRACING: Cell<bool> = const { Cell::new(false) });

    struct Recording;
    impl Drop for Recording {
        fn drop(&mut self) {
            recorder::stop();
            TRACING.set(false);
        }
    }

    assert!(!TRACING.replace(true), "`sbst::trace` was called inside `sbst::trace`");
    let buffer = BUFFER.lock().unwrap_or_else(PoisonError::into_inner);
    let recording = Recording;
    recorder::start(*buffer);
    let result = run();
    drop(recording);
    (result, Trace::from_records(buffer.records()))
}

fn new_buffer() -> &'static TraceBuffer {
    let layout = Layout::new::<TraceBuffer>();
    // SAFETY: the layout is not empty, zeroes are a valid buffer, and it is never freed.
    unsafe { alloc_zeroed(layout).cast::<TraceBuffer>().as_ref() }
        .unwrap_or_else(|| handle_alloc_error(layout))
}

/// How near one run came to each branch. See [`trace()`].
#[derive(Clone, Debug)]
pub struct Trace {
    branches: Vec<Branch>,
}

impl Trace {
    /// Every branch: functions in the order they were entered, and each one's in source order.
    pub fn branches(&self) -> &[Branch] {
        &self.branches
    }

    /// The first branch with this [`condition`](Branch::condition) and outcome.
    pub fn branch(&self, condition: &str, outcome: bool) -> Option<&Branch> {
        self.branches.iter().find(|b| b.condition == condition && b.outcome == outcome)
    }

    fn from_records(records: &[Record]) -> Self {
        let mut functions: Vec<&Function> = Vec::new();
        let mut reached: HashMap<*const Site, [Distance; 2]> = HashMap::new();
        for record in records {
            let address = std::ptr::with_exposed_provenance::<Site>(record.address.load(Relaxed));
            // SAFETY: the recorder stores only the addresses of statics. A record that another
            // thread is still filling in holds null or an earlier such address.
            let Some(site) = (unsafe { address.as_ref() }) else { continue };
            if !functions.iter().any(|known| std::ptr::eq(*known, site.function)) {
                functions.push(site.function);
            }
            let (whole, rest) = record.distance();
            let missed = Distance { whole, rest };
            let new = record.taken().map(|count| if count > 0 { Distance::ZERO } else { missed });
            let old = reached.entry(address).or_insert(new);
            *old = [old[0].or(new[0]), old[1].or(new[1])];
        }
        let branches = functions.into_iter().flat_map(|f| branches_of(f, &reached)).collect();
        Self { branches }
    }
}

fn branches_of(function: &Function, reached: &HashMap<*const Site, [Distance; 2]>) -> Vec<Branch> {
    let mut nearness: Vec<[(u32, Distance); 2]> = Vec::new();
    let mut branches = Vec::new();
    for site in function.sites {
        let parents = site.parents.iter();
        let parent = parents.map(|&(at, side)| nearness[at as usize][usize::from(side)]).min();
        let near = match (reached.get(&std::ptr::from_ref(site)), site.kind, parent) {
            (Some(distances), ..) => distances.map(|distance| (0, distance)),
            (None, SiteKind::Arm, Some((0, Distance::ZERO))) => [(0, Distance::K); 2],
            // A `match` decides nothing by starting, so it adds no level to its arms'.
            (None, SiteKind::Arm, Some(parent)) => [parent; 2],
            (None, _, Some((level, distance))) => [(level + 1, distance); 2],
            (None, _, None) => [(1, Distance::ZERO); 2],
        };
        nearness.push(near);
        let outcomes: &[bool] = match site.kind {
            SiteKind::Condition if site.compiled => &[true, false],
            SiteKind::Arm if site.compiled => &[true],
            _ => &[],
        };
        branches.extend(outcomes.iter().map(|&outcome| Branch {
            function: function.name,
            file: site.file,
            line: site.line,
            condition: site.text,
            outcome,
            approach_level: near[usize::from(outcome)].0,
            distance: near[usize::from(outcome)].1.to_f64(),
        }));
    }
    branches
}

/// One outcome of one decision, and how near the run came to it.
#[derive(Clone, Debug)]
pub struct Branch {
    function: &'static str,
    file: &'static str,
    line: u32,
    condition: &'static str,
    outcome: bool,
    approach_level: u32,
    distance: f64,
}

impl Branch {
    /// The name of the function that has the decision.
    pub fn function(&self) -> &str {
        self.function
    }

    /// The source file of the decision.
    pub fn file(&self) -> &str {
        self.file
    }

    /// The line of the decision.
    pub fn line(&self) -> u32 {
        self.line
    }

    /// The decision as it was written, cut to 80 characters: a condition, or an arm's pattern.
    pub fn condition(&self) -> &str {
        self.condition
    }

    /// The way the decision has to go. A `match` arm has only a true outcome. For `?`, true is
    /// carrying on, and for a loop it is another turn.
    pub fn outcome(&self) -> bool {
        self.outcome
    }

    /// Whether the run took this branch.
    pub fn is_taken(&self) -> bool {
        self.approach_level == 0 && self.distance == 0.0
    }

    /// How many decisions lay between the place where the run turned away and this one.
    pub fn approach_level(&self) -> u32 {
        self.approach_level
    }

    /// Tracey's branch distance (K = 1) at the place where the run turned away. The distance is
    /// infinite if an operand was NaN, or if just one was infinite.
    pub fn distance(&self) -> f64 {
        self.distance
    }

    /// The approach level plus d/(d+1), which is zero exactly when the branch was taken.
    pub fn fitness(&self) -> f64 {
        // Rounding must not let a large distance count as a whole level.
        let normalised = (self.distance / (self.distance + 1.0)).min(1.0 - f64::EPSILON);
        f64::from(self.approach_level) + normalised
    }
}
