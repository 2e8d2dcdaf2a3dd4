//! What sbst adds to a crate, and how each part is weakened if rustc rejects it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use crate::model::{HelperId, TypeRecipeId};
use crate::os;
use crate::project::{self, Diagnostic};

/// A file, and the index of one of its functions or fragments.
pub type Spot = (PathBuf, usize);

/// Something that sbst added, and that an error can be blamed on.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Culprit {
    /// The declaration of a helper. It is first, so that it is weakened after all that has an index.
    Helper(HelperId),
    /// The probes in a function.
    Function(Spot),
    /// The attribute itself, which the macro around it may not accept.
    Attribute(Spot),
    Fragment(Spot),
    /// A precondition of a function, by its index among all of them.
    Precondition(usize),
    /// The harness of the call with this index, and of its variation with that.
    Call(usize, usize),
    /// The part of such a variation that describes its result.
    Observation(usize, usize),
    /// The part of such a variation that puts its result in variables.
    Keeping(usize, usize),
    /// The shared decoder with this id.
    Decoder(u64),
    /// The signature of the shared observer with this id, which names the type of its values.
    ObserverType(u64),
    Observer(u64),
    TypeRecipe(TypeRecipeId),
    /// One way to make a type recipe, by its index.
    Maker(TypeRecipeId, usize),
    Step(TypeRecipeId, usize),
    /// The piece of the harness's extension with this index.
    Extension(usize),
}

#[derive(Default)]
pub struct Weakenings {
    pub functions: BTreeMap<Spot, Strength>,
    /// The only functions with probes, while rustc is asked about just those and no harness.
    pub suspects: Option<BTreeSet<Spot>>,
    pub fragments: BTreeSet<Spot>,
    pub no_fragments: bool,
    /// The ids of the decoders that cannot be functions of their own.
    pub unshared: BTreeSet<u64>,
    /// The symbols that nothing defines on this machine, for which the runtime stands in.
    pub undefined: BTreeSet<String>,
    /// Whether the linker is kept from exporting the symbols whose names it cannot read.
    pub filters_exports: bool,
    pub rejected_calls: BTreeMap<usize, String>,
}

impl Weakenings {
    /// Returns whether the linker has failed, and there is something left to try.
    pub fn mend_link(&mut self, errors: &[Diagnostic]) -> bool {
        let has_failed = errors.iter().any(|error| error.message.starts_with("linking with"));
        project::add_undefined(errors, &mut self.undefined)
            || (has_failed
                && os::HAS_VERSION_SCRIPTS
                && !std::mem::replace(&mut self.filters_exports, true))
    }
}

/// How much a function's probes record.
#[derive(Default)]
pub enum Strength {
    #[default]
    Full,
    /// All but the mutants of calls, which are the likeliest to be rejected.
    PlainCalls,
    /// Outcomes but no distances, on these lines.
    FlatOn(BTreeSet<usize>),
    Flat,
    EntryOnly,
    Absent,
}

impl Strength {
    pub fn weaken(&mut self, lines: BTreeSet<usize>) {
        *self = match self {
            Self::Full => Self::PlainCalls,
            Self::PlainCalls => Self::FlatOn(lines),
            Self::FlatOn(known) if !lines.is_subset(known) => Self::FlatOn(&lines | known),
            Self::FlatOn(_) => Self::Flat,
            Self::Flat => Self::EntryOnly,
            Self::EntryOnly | Self::Absent => Self::Absent,
        };
    }

    /// The attribute up to its preconditions. The function may use these of the crate's macros and functions.
    pub fn attribute(&self, own_macros: &str, known_calls: &str) -> Option<String> {
        let arguments = match self {
            Self::Full => format!("calls({known_calls})"),
            Self::PlainCalls => String::new(),
            Self::FlatOn(lines) => {
                format!("flat({})", lines.iter().map(|n| format!("{n},")).collect::<String>())
            }
            Self::Flat => "flat".into(),
            Self::EntryOnly => "entry_only".into(),
            Self::Absent => return None,
        };
        Some(format!("#[crate::__sbst::probe({arguments} own({own_macros}) requires("))
    }
}
