//! Checks that rustdoc's JSON is in a format that sbst reads rightly.
//!
//! A field that is missing reads as empty, so a new format could hide functions and give no error.
//! Yet most new formats change nothing that sbst reads. So an unknown one is tried on a sample.

use std::ops::RangeInclusive;

use anyhow::Result;

use super::rustdoc::{Document, Rustdoc};
use super::{Catalogue, items};
use crate::error::Exit;
use crate::{progress, util};

/// From Rust 1.88 to the newest release that sbst has been tested with.
const KNOWN: RangeInclusive<u64> = 45..=57;

const SAMPLE: &str = "#![no_std]
mod inner {
    pub struct Pair<T, const N: usize> { pub open: [T; N], pub(crate) shut: u8 }
    impl<T: Copy> Pair<T, 2> { pub fn first(&mut self, at: (u8, &[char])) -> Option<T> { None } }
}
pub use inner::Pair;
pub enum Sign { Plus, Minus(i8) }
pub trait Signed { unsafe fn sign() -> Sign { Sign::Plus } }
impl Signed for bool {}
pub const ZERO: Sign = Sign::Plus;
";
const DESCRIPTION: &str = "4 first<T: Copy>(self: &mut Pair<T, 2>, at: (u8, &[char])) -> Option<T>
8 unsafe sign<Self: Signed>() -> Sign
::sample::Sign: Plus(), Minus(pub i8)
::sample::Pair: Pair(pub [T; N], u8)
Signed for bool
ZERO: Sign";

pub fn check(document: &Document, rustdoc: Rustdoc) -> Result<()> {
    let version = document.format_version();
    if version.is_some_and(|version| KNOWN.contains(&version)) {
        return Ok(());
    }
    let root = rustdoc.unit.folder.join("sample/lib.rs");
    util::write(&root, SAMPLE)?;
    let invocation = &rustdoc.invocation.for_crate("sbst_sample", &root);
    let sample = Document::make(Rustdoc { invocation, ..rustdoc })?;
    let version = version.map_or("none".into(), |version| version.to_string());
    let message = format!(
        "rustdoc's JSON has format_version {version}, and sbst knows {} to {}",
        KNOWN.start(),
        KNOWN.end()
    );
    if describe(&items::read(&sample, rustdoc.unit, Some(&"sample".into()))) != DESCRIPTION {
        let help = "install a newer sbst, or choose an older toolchain as in `cargo +1.95 sbst`";
        return Err(Exit::Error.because(message, help));
    }
    progress::note(&format!("note: {message}; it reads a sample in that format rightly"));
    Ok(())
}

fn describe(catalogue: &Catalogue) -> String {
    let listed = |parts: &mut dyn Iterator<Item = String>| parts.collect::<Vec<_>>().join(", ");
    let functions = catalogue.functions.iter().map(|it| {
        let bounds = it.generics.iter().flat_map(|of| of.bounds.iter().map(move |by| (of, by)));
        let generics = listed(&mut bounds.map(|(of, by)| format!("{}: {by}", of.name)));
        let parameters =
            listed(&mut it.parameters.iter().map(|one| format!("{}: {}", one.name, one.ty)));
        let safety = if it.is_unsafe { "unsafe " } else { "" };
        format!("{} {safety}{}<{generics}>({parameters}) -> {}", it.place.line, it.name, it.output)
    });
    let types = catalogue.types.values().map(|it| {
        let variants = listed(&mut it.variants.iter().map(|variant| {
            let fields = listed(&mut variant.fields.iter().map(|field| {
                format!("{}{}", if field.visibility.includes(None) { "pub " } else { "" }, field.ty)
            }));
            format!("{}({fields})", variant.name)
        }));
        format!("{}: {variants}", it.item.public_path.clone().unwrap_or_default())
    });
    let impls = catalogue.impls.iter().map(|it| format!("{} for {}", it.of, it.on));
    let constants = catalogue.constants.iter().map(|it| format!("{}: {}", it.name, it.ty));
    functions.chain(types).chain(impls).chain(constants).collect::<Vec<_>>().join("\n")
}
