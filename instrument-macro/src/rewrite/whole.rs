//! The mutants that use a function's arguments whole: an `eq` or a `hash` that acts as a derived one,
//! and a function of a text that leaves it unchanged.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote_spanned;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Token, TypeReference};

use super::Rewriter;
use crate::functions::Function;
use crate::table::SiteId;

impl Rewriter<'_> {
    /// The statement with which such a mutant starts, if the function has one.
    pub fn with_whole_arguments(&self, function: &Function) -> Option<TokenStream> {
        let at = function.name.span();
        if function.is_const || !self.options.follows_calls(at) {
            return None;
        }
        let parameters = references.parse2(function.parameters.as_ref()?.stream()).ok()?;
        let span = Span::mixed_site().located_at(at);
        let site = self.table.site(SiteId::ENTRY, span);
        let runtime = self.options.runtime(span);
        let whole = quote_spanned!(span=> #runtime::probes::whole);
        let std = quote_spanned!(span=> #runtime::harness::std);
        let text = |of: &Ident| quote_spanned!(span=> (&#whole::Whole(#of)).sbst_text(&#site));
        let (name, output) = (function.name.to_string(), function.output.to_string());
        let effect = match (&*name, &*output, &parameters[..]) {
            ("hash", "", [(value, false), (hasher, true)]) => {
                let text = text(value);
                quote_spanned! {span=>
                    if let #std::option::Option::Some(__sbst_text) = #text {
                        #std::hash::Hasher::write(#hasher, __sbst_text.as_bytes());
                    }
                }
            }
            // Values of two types always have different texts.
            ("eq", "bool", [(a, false), (b, false)]) => {
                let texts = [text(a), text(b)];
                quote_spanned!(span=> if #whole::have_one_type(#a, #b) && #(#texts)!=* { return false; })
            }
            (_, "String", [(value, false), ..]) => quote_spanned! {span=>
                if let #std::option::Option::Some(__sbst_text) = (&#whole::Whole(#value)).sbst_unchanged(&#site) {
                    return #std::convert::From::from(__sbst_text.as_str());
                }
            },
            _ => return None,
        };
        Some(quote_spanned! {span=>
            if #site.may_return() {
                use #whole::{Other as _, Shown as _, Text as _};
                #effect
            };
        })
    }
}

/// The names of the first parameters, as far as those are references, each with whether it is mutable.
fn references(input: ParseStream) -> syn::Result<Vec<(Ident, bool)>> {
    let reference = || -> syn::Result<_> {
        let found = if input.parse::<Option<Token![&]>>()?.is_some() {
            (
                Ident::parse_any(input)
                    .ok()
                    .filter(|it| it == "self")
                    .ok_or(input.error("no `self`"))?,
                false,
            )
        } else {
            let name = input.parse()?;
            input.parse::<Token![:]>()?;
            (name, input.parse::<TypeReference>()?.mutability.is_some())
        };
        input.parse::<Option<Token![,]>>()?;
        Ok(found)
    };
    let found = std::iter::from_fn(|| reference().ok()).collect();
    input.parse::<TokenStream>()?;
    Ok(found)
}
