//! How a test writes the types of the standard library.

use crate::catalogue::Type;

/// A template's notation, in which `$$` is the type itself, and the types of its arguments.
pub type Way = (&'static str, Vec<Type>);

/// The ways to write a standard type, simplest first. There are none for one that is not known.
pub fn ways(ty: &Type) -> Vec<Way> {
    let Some((name, arguments)) = ty.standard() else { return Vec::new() };
    let (number, text) = (Type::primitive, Type::shared(Type::Str));
    let list = |item: Type| Type::from_std("vec::Vec", vec![item]);
    let is_in = |module: &str| matches!(ty, Type::Named { name, .. } if name.contains(module));
    let one = |notation, ty: &Type| vec![(notation, vec![ty.clone()])];
    let constants = |notations: &[&'static str]| {
        notations.iter().map(|notation| (*notation, Vec::new())).collect()
    };
    match (name, arguments) {
        ("Box" | "Rc" | "Arc" | "Cow", [Type::Str]) | ("PathBuf" | "OsString", _) => {
            one("$$::from($0)", &text)
        }
        ("Box" | "Rc" | "Arc" | "Cow", [Type::Slice(item)]) => {
            one("$$::from($0)", &list((**item).clone()))
        }
        ("Cow", [owned]) => one("$$::Owned($0)", owned),
        ("Box" | "Rc" | "Arc" | "Cell" | "RefCell" | "Mutex" | "RwLock" | "Cursor", [inner]) => {
            one("$$::new($0)", inner)
        }
        ("Wrapping" | "Saturating" | "Reverse", [inner]) => one("$$($0)", inner),
        ("Result", [ok, error]) => {
            vec![("Ok($0)", vec![ok.clone()]), ("Err($0)", vec![error.clone()])]
        }
        ("HashMap" | "BTreeMap", [key, value, ..]) => one(
            "$0.into_iter().collect::<$$>()",
            &list(Type::Tuple(vec![key.clone(), value.clone()])),
        ),
        ("HashSet" | "BTreeSet" | "VecDeque" | "LinkedList" | "BinaryHeap", [item, ..]) => {
            one("$0.into_iter().collect::<$$>()", &list(item.clone()))
        }
        ("IntoIter", [item]) if is_in("::vec::") => one("$0.into_iter()", &list(item.clone())),
        ("Chars", _) => one("$0.chars()", &text),
        ("Range", [end]) => vec![("$0..$1", vec![end.clone(); 2])],
        ("RangeInclusive", [end]) => vec![("$0..=$1", vec![end.clone(); 2])],
        ("RangeFrom", [start]) => one("$0..", start),
        ("RangeTo", [end]) => one("..$0", end),
        ("RangeToInclusive", [end]) => one("..=$0", end),
        ("RangeFull", _) => constants(&[".."]),
        ("Bound", [end]) => vec![
            ("$$::Unbounded", Vec::new()),
            ("$$::Included($0)", vec![end.clone()]),
            ("$$::Excluded($0)", vec![end.clone()]),
        ],
        ("NonZero", [int]) => one("$$::new($0).unwrap_or($$::MIN)", int),
        (name, []) if name.starts_with("NonZero") => {
            one("$$::new($0).unwrap_or($$::MIN)", &number(&name["NonZero".len()..].to_lowercase()))
        }
        ("Duration", _) => vec![
            ("$$::from_secs($0)", vec![number("u64")]),
            ("$$::from_nanos($0)", vec![number("u64")]),
        ],
        ("SystemTime", _) => {
            let since = Type::from_std("time::Duration", Vec::new());
            vec![("$$::UNIX_EPOCH + $0", vec![since.clone()]), ("$$::UNIX_EPOCH - $0", vec![since])]
        }
        ("Ordering", _) if is_in("::cmp::") => constants(&["$$::Equal", "$$::Less", "$$::Greater"]),
        ("Ipv4Addr", _) => vec![("$$::new($0, $1, $2, $3)", vec![number("u8"); 4])],
        ("Ipv6Addr", _) => {
            vec![("$$::new($0, $1, $2, $3, $4, $5, $6, $7)", vec![number("u16"); 8])]
        }
        ("IpAddr", _) => vec![
            ("$$::V4($0)", vec![Type::from_std("net::Ipv4Addr", Vec::new())]),
            ("$$::V6($0)", vec![Type::from_std("net::Ipv6Addr", Vec::new())]),
        ],
        ("SocketAddr", _) => vec![(
            "$$::new($0, $1)",
            vec![Type::from_std("net::IpAddr", Vec::new()), number("u16")],
        )],
        ("Error", _) if is_in("::io::") => one("$$::other($0)", &text),
        ("ParseIntError", _) => constants(&["\"\".parse::<u8>().unwrap_err()"]),
        ("ParseFloatError", _) => constants(&["\"\".parse::<f64>().unwrap_err()"]),
        ("Error", _) if is_in("::fmt::") => constants(&["$$"]),
        ("DefaultHasher" | "BuildHasherDefault" | "RandomState" | "PhantomData", _) => {
            constants(&["$$::default()"])
        }
        _ => Vec::new(),
    }
}

/// The type that owns an unsized standard one, and that a reference to it coerces from.
pub fn owner_of(ty: &Type) -> Option<Type> {
    match ty.standard()? {
        ("Path", _) => Some(Type::from_std("path::PathBuf", Vec::new())),
        ("OsStr", _) => Some(Type::from_std("ffi::OsString", Vec::new())),
        _ => None,
    }
}
