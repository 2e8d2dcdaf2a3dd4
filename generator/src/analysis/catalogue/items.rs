//! Turns rustdoc's items into the catalogue's.

use serde_json::Value;

use super::paths::PublicPaths;
use super::rustdoc::{Document, has_attribute, list, tagged, text};
use super::types::{last_name, type_parameters};
use super::{
    Alias, Catalogue, Constant, Field, Impl, Library, Module, SerdeOptions, TraitDeclaration,
    TypeDefinition, Variant, examples, generics, lifetimes, paths, reexports,
};
use crate::error::Faults;
use crate::model::{
    Function, Generic, Item, ItemPath, Owner, Parameter, Place, Style, TraitBound, Type,
    Visibility, is_standard,
};
use crate::project::{Api, Unit};

/// Builds a catalogue from rustdoc's document. With an `alias`, the document is of a dependency
/// that the unit knows by that name.
pub fn read(document: &Document, unit: &Unit, alias: Option<&String>) -> Catalogue {
    // A crate that no test can link has no public paths.
    let public = if unit.api != Api::None || alias.is_some() {
        paths::public_paths(document)
    } else {
        PublicPaths::default()
    };
    let reader = Reader {
        faults: Faults::default(),
        document,
        public,
        root: alias.map(|alias| ItemPath::of_crate(alias)).unwrap_or_default(),
    };
    let modules = document.own("module").into_iter().map(|module| {
        (
            reader.item(module).path,
            Module { visibility: reader.visibility(module), place: reader.place(module) },
        )
    });
    let types =
        [document.own("struct"), document.own("enum"), document.own("union")].concat().into_iter();
    let types = types.filter_map(|ty| {
        Some((
            Type::name_of(document, &ty["id"])?,
            reader.contained(ty, || reader.type_definition(ty))?,
        ))
    });
    let traits = document
        .own("trait")
        .into_iter()
        .filter_map(|one| Some((Type::name_of(document, &one["id"])?, reader.item(one))));
    let aliases = document.own("type_alias").into_iter();
    let aliases =
        aliases.filter_map(|one| Some((Type::name_of(document, &one["id"])?, reader.alias(one))));
    let aliases = aliases.collect();
    let declarations = document.own("trait").into_iter().filter_map(|one| {
        Some((Type::name_of(document, &one["id"])?, TraitDeclaration::read(document, one)?))
    });
    let exported: Vec<_> = reader.exported_traits().collect();
    let paths =
        exported.iter().filter_map(|(name, it)| Some((name.clone(), it.public_path.clone()?)));
    let exported_traits = paths.collect();
    let traits = traits.chain(exported.into_iter().filter(|_| alias.is_some()));
    let mut impls: Vec<_> = reader
        .impl_blocks()
        .filter_map(|block| reader.contained(block, || reader.implementation(block))?)
        .collect();
    if alias.is_some() {
        impls.extend(reader.blanket_implementations());
    }
    let (mut functions, mut derived) = (Vec::new(), Vec::new());
    let mut constants = Vec::new();
    for Member { item, owner, generics, block } in reader.members() {
        let is_derived = has_attribute(block, &["automatically_derived"]);
        reader.contained(item, || match item["inner"]["function"].is_null() {
            true if is_derived => {}
            true => constants.extend(reader.constant(item, owner)),
            false if is_derived && alias.is_some() => {}
            false if is_derived => derived.extend(reader.function(item, owner, generics, block)),
            false => functions.extend(reader.function(item, owner, generics, block)),
        });
    }
    functions.sort_by(|a, b| a.place.cmp(&b.place));
    generics::share_bounds(&mut functions);
    let examples = examples::read(document);
    examples::note_usage(&mut functions, &examples);
    Catalogue {
        examples,
        rust_version: unit.rust_version(),
        functions,
        derived,
        is_compared: false,
        foreign_functions: Vec::new(),
        types: types.collect(),
        aliases,
        modules: modules.collect(),
        traits: traits.collect(),
        declarations: declarations.collect(),
        exported_traits,
        impls,
        constants,
        internal_errors: reader.faults.into_errors(),
        reexports: alias
            .map(|_| reexports::read(document, &reader.public, &reader.root))
            .unwrap_or_default(),
        dependencies: Default::default(),
        libraries: Library::all_of(unit),
        on_a_runtime: Default::default(),
        macro_rules: Vec::new(),
        for_tests: Default::default(),
        files: None,
        variables: Default::default(),
        index: Default::default(),
    }
}

/// A function or a constant, with its owner and the generics around it.
struct Member<'a> {
    item: &'a Value,
    owner: Owner,
    generics: Vec<Generic>,
    /// The `impl` or the trait that it is in, or else null.
    block: &'a Value,
}

struct Reader<'a> {
    faults: Faults,
    document: &'a Document,
    public: PublicPaths,
    /// The start of every path: empty for the crate itself, and the alias for a dependency.
    root: ItemPath,
}

impl Reader<'_> {
    /// An item that cannot be read costs only the functions that need it.
    fn contained<T>(&self, item: &Value, read: impl FnOnce() -> T) -> Option<T> {
        self.faults.contain("reading", || item["name"].as_str().unwrap_or("impl").into(), read)
    }

    fn item(&self, item: &Value) -> Item {
        let names = self.document.definition_path(&item["id"]).into_iter().skip(1);
        Item {
            path: names.fold(self.root.clone(), |path, name| path.join(name)),
            public_path: self
                .public
                .by_id
                .get(&item["id"].to_string())
                .map(|path| ItemPath([&self.root.0[..], &path.0].concat())),
            visibility: self.visibility(item),
        }
    }

    fn visibility(&self, item: &Value) -> Visibility {
        match Visibility::read(item) {
            Visibility::Within(_) if !self.root.0.is_empty() => {
                Visibility::Within(self.root.clone())
            }
            visibility => visibility,
        }
    }

    fn place(&self, item: &Value) -> Option<Place> {
        let file = self.document.file(item)?;
        Some(Place { file, line: item["span"]["begin"][0].as_u64()? as usize })
    }

    fn members(&self) -> Vec<Member<'_>> {
        let document = self.document;
        let mut members = Vec::new();
        for module in document.own("module") {
            let items = document.items(&module["inner"]["module"]["items"]);
            members.extend(items.map(|item| Member {
                item,
                owner: Owner::Free(self.item(item)),
                generics: Vec::new(),
                block: &Value::Null,
            }));
        }
        for block in self.impl_blocks() {
            let inner = &block["inner"]["impl"];
            let owner = || match (Type::read(document, &inner["for"]), &inner["trait"]) {
                (on, Value::Null) => Owner::Inherent(on),
                (on, of) => {
                    Owner::TraitImpl { of: TraitBound::read(document, of).with_self(&on), on }
                }
            };
            let generics = Generic::list(document, &inner["generics"], Vec::new());
            members.extend(document.items(&inner["items"]).map(|item| Member {
                item,
                owner: owner(),
                generics: generics.clone(),
                block,
            }));
        }
        for declared in document.own("trait") {
            let inner = &declared["inner"]["trait"];
            let mut generics = Generic::list(document, &inner["generics"], Vec::new());
            let name = Type::name_of(document, &declared["id"]).unwrap_or_default();
            generics.push(Generic::implementor(name));
            members.extend(document.items(&inner["items"]).map(|item| Member {
                item,
                owner: Owner::Trait(self.item(declared)),
                generics: generics.clone(),
                block: declared,
            }));
        }
        members
    }

    /// The `impl` blocks, without the ones that rustdoc makes up for blanket and automatic
    /// implementations.
    fn impl_blocks(&self) -> impl Iterator<Item = &Value> {
        let is_written = |inner: &Value| {
            inner["blanket_impl"].is_null()
                && inner["is_synthetic"] != true
                && inner["is_negative"] != true
        };
        self.document
            .own("impl")
            .into_iter()
            .filter(move |block| is_written(&block["inner"]["impl"]))
    }

    /// The traits of other crates that this one exports, and so gives a name.
    fn exported_traits(&self) -> impl Iterator<Item = (String, Item)> {
        let imports = self.document.own("use").into_iter().map(|item| &item["inner"]["use"]);
        let exported = imports.filter(|import| self.document.is_foreign_trait(&import["id"]));
        exported
            .filter_map(|import| {
                Some((Type::name_of(self.document, &import["id"])?, self.item(import)))
            })
            .filter(|(name, item)| item.public_path.is_some() && !is_standard(name))
    }

    /// The implementations that types get from the blanket `impl`s of other crates' traits.
    fn blanket_implementations(&self) -> impl Iterator<Item = Impl> {
        let blocks = self.document.own("impl").into_iter();
        let blanket = blocks.filter(|block| !block["inner"]["impl"]["blanket_impl"].is_null());
        let each = blanket
            .filter_map(|block| Some(Impl { generics: Vec::new(), ..self.implementation(block)? }));
        each.filter(|block| {
            block.of.standard().is_none() && !block.on.any(|ty| matches!(ty, Type::Parameter(_)))
        })
    }

    fn implementation(&self, block: &Value) -> Option<Impl> {
        let document = self.document;
        let inner = &block["inner"]["impl"];
        let on = Type::read(document, &inner["for"]);
        (!inner["trait"].is_null()).then(|| Impl {
            touches_the_outside: false,
            of: TraitBound::read(document, &inner["trait"]).with_self(&on),
            generics: Generic::list(document, &inner["generics"], Vec::new()),
            associated_types: self.associated_types(inner),
            on,
        })
    }

    fn associated_types(&self, block: &Value) -> Vec<(String, Type)> {
        let document = self.document;
        let items = document.items(&block["items"]);
        let associated = items.filter(|item| !item["inner"]["assoc_type"].is_null());
        let read = |item: &Value| {
            Type::read(document, &item["inner"]["assoc_type"]["type"])
                .substitute(&["Self".into()], &[Type::read(document, &block["for"])])
        };
        associated.map(|item| (text(&item["name"]).into(), read(item))).collect()
    }

    /// A type in the signature of a member, with `Self` replaced by the type that it is in.
    fn member_type(&self, ty: &Value, owner: &Owner, block: &[(String, Type)]) -> Type {
        let mut own_associated = |ty: Type| match &ty {
            Type::Associated { of, name } if **of == Type::Parameter("Self".into()) => {
                block.iter().find(|(known, _)| known == name).map_or(ty, |(_, ty)| ty.clone())
            }
            _ => ty,
        };
        match (owner, Type::read(self.document, ty).map(&mut own_associated)) {
            (Owner::Inherent(own) | Owner::TraitImpl { on: own, .. }, ty) => {
                ty.substitute(&["Self".into()], std::slice::from_ref(own))
            }
            (_, ty) => ty,
        }
    }

    fn constant(&self, item: &Value, owner: Owner) -> Option<Constant> {
        let (_, inner) = Some(tagged(&item["inner"]))
            .filter(|(kind, _)| ["constant", "assoc_const"].contains(kind))?;
        let ty = self.member_type(&inner["type"], &owner, &[]);
        Some(Constant {
            name: text(&item["name"]).into(),
            visibility: self.visibility(item),
            is_undocumented: self.public.is_undocumented(item),
            owner,
            ty,
        })
    }

    fn function(
        &self,
        item: &Value,
        owner: Owner,
        outer: Vec<Generic>,
        block: &Value,
    ) -> Option<Function> {
        let function = &item["inner"]["function"];
        if function["has_body"] != true {
            return None;
        }
        let (_, around) = tagged(&block["inner"]);
        let mut lasting = lifetimes::static_parameters(&around["generics"]);
        lasting.extend(lifetimes::static_parameters(&function["generics"]));
        lasting.extend(lifetimes::is_static(&around["for"], &lasting).then(|| "Self".into()));
        let associated = self.associated_types(&block["inner"]["impl"]);
        let read = |ty: &Value| self.member_type(ty, &owner, &associated);
        let inputs = list(&function["sig"]["inputs"]).iter();
        // What a trait says of its method holds for each `impl`.
        let of_trait = self.document.item(&around["trait"]["id"]);
        let mut methods = self.document.items(&of_trait["inner"]["trait"]["items"]);
        let declared = methods.find(|it| it["name"] == item["name"]).unwrap_or(&Value::Null);
        let sources = [item, declared, block];
        Some(Function {
            name: text(&item["name"]).into(),
            visibility: self.visibility(item),
            place: self.place(item)?,
            parameters: inputs
                .map(|input| Parameter {
                    name: text(&input[0]).into(),
                    ty: read(&input[1]),
                    is_static: lifetimes::is_static(&input[1], &lasting),
                })
                .collect(),
            output: read(&function["sig"]["output"]),
            is_unsafe: function["header"]["is_unsafe"] == true,
            is_async: function["header"]["is_async"] == true,
            is_undocumented: sources.iter().any(|it| has_attribute(it, &["doc", "hidden"]))
                || self.public.is_undocumented(item)
                || self.public.is_undocumented(of_trait),
            is_must_use: [item, declared].iter().any(|it| has_attribute(it, &["must_use"])),
            usage: Default::default(),
            downcasts: Vec::new(),
            parses: Vec::new(),
            own_generics: type_parameters(&function["generics"]).count(),
            generics: Generic::list(self.document, &function["generics"], outer),
            docs: sources.into_iter().map(prose).collect(),
            documented_panics: [item, declared]
                .iter()
                .find_map(|it| panics_section(text(&it["docs"]))),
            owner,
        })
    }

    fn type_definition(&self, item: &Value) -> TypeDefinition {
        let (kind, inner) = tagged(&item["inner"]);
        let impls = self.document.items(&inner["impls"]).map(|block| &block["inner"]["impl"]);
        let impls =
            impls.filter(|block| block["blanket_impl"].is_null() && block["is_negative"] != true);
        // `PartialEq<Other>` does not compare the type with itself.
        let plain = impls.filter(|block| {
            list(&block["trait"]["args"]["angle_bracketed"]["args"])
                .iter()
                .all(|it| !it["lifetime"].is_null())
        });
        let derives_debug = self.document.items(&inner["impls"]).any(|block| {
            last_name(&block["inner"]["impl"]["trait"]) == "Debug"
                && block["attrs"].to_string().contains("automatically_derived")
        });
        TypeDefinition {
            derives_debug,
            docs: prose(item),
            is_undocumented: self.public.is_undocumented(item),
            serde: SerdeOptions::read(item),
            item: self.item(item),
            type_parameters: type_parameters(&inner["generics"])
                .map(|p| text(&p["name"]).into())
                .collect(),
            defaults: type_parameters(&inner["generics"])
                .map(|it| Type::default_of(self.document, it))
                .collect(),
            lifetimes: list(&inner["generics"]["params"]).len()
                - type_parameters(&inner["generics"]).count(),
            is_enum: kind == "enum",
            variants: match kind {
                "enum" => {
                    self.document.items(&inner["variants"]).map(|one| self.variant(one)).collect()
                }
                // No field of a union can be read safely, so it is like a struct with a private one.
                "union" => vec![Variant {
                    fields: vec![opaque_field()],
                    style: Style::Named,
                    ..self.variant(item)
                }],
                _ => vec![self.variant(item)],
            },
            alternatives: match kind {
                "union" => alternatives(
                    self.document.items(&inner["fields"]).map(|it| self.field(it)).collect(),
                ),
                _ => Vec::new(),
            },
            traits: plain.map(|block| last_name(&block["trait"]).into()).collect(),
        }
    }

    fn alias(&self, item: &Value) -> Alias {
        let inner = &item["inner"]["type_alias"];
        let parameters = || type_parameters(&inner["generics"]);
        Alias {
            item: self.item(item),
            parameters: parameters().map(|one| text(&one["name"]).into()).collect(),
            defaults: parameters().map(|one| Type::default_of(self.document, one)).collect(),
            lifetimes: list(&inner["generics"]["params"]).len() - parameters().count(),
            ty: Type::read(self.document, &inner["type"]),
        }
    }

    fn variant(&self, item: &Value) -> Variant {
        let (style, ids) = match tagged(&tagged(&item["inner"]).1["kind"]) {
            ("tuple", ids) => (Style::Tuple, ids),
            (_, Value::Null) => (Style::Unit, &Value::Null),
            (_, named) => (Style::Named, &named["fields"]),
        };
        let fields = self.document.items(ids).map(|field| self.field(field));
        let is_non_exhaustive = has_attribute(item, &["non_exhaustive"]);
        Variant {
            name: text(&item["name"]).into(),
            style,
            fields: fields.collect(),
            is_non_exhaustive,
            serde: SerdeOptions::read(item),
            is_undocumented: self.public.is_undocumented(item)
                && !item["inner"]["variant"].is_null(),
        }
    }

    fn field(&self, item: &Value) -> Field {
        Field {
            name: text(&item["name"]).into(),
            ty: Type::read(self.document, &item["inner"]["struct_field"]),
            serde: SerdeOptions::read(item),
            visibility: self.visibility(item),
            is_undocumented: self.public.is_undocumented(item),
        }
    }
}

fn opaque_field() -> Field {
    let nowhere = Visibility::Within(ItemPath::of_crate("union"));
    Field {
        serde: SerdeOptions::default(),
        name: "_".into(),
        ty: Type::Other("union".into()),
        visibility: nowhere,
        is_undocumented: false,
    }
}

/// The fields of a union, if they are all numbers of one size. To read any other could be undefined
/// behaviour.
fn alternatives(fields: Vec<Field>) -> Vec<Field> {
    fn bits(ty: &Type) -> Option<usize> {
        match ty {
            Type::Int(int) => Some(int.bits as usize),
            Type::Float { single } => Some(if *single { 32 } else { 64 }),
            Type::Array(item, len) => bits(item)?.checked_mul(*len),
            _ => None,
        }
    }
    let is_whole =
        fields.iter().all(|it| bits(&it.ty).is_some() && bits(&it.ty) == bits(&fields[0].ty));
    if is_whole { fields } else { Vec::new() }
}

/// An item's documentation on one line, in lower case and without its examples.
fn prose(item: &Value) -> String {
    let outside = text(&item["docs"]).split("```").step_by(2);
    outside.flat_map(str::split_whitespace).map(|word| word.to_lowercase() + " ").collect()
}

fn panics_section(docs: &str) -> Option<String> {
    let is_heading = |line: &&str| line.starts_with('#');
    let mut lines = docs.lines();
    lines.find(|line| {
        is_heading(line) && line.trim_start_matches(['#', ' ']).starts_with("Panic")
    })?;
    Some(lines.take_while(|line| !is_heading(line)).collect::<Vec<_>>().join(" ").to_lowercase())
}
