//! The static table of a function's decisions, and the probes that report to it.

use std::sync::atomic::{AtomicU32, AtomicU64};

use super::recorder::Count;
use super::{Distance, Operand, SiteKind, Split, at_run_time, recorder};

/// A probed function, or one expansion of a probed macro.
pub struct Function {
    /// The function's name. Empty for a macro's expansion.
    pub name: &'static str,
    /// The function's `module_path!()`.
    pub module: &'static str,
    /// The file of the function, or of the macro call that made it.
    pub file: &'static str,
    /// The line of the function, or of the macro call that made it.
    pub line: u32,
    /// The function's place in the order in which the compiler expanded the probe macros.
    pub serial: u32,
    /// Why the body has no probes. Empty if the body has probes.
    pub unprobed: &'static str,
    /// The function's sites. The first is the entry, and each comes after the sites it depends on.
    pub sites: &'static [Site],
}

/// An outcome that helps to decide a flag: a `bool` variable that a site tests.
pub struct Cause {
    /// The value that the flag gets.
    pub value: bool,
    /// Which of the alternative ways to that value this belongs to. A way needs all its causes.
    pub way: u8,
    /// An index into the function's sites, and a side.
    pub outcome: (u32, bool),
    /// Whether the run has to avoid the outcome, instead of taking it.
    pub is_avoided: bool,
}

/// One decision in the source.
pub struct Site {
    pub(crate) function: &'static Function,
    pub(crate) kind: SiteKind,
    pub(crate) compiled: bool,
    pub(crate) file: &'static str,
    pub(crate) line: u32,
    pub(crate) text: &'static str,
    /// The outcomes that lead here, as an index into the function's sites and a side.
    pub(crate) parents: &'static [(u32, bool)],
    /// For a flag, each cause of each way to each value.
    #[cfg_attr(not(feature = "__harness"), allow(dead_code))]
    pub(crate) causes: &'static [Cause],
    pub(crate) id: AtomicU32,
    pub(crate) stamp: AtomicU64,
    #[cfg(feature = "__harness")]
    pub(crate) tally: super::screen::Tally,
}

impl Site {
    /// Describes a site. `compiled` is false if `cfg` removed it.
    pub const fn new(
        function: &'static Function,
        kind: SiteKind,
        compiled: bool,
        (file, line): (&'static str, u32),
        text: &'static str,
        parents: &'static [(u32, bool)],
    ) -> Self {
        Self {
            function,
            kind,
            compiled,
            file,
            line,
            text,
            parents,
            causes: &[],
            id: AtomicU32::new(u32::MAX),
            stamp: AtomicU64::new(0),
            #[cfg(feature = "__harness")]
            tally: super::screen::Tally::new(),
        }
    }

    /// Says what decides the `bool` that the site tests.
    pub const fn caused_by(self, causes: &'static [Cause]) -> Self {
        Self { causes, ..self }
    }

    /// Whether the site has to measure its distance. In a screen, most need not.
    #[inline(always)]
    pub(super) fn needs_distance(&self) -> bool {
        #[cfg(feature = "__harness")]
        return self.tally.needs_distance();
        #[cfg(not(feature = "__harness"))]
        true
    }

    #[inline(always)]
    pub(super) fn record(&'static self, outcome: bool, distance: Distance) {
        match distance {
            Distance::ZERO => self.count(outcome),
            _ => self.count_with(outcome, distance.whole, distance.rest),
        }
    }

    #[inline(never)]
    fn count(&'static self, outcome: bool) {
        recorder::update(self, Count::Add(outcome), Distance::ZERO);
    }

    /// Takes the distance in two parts, so that they are passed in registers.
    #[inline(never)]
    fn count_with(&'static self, outcome: bool, whole: u128, rest: u64) {
        recorder::update(self, Count::Add(outcome), Distance { whole, rest });
    }

    #[inline(never)]
    fn record_distance(&'static self, distance: Distance) {
        recorder::update(self, Count::Keep, distance);
    }

    #[inline(never)]
    fn turn_true(&'static self) {
        recorder::update(self, Count::TurnTrue, Distance::ZERO);
    }

    /// Offers two operands to the generator, which works out from them what an input should hold.
    #[inline(always)]
    pub(super) fn compared(&'static self, _split: Split, _left: Operand, _right: Operand) {
        #[cfg(feature = "__harness")]
        crate::harness::operands::offer(
            || self.id.load(std::sync::atomic::Ordering::Relaxed),
            _split,
            _left,
            _right,
        );
    }

    /// Records each turn of a `for` loop as true, and its end as false.
    #[inline]
    pub fn turns<I: IntoIterator>(&'static self, items: I) -> Turns<I::IntoIter> {
        let items = items.into_iter();
        #[cfg(feature = "__harness")]
        let items = super::unspecified::in_order(items);
        Turns { site: self, items }
    }

    const_if_unstable! {
        /// Records that the function was called.
        #[inline]
        pub fn enter(&'static self) {
            self.step();
            self.decide(true);
        }

        /// Counts a turn of a loop.
        #[inline]
        pub fn step(&'static self) {
            at_run_time((), recorder::step);
        }

        /// Records an outcome that has no distance to measure, and returns it.
        #[inline]
        pub fn decide(&'static self, outcome: bool) -> bool {
            at_run_time((), || self.record(outcome, Distance::ZERO));
            outcome
        }

        /// Records the outcome of `==` or `!=`, and returns it.
        ///
        /// Whichever way a comparison went, Tracey's distance to the other way is |a − b| + K.
        #[inline]
        pub fn equality[A: ?Sized, B: ?Sized](&'static self, a: &A, b: &B, outcome: bool) -> bool {
            at_run_time(outcome, || {
                // No mutant is on in a screen.
                if !self.needs_distance() {
                    self.count(outcome);
                    return outcome;
                }
                let a = Operand::of(a);
                let b = Operand::of(b);
                self.compared(Split::Equal, a, b);
                self.record(outcome, plus_k(a.difference(b)));
                #[cfg(feature = "__harness")]
                let outcome = self.switch(outcome);
                outcome
            })
        }

        /// Records the outcome of `<`, `<=`, `>` or `>=`, and returns it.
        #[inline]
        pub fn ordering[A: ?Sized, B: ?Sized](&'static self, split: Split, a: &A, b: &B, outcome: bool) -> bool {
            at_run_time(outcome, || {
                if !self.needs_distance() {
                    self.count(outcome);
                    return outcome;
                }
                let a = Operand::of(a);
                let b = Operand::of(b);
                self.compared(split, a, b);
                self.record(outcome, plus_k(a.deciding_difference(b)));
                #[cfg(feature = "__harness")]
                let outcome = self.switch_order(split, a, b, outcome);
                outcome
            })
        }

        /// Records the distance to a pattern. Takes a closure so that the measuring need not
        /// be `const`, and returns false so that it can be the guard of an arm that never runs.
        #[inline]
        pub fn measure[F: FnOnce() -> Distance + Copy](&'static self, distance: F) -> bool {
            at_run_time((), || if self.needs_distance() { self.record_distance(distance()) });
            false
        }

        /// Records a false outcome in advance, where a miss leaves no place for a probe.
        #[inline]
        pub fn attempt[T](&'static self, value: T) -> T {
            self.decide(false);
            value
        }

        /// Turns the false outcome of `attempt` into a true one, and returns true.
        #[inline]
        pub fn succeed(&'static self) -> bool {
            at_run_time((), || self.turn_true());
            true
        }
    }
}

/// Adds K to a difference. Operands that cannot be measured give zero, which the recorder ignores,
/// so they do not hide a distance that was measured.
#[inline(always)]
fn plus_k(difference: Option<Distance>) -> Distance {
    difference.map_or(Distance::ZERO, |difference| difference.and(Distance::K))
}

/// The iterator of a probed `for` loop.
pub struct Turns<I> {
    site: &'static Site,
    items: I,
}

impl<I: Iterator> Iterator for Turns<I> {
    type Item = I::Item;

    #[inline]
    fn next(&mut self) -> Option<I::Item> {
        self.site.step();
        let item = self.items.next();
        self.site.decide(item.is_some());
        item
    }
}
