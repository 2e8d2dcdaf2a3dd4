//! Reads the `#[serde(…)]` attributes of a type, a variant or a field.

use std::collections::BTreeMap;

use heck::{
    ToKebabCase, ToLowerCamelCase, ToShoutyKebabCase, ToShoutySnakeCase, ToSnakeCase,
    ToUpperCamelCase,
};
use serde_json::Value;
use syn::parse::Parser;

use super::rustdoc::{list, text};

/// Each option with its text, which is empty for a flag.
#[derive(Default)]
pub struct SerdeOptions(BTreeMap<String, String>);

impl SerdeOptions {
    pub(super) fn read(item: &Value) -> Self {
        let sources = list(&item["attrs"]).iter().map(|it| text(it.get("other").unwrap_or(it)));
        let attributes = sources
            .filter(|source| source.starts_with("#[serde"))
            .flat_map(|source| syn::Attribute::parse_outer.parse_str(source).unwrap_or_default());
        let mut options = BTreeMap::new();
        for attribute in attributes {
            // An option of another form ends the attribute. A wrong name then costs only inputs.
            let _ = attribute.parse_nested_meta(|option| {
                let value = match option.value() {
                    Ok(value) => value.parse::<syn::LitStr>()?.value(),
                    Err(_) => String::new(),
                };
                options.extend(option.path.get_ident().map(|name| (name.to_string(), value)));
                Ok(())
            });
        }
        Self(options)
    }

    pub fn get(&self, option: &str) -> Option<&str> {
        self.0.get(option).map(String::as_str)
    }

    /// The name in a document of a field or a variant that has these options, inside `parent`.
    pub fn name(&self, declared: &str, parent: &Self) -> String {
        match (self.get("rename"), parent.get("rename_all")) {
            (Some(name), _) => name.into(),
            (_, Some("lowercase")) => declared.to_lowercase(),
            (_, Some("UPPERCASE")) => declared.to_uppercase(),
            (_, Some("PascalCase")) => declared.to_upper_camel_case(),
            (_, Some("camelCase")) => declared.to_lower_camel_case(),
            (_, Some("snake_case")) => declared.to_snake_case(),
            (_, Some("SCREAMING_SNAKE_CASE")) => declared.to_shouty_snake_case(),
            (_, Some("kebab-case")) => declared.to_kebab_case(),
            (_, Some("SCREAMING-KEBAB-CASE")) => declared.to_shouty_kebab_case(),
            _ => declared.into(),
        }
    }
}
