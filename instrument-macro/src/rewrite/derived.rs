//! The mutant that makes a hand-written `eq` or `hash` act as a derived one.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote_spanned;
use syn::parse::{ParseStream, Parser};
use syn::{Token, Type};

use super::Rewriter;
use crate::functions::Function;
use crate::table::SiteId;

impl Rewriter<'_> {
    /// The statement with which that mutant starts, if the function has it.
    pub fn derived(&self, function: &Function) -> Option<TokenStream> {
        let at = function.name.span();
        let is_eq = function.name == "eq" && function.output.to_string() == "bool";
        let is_hash = function.name == "hash" && function.output.is_empty();
        if !(is_eq || is_hash) || function.is_const || !self.options.follows_calls(at) {
            return None;
        }
        let parameters = function.parameters.as_ref()?.stream();
        let (receiver, other, ty) = self_and_a_reference.parse2(parameters).ok()?;
        let span = Span::mixed_site().located_at(at);
        let site = self.table.site(SiteId::ENTRY, span);
        let runtime = self.options.runtime(span);
        let derived = quote_spanned!(span=> #runtime::probes::derived);
        let std = quote_spanned!(span=> #runtime::harness::std);
        let text = quote_spanned!(span=> (&#derived::Whole(#receiver)).sbst_text(&#site));
        let effect = match (is_hash, ty.mutability) {
            (true, Some(_)) => quote_spanned! {span=>
                if let #std::option::Option::Some(__sbst_text) = #text {
                    #std::hash::Hasher::write(#other, __sbst_text.as_bytes());
                }
            },
            // Values of two types always have different texts.
            (false, None) => quote_spanned! {span=>
                if #derived::have_one_type(#receiver, #other)
                    && #text != (&#derived::Whole(#other)).sbst_text(&#site)
                {
                    return false;
                }
            },
            _ => return None,
        };
        Some(quote_spanned! {span=>
            if #site.may_return() {
                use #derived::{Shown as _, Unshown as _};
                #effect
            };
        })
    }
}

/// The parameters `&self, name: &Type`.
fn self_and_a_reference(
    input: ParseStream,
) -> syn::Result<(Token![self], Ident, syn::TypeReference)> {
    input.parse::<Token![&]>()?;
    let receiver = input.parse()?;
    input.parse::<Token![,]>()?;
    let name = input.parse()?;
    input.parse::<Token![:]>()?;
    let Type::Reference(ty) = input.parse()? else { return Err(input.error("no reference")) };
    input.parse::<Option<Token![,]>>()?;
    Ok((receiver, name, ty))
}
