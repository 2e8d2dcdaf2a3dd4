//! The data that crosses between an instrumented library and the generator that loads it.
//!
//! The library and the generator may be built by different compilers, so this data is `repr(C)` or
//! plain bytes. Both are built from this one file, so the layout needs no version.
//!
//! A *site* is a place in the source that has a probe, such as a condition or a `match` arm.

use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize, Ordering::Relaxed};

/// The most sites that one run can record. Later ones are dropped.
pub const TRACE_CAPACITY: usize = 1 << 16;

/// Separates a test program's own standard error from the trace that is appended to it.
pub const TRACE_MARK: &[u8] = b"\n\0sbst trace\0";

/// The longest list that a test spells out. Of a longer one, the test checks only the start.
pub const LONGEST_LIST: usize = 48;
/// The longest string, in bytes, that a test spells out.
pub const LONGEST_TEXT: usize = 400;
/// How many items of a longer list are described, and how many entries of a hash table.
pub const FIRST_ITEMS: usize = 3;
/// How many characters of a longer text are described.
pub const FIRST_CHARACTERS: usize = 40;

/// Reruns cannot try enough of the orders of a hash table with more items than this.
pub const LONGEST_HASH_ORDER: usize = 64;

/// How often a part of an input is repeated, to see whether a function bears that.
pub const MANY_REPEATS: usize = 100_000;

/// The perturbation under which the standard library is told to capture backtraces.
pub const WITH_BACKTRACES: u64 = u64::MAX;

/// The most words in the log of one run's comparisons.
const LOG_CAPACITY: usize = 1 << 14;

/// The sites that one run reached, in the order it first reached them. All zeroes is empty.
#[repr(C)]
pub struct TraceBuffer {
    pub(crate) len: AtomicU32,
    pub(crate) effects: AtomicU32,
    pub(crate) log_len: AtomicU32,
    /// Whether the process has ended itself, as its run had hung where it could not unwind.
    pub has_hung: AtomicBool,
    pub(crate) records: [Record; TRACE_CAPACITY],
    /// With [`Mode::Operands`], each comparison as a [`ComparisonHeader`] and its operands. In a
    /// survey of mutants, a word for each mutant that the run reached.
    pub(crate) log: [AtomicU64; LOG_CAPACITY],
}

impl TraceBuffer {
    /// Notes a side effect. Safe to call in a signal handler.
    pub fn touch(&self, effect: SideEffect) {
        self.effects.fetch_or(1 << effect as u32, Relaxed);
    }

    /// The side effects of the last run.
    #[inline]
    pub fn effects(&self) -> SideEffects {
        SideEffects(self.effects.load(Relaxed))
    }

    /// The comparisons of the last run, each with the words of its left and its right operand.
    pub fn comparisons(
        &self,
    ) -> impl Iterator<Item = (ComparisonHeader, &[AtomicU64], &[AtomicU64])> {
        let mut rest = &self.log[..(self.log_len.load(Relaxed) as usize).min(LOG_CAPACITY)];
        std::iter::from_fn(move || {
            let header = ComparisonHeader::from_word(rest.split_off_first()?.load(Relaxed));
            Some((
                header,
                rest.split_off(..header.lens[0].into())?,
                rest.split_off(..header.lens[1].into())?,
            ))
        })
    }

    /// After a survey, the number and the gap of each mutant that the run reached. The gap is the
    /// bits of an `f32`, and is zero if the mutant would have made a difference at its site.
    pub fn mutants(&self) -> impl Iterator<Item = (u32, u32)> {
        let words = self
            .log
            .iter()
            .take(self.log_len.load(Relaxed) as usize)
            .map(|word| word.load(Relaxed));
        words.map(|word| ((word >> 32) as u32, word as u32))
    }

    /// The records of the last run. Threads that race to a site can each leave one.
    #[inline]
    pub fn records(&self) -> &[Record] {
        &self.records[..(self.len.load(Relaxed) as usize).min(TRACE_CAPACITY)]
    }
}

/// The first word of a comparison in the log, before its operands.
#[derive(Clone, Copy)]
pub struct ComparisonHeader {
    /// The number of the comparison's site.
    pub site: u32,
    /// The kind of operator.
    pub split: Split,
    /// How to read the operands.
    pub kind: OperandKind,
    pub(crate) lens: [u8; 2],
}

/// Which ordering of the operands a comparison separates from the other two.
#[derive(Clone, Copy)]
pub enum Split {
    /// As `==` and `!=` do.
    Equal,
    /// As `<` and `>=` do.
    Less,
    /// As `>` and `<=` do.
    Greater,
}

/// How the words of a logged operand are encoded.
#[derive(Clone, Copy)]
pub enum OperandKind {
    /// The low and the high half of an integer.
    Integers,
    /// The bits of an `f64`.
    Floats,
    /// Characters, or the items of a slice.
    Sequences,
    /// No words: the operands are those of the previous comparison.
    Repeat,
}

impl ComparisonHeader {
    /// Packs the header into one word of the log.
    pub fn to_word(self) -> u64 {
        let tags =
            u32::from_le_bytes([self.split as u8, self.kind as u8, self.lens[0], self.lens[1]]);
        u64::from(tags) << 32 | u64::from(self.site)
    }

    pub(crate) fn from_word(word: u64) -> Self {
        let [.., split, kind, left, right] = word.to_le_bytes();
        Self {
            site: word as u32,
            split: [Split::Equal, Split::Less, Split::Greater][usize::from(split % 3)],
            kind: [
                OperandKind::Integers,
                OperandKind::Floats,
                OperandKind::Sequences,
                OperandKind::Repeat,
            ][usize::from(kind % 4)],
            lens: [left, right],
        }
    }
}

/// Something that a run reads or changes beside its arguments, from the mildest to the gravest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SideEffect {
    /// Calls the platform's maths library.
    Maths,
    /// Iterates over a hash table.
    HashOrder,
    /// Iterates over a hash table with more items than [`LONGEST_HASH_ORDER`].
    LongHashOrder,
    /// Uses a value that another toolchain may change: a default hash, or the name of a type.
    Toolchain,
    /// Asks whether to capture a backtrace.
    Backtrace,
    /// Reads a clock.
    Clock,
    /// Reads the clock that has the date. An async runtime reads only the steady one.
    Date,
    /// Asks for random bytes, other than the keys of a hash map.
    Random,
    /// Has a temporary folder of its own.
    Scratch,
    /// Is given a searched text for a path, which is only for code that does not look at the file.
    SearchedPath,
    /// Reads or sets an environment variable, or enters its temporary folder. Its test then needs a
    /// process of its own.
    Variables,
    /// Reads a file that is part of its package.
    PackageFile,
    /// Asks about the machine or the process.
    Environment,
    /// Looks for a file outside its package.
    OtherFile,
    /// Reads standard input.
    StandardInput,
    /// Calls the compiler's interface for procedural macros, which is not there in a test.
    Compiler,
    /// Needs an async runtime, or a driver of one, that the test does not start.
    Runtime,
    /// Calls a function that nothing defines on this machine.
    Undefined,
    /// Tries a system call that no other variant covers.
    OtherCall,
    /// Tries to use the network.
    Network,
    /// Tries to start or signal a process.
    Process,
    /// Tries to change a file.
    Write,
}

/// How the helpers of a test panic for an input that leaves a call unanswered, or whose future does
/// not end as they expect. Such an input is no test.
pub const NO_ANSWER: &str = "the test has no answer for this call";
/// See [`NO_ANSWER`].
pub const NEVER_WOKEN: &str = "nothing wakes the future";
/// See [`NO_ANSWER`].
pub const NOT_WAITING: &str = "the future ends without waiting";

/// How the name of a test's own temporary folder starts. A number follows.
pub const TEST_FOLDER: &str = "sbst-test-";

/// Where in a worker's scratch folder a test's folder goes: as a rule, and under every other
/// perturbation.
pub const SCRATCH_PLACES: [&str; 2] = ["usual", "another/one"];

/// The variables that name the system's temporary folder. A test keeps them when it removes all others.
pub const KEPT_VARIABLES: [&str; 3] = ["TMPDIR", "TMP", "TEMP"];

/// The name of the function that stands in for each that nothing defines.
pub const UNDEFINED: &str = "sbst_undefined";

/// A set of side effects, as a bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SideEffects(pub u32);

impl SideEffects {
    /// Whether the side effect is in the set.
    pub fn has(self, effect: SideEffect) -> bool {
        self.0 >> effect as u32 & 1 == 1
    }

    /// The gravest of the side effects that keep an input from ever being a test.
    #[inline]
    pub fn refused(self) -> Option<SideEffect> {
        use SideEffect::*;
        let grave = [
            Write,
            Process,
            Network,
            OtherCall,
            Compiler,
            Runtime,
            Undefined,
            StandardInput,
            OtherFile,
            Environment,
        ];
        match self.0 {
            0 => None,
            _ if self.has(SearchedPath)
                && [Write, OtherFile, PackageFile].map(|it| self.has(it)).contains(&true) =>
            {
                Some(SearchedPath)
            }
            _ => grave.into_iter().find(|&effect| self.has(effect)),
        }
    }
}

/// What happened at one site. The fields are atomic because any thread may take a branch.
#[repr(C)]
pub struct Record {
    pub(crate) address: AtomicUsize,
    pub(crate) id: AtomicU32,
    pub(crate) taken: [AtomicU32; 2],
    pub(crate) distance: [AtomicU64; 3],
}

impl Record {
    /// The site's number within the library.
    #[inline]
    pub fn site(&self) -> u32 {
        self.id.load(Relaxed)
    }

    /// How often the site came out false, and how often true.
    #[inline]
    pub fn taken(&self) -> [u32; 2] {
        [self.taken[0].load(Relaxed), self.taken[1].load(Relaxed)]
    }

    /// The least distance to an outcome that was not taken: its whole part, and the bits of the
    /// rest as an `f64`. A site that measured nothing is one step away.
    #[inline]
    pub fn distance(&self) -> (u128, u64) {
        match self.measured() {
            (0, _) => (1, 0),
            measured => measured,
        }
    }

    #[inline]
    pub(crate) fn measured(&self) -> (u128, u64) {
        let [high, low, rest] = &self.distance;
        let whole = u128::from(high.load(Relaxed)) << 64 | u128::from(low.load(Relaxed));
        (whole, rest.load(Relaxed))
    }
}

/// What a site stands for, and so which of its outcomes are branches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SiteKind {
    /// The start of a function, or of a macro's expansion.
    Entry,
    /// A decision with a true and a false branch.
    Condition,
    /// The start of a `match`: not a branch, but it shows that the arms were in reach.
    Match,
    /// One arm, which is only ever true. Its one parent is its `Match`.
    Arm,
    /// A decision that is no branch of the code, but steers the search: a predicate of the
    /// standard library, or a part of a precondition.
    Guide,
    /// An operator, a call or an argument, which decides nothing but has mutants.
    Operator,
    /// An implicit check, such as that of an index, which is true if it fails. An operator that can
    /// overflow is one, and has mutants too.
    Check,
    /// Code that a test should run, though it is no branch: the body of a closure, or an alternative
    /// of a pattern. It is only ever true.
    Region,
}

impl SiteKind {
    /// Every kind, in the order of their discriminants.
    pub const ALL: [Self; 8] = [
        Self::Entry,
        Self::Condition,
        Self::Match,
        Self::Arm,
        Self::Guide,
        Self::Operator,
        Self::Check,
        Self::Region,
    ];
}

/// How much a call reports beside its trace.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Only the trace.
    Trace,
    /// Only the trace, which also logs the operands that were compared.
    Operands,
    /// The result and then each `&mut` argument; or a panic's place and message.
    Observe,
    /// Alternative input words for some arguments, which may build the same values by parsing text.
    Paraphrase,
    /// Only the trace of the call under test, without what prepares it.
    LastCall,
}

/// In place of a harness function's number, starts a statement that drops a variable. The
/// variable's number follows.
pub const DROP: u128 = u128::MAX;

/// How an argument takes the value of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    /// The variable is gone afterwards.
    Move = 1,
    /// The variable's type is `Copy`.
    Copy,
    /// The argument is a reference to the variable.
    Borrow,
}

impl Use {
    /// The word that stands for an argument in place of a maker's number and arguments.
    pub fn word(self, variable: usize) -> u128 {
        (self as u128) << u64::BITS | variable as u128
    }

    /// The variable that a word names, if it is taken in this way.
    pub fn variable(self, word: u128) -> Option<usize> {
        (word >> u64::BITS == self as u128).then_some(word as usize)
    }
}

/// How a call ended.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// The call returned.
    Returned,
    /// The call panicked.
    Panicked,
    /// The call panicked on a lock that some panic had poisoned.
    Poisoned,
    /// The call was stopped for too many calls and loop turns.
    OutOfSteps,
    /// The call was stopped for recursing too deeply.
    OutOfStack,
    /// The call asked for more memory than there is.
    OutOfMemory,
    /// Building an argument failed, or a precondition did not hold.
    Rejected,
}

/// One call for the harness to make.
#[repr(C)]
pub struct Call {
    /// Which harness function to run.
    pub target: u32,
    /// How many statements come before the call. The input starts with them, each as the number
    /// of its harness function and the words that this reads.
    pub statements: u32,
    /// A wait of this many seconds is a hang, and need not be sat out. Zero if another thread makes
    /// calls at the same time, and so may end any wait.
    pub longest_wait: u32,
    /// What to report.
    pub mode: Mode,
    /// The encoded arguments.
    pub input: *const u128,
    /// How many words `input` has.
    pub input_len: usize,
    /// Where to record the trace.
    pub trace: *const TraceBuffer,
    /// Zero for the real answers. Any other number shifts the clocks and the maths library.
    pub perturbation: u64,
    /// The number of the mutant to switch on, or `mutant::OFF` or `mutant::SURVEY`.
    pub switch: u32,
    /// Whether the implicit checks record their distances.
    pub has_checks: bool,
    /// How many calls and loop turns are allowed.
    pub max_steps: u64,
    /// How many more are allowed to the destructors that run while the call unwinds.
    pub steps_to_unwind: u64,
    /// How many bytes of stack are allowed.
    pub max_stack: usize,
}

/// The answer to a [`Call`].
#[repr(C)]
pub struct Reply {
    /// How the call ended.
    pub status: Status,
    /// A hash of the place of a panic.
    pub panic_place: u64,
    /// How many calls and loop turns the call took.
    pub steps: u64,
    /// What the mode asked for.
    pub report: Bytes,
}

/// An encoded [`Datum`], valid until the same thread next calls the library.
#[repr(C)]
pub struct Bytes {
    /// The first byte.
    pub start: *const u8,
    /// The number of bytes.
    pub len: usize,
}

/// A self-describing value: a result, or the table of sites.
#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    /// A signed integer.
    Signed(i128),
    /// An unsigned integer, a `bool` or a `char`.
    Unsigned(u128),
    /// A float of either width.
    Float(f64),
    /// A string.
    Text(String),
    /// Anything with parts.
    List(Vec<Datum>),
    /// A value that could not be observed.
    Unknown,
}

impl Datum {
    /// The items of a list. Anything else has none.
    pub fn parts(&self) -> &[Self] {
        if let Self::List(parts) = self { parts } else { &[] }
    }

    /// Appends a tag, sixteen bytes, and then any contents.
    pub fn encode(&self, out: &mut Vec<u8>) {
        let (tag, word) = match self {
            Self::Signed(n) => (0, *n as u128),
            Self::Unsigned(n) => (1, *n),
            Self::Float(x) => (2, x.to_bits().into()),
            Self::Text(text) => (3, text.len() as u128),
            Self::List(items) => (4, items.len() as u128),
            Self::Unknown => (5, 0),
        };
        out.push(tag);
        out.extend(word.to_le_bytes());
        match self {
            Self::Text(text) => out.extend(text.as_bytes()),
            Self::List(items) => items.iter().for_each(|item| item.encode(out)),
            _ => {}
        }
    }

    /// Reads one datum from the front of `bytes`.
    pub fn decode(bytes: &mut &[u8]) -> Option<Self> {
        let tag = *bytes.split_off_first()?;
        let word = u128::from_le_bytes(bytes.split_off(..16)?.try_into().ok()?);
        Some(match tag {
            0 => Self::Signed(word as i128),
            1 => Self::Unsigned(word),
            2 => Self::Float(f64::from_bits(word as u64)),
            3 => Self::Text(String::from_utf8_lossy(bytes.split_off(..word as usize)?).into()),
            5 => Self::Unknown,
            _ => Self::List((0..word).map(|_| Self::decode(bytes)).collect::<Option<_>>()?),
        })
    }
}
