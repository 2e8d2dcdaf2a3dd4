//! The `const` and `static` items, and where they are used.
//!
//! No switch works at compile time. So an edit of a constant is switched on at each use in a function,
//! where a copy of the item takes its place. Uses are found by name, and patterns and types keep the
//! old value, so only the real build tells for sure what such an edit does.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use syn::visit::{self, Visit};
use syn::{Expr, Ident, Lit, Type, UnOp};

use super::function::{Function, parsable};
use super::{Code, Edit, Form, Host, Kind, Location, LocationId};
use crate::analysis::{extent, lex};
use crate::util;

/// The name of the copy of a constant.
pub const COPY: &str = "__SBST";
/// A longer value is not edited, as each of its many edits would repeat it at each use.
const LONGEST: usize = 240;
/// An edit reaches a function through so many other constants.
const DEEPEST: usize = 4;

#[derive(Default)]
pub struct Constants {
    all: BTreeMap<LocationId, Constant>,
    /// The uses in each location.
    uses: BTreeMap<LocationId, Vec<Use>>,
}

struct Constant {
    name: String,
    /// The name of the type that it belongs to.
    owner: Option<String>,
    /// The bytes of the block that it is in, or else of the file.
    scope: Range<usize>,
    ty: Range<usize>,
    value: Range<usize>,
    is_editable: bool,
}

/// A path that may name a constant.
pub struct Mention {
    user: LocationId,
    extent: Range<usize>,
    name: String,
    /// What comes before the name, if that is a type.
    owner: Option<String>,
}

pub struct Use {
    pub extent: Range<usize>,
    pub constant: LocationId,
}

impl Mention {
    pub fn of(path: &syn::ExprPath, user: LocationId, extent: Range<usize>) -> Option<Self> {
        let mut names = path.path.segments.iter().rev().map(|it| it.ident.to_string());
        let name = names.next().filter(|it| !it.contains(char::is_lowercase))?;
        let is_a_type = |name: &String| {
            let width = name.strip_prefix(['i', 'u', 'f']);
            name.starts_with(char::is_uppercase)
                || width.is_some_and(|it| it == "size" || it.parse::<u8>().is_ok())
        };
        path.qself.is_none().then(|| Self {
            user,
            extent,
            name,
            owner: names.next().filter(is_a_type),
        })
    }
}

impl Code {
    /// Gives each constant of a file a location, and returns what their values mention.
    pub(super) fn add_constants(&mut self, file: usize) -> Vec<Mention> {
        let text = &self.files[file].text;
        let mut finder = Finder { owner: None, scope: 0..text.len(), found: Vec::new() };
        lex(&parsable(text))
            .and_then(|it| syn::parse2(it).ok())
            .inspect(|it| finder.visit_file(it));
        let mut mentions = Vec::new();
        for constant in finder.found {
            let (first, extent) = (LocationId(self.locations.len()), constant.value.clone());
            if constant.is_editable {
                let value = Function { file, text, extent: extent.clone(), first };
                mentions.extend(value.value(false).mentions);
            }
            self.locations.push(Location {
                file,
                function: extent.clone(),
                extent,
                form: Form::Constant,
                function_name: constant.name.clone(),
            });
            self.constants.all.insert(first, constant);
        }
        mentions
    }

    /// Decides which constant each mention means: the nearest of its name, unless two are as near.
    pub(super) fn resolve(&mut self, mentions: Vec<Mention>) {
        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        for (id, constant) in &self.constants.all {
            by_name.entry(&constant.name).or_default().push((*id, constant));
        }
        for Mention { user, extent, name, owner } in mentions {
            let distance = |&(id, constant): &(LocationId, &Constant)| {
                let is_here = self.locations[id.0].file == self.locations[user.0].file;
                let is_in_scope = is_here && constant.scope.contains(&extent.start);
                let is_global = constant.scope.start == 0;
                let has_its_owner = constant.owner == owner
                    || (constant.owner.is_some() && owner.as_deref() == Some("Self"));
                (has_its_owner && (is_in_scope || is_global))
                    .then_some(((!is_here, constant.scope.len() * usize::from(is_here)), id))
            };
            let named = by_name.get(&name).into_iter().flatten();
            let mut found = Vec::from_iter(named.filter_map(distance));
            found.sort();
            if let [(nearest, constant), ref others @ ..] = found[..]
                && others.iter().all(|(it, _)| *it != nearest)
            {
                self.constants.uses.entry(user).or_default().push(Use { extent, constant });
            }
        }
    }

    pub(super) fn edits_of_constants(&self, is_wanted: &dyn Fn(LocationId) -> bool) -> Vec<Edit> {
        let wanted = self.constants.all.iter().filter(|(id, it)| it.is_editable && is_wanted(**id));
        let edits = wanted.flat_map(|(&first, Constant { value, .. })| {
            let file = self.locations[first.0].file;
            let text = &self.files[file].text;
            Function { file, text, extent: value.clone(), first }.value(true).edits
        });
        edits
            .filter(|it| matches!(it.kind, Kind::Operator | Kind::Constant | Kind::Negation))
            .map(|it| Edit { host: Host { form: Form::Constant, ..it.host }, ..it })
            .collect()
    }

    pub(super) fn uses_in(&self, location: LocationId) -> &[Use] {
        self.constants.uses.get(&location).map_or(&[], Vec::as_slice)
    }

    /// Some locations, and the constants that they use.
    pub fn with_constants(
        &self,
        locations: impl Iterator<Item = LocationId>,
    ) -> BTreeSet<LocationId> {
        let (mut all, mut next) = (BTreeSet::new(), Vec::from_iter(locations));
        while let Some(location) = next.pop() {
            if all.insert(location) {
                next.extend(self.uses_in(location).iter().map(|it| it.constant));
            }
        }
        all
    }

    /// How many arms a schema needs for an edit.
    pub fn arms_of(&self, edit: &Edit) -> usize {
        let uses = self.constants.uses.values().flatten();
        match edit.host.form {
            Form::Constant => uses.filter(|it| self.copy_of(it.constant, edit).is_some()).count(),
            _ => 1,
        }
    }

    /// An item with the name [`COPY`], and the value that a constant has with an edit, if that may be another.
    pub(super) fn copy_of(&self, constant: LocationId, edit: &Edit) -> Option<String> {
        self.copy_within(constant, edit, DEEPEST)
    }

    fn copy_within(&self, constant: LocationId, edit: &Edit, depth: usize) -> Option<String> {
        let of_a_use = |it: &Use| {
            let copy = self.copy_within(it.constant, edit, depth.checked_sub(1)?)?;
            Some((it.extent.clone(), format!("({{ {copy} {COPY} }})")))
        };
        let changes = match constant == edit.location {
            true => vec![(edit.range.clone(), edit.text.clone())],
            false => self.uses_in(constant).iter().filter_map(of_a_use).collect(),
        };
        let Constant { ty, value, .. } =
            self.constants.all.get(&constant).filter(|_| !changes.is_empty())?;
        let text = &self.files[self.locations[constant.0].file].text;
        let changes = changes
            .into_iter()
            .map(|(at, new)| (at.start - value.start..at.end - value.start, new));
        let value = util::apply_edits(&text[value.clone()], changes.collect());
        Some(format!("const {COPY}: {} = {value};", &text[ty.clone()]))
    }
}

struct Finder {
    owner: Option<String>,
    scope: Range<usize>,
    found: Vec<Constant>,
}

impl Finder {
    fn add(&mut self, name: &Ident, owner: Option<String>, ty: &Type, value: &Expr) {
        self.found.push(Constant {
            name: name.to_string(),
            owner,
            scope: self.scope.clone(),
            ty: extent(ty),
            value: extent(value),
            is_editable: is_plain(value) && extent(value).len() <= LONGEST,
        });
    }
}

impl<'s> Visit<'s> for Finder {
    fn visit_item_const(&mut self, item: &syn::ItemConst) {
        self.add(&item.ident, None, &item.ty, &item.expr);
    }

    fn visit_item_static(&mut self, item: &syn::ItemStatic) {
        if matches!(item.mutability, syn::StaticMutability::None) {
            self.add(&item.ident, None, &item.ty, &item.expr);
        }
    }

    fn visit_impl_item_const(&mut self, item: &syn::ImplItemConst) {
        self.add(&item.ident, self.owner.clone(), &item.ty, &item.expr);
    }

    fn visit_item_impl(&mut self, item: &syn::ItemImpl) {
        let Type::Path(ty) = &*item.self_ty else { return };
        let outer = std::mem::replace(
            &mut self.owner,
            ty.path.segments.last().map(|it| it.ident.to_string()),
        );
        visit::visit_item_impl(self, item);
        self.owner = outer;
    }

    fn visit_block(&mut self, block: &syn::Block) {
        let outer = std::mem::replace(&mut self.scope, extent(block));
        visit::visit_block(self, block);
        self.scope = outer;
    }
}

/// Whether a value is made of numbers and flags, so that its type is `Copy`, and has no statements.
fn is_plain(value: &Expr) -> bool {
    let is_an_operand = |it: &Expr| {
        matches!(it, Expr::Path(_))
            || is_plain(it)
            || matches!(it, Expr::Call(it) if it.args.is_empty())
    };
    match value {
        Expr::Lit(it) => matches!(
            it.lit,
            Lit::Int(_) | Lit::Float(_) | Lit::Bool(_) | Lit::Byte(_) | Lit::Char(_)
        ),
        Expr::Binary(it) => is_an_operand(&it.left) && is_an_operand(&it.right),
        Expr::Unary(it) => !matches!(it.op, UnOp::Deref(_)) && is_an_operand(&it.expr),
        Expr::Cast(it) => is_an_operand(&it.expr),
        Expr::Paren(it) => is_plain(&it.expr),
        Expr::Reference(it) => is_plain(&it.expr),
        Expr::Array(it) => it.elems.iter().any(is_plain) && it.elems.iter().all(is_an_operand),
        Expr::Tuple(it) => it.elems.iter().all(is_plain),
        _ => false,
    }
}
