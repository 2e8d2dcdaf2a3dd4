//! The table of a function's sites, and the statics that declare it.

use std::sync::atomic::{AtomicU32, Ordering};

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use crate::flow::Paths;
use crate::options::Options;

/// The name of the static in a function that has probes.
pub const SITES: &str = "__SBST";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct SiteId(u32);

impl SiteId {
    pub const ENTRY: Self = Self(0);

    pub fn outcome(self, side: bool) -> Outcome {
        Outcome(self, side)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Outcome(SiteId, bool);

/// Something that a run has to do, or never to do, for a flag to get a value.
#[derive(Clone, Copy)]
pub struct Cause {
    pub outcome: Outcome,
    pub is_avoided: bool,
}

/// The alternative ways in which a flag becomes false, and then true. A way needs all its causes.
pub type Ways = [Vec<Vec<Cause>>; 2];

/// The runtime's `SiteKind`.
#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Entry,
    Condition,
    Match,
    Arm,
    Guide,
    Operator,
    Check,
    Region,
}

pub struct Site {
    pub kind: Kind,
    pub span: Span,
    pub text: String,
    pub parents: Paths,
    /// If the site tests a flag, the outcomes that decide the flag.
    pub ways: Ways,
    /// The predicates of the `#[cfg]` attributes around the site.
    pub cfgs: Vec<TokenStream>,
}

pub struct Table {
    /// The function's name, or none for a macro's expansion.
    function: Option<Ident>,
    name: Ident,
    serial: u32,
    sites: Vec<Site>,
}

impl Table {
    pub fn new(function: Option<Ident>) -> Self {
        static EXPANSIONS: AtomicU32 = AtomicU32::new(0);
        let serial = EXPANSIONS.fetch_add(1, Ordering::Relaxed);
        // A macro's arguments may hold probes of the enclosing function, so the table of a macro's
        // expansion needs a name that does not shadow the function's table.
        let name = match function {
            Some(_) => format_ident!("{SITES}"),
            None => format_ident!("{SITES}_{serial}"),
        };
        let span = function.as_ref().map_or_else(Span::call_site, Ident::span);
        let entry = Site {
            kind: Kind::Entry,
            span,
            text: String::new(),
            parents: Paths::new(),
            ways: Ways::default(),
            cfgs: Vec::new(),
        };
        Self { function, name, serial, sites: vec![entry] }
    }

    pub fn len(&self) -> usize {
        self.sites.len()
    }

    pub fn add(&mut self, site: Site) -> SiteId {
        self.sites.push(site);
        SiteId(self.sites.len() as u32 - 1)
    }

    pub fn set_ways(&mut self, id: SiteId, ways: Ways) {
        self.sites[id.0 as usize].ways = ways;
    }

    /// Turns every site so far into a guide, which steers the search but counts as no branch.
    pub fn turn_all_into_guides(&mut self) {
        self.sites[1..].iter_mut().for_each(|site| site.kind = Kind::Guide);
    }

    /// The expression that names a site.
    pub fn site(&self, id: SiteId, span: Span) -> TokenStream {
        let mut name = self.name.clone();
        name.set_span(span);
        let index = Literal::u32_unsuffixed(id.0);
        quote_spanned!(span=> #name[#index])
    }

    /// The statements that open a probed body. `unprobed` says why the body has no other probes.
    pub fn prologue(&self, options: &Options, unprobed: &str) -> TokenStream {
        let runtime = options.runtime(Span::call_site());
        let sites = &self.name;
        let count = Literal::usize_unsuffixed(self.sites.len());
        let function = format_ident!("{sites}_FUNCTION");
        let name = self.function.as_ref().map(Ident::to_string).unwrap_or_default();
        let name = name.trim_start_matches("r#");
        let serial = if options.for_generator { self.serial } else { 0 };
        let rows = self.sites.iter().map(|site| site.row(&runtime, &function));
        let register = options
            .for_generator
            .then(|| quote!(#runtime::at_load!(#runtime::harness::register_function(&#function));));
        quote! {
            static #sites: [#runtime::probes::Site; #count] = [#(#rows),*];
            static #function: #runtime::probes::Function = #runtime::probes::Function {
                name: #name,
                module: ::core::module_path!(),
                file: ::core::file!(),
                line: ::core::line!(),
                serial: #serial,
                unprobed: #unprobed,
                sites: &#sites,
            };
            #register
            #sites[0].enter();
        }
    }
}

impl Site {
    fn row(&self, runtime: &TokenStream, function: &Ident) -> TokenStream {
        let Self { text, cfgs, .. } = self;
        let kind = format_ident!("{}", format!("{:?}", self.kind));
        let compiled = match cfgs.is_empty() {
            true => quote!(true),
            false => quote!(::core::cfg!(all(#(#cfgs),*))),
        };
        let file = self.span.file();
        let line = Literal::usize_unsuffixed(self.span.start().line);
        let spell = |Outcome(SiteId(at), side): &Outcome| {
            let at = Literal::u32_unsuffixed(*at);
            quote!((#at, #side))
        };
        let parents = self.parents.iter().map(spell);
        let mut causes = Vec::new();
        for (value, ways) in [false, true].into_iter().zip(&self.ways) {
            for (number, way) in (0u8..).zip(ways) {
                causes.extend(way.iter().map(|Cause { outcome, is_avoided }| {
                    let outcome = spell(outcome);
                    quote!(#runtime::probes::Cause {
                        value: #value, way: #number, outcome: #outcome, is_avoided: #is_avoided,
                    })
                }));
            }
        }
        let causes = (!causes.is_empty()).then(|| quote!(.caused_by(&[#(#causes),*])));
        quote! {
            #runtime::probes::Site::new(
                &#function, #runtime::probes::SiteKind::#kind, #compiled,
                (#file, #line), #text, &[#(#parents),*],
            ) #causes
        }
    }
}
