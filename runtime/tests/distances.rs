//! The approach level and the distance that each kind of branch reports.

use std::num::ParseIntError;

use sbst::{Trace, instrument};

fn run<R>(run: impl FnOnce() -> R) -> Trace {
    sbst::trace(run).1
}

#[track_caller]
fn near(trace: &Trace, condition: &str, outcome: bool) -> (u32, f64) {
    let branch = trace.branch(condition, outcome).unwrap_or_else(|| panic!("{trace:?}"));
    (branch.approach_level(), branch.distance())
}

#[instrument]
fn classify(x: i32, y: i32) -> &'static str {
    if x > 100 && y == x - 50 { "target" } else { "other" }
}

#[test]
fn the_inner_branch_of_classify_comes_nearer_step_by_step() {
    let fitness = |x, y| run(|| classify(x, y)).branch("y == x - 50", true).unwrap().fitness();
    assert_eq!(near(&run(|| classify(0, 0)), "y == x - 50", true), (1, 101.0));
    assert_eq!(near(&run(|| classify(150, 0)), "y == x - 50", true), (0, 101.0));
    assert_eq!(fitness(0, 0), 1.0 + 101.0 / 102.0);
    assert_eq!(fitness(150, 0), 101.0 / 102.0);
    assert_eq!(fitness(150, 100), 0.0);
}

#[test]
fn a_branch_says_where_it_is() {
    let trace = run(|| classify(0, 0));
    let first = &trace.branches()[0];
    assert_eq!(trace.branches().len(), 4);
    assert_eq!((first.function(), first.line(), first.condition()), ("classify", 19, "x > 100"));
    assert!(first.file().ends_with("distances.rs"));
    assert!(first.outcome() && !first.is_taken() && trace.branches()[1].is_taken());
}

#[instrument]
fn relate<T: PartialOrd + ?Sized>(a: &T, b: &T) -> [bool; 6] {
    [*a == *b, a != b, a < b, a <= b, a > b, a >= b]
}

/// The distances to the outcomes of `==` and `<` that were not taken.
fn gaps<T: PartialOrd + ?Sized>(a: &T, b: &T) -> (f64, f64) {
    let trace = run(|| relate(a, b));
    (near(&trace, "*a == *b", a != b).1, near(&trace, "a < b", !a.lt(b)).1)
}

#[test]
fn each_operator_follows_tracey() {
    let distances = |a: i32, b: i32| -> Vec<f64> {
        run(|| relate(&a, &b)).branches().iter().map(sbst::Branch::distance).collect()
    };
    assert_eq!(distances(3, 7), [5., 0., 0., 5., 0., 5., 0., 5., 5., 0., 5., 0.]);
    assert_eq!(distances(7, 7), [0., 1., 1., 0., 1., 0., 0., 1., 1., 0., 0., 1.]);
}

#[test]
fn every_primitive_has_a_distance() {
    macro_rules! check {
        ($($int:ty)*) => {$(assert_eq!(gaps::<$int>(&3, &10), (8.0, 8.0));)*};
    }
    check!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);
    assert_eq!(gaps(&i8::MIN, &i8::MAX).0, 256.0);
    assert_eq!(gaps(&u128::MAX, &(u128::MAX - 2)).0, 3.0);
    assert_eq!(gaps(&i128::MIN, &i128::MAX).0, u128::MAX as f64);
    assert_eq!(gaps(&'a', &'e').0, 5.0);
    assert_eq!(gaps(&true, &false).0, 2.0);
    assert_eq!(gaps(&0.5f32, &2.0).0, 2.5);
    assert_eq!(gaps(&&&4u8, &&&6u8).0, 3.0);
}

#[test]
fn nan_and_infinity_are_far_but_within_their_level() {
    for far in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        let trace = run(|| relate(&far, &1.0));
        let equal = trace.branch("*a == *b", true).unwrap();
        assert_eq!(equal.distance(), f64::INFINITY);
        assert!(equal.fitness() > 0.99 && equal.fitness() < 1.0);
    }
    assert_eq!(gaps(&f64::INFINITY, &f64::INFINITY), (1.0, 1.0));
    assert_eq!(gaps(&1e300, &0.0).0, 1e300);
}

#[test]
fn strings_and_slices_are_measured_by_their_elements() {
    assert_eq!(gaps("cat", "bar"), (4.0, 2.0));
    assert_eq!(gaps(&String::from("ca"), &String::from("cat")).0, 257.0);
    assert_eq!(gaps(&[1u8, 5][..], &[3, 9][..]), (7.0, 3.0));
    assert_eq!(gaps(&vec![-1i64], &vec![4]).0, 6.0);
    assert_eq!(gaps(&[1u16, 2, 3], &[1, 2, 9]).0, 7.0);
}

#[test]
fn an_unknown_type_has_a_flat_distance() {
    assert_eq!(gaps(&(1, 2), &(90, 2)), (1.0, 1.0));
}

#[instrument]
mod shapes {
    use super::ParseIntError;

    pub const MAGIC: u8 = 0x7e;

    pub fn either(a: u8, b: u8, c: u8) -> bool {
        !(a > 10 || b > 20) || c == 5
    }

    pub fn inside_or(a: u8, b: u8, c: u8) -> u8 {
        if a > 10 || b > 20 { if c == 5 { 2 } else { 1 } } else { 0 }
    }

    pub fn arms(n: i32, word: &str, bytes: &[u8], pair: (u8, Option<u8>)) -> u8 {
        let number = match n {
            -5 | 50 => 1,
            100..200 => 2,
            m if m > 1000 => 3,
            _ => 0,
        };
        let text = match word {
            "on" => 1,
            _ => 0,
        };
        let slice = match bytes {
            [MAGIC, .., 3] => 1,
            [_, _, _, _] => 2,
            _ => 0,
        };
        let both = match pair {
            (9, Some(4)) => 1,
            (_, None) => 2,
            _ => 0,
        };
        number + text + slice + both
    }

    pub fn lets(a: Option<u8>, b: &[u8]) -> u8 {
        let [7, rest @ ..] = b else { return 0 };
        if let Some(30..=39) = a {
            return 1;
        }
        if let Some(x) = a
            && x > 90
            && let Some(&2) = rest.first()
        {
            return 2;
        }
        u8::from(matches!(a, Some(60) if rest.len() > 3))
    }

    pub fn early_exits(text: &str, limit: u8) -> Result<u8, ParseIntError> {
        assert!(limit < 200);
        let n: u8 = text.parse()?;
        assert_ne!(n, 77);
        Ok(if n == limit { 0 } else { n })
    }

    pub fn loops(items: &[i32], turns: u8) -> usize {
        for _ in 5..turns {}
        let mut at = 0;
        while at < items.len() {
            if items[at] == 50 {
                break;
            }
            at += 1;
        }
        items.iter().filter(|&&item| item > 99).count() + usize::from(at == 9)
    }
}

#[test]
fn each_operand_is_a_branch_and_a_skipped_one_is_a_level() {
    assert_eq!(near(&run(|| shapes::either(0, 0, 0)), "c == 5", true), (1, 11.0));
    assert_eq!(near(&run(|| shapes::either(11, 0, 0)), "c == 5", true), (0, 6.0));
    assert_eq!(near(&run(|| shapes::either(15, 0, 0)), "b > 20", true), (1, 6.0));
}

#[test]
fn or_takes_the_least_distance() {
    assert_eq!(near(&run(|| shapes::inside_or(0, 18, 0)), "c == 5", true), (1, 3.0));
    assert_eq!(near(&run(|| shapes::inside_or(9, 0, 0)), "c == 5", true), (1, 2.0));
}

#[test]
fn each_arm_has_the_distance_to_its_own_pattern() {
    let trace = run(|| shapes::arms(47, "no", &[0x7c, 0, 6], (7, Some(8))));
    assert_eq!(near(&trace, "-5 | 50", true), (0, 4.0));
    assert_eq!(near(&trace, "100..200", true), (0, 54.0));
    assert_eq!(near(&trace, "m > 1000", true), (0, 954.0));
    assert_eq!(near(&trace, "\"on\"", true), (0, 3.0));
    assert_eq!(near(&trace, "[MAGIC, .., 3]", true), (0, 3.0 + 4.0));
    assert_eq!(near(&trace, "[_, _, _, _]", true), (0, 2.0));
    assert_eq!(near(&trace, "(9, Some(4))", true), (0, 3.0 + 5.0));
    assert_eq!(near(&trace, "(_, None)", true), (0, 1.0));
}

#[test]
fn the_right_shape_is_nearer_than_a_wrong_one() {
    let distance = |bytes: &[u8], second| {
        let trace = run(|| shapes::arms(0, "", bytes, (9, second)));
        (near(&trace, "[MAGIC, .., 3]", true).1, near(&trace, "(9, Some(4))", true).1)
    };
    let right = distance(&[255, 255], Some(255));
    let wrong = distance(&[0x7e], None);
    assert!(right.0 < wrong.0 && right.1 < wrong.1);
}

#[test]
fn a_let_is_measured_and_what_follows_depends_on_it() {
    let trace = run(|| shapes::lets(Some(25), &[9]));
    assert_eq!(near(&trace, "let [7, rest @ ..] = b", true), (0, 3.0));
    assert_eq!(near(&trace, "let Some(30..=39) = a", true), (1, 3.0));

    let trace = run(|| shapes::lets(Some(25), &[7]));
    assert_eq!(near(&trace, "let Some(30..=39) = a", true), (0, 6.0));
    assert_eq!(near(&trace, "let Some(x) = a", false), (0, 1.0));
    assert_eq!(near(&trace, "let Some(&2) = rest.first()", true), (1, 66.0));
    assert_eq!(near(&trace, "matches!(a, Some(60))", true), (0, 36.0));
    assert_eq!(near(&trace, "rest.len() > 3", true), (1, 36.0));

    let trace = run(|| shapes::lets(Some(99), &[7, 9]));
    assert_eq!(near(&trace, "let Some(&2) = rest.first()", true), (0, 8.0));
}

#[test]
fn assertions_and_question_marks_are_early_exits() {
    let trace = run(|| shapes::early_exits("x", 190));
    assert_eq!(near(&trace, "limit < 200", false), (0, 11.0));
    assert_eq!(near(&trace, "text.parse()?", false), (0, 0.0));
    assert_eq!(near(&trace, "n == limit", true), (2, 1.0));

    let trace = run(|| shapes::early_exits("70", 190));
    assert_eq!(near(&trace, "text.parse()?", false), (0, 1.0));
    assert_eq!(near(&trace, "n != 77", false), (0, 8.0));
}

#[test]
fn a_predicate_in_a_loop_or_closure_keeps_its_least_distance() {
    let trace = run(|| shapes::loops(&[10, 48, 90], 1));
    assert_eq!(near(&trace, "for _ in 5..turns", true), (0, 5.0));
    assert_eq!(near(&trace, "items[at] == 50", true), (0, 3.0));
    assert_eq!(near(&trace, "item > 99", true), (0, 10.0));
    // A `break` ends the loop, so what follows does not depend on it.
    assert_eq!(near(&trace, "at == 9", true), (0, 7.0));
    assert_eq!(near(&run(|| shapes::loops(&[], 9)), "items[at] == 50", true), (1, 1.0));
}

struct Tank(u8);

#[instrument]
impl Tank {
    #[instrument(extra = 0..=9)]
    fn overflows(&self, extra: u8) -> bool {
        #[cfg(any())]
        if extra == 3 {
            return false;
        }
        self.0 + extra > 100
    }
}

#[test]
fn a_method_is_probed_once_and_without_what_cfg_removed() {
    let trace = run(|| Tank(90).overflows(1));
    assert_eq!(trace.branches().len(), 2);
    assert_eq!(near(&trace, "self.0 + extra > 100", true), (0, 10.0));
}

#[test]
fn branches_on_other_threads_are_recorded() {
    let trace = run(|| std::thread::spawn(|| classify(150, 100)).join());
    assert_eq!(near(&trace, "y == x - 50", true), (0, 0.0));
}

#[test]
fn a_panic_or_a_nested_trace_leaves_the_next_trace_clean() {
    assert!(std::panic::catch_unwind(|| run(|| run(|| classify(150, 100)))).is_err());
    assert!(run(|| ()).branches().is_empty());
}
