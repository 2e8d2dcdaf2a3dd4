//! The probes that act as a mutant while the switch says so. Only the generator's copy has them.

use std::marker::PhantomData;
use std::mem::transmute_copy;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::by_type::erased_id;
use super::number::{Number, from_word, is_number};
use super::{Operand, Site, SiteKind, Split, at_run_time, check};
use crate::harness::switch;
use crate::mutant::Change;

/// The word of the value that a mutant gives in place of the real one.
static ALTERED: [AtomicU64; 2] = [const { AtomicU64::new(0) }; 2];

pub(super) fn store_altered(word: u128) {
    ALTERED[0].store(word as u64, Relaxed);
    ALTERED[1].store((word >> 64) as u64, Relaxed);
}

fn load_altered() -> u128 {
    u128::from(ALTERED[1].load(Relaxed)) << 64 | u128::from(ALTERED[0].load(Relaxed))
}

/// The change that is the operator itself, and the changes that replace it. `n` is negation.
fn replacements(operator: char) -> (Option<Change>, &'static [Change]) {
    use Change::{
        Add, And, Divide, Multiply, Omit, Or, Remainder, ShiftLeft, ShiftRight, Subtract, Xor,
    };
    match operator {
        '+' => (Some(Add), &[Subtract, Multiply]),
        '-' => (Some(Subtract), &[Add, Divide]),
        '*' => (Some(Multiply), &[Add, Divide]),
        '/' => (Some(Divide), &[Remainder, Multiply]),
        '%' => (Some(Remainder), &[Divide, Add]),
        '&' => (Some(And), &[Or, Xor]),
        '|' => (Some(Or), &[And, Xor]),
        '^' => (Some(Xor), &[Or, And]),
        '<' => (Some(ShiftLeft), &[ShiftRight]),
        '>' => (Some(ShiftRight), &[ShiftLeft]),
        _ => (None, &[Omit]),
    }
}

impl Site {
    const_if_unstable! {
        /// The outcome of a condition, or the one that a mutant forces.
        #[inline]
        pub fn switch(&'static self, outcome: bool) -> bool {
            at_run_time(outcome, || if switch::is_set() { self.force(outcome) } else { outcome })
        }

        /// Whether a mutant passes over an arm that matches.
        #[inline]
        pub fn skips(&'static self) -> bool {
            at_run_time(false, || switch::is_set() && self.applies(Change::Skip, 0.0))
        }

        /// Whether a mutant gives another result than the operator does. If so, call `altered`.
        #[inline]
        pub fn alters[A, B](&'static self, a: &A, operator: char, b: &B) -> bool {
            at_run_time(false, || match Number::of(a).zip(Number::of(b)) {
                Some((a, b)) => (switch::is_set() | check::is_on()) && self.mutate_operator(a, operator, b),
                None => false,
            })
        }

        /// Whether a mutant leaves out an assignment such as `|=`, to a type that is no number.
        #[inline]
        pub fn omits[A](&'static self, place: &A) -> bool {
            at_run_time(false, || Number::of(place).is_none() && switch::is_set() && self.applies(Change::Omit, 0.0))
        }

        /// Whether a mutant returns a number at once. If so, call `altered`.
        #[inline]
        pub fn returns_a_number[T](&'static self) -> bool {
            at_run_time(false, || switch::is_set() && is_number(erased_id::<T>()) && self.pick_number::<T>())
        }

        /// The value that a mutant has just chosen.
        #[inline]
        pub fn altered[T](&'static self) -> T {
            let word = at_run_time(0, || from_word::<T>(load_altered()));
            // SAFETY: `from_word` returns only if these bytes are a valid `T`. Nothing calls this
            // at compile time, as no mutant is on then.
            unsafe { transmute_copy(&word) }
        }
    }

    /// Whether a mutant may return from this function at once.
    #[inline(always)]
    pub fn may_return(&'static self) -> bool {
        switch::is_set() && self.is_concerned()
    }

    /// A precondition is no part of the code under test, so it has no mutants.
    pub(super) fn is_concerned(&self) -> bool {
        switch::concerns(self.id.load(Relaxed)) && self.kind != SiteKind::Guide
    }

    #[inline(never)]
    pub(super) fn applies(&self, change: Change, gap: f32) -> bool {
        self.is_concerned() && switch::applies(self.id.load(Relaxed), change, gap)
    }

    #[cold]
    fn force(&self, outcome: bool) -> bool {
        outcome != self.applies(if outcome { Change::False } else { Change::True }, 0.0)
    }

    /// As `switch`, for a comparison whose boundary may be misplaced.
    #[inline(always)]
    pub(super) fn switch_order(
        &'static self,
        split: Split,
        a: Operand,
        b: Operand,
        outcome: bool,
    ) -> bool {
        if !switch::is_set() {
            return outcome;
        }
        let gap = a.deciding_difference(b);
        let is_whole = matches!(a, Operand::Signed(_) | Operand::Unsigned(_));
        let is_strict = a.order(b).filter(|_| is_whole).map(|order| match split {
            Split::Less => order.is_lt(),
            _ => order.is_gt(),
        });
        self.mutate_boundary(gap.map(|gap| gap.to_f64()), is_strict, outcome)
    }

    /// The outcome of a comparison whose boundary a mutant may move. For two integers, `is_strict`
    /// says whether they are on the other side of the boundary than equal integers would be.
    #[cold]
    fn mutate_boundary(&self, gap: Option<f64>, is_strict: Option<bool>, outcome: bool) -> bool {
        let Some(gap) = gap.filter(|_| self.is_concerned()) else { return self.force(outcome) };
        // No gap may be rounded down to none.
        let narrowed =
            |gap: f64| (gap as f32).max(if gap == 0.0 { 0.0 } else { f32::MIN_POSITIVE });
        let to_one = is_strict.map(|is_strict| if is_strict { gap - 1.0 } else { gap + 1.0 });
        let is_misplaced = self.applies(Change::AtEquality, narrowed(gap))
            || to_one.is_some_and(|gap| self.applies(Change::OffByOne, narrowed(gap)));
        self.force(outcome) != is_misplaced
    }

    #[cold]
    fn mutate_operator(&'static self, a: Number, operator: char, b: Number) -> bool {
        if check::is_on() {
            self.check_operator(a, operator, b);
        }
        if !switch::is_set() || !self.is_concerned() {
            return false;
        }
        let (own, replacements) = replacements(operator);
        let real = own.map(|own| a.apply(own, b));
        replacements.iter().any(|&replacement| {
            let result = a.apply(replacement, b);
            let is_same = real.map_or(operator == 'n' && a.word() == 0, |real| real == result);
            let applies = self.applies(replacement, f32::from(is_same));
            if applies {
                store_altered(result.expect("the mutant overflows"));
            }
            applies
        })
    }

    /// Whether a mutant gives the number beside this value. If so, call `altered`.
    #[cold]
    pub(super) fn picks_a_neighbour<T>(&self, value: &T) -> bool {
        let number = Number::of(value).filter(|_| is_number(erased_id::<T>()));
        let neighbour = number.and_then(Number::neighbour);
        neighbour.filter(|_| self.applies(Change::Neighbour, 0.0)).map(store_altered).is_some()
    }

    /// `None` unless a mutant returns at once. Then false for the default value, and true for one.
    fn pick(&self, has_other: bool) -> Option<bool> {
        match self.applies(Change::Default, 0.0) {
            true => Some(false),
            false => (has_other && self.applies(Change::One, 0.0)).then_some(true),
        }
    }

    #[cold]
    fn pick_number<T>(&self) -> bool {
        let one = match erased_id::<T>() {
            id if id == erased_id::<f32>() => 1f32.to_bits().into(),
            id if id == erased_id::<f64>() => 1f64.to_bits().into(),
            _ => 1,
        };
        self.pick(true).map(|is_one| store_altered(if is_one { one } else { 0 })).is_some()
    }

    #[cold]
    fn plain<T: Default>(&'static self) -> Option<T> {
        match is_number(erased_id::<T>()) {
            true => self.pick_number::<T>().then(|| self.altered()),
            false => self.pick(false).map(|_| T::default()),
        }
    }
}

/// The result of a function. `(&&&Returned::<T>(PhantomData)).sbst_stub(site)` finds the first of
/// the three traits below that fits `T`, and gives the value that a mutant returns at once.
pub struct Returned<T>(PhantomData<T>);

impl<T> Returned<T> {
    /// The only value of this marker type.
    pub const ANY: Self = Self(PhantomData);
}

/// See [`Returned`].
pub trait Wrapped<T> {
    /// A success that holds a plain value, or `None`.
    fn sbst_stub(&self, site: &'static Site) -> Option<T>;
}

/// See [`Returned`].
pub trait Plain<T> {
    /// The default, or one.
    fn sbst_stub(&self, site: &'static Site) -> Option<T>;
}

/// See [`Returned`].
pub trait Unknown<T> {
    /// No value, as the type has no default.
    fn sbst_stub(&self, _: &'static Site) -> Option<T> {
        None
    }
}

impl<T: Default, E> Wrapped<Result<T, E>> for &&Returned<Result<T, E>> {
    fn sbst_stub(&self, site: &'static Site) -> Option<Result<T, E>> {
        site.plain().map(Ok)
    }
}

impl<T: Default> Wrapped<Option<T>> for &&Returned<Option<T>> {
    fn sbst_stub(&self, site: &'static Site) -> Option<Option<T>> {
        site.pick(true).map(|is_some| is_some.then(T::default))
    }
}

impl<T: Default> Plain<T> for &Returned<T> {
    fn sbst_stub(&self, site: &'static Site) -> Option<T> {
        site.plain()
    }
}

impl<T> Unknown<T> for Returned<T> {}
