//! Small model values for the unit tests of the stages.

#![cfg(test)]

use sbst_search::{IntRange, SiteId, SiteKind, TargetId, Value};

use super::{
    Access, Application, Argument, Call, Constructor, Entry, Function, FunctionIndex, IntType,
    Inventory, Item, ItemPath, Observed, Operations, Origin, Outcome, Owner, Parameter, Piece,
    Place, Recipe, ResultShape, Site, Style, Target, Template, TestCase, Type, TypeRecipes,
    VariantShape, Variation, Visibility,
};

pub const U8: IntType = IntType { name: "u8", bits: 8 };

/// A public function whose only condition is `n > 9`.
pub struct Fixture {
    call: Call,
    operations: Operations,
    recipes: TypeRecipes,
    function: Function,
    inventory: Inventory,
}

impl Fixture {
    /// A function of one `u8`, which is called `n`.
    pub fn new(name: &str, result: ResultShape) -> Self {
        Self::with_argument(name, Recipe::Int(U8, IntRange::of(false, 8)), result)
    }

    pub fn with_argument(name: &str, recipe: Recipe, result: ResultShape) -> Self {
        let path = ItemPath(vec![name.into()]);
        let place = Place { file: "src/lib.rs".into(), line: 1 };
        let application = Application {
            template: Template::new("$$($0)", &[&Piece::Item(path.clone()).into()]),
            arguments: vec![Argument::new("n", Type::UNIT, recipe)],
            extraction: Vec::new(),
            origin: Origin::Function(FunctionIndex(0)),
            receiver: Access::Mutable,
        };
        let variations = vec![Variation {
            application,
            is_operator: false,
            result,
            result_type: None,
            output: Type::UNIT,
            may_discard: false,
            kept: None,
            law: None,
        }];
        let item = Item {
            path: path.clone(),
            public_path: Some(path.clone()),
            visibility: Visibility::Public,
        };
        Self {
            call: Call { function: FunctionIndex(0), home: None, variations },
            operations: Operations::default(),
            recipes: TypeRecipes::default(),
            inventory: inventory(name, &place),
            function: Function {
                name: name.into(),
                owner: Owner::Free(item),
                visibility: Visibility::Public,
                place,
                parameters: vec![Parameter {
                    name: "n".into(),
                    ty: Type::Int(U8),
                    is_static: false,
                }],
                output: Type::Int(U8),
                is_unsafe: false,
                is_async: false,
                is_undocumented: false,
                is_must_use: false,
                usage: Default::default(),
                downcasts: Vec::new(),
                parses: Vec::new(),
                generics: Vec::new(),
                own_generics: 0,
                docs: String::new(),
                documented_panics: None,
            },
        }
    }

    pub fn target(&self) -> Target<'_> {
        let Self { call, operations, recipes, function, inventory } = self;
        let calls = std::slice::from_ref(call);
        Target {
            harness: 0,
            is_law: false,
            call,
            module: None,
            calls,
            operations,
            recipes,
            function,
            entry: &inventory.entries[0],
            inventory,
        }
    }
}

/// An expression in the notation of a template, whose arguments are all called `value`.
pub fn application(notation: &str, recipes: Vec<Recipe>) -> Application {
    let argument = |recipe| Argument::new("value", Type::UNIT, recipe);
    Application {
        template: Template::new(notation, &[]),
        arguments: recipes.into_iter().map(argument).collect(),
        extraction: Vec::new(),
        origin: Origin::Literal,
        receiver: Access::Mutable,
    }
}

fn inventory(name: &str, place: &Place) -> Inventory {
    let mut inventory = Inventory::default();
    let sites = [(SiteKind::Entry, Vec::new()), (SiteKind::Condition, vec![(0, true)])];
    let probes = vec![inventory.graph.add_function(sites)];
    let site = |text: &str| Site { place: place.clone(), text: text.into(), head: None };
    inventory.sites = vec![site(name), site("n > 9")];
    let function = Some(FunctionIndex(0));
    inventory.entries = vec![Entry {
        name: name.into(),
        of_trait: None,
        place: place.clone(),
        function,
        probes,
        unprobed: None,
    }];
    inventory
}

/// A call of a fixture with `n`.
pub fn case(n: u128, outcome: Outcome) -> TestCase {
    let covered = vec![SiteId(0).branch(true), SiteId(1).branch(n > 9)];
    let case = TestCase::new(TargetId(0), Value::List(vec![Value::Int(n)]), outcome);
    TestCase { covered_by_call: covered.clone(), covered, ..case }
}

pub fn returning(n: u128, value: Observed) -> TestCase {
    case(n, Outcome::Returned(vec![value]))
}

pub fn int(n: i128) -> Observed {
    Observed::Int(n.into())
}

pub fn text(text: &str) -> Observed {
    Observed::Text { len: text.len(), start: Some(text.into()) }
}

/// A whole list of integers.
pub fn list(items: &[i128]) -> Observed {
    Observed::List {
        len: items.len(),
        items: items.iter().copied().map(int).collect(),
        is_sorted: false,
    }
}

pub fn vector_shape() -> ResultShape {
    ResultShape::List(Box::new(ResultShape::Int(U8)), super::ListKind::Vec)
}

pub fn option_shape(some: ResultShape) -> ResultShape {
    let is_literal = some.is_comparable();
    let variant = |name, style, fields| VariantShape {
        constructor: Constructor::Prelude(name),
        style,
        fields,
        is_literal,
        may_gain_fields: false,
        unwraps: true,
    };
    ResultShape::Enum(vec![
        variant("None", Style::Unit, Vec::new()),
        variant("Some", Style::Tuple, vec![("0".into(), some)]),
    ])
}

/// A struct without `PartialEq`, whose public fields are each a `u8`.
pub fn struct_shape(fields: &[&str]) -> ResultShape {
    ResultShape::Struct(VariantShape {
        constructor: Constructor::Unnameable,
        style: Style::Named,
        fields: fields.iter().map(|&name| (name.into(), ResultShape::Int(U8))).collect(),
        is_literal: false,
        may_gain_fields: false,
        unwraps: true,
    })
}
