//! Edits of calls and of indexing.

use syn::punctuated::Punctuated;
use syn::{Expr, ExprCall, ExprIndex, ExprMethodCall, ExprReference, Token};

use super::Kind;
use super::proposer::Proposer;
use crate::analysis::extent;
use crate::util::first_distinct;

/// The methods of the standard library that are mistaken for each other.
const SIBLINGS: &str = "min max, abs unsigned_abs saturating_abs, first last, any all, is_some is_none, \
    is_ok is_err, floor ceil round trunc, take skip, take_while skip_while, starts_with ends_with, find rfind, \
    position rposition, next next_back, split_once rsplit_once, trim trim_start trim_end, strip_prefix strip_suffix, \
    push_back push_front, pop_back pop_front, front back, remove swap_remove, pow saturating_pow, \
    leading_zeros trailing_zeros, count_ones count_zeros, rotate_left rotate_right, min_by_key max_by_key, \
    to_be_bytes to_le_bytes, to_lowercase to_uppercase, to_ascii_lowercase to_ascii_uppercase, len capacity, \
    saturating_add wrapping_add saturating_sub wrapping_sub, checked_add checked_sub, saturating_mul wrapping_mul, \
    read read_exact, write write_all, chunks chunks_exact, sort sort_unstable";
const MOST_OWN_SIBLINGS: usize = 8;

impl Proposer<'_> {
    pub(super) fn call(&mut self, call: &ExprCall) {
        self.swap_arguments(&call.args);
        if let Expr::Path(callee) = &*call.func
            && let Some(last) = callee.path.segments.last()
        {
            self.own_siblings(&last.ident, false, call.args.len());
        }
    }

    pub(super) fn method_call(&mut self, call: &ExprMethodCall) {
        let name = self.text(&call.method);
        let families = SIBLINGS.split(',').map(str::split_whitespace);
        for other in families.filter(|it| it.clone().any(|it| it == name)).flatten() {
            self.replace(Kind::Call, &call.method, other);
        }
        self.own_siblings(&call.method, true, call.args.len());
        self.swap_arguments(&call.args);
        let after_the_receiver = extent(&call.receiver).end..extent(call).end;
        match name {
            "unwrap" => {
                for other in self.refusals().into_iter().chain([".unwrap_or_default()".into()]) {
                    self.put(Kind::Call, after_the_receiver.clone(), other);
                }
            }
            "len" => self.put(Kind::Call, after_the_receiver, ".chars().count()"),
            _ => self.put(Kind::Deletion, after_the_receiver, ""),
        }
    }

    /// The other functions of the file that take as many arguments.
    fn own_siblings(&mut self, name: &syn::Ident, has_receiver: bool, arguments: usize) {
        let names = || self.file.names(has_receiver, arguments);
        if names().any(|it| it == self.text(name)) {
            let others = names().filter(|it| *it != self.facts.name);
            let others = crate::util::nearest_first(self.text(name), others);
            for other in first_distinct(others, MOST_OWN_SIBLINGS) {
                self.replace(Kind::Call, name, other);
            }
        }
    }

    fn swap_arguments(&mut self, arguments: &Punctuated<Expr, Token![,]>) {
        for (first, second) in arguments.iter().zip(arguments.iter().skip(1)) {
            let between = &self.code[extent(first).end..extent(second).start];
            let swapped = [self.text(second), between, self.text(first)].concat();
            self.put(Kind::Variable, extent(first).start..extent(second).end, swapped);
        }
    }

    pub(super) fn index(&mut self, whole @ ExprIndex { expr, index, .. }: &ExprIndex) {
        let list = self.text(expr);
        if let Expr::Range(range) = &**index {
            for end in range.start.iter().chain(&range.end) {
                let (atom, bare) = (self.atom(end), self.bare(end));
                for text in [
                    format!("{atom}.min({list}.len())"),
                    format!("{list}.floor_char_boundary({bare})"),
                    format!("(0..={bare}).rfind(|&at| {list}.is_char_boundary(at)).unwrap_or(0)"),
                ] {
                    self.replace(Kind::Arithmetic, end, text);
                }
            }
            return;
        }
        self.replace(Kind::Arithmetic, index, format!("{} % {list}.len()", self.atom(index)));
        let get = format!("{list}.get({})", self.bare(index));
        for refusal in self.refusals() {
            self.replace(Kind::Guard, whole, format!("*{get}{refusal}"));
        }
        self.replace(Kind::Guard, whole, format!("{get}.copied().unwrap_or_default()"));
    }

    pub(super) fn borrowed_index(&mut self, whole: &ExprReference) {
        let Expr::Index(ExprIndex { expr, index, .. }) = &*whole.expr else { return };
        let method = if whole.mutability.is_some() { "get_mut" } else { "get" };
        for refusal in self.refusals() {
            self.replace(
                Kind::Guard,
                whole,
                format!("{}.{method}({}){refusal}", self.text(expr), self.bare(index)),
            );
        }
    }
}
