//! What a file of tests holds, and where. Offsets count bytes.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Item, UseTree};

use super::lexer::lex;

/// The names at the top level of a file.
#[derive(Clone, Default)]
pub struct Namespace {
    /// For each short name, the path that it is imported from.
    pub imports: BTreeMap<String, String>,
    pub items: BTreeSet<String>,
}

#[derive(Default)]
pub struct Outline {
    pub namespace: Namespace,
    /// The file's `#![cfg]` attributes, without their layout.
    pub gate: String,
    /// The file's inner attributes.
    pub attributes: Vec<Range<usize>>,
    pub imports: Vec<Import>,
    pub tests: Vec<TestItem>,
    pub other_items: Vec<Range<usize>>,
    /// The offset of the first item, or of any comment on it.
    pub start: usize,
}

pub struct Import {
    pub extent: Range<usize>,
    /// The bytes between `use` and `;`.
    pub tree: Range<usize>,
    pub leaves: Vec<Leaf>,
}

/// One of the names in a `use`.
pub struct Leaf {
    /// The last name of its path.
    pub extent: Range<usize>,
    /// The imported path, with any `as`.
    pub path: String,
}

impl Leaf {
    /// The imported path, without any `as`.
    pub fn source(&self) -> &str {
        self.path.split(" as ").next().unwrap_or_default()
    }
}

pub struct TestItem {
    pub name: String,
    /// The bytes of the test, with its attributes.
    pub extent: Range<usize>,
    pub function: syn::ItemFn,
    /// The reason in the test's `#[ignore]`, if it has one.
    pub reason: Option<String>,
}

impl TestItem {
    /// The test's statements, each on one line.
    pub fn statements(&self, text: &str) -> Vec<String> {
        let code = self.function.block.stmts.iter().map(|statement| &text[extent(statement)]);
        code.map(|code| code.lines().map(str::trim).collect::<Vec<_>>().join(" ")).collect()
    }
}

pub fn extent(syntax: &impl Spanned) -> Range<usize> {
    syntax.span().byte_range()
}

/// The statements of some code, or else all of it.
pub fn statements_in(code: &str) -> Vec<String> {
    match syn::parse::Parser::parse_str(syn::Block::parse_within, code) {
        Ok(statements) => statements.iter().map(|it| code[extent(it)].into()).collect(),
        Err(_) => vec![code.into()],
    }
}

/// The start of the comment lines that are right above an offset, or else that offset.
pub fn start_with_comments(text: &str, offset: usize) -> usize {
    let above = text[..offset]
        .split_inclusive('\n')
        .rev()
        .take_while(|line| line.trim_start().starts_with("//"));
    Some(offset - above.map(str::len).sum::<usize>()).filter(|&start| start > 0).unwrap_or(offset)
}

impl Outline {
    /// Outlines a file, if it is valid Rust.
    pub fn of(text: &str) -> Option<Self> {
        let file: syn::File = syn::parse2(lex(text)?).ok()?;
        let gates = file.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg"));
        let mut outline = Self {
            gate: gates
                .map(|gate| gate.to_token_stream().to_string().replace([' ', ','], ""))
                .collect(),
            attributes: file.attrs.iter().map(extent).collect(),
            start: file
                .items
                .first()
                .map_or(text.len(), |item| start_with_comments(text, extent(item).start)),
            ..Self::default()
        };
        file.items.into_iter().for_each(|item| outline.add(item));
        Some(outline)
    }

    /// The test that an offset is in.
    pub fn test_at(&self, offset: usize) -> Option<&TestItem> {
        let at = self.tests.partition_point(|test| test.extent.end <= offset);
        self.tests.get(at).filter(|test| test.extent.contains(&offset))
    }

    fn add(&mut self, item: Item) {
        let name = match &item {
            Item::Fn(function) => Some(&function.sig.ident),
            Item::Const(syn::ItemConst { ident, .. })
            | Item::Enum(syn::ItemEnum { ident, .. })
            | Item::ExternCrate(syn::ItemExternCrate { ident, .. })
            | Item::Mod(syn::ItemMod { ident, .. })
            | Item::Static(syn::ItemStatic { ident, .. })
            | Item::Struct(syn::ItemStruct { ident, .. })
            | Item::Trait(syn::ItemTrait { ident, .. })
            | Item::Type(syn::ItemType { ident, .. }) => Some(ident),
            _ => None,
        };
        self.namespace.items.extend(name.map(ToString::to_string));
        let extent = extent(&item);
        match item {
            Item::Use(import) => {
                let mut leaves = Vec::new();
                self.add_import(
                    if import.leading_colon.is_some() { "::" } else { "" },
                    &import.tree,
                    &mut leaves,
                );
                let start = import.leading_colon.map_or(import.tree.span(), |colons| colons.span());
                let tree = start.byte_range().start..import.tree.span().byte_range().end;
                self.imports.push(Import { extent, tree, leaves });
            }
            Item::Fn(function)
                if function.attrs.iter().any(|attribute| attribute.path().is_ident("test")) =>
            {
                let ignore =
                    function.attrs.iter().find(|attribute| attribute.path().is_ident("ignore"));
                let reason = ignore.map(|ignore| {
                    let value = ignore
                        .meta
                        .require_name_value()
                        .and_then(|pair| syn::parse2::<syn::LitStr>(pair.value.to_token_stream()));
                    value.map(|text| text.value()).unwrap_or_default()
                });
                self.tests.push(TestItem {
                    name: function.sig.ident.to_string(),
                    extent,
                    function,
                    reason,
                });
            }
            _ => self.other_items.push(extent),
        }
    }

    fn add_import(&mut self, prefix: &str, tree: &UseTree, leaves: &mut Vec<Leaf>) {
        let (short, long) = match tree {
            UseTree::Path(path) => {
                return self.add_import(&format!("{prefix}{}::", path.ident), &path.tree, leaves);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.add_import(prefix, tree, leaves));
            }
            UseTree::Name(leaf) => (leaf.ident.to_string(), format!("{prefix}{}", leaf.ident)),
            UseTree::Rename(leaf) if leaf.rename == "_" => {
                (format!("{prefix}{}", leaf.ident), format!("{prefix}{} as _", leaf.ident))
            }
            UseTree::Rename(leaf) => {
                (leaf.rename.to_string(), format!("{prefix}{} as {}", leaf.ident, leaf.rename))
            }
            UseTree::Glob(_) => (format!("{prefix}*"), format!("{prefix}*")),
        };
        self.namespace.imports.insert(short, long.clone());
        leaves.push(Leaf { extent: extent(tree), path: long });
    }
}
