//! Spells templates as the harness names things.

use crate::codegen::names::DECLARED;
use crate::model::{Helper, Piece, Template};

fn name_of(helper: &Helper) -> String {
    format!("{}_{:x}", helper.name, helper.id().0)
}

pub fn declaration(helper: &Helper) -> String {
    spell(&helper.declaration, &[]).replace(DECLARED, &name_of(helper)).replace('\n', " ")
}

/// A type as any module of the crate can spell it.
pub fn type_text(ty: &Template) -> String {
    spell(ty, &[]).replace("__std::", "std::")
}

pub fn imports(template: &Template) -> String {
    let paths = template.0.iter().filter_map(|piece| match piece {
        Piece::Import(path) => Some(path.spelled("crate")),
        Piece::ImportStd(path) => Some(format!("self::__std::{path}")),
        _ => None,
    });
    paths.map(|path| format!("use {path} as _; ")).collect()
}

pub fn spell(template: &Template, places: &[[String; 2]]) -> String {
    let pieces = template.0.iter().map(|piece| match piece {
        Piece::Text(text) => text.clone(),
        Piece::Item(path) => path.spelled("crate"),
        Piece::Std(path) => format!("__std::{path}"),
        Piece::Helper(helper) => name_of(helper),
        Piece::Declared => DECLARED.into(),
        Piece::Answers { of, fields, has_more } => {
            let fields: String = fields.iter().map(|field| spell(field, places) + ",").collect();
            let rest = if *has_more { "..Default::default()" } else { "" };
            format!("{} {{ {fields} {rest} }}", spell(of, places))
        }
        Piece::Either { in_harness, .. } => spell(in_harness, places),
        Piece::SetVariable => "crate::__sbst::harness::set_variable".into(),
        Piece::Macro(name) => format!("__std::{name}!"),
        Piece::Import(_) | Piece::ImportStd(_) => String::new(),
        Piece::Value(at) => places[*at][0].clone(),
        Piece::Place(at) => places[*at][1].clone(),
        Piece::Switch(at, options) => {
            let arms: String = options
                .iter()
                .enumerate()
                .map(|(n, option)| format!("{n} => {}, ", spell(option, places)))
                .collect();
            format!("match __a{at} {{ {arms} _ => return None }}")
        }
    });
    pieces.collect()
}
