//! The rules for a broken law.

use super::{Verdict, high, low};
use crate::model::{Basis, FailureKind};
use crate::suite::triage::evidence::Evidence;
use crate::suite::triage::words::{self, ADMISSIONS};

impl Evidence<'_> {
    pub(super) fn by_the_user(&self) -> Option<Verdict> {
        match self.law?.basis {
            Basis::Property => high("it is marked as a property, so it should hold for any input"),
            Basis::Invariant => high("--invariant says that it holds after each call"),
            _ => None,
        }
    }

    pub(super) fn by_the_law(&self) -> Option<Verdict> {
        let admits = |docs: &str| ADMISSIONS.iter().any(|heading| docs.contains(heading));
        match self.law.filter(|_| self.failure.kind == FailureKind::Law)?.basis {
            _ if admits(&self.function.docs) || admits(self.docs_of_the_type) => {
                low("the documentation lists limitations, of which this may be one")
            }
            Basis::Convention if words::differs_by_rounding(self.message()) => {
                low("the two sides differ only by the rounding of floats")
            }
            Basis::Convention
                if self.function.name == "fmt"
                    && words::differs_by_abbreviation(self.message()) =>
            {
                low("the text may round a number, to be short")
            }
            // A second law starts from the texts that parse, whose fields do agree.
            Basis::Convention if self.input.sets_fields && self.function.name == "fmt" => {
                low("the fields of a value are written out, and may have to agree")
            }
            Basis::Convention if words::are_alternatives(self.message(), &self.patterns) => {
                low("one pattern has both variants, so the function is meant to merge them")
            }
            Basis::Required(name) => high(&format!("the documentation of `{name}` requires it")),
            _ if self.is_usual => high("it holds for nearly all other inputs, so it looks meant"),
            _ => low("only names suggest the law, and it does not hold for nearly all inputs"),
        }
    }
}
