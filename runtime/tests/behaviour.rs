//! Probed functions behave as plain ones do: same results, same effects, in the same order.

use std::cell::RefCell;
use std::panic::catch_unwind;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

thread_local!(static EVENTS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) });

fn log(event: impl ToString) {
    EVENTS.with_borrow_mut(|events| events.push(event.to_string()));
}

/// Logs whatever is done to it.
#[derive(Debug)]
struct Noisy(u8, Option<u8>);

fn noisy(n: u8) -> Noisy {
    log(format!("make {n}"));
    Noisy(n, n.checked_sub(2))
}

impl Drop for Noisy {
    fn drop(&mut self) {
        log(format!("drop {}", self.0));
    }
}

impl PartialEq for Noisy {
    fn eq(&self, other: &Self) -> bool {
        log("eq");
        self.0 == other.0
    }
}

impl std::ops::Deref for Noisy {
    type Target = [u8];
    fn deref(&self) -> &[u8] {
        log("deref");
        std::slice::from_ref(&self.0)
    }
}

impl std::ops::Not for Noisy {
    type Output = bool;
    fn not(self) -> bool {
        self.0 == 1
    }
}

fn bump(n: &mut u8) -> u8 {
    *n += 1;
    *n
}

#[repr(C, packed)]
struct Packed(u8, u32, [u16; 2]);

#[repr(C, packed)]
struct PackedPointers(u8, *const u8, fn(&mut u8) -> u8);

macro_rules! quoted {
    ($($tokens:tt)*) => { stringify!($($tokens)*) };
}

/// Compiles the same functions twice, and lists them in pairs.
macro_rules! subjects {
    ($(fn $name:ident($($parameter:tt)*) -> u8 $body:block)*) => {
        mod plain {
            use super::*;
            $(pub fn $name($($parameter)*) -> u8 $body)*
        }
        #[sbst::instrument]
        mod probed {
            use super::*;
            $(pub fn $name($($parameter)*) -> u8 $body)*
        }
        type Subject = fn(u8, u8, u8) -> u8;
        const SUBJECTS: &[(&str, Subject, Subject)] =
            &[$((stringify!($name), plain::$name, probed::$name)),*];
    };
}

subjects! {
    fn short_circuits(a: u8, b: u8, c: u8) -> u8 {
        if noisy(a).0 < noisy(b).0 && (noisy(c) == noisy(a) || !noisy(b)) { log("then"); 1 } else { 0 }
    }

    fn stored(a: u8, b: u8, c: u8) -> u8 {
        let flag = noisy(a) != noisy(b);
        let pair = (noisy(a).0 > 1 || noisy(c).0 <= b, log("after"));
        u8::from(flag) + u8::from(pair.0)
    }

    fn left_is_read_first(a: u8, b: u8, c: u8) -> u8 {
        let mut n = a;
        let mut list = vec![b, c];
        let mut pair = (c, a);
        let at = &raw mut n;
        // SAFETY: `at` points to a live local, and the read ends before the borrow starts.
        let through_pointer = unsafe { *at < bump(&mut *at) };
        u8::from(through_pointer)
            + 2 * u8::from(n < bump(&mut n))
            + 4 * u8::from(list[0] < list.pop().unwrap_or(0))
            + 8 * u8::from(pair.0 == bump(&mut pair.0))
    }

    fn pointers_are_read_first(a: u8, b: u8, c: u8) -> u8 {
        let items = [a, b, c];
        let first = &raw const items[0];
        let second = &raw const items[usize::from(a % 2)];
        let mut at = first;
        let boxed = Box::new((first, 0));
        let packed = PackedPointers(b, first, bump);
        let cell = std::cell::Cell::new(usize::from(b));
        let other = bump as fn(&mut u8) -> u8;
        #[allow(unpredictable_function_pointer_comparisons)]
        let is_same_function = packed.2 == other;
        u8::from(at == { at = second; at })
            + 2 * u8::from(boxed.0 == { drop(boxed); second })
            + 4 * u8::from(packed.1 == second && is_same_function && packed.0 == b)
            + 8 * u8::from(cell == { cell.set(0); std::cell::Cell::new(0) })
    }

    fn places_are_evaluated_once(a: u8, b: u8, c: u8) -> u8 {
        let held = noisy(a);
        let name = b.to_string();
        let found = if let [2 | 3] = held[..] { 1 } else { 0 };
        found + u8::from(held[0] > noisy(b).0) + u8::from(name == c.to_string().as_str()) + name.len() as u8
    }

    fn packed_fields(a: u8, b: u8, c: u8) -> u8 {
        let packed = Packed(a, b.into(), [c.into(), 1]);
        let arm = match packed.1 { 1 => 1, 2..=3 if packed.0 > 1 => 2, _ => 0 };
        let bound = if let 2 | 4 = packed.1 { 4 } else { 0 };
        arm + bound + 8 * u8::from(packed.1 > 2) + 16 * u8::from(u16::from(a) == packed.2[0])
    }

    fn scrutinees(a: u8, b: u8, c: u8) -> u8 {
        let first = match (noisy(a).1, noisy(b)) {
            (Some(1), kept) if kept.0 == c => { log("one"); 1 }
            (Some(0 | 2), _) | (None, Noisy(3, _)) => noisy(c).0,
            _ => 0,
        };
        log("between");
        first + u8::from(matches!(noisy(c).1, Some(1..) if noisy(a).0 > b))
    }

    fn partly_moved(a: u8, b: u8, c: u8) -> u8 {
        let pair = (noisy(a), b);
        drop(pair.0);
        match pair { (_, 1) => 9, (_, 2) => 8, _ => c }
    }

    fn untested_fields_stay_free(a: u8, b: u8, c: u8) -> u8 {
        struct Entry { name: Noisy, kind: u8 }
        let entry = Entry { name: noisy(a), kind: b };
        let mut other = Entry { name: noisy(c), kind: a };
        let name = entry.name;
        let borrowed = &mut other;
        let held = &mut borrowed.name;
        if let Entry { kind: 2, .. } = *borrowed { held.0 += 1 }
        if let Entry { kind: 1, .. } = entry { name.0 } else { match c { 0 => { 1 } _ => 3 } }
    }

    fn lets(a: u8, b: u8, c: u8) -> u8 {
        if let Some(1) = noisy(a).1 { log("then") } else if let Noisy(2, _) = noisy(b) { log("second") } else { log("else") }
        let Noisy(1.., Some(kept)) = &noisy(c) else { log("diverge"); return 0 };
        if let Some(x) = noisy(a).1 && x < b && let Noisy(3, _) = noisy(b) { log("chain") } else { log("no chain") }
        *kept
    }

    fn loops(a: u8, b: u8, c: u8) -> u8 {
        let mut n = a;
        'outer: while let Some(0..=2) = noisy(n).1 {
            n += 1;
            for item in [noisy(b), noisy(c)] {
                if item.0 == n { continue 'outer }
                if item.0 == a { break 'outer }
            }
        }
        while noisy(n).0 < c { n += 1 }
        n
    }

    fn question_marks(a: u8, b: u8, c: u8) -> u8 {
        let sum = || Some(noisy(a).1? + noisy(noisy(b).1?).1.or(noisy(c).1)?);
        sum().unwrap_or(99)
    }

    fn assertions(a: u8, b: u8, c: u8) -> u8 {
        assert!(a != 1 && !noisy(b));
        assert_ne!(noisy(a), noisy(c), "c is {}", if c > 2 { "big" } else { "small" });
        debug_assert_eq!(a.min(3), c.min(3));
        a
    }

    fn macro_arguments(a: u8, b: u8, c: u8) -> u8 {
        macro_rules! double { ($n:expr) => { $n * 2 }; }
        log(quoted!(a<b && !c));
        log(format!("{} {c}", if a < b { "less" } else { "more" }));
        double!(a + b) + vec![0; if c > 2 { 2 } else { 1 }].len() as u8
    }

    fn assigned_in_a_condition(a: u8, b: u8, c: u8) -> u8 {
        let sum;
        let promoted: &'static bool = &(u8::BITS > 4);
        if a > 1 && { sum = b + c; sum > 3 } { sum } else { u8::from(*promoted) }
    }

    fn futures_stay_send(a: u8, b: u8, c: u8) -> u8 {
        fn poll(task: impl Future<Output = u8> + Send) -> u8 {
            let mut context = std::task::Context::from_waker(std::task::Waker::noop());
            match std::pin::pin!(task).poll(&mut context) { std::task::Poll::Ready(n) => n, _ => 0 }
        }
        let pair = (a, b);
        poll(async move { if pair.0 < std::future::ready(c).await { pair.1 } else { 0 } })
    }
}

/// The result or the panic's message, and the events.
fn observe(subject: Subject, [a, b, c]: [u8; 3]) -> (Result<u8, String>, Vec<String>) {
    let result = catch_unwind(|| subject(a, b, c)).map_err(|payload| {
        let literal = payload.downcast_ref::<&str>().map(|text| text.to_string());
        literal.or(payload.downcast_ref::<String>().cloned()).expect("the payload is text")
    });
    (result, EVENTS.take())
}

#[test]
fn probed_functions_behave_as_plain_ones() {
    let mut rng = Pcg64::seed_from_u64(1);
    for &(name, plain, probed) in SUBJECTS {
        for _ in 0..300 {
            let input = [(); 3].map(|()| rng.random_range(0..6));
            let (seen, trace) = sbst::trace(|| observe(probed, input));
            assert_eq!(seen, observe(plain, input), "{name}{input:?}");
            assert!(trace.branches().iter().any(sbst::Branch::is_taken), "{name} has no probes");
        }
    }
}

macro_rules! scaled_fn {
    ($name:ident, $value:expr, $body:block) => {
        #[sbst::instrument]
        fn $name(n: u8) -> bool {
            $body;
            n == $value * 2 || vec![$value * 3][0] == n
        }
    };
}
scaled_fn!(is_scaled, 1 + 2, { log("called") });

#[test]
fn a_macro_argument_keeps_its_grouping() {
    let (matches, _) = sbst::trace(|| (0..20).filter(|&n| is_scaled(n)).collect::<Vec<_>>());
    assert_eq!(matches, [6, 9]);
}
