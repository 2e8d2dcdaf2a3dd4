//! What could make or change a state without being one of the exploration's calls.
//!
//! A state's private parts can only be set by code that sees them. So an exploration is complete
//! if it calls all such code that others can call, and a state holds all that the code depends on.

use std::collections::BTreeSet;

use proc_macro2::Delimiter;

use super::access::{Access, Survey};
use super::code::{Kind, Reach};
use super::contents;
use super::tokens::{self, Token};
use crate::model::{Function, FunctionIndex, Owner, Type, Visibility};

/// A derived implementation of any other trait may make or change a value.
const HARMLESS_TRAITS: &str = "Clone Copy Debug Default Display Eq Error ExactSizeIterator \
    FusedIterator Hash JsonSchema Ord PartialEq PartialOrd RefUnwindSafe Send Serialize \
    StructuralPartialEq Sync TrivialClone Unpin UnwindSafe";
/// Methods of standard types whose results differ between equal values.
const HIDDEN_STATE: [&str; 7] =
    ["as_slices", "as_mut_slices", "as_ptr", "capacity", "ptr_eq", "strong_count", "weak_count"];
/// Names of things that make a call differ from run to run, without a system call that shows it.
const VARYING: [&str; 2] = ["RandomState", "thread"];
const ITERATION: [&str; 9] =
    ["drain", "for", "into_iter", "iter", "iter_mut", "keys", "retain", "values", "values_mut"];

/// Something that an exploration does not cover.
#[derive(Clone, PartialEq)]
pub struct Gap {
    pub reason: String,
    /// Whether the gap may hide a way out of a state, so that no state is known to be a dead end.
    pub hides_transitions: bool,
}

impl Gap {
    pub fn in_first_states(reason: String) -> Self {
        Self { reason, hides_transitions: false }
    }

    pub fn in_transitions(reason: String) -> Self {
        Self { reason, hides_transitions: true }
    }
}

impl Survey<'_> {
    /// The statics and thread-locals among some words that can change.
    pub fn mutable_statics(&self, words: &BTreeSet<String>) -> impl Iterator<Item = &String> {
        let catalogue = self.code.catalogue;
        let is_constant = move |word: &String| {
            let mut types = catalogue.types.values().filter(|own| own.item.path.name() == word);
            let is_known = types.next().is_some()
                || self.code.named(word).iter().any(|one| one.kind == Kind::Alias);
            let is_type = word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase);
            let is_imported = self.code.named(word).iter().any(|one| {
                one.kind == Kind::Alias && one.tokens.len() == 1 && !one.is_own_import()
            });
            ["LazyLock", "Lazy"].contains(&word.as_str())
                || contents::is_plain(word)
                || (word != "dyn" && !is_type)
                || (is_known && !is_imported && !contents::is_cell(word))
        };
        self.code.definitions().filter_map(move |(name, definition)| {
            let Kind::Static { is_mut, .. } = definition.kind else { return None };
            let ty = tokens::until(&definition.tokens, "=");
            let mut inside = BTreeSet::new();
            words.contains(name).then_some(())?;
            self.code.follow(tokens::words(ty).into_iter().collect(), &mut inside);
            (is_mut || !inside.iter().all(is_constant)).then_some(name)
        })
    }

    /// A gap for each thing outside a state that the running code may depend on.
    pub fn gaps_in_state(&self, reach: &Reach) -> Vec<Gap> {
        let catalogue = self.code.catalogue;
        let mut reasons = Vec::new();
        let statics = self.mutable_statics(&reach.words);
        reasons.extend(statics.map(|name| format!("the static `{name}` is no part of a state")));
        let parts = contents::parts(&self.ty, catalogue);
        for part in &parts {
            let own = catalogue.definition(part);
            if contents::is_opaque(part, catalogue) {
                reasons.push(format!("it holds a `{part}`, which sbst cannot look into"));
            } else if own.is_some_and(|own| contents::has_own_clone(own, &self.code)) {
                reasons
                    .push(format!("the `clone` of `{part}` is hand-written, so a copy may differ"));
            } else if contents::is_shared_cell(part, catalogue) {
                reasons.push(format!("other code may change what its `{part}` points to"));
            }
        }
        if ITERATION.iter().any(|&word| reach.words.contains(word)) {
            let maps =
                ["HashMap", "HashSet"].into_iter().filter(|&name| reach.words.contains(name));
            reasons
                .extend(maps.map(|name| format!("the order of a `{name}` is no part of a state")));
        }
        let is_standard_call = |word: &&&str| {
            let is_call = |before: &[Token], rest: &[Token]| {
                let is_own = matches!(before, [.., me, dot] if me.is("self") && dot.is("."));
                let arguments = rest.get(1).and_then(|next| next.inside(Delimiter::Parenthesis));
                rest[0].is(word) && !is_own && arguments.is_some()
            };
            let mut bodies = reach.functions.iter().filter_map(|&at| self.code.body(at));
            bodies.any(|body| tokens::any(body, is_call))
        };
        let hidden = HIDDEN_STATE.iter().filter(is_standard_call);
        reasons.extend(hidden.map(|word| format!("what `{word}` gives is no part of a state")));
        let varying = VARYING.iter().filter(|&&word| reach.words.contains(word));
        reasons.extend(
            varying.map(|word| format!("with `{word}`, one call may lead to several states")),
        );
        reasons.into_iter().map(Gap::in_transitions).collect()
    }

    /// The ways to a state that the type's definition opens, and that are no function of the crate.
    pub fn gaps_in_definition(&self) -> Vec<Gap> {
        let catalogue = self.code.catalogue;
        let mut gaps = Vec::new();
        if !self.own.type_parameters.is_empty() {
            gaps.push(Gap::in_first_states(format!("only `{}` was explored", self.ty)));
        }
        for block in &catalogue.impls {
            let is_written = |function: &Function| matches!(&function.owner, Owner::TraitImpl { on, of } if *on == block.on && *of == block.of);
            let mut types = block.of.arguments.iter().chain([&block.on]);
            if types.any(|ty| self.is_it(ty.peeled()))
                && !block.of.name.starts_with("crate::")
                && HARMLESS_TRAITS.split_whitespace().all(|name| name != block.of.short())
                && !catalogue.functions.iter().any(is_written)
            {
                let reason = format!("its derived `{}` was not called", block.of.short());
                let only_makes =
                    ["Deserialize", "Arbitrary", "FromStr"].contains(&block.of.short());
                gaps.push(Gap { reason, hides_transitions: !only_makes });
            }
        }
        for (name, definition) in self.code.definitions() {
            let ty = tokens::words(tokens::until(&definition.tokens, "="));
            if matches!(definition.kind, Kind::Static { is_public: true, .. })
                && ty.contains(self.own.item.path.name())
            {
                gaps.push(Gap::in_first_states(format!("the static `{name}` was no first state")));
            }
        }
        gaps
    }

    /// Whether a field is written with `pub(crate)` or the like.
    pub fn is_restricted(&self, at: usize, name: &str, visibility: &Visibility) -> bool {
        let module = self.own.item.path.parent();
        let definitions = self.code.named(self.own.item.path.name()).iter();
        let mut bodies =
            definitions.filter(|one| one.kind == Kind::Struct).flat_map(|one| &one.tokens);
        let is_marked = |body: &Token| match body {
            Token::Group(Delimiter::Brace, all) => {
                all.windows(3).any(|three| three[0].is("pub") && three[2].is(name))
            }
            Token::Group(_, all) => {
                let field = all.split(|token| token.is(",")).nth(at).unwrap_or_default();
                field.iter().any(|token| token.is("pub"))
            }
            _ => false,
        };
        match visibility {
            Visibility::Public => false,
            Visibility::Within(scope) => {
                *scope != module || (module.0.is_empty() && bodies.any(is_marked))
            }
        }
    }

    /// The functions that may set a state's private parts, and that run outside its own calls.
    pub fn gaps_in_privacy(&self) -> Vec<Gap> {
        let offered = [Access::Makes, Access::Changes].map(|access| self.offered(access)).concat();
        let accesses: Vec<_> = self.code.functions().map(|(_, one)| self.access(one)).collect();
        let roots = self.code.functions();
        let roots =
            roots.filter(|&(at, one)| accesses[at.0] == Access::Indirect && self.is_entry(at, one));
        let is_accounted = |at: FunctionIndex| {
            accesses[at.0] == Access::Looks || offered.iter().any(|(other, _)| *other == at)
        };
        let reach = self.code.reach(roots.map(|(at, _)| at), is_accounted);
        let culprits = reach.functions.into_iter().filter(|&at| {
            accesses[at.0] != Access::Indirect || self.touches_private_parts(at, &accesses)
        });
        let reason = |at: FunctionIndex| {
            let name = self.code.catalogue.name_of(&self.code.catalogue.functions[at.0]);
            format!("`{name}` can set its private fields, and was not called")
        };
        culprits.map(reason).map(Gap::in_transitions).collect()
    }

    fn touches_private_parts(&self, at: FunctionIndex, accesses: &[Access]) -> bool {
        let function = &self.code.catalogue.functions[at.0];
        let short = self.own.item.path.name();
        let fields = self.own.variants.iter().flat_map(|variant| &variant.fields);
        let private: Vec<_> = fields.filter(|one| one.visibility != Visibility::Public).collect();
        let Some(body) = self.code.body(at) else {
            let types = function.parameters.iter().map(|one| &one.ty).chain([&function.output]);
            return self.is_method(function) || types.into_iter().any(|ty| self.owns_holder(ty));
        };
        let mut words = BTreeSet::new();
        self.code.follow(self.code.words(at).iter().cloned().collect(), &mut words);
        let gets_one = self.code.functions().any(|(other, maker)| {
            accesses[other.0] == Access::Makes
                && !self.is_method(maker)
                && words.contains(&maker.name)
        });
        let is_private = |before: &[Token], rest: &[Token]| {
            let next = rest.get(1);
            let is_call = next.is_some_and(|next| next.inside(Delimiter::Parenthesis).is_some());
            let is_named = |name: &str| match &rest[0] {
                // `a.0.1` ends in one literal.
                Token::Literal(text) => text.split('.').any(|index| index == name),
                word => word.is(name),
            };
            let is_own_field = matches!(before, [.., me, _] if me.is("self"))
                && !matches!(&rest[0], Token::Literal(text) if text.contains('.'))
                && !self.is_method(function)
                && !words.contains("Deref");
            let is_field = tokens::ends_with(before, ".") && !is_call && !is_own_field;
            let names_type = rest[0].is(short) || (rest[0].is("Self") && self.is_method(function));
            (is_field && private.iter().any(|field| is_named(&field.name)))
                || (names_type && (is_call || next.is_some_and(Token::is_block)))
                || rest[0].is("unsafe")
        };
        let macros = words.iter().flat_map(|word| self.code.named(word));
        let macros = macros.filter(|one| one.kind == Kind::Macro).map(|one| &one.tokens[..]);
        !private.is_empty()
            && (words.contains(short) || gets_one)
            && macros.chain([body]).any(|all| tokens::any(all, is_private))
    }

    /// The functions that turn a state into another type, from which one can be made again.
    pub fn gaps_in_conversions(&self) -> Vec<Gap> {
        let makers = self.offered(Access::Makes);
        let taken =
            makers.iter().flat_map(|(_, one)| &one.parameters).flat_map(|one| one.ty.names());
        let taken: BTreeSet<_> = taken.filter(|name| name.starts_with("crate::")).collect();
        let is_consumed = |ty: &Type| self.is_it(ty);
        let converts = |(_, function): &(FunctionIndex, &Function)| {
            function.parameters.iter().any(|one| is_consumed(&one.ty))
                && function.output.names().iter().any(|name| taken.contains(name))
        };
        let reason = |(_, function): (FunctionIndex, &Function)| {
            format!("`{}` leads to other states through a `{}`", function.name, function.output)
        };
        self.code.functions().filter(converts).map(reason).map(Gap::in_transitions).collect()
    }

    /// The functions that may also run outside the `called` ones, with other values.
    pub fn open_functions(&self, called: &BTreeSet<FunctionIndex>) -> BTreeSet<FunctionIndex> {
        let roots = self.code.functions();
        let roots = roots.filter(|&(at, one)| !called.contains(&at) && self.is_entry(at, one));
        self.code.reach(roots.map(|(at, _)| at), |at| called.contains(&at)).functions
    }
}
