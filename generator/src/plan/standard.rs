//! How a test writes the types of the standard library.

use super::helpers::{BROKEN_READER, CALL_LOG, FULL_WRITER, SHORT_READER, SHORT_WRITER};
use crate::model::{RustVersion, Stable, Type};

/// One way to write a type.
pub struct StandardWay {
    /// The notation of a template, in which `$$` is the type itself.
    pub notation: &'static str,
    pub arguments: Vec<Type>,
}

impl StandardWay {
    /// The type as `$$` spells it. `Box::new` needs no type arguments, as its own argument tells them.
    /// A reference to a slice does not, as a test writes it as one to an array.
    pub fn spelled(&self, ty: &Type) -> Type {
        let is_coerced =
            |it: &Type| matches!(it, Type::Reference { to, .. } if matches!(**to, Type::Slice(_)));
        match ty {
            Type::Named { name, .. }
                if self.notation.starts_with("$$::new(")
                    && !is_non_zero(ty)
                    && !self.arguments.iter().any(is_coerced) =>
            {
                Type::Named { name: name.clone(), arguments: Vec::new() }
            }
            _ => ty.clone(),
        }
    }

    /// Whether the notation alone would not tell the compiler the type of an argument.
    pub fn is_open(&self, argument: &Type) -> bool {
        ["$0.", "from($0)", "new($0).unwrap_or_default"].iter().any(|it| self.notation.contains(it))
            && !matches!(argument, Type::Int(_))
    }
}

pub fn is_non_zero(ty: &Type) -> bool {
    ty.standard().is_some_and(|(name, _)| name.starts_with("NonZero"))
}

/// The ways to write a standard type, simplest first. There are none for one that is not known.
pub fn ways(ty: &Type, rust: RustVersion) -> Vec<StandardWay> {
    let listed = match ty {
        Type::Named { name, .. } if name == BROKEN_READER || name == SHORT_WRITER => {
            vec![("$$", Vec::new())]
        }
        Type::Named { name, .. } if name == SHORT_READER => {
            let bytes = Type::from_std("vec::Vec", vec![Type::primitive("u8")]);
            vec![("$$($(io::Cursor)::new($0))", vec![bytes])]
        }
        Type::Named { name, .. } if name == CALL_LOG => vec![("$$::default()", Vec::new())],
        Type::Named { name, .. } if name == FULL_WRITER => {
            vec![("$$($0)", vec![Type::primitive("usize")])]
        }
        _ => notations(ty, rust),
    };
    listed.into_iter().map(|(notation, arguments)| StandardWay { notation, arguments }).collect()
}

fn notations(ty: &Type, rust: RustVersion) -> Vec<(&'static str, Vec<Type>)> {
    let Some((name, arguments)) = ty.standard() else { return Vec::new() };
    let number = Type::primitive;
    let text = Type::shared(Type::Str);
    let list = |item: Type| Type::from_std("vec::Vec", vec![item]);
    let is_in = |module: &str| matches!(ty, Type::Named { name, .. } if name.contains(module));
    let one = |notation, ty: &Type| vec![(notation, vec![ty.clone()])];
    let constants = |notations: &[&'static str]| {
        notations.iter().map(|notation| (*notation, Vec::new())).collect()
    };
    match (name, arguments) {
        ("Cow", [Type::Str]) => vec![
            ("$$::from($0)", vec![text]),
            ("$$::Owned($0)", vec![Type::from_std("string::String", Vec::new())]),
        ],
        ("OsString", _) => vec![
            ("$$::from($0)", vec![text]),
            ("<$$ as $(os::unix::ffi)::OsStringExt>::from_vec($0)", vec![list(number("u8"))]),
        ],
        ("CString", _) => one(
            "$$::new($0).unwrap_or_default()",
            &Type::shared(Type::Slice(Box::new(number("u8")))),
        ),
        ("Ready", [output]) if is_in("::future::") => one("$(future::ready)($0)", output),
        ("Pin", [pointer]) if matches!(pointer.standard(), Some(("Box", [_]))) => one(
            "$(boxed::Box)::pin($0)",
            &pointer.standard().map_or(Type::UNIT, |(_, inner)| inner[0].clone()),
        ),
        ("Box" | "Rc" | "Arc", [Type::Str]) | ("PathBuf", _) => one("$$::from($0)", &text),
        ("Box" | "Rc" | "Arc" | "Cow", [Type::Slice(item)]) => {
            one("$$::from($0)", &list((**item).clone()))
        }
        ("Cow", [owned]) => one("$$::Owned($0)", owned),
        // Such a cursor fails when it is full, so only its size matters.
        ("Cursor", [room]) if matches!(room.standard(), Some(("Box", [Type::Slice(_)]))) => {
            one("$$::new($[vec][0u8; $0].into_boxed_slice())", &number("usize"))
        }
        ("Chain", [first, second]) if is_in("::io::") => {
            vec![("$(io::Read)::chain($0, $1)", vec![first.clone(), second.clone()])]
        }
        (
            "Box" | "Rc" | "Arc" | "Cell" | "RefCell" | "Mutex" | "RwLock" | "Cursor" | "BufReader"
            | "BufWriter",
            [inner],
        ) => one("$$::new($0)", inner),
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
        ("Iter", [item]) if is_in("::slice::") => {
            one("$0.iter()", &Type::shared(Type::Slice(Box::new(item.clone()))))
        }
        ("Peekable", [items]) => one("$0.peekable()", items),
        ("Chars", _) => one("$0.chars()", &text),
        ("CharIndices", _) => one("$0.char_indices()", &text),
        ("IoSlice", _) => one("$$::new($0)", &Type::shared(Type::Slice(Box::new(number("u8"))))),
        // `Pin::new` takes only what has `Unpin`.
        ("Pin", [Type::Reference { to, mutable: true, .. }])
            if matches!(**to, Type::Named { .. }) =>
        {
            let boxed = Type::from_std("boxed::Box", vec![(**to).clone()]);
            let to = Box::new(Type::from_std("pin::Pin", vec![boxed]));
            one("@0.as_mut()", &Type::Reference { to, mutable: true, is_static: false })
        }
        ("Location", _) => constants(&["*$(panic::Location)::caller()"]),
        ("Arguments", _) => constants(&["$[format_args](\"text\")"]),
        ("Instant", _) => one("$$($0)", &Type::from_std("time::Duration", Vec::new())),
        ("Pin", [pointer @ Type::Reference { .. }]) => one("$$::new($0)", pointer),
        ("Context", _) if is_in("::task::") => constants(&["$$::from_waker($$())"]),
        ("Range", [end]) => vec![("$0..$1", vec![end.clone(); 2])],
        ("RangeInclusive", [end]) => vec![("$0..=$1", vec![end.clone(); 2])],
        ("RangeFrom", [start]) => one("$0..", start),
        ("RangeTo", [end]) => one("..$0", end),
        ("RangeToInclusive", [end]) => one("..=$0", end),
        ("MaybeUninit", _) => constants(&["$(mem::MaybeUninit)::uninit()"]),
        ("RangeFull", _) => constants(&[".."]),
        ("Bound", [end]) => vec![
            ("$$::Unbounded", Vec::new()),
            ("$$::Included($0)", vec![end.clone()]),
            ("$$::Excluded($0)", vec![end.clone()]),
        ],
        ("NonZero", [int]) => one("$$::new($0)", int),
        (name, []) if name.starts_with("NonZero") => {
            one("$$::new($0)", &number(&name["NonZero".len()..].to_lowercase()))
        }
        ("Duration", _) => vec![
            ("$$::from_secs($0)", vec![number("u64")]),
            ("$$::from_nanos($0)", vec![number("u64")]),
            ("$$::new($0, $1)", vec![number("u64"), number("u32")]),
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
        ("SocketAddrV4", _) => vec![(
            "$$::new($0, $1)",
            vec![Type::from_std("net::Ipv4Addr", Vec::new()), number("u16")],
        )],
        ("SocketAddrV6", _) => vec![(
            "$$::new($0, $1, 0, 0)",
            vec![Type::from_std("net::Ipv6Addr", Vec::new()), number("u16")],
        )],
        ("Error", _) if is_in("::io::") => vec![
            match rust.has(Stable::OtherIoError) {
                true => ("$$::other($0)", vec![text]),
                false => ("$$::new($(io::ErrorKind)::Other, $0)", vec![text]),
            },
            ("$$::from($0)", vec![Type::from_std("io::ErrorKind", Vec::new())]),
        ],
        ("ErrorKind", _) => constants(&[
            "$$::Other",
            "$$::NotFound",
            "$$::PermissionDenied",
            "$$::InvalidInput",
            "$$::InvalidData",
            "$$::TimedOut",
            "$$::WouldBlock",
            "$$::Interrupted",
            "$$::UnexpectedEof",
        ]),
        ("SeekFrom", _) => vec![
            ("$$::Start($0)", vec![number("u64")]),
            ("$$::End($0)", vec![number("i64")]),
            ("$$::Current($0)", vec![number("i64")]),
        ],
        ("Utf8Error", _) => {
            constants(&["$(string::String)::from_utf8($[vec][255]).unwrap_err().utf8_error()"])
        }
        ("FromUtf8Error", _) => {
            constants(&["$(string::String)::from_utf8($[vec][255]).unwrap_err()"])
        }
        ("ParseIntError", _) => constants(&["\"\".parse::<u8>().unwrap_err()"]),
        ("TryFromIntError", _) => {
            constants(&["<u8 as $(convert::TryFrom)<i8>>::try_from(-1).unwrap_err()"])
        }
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
        ("CStr", _) => Some(Type::from_std("ffi::CString", Vec::new())),
        _ => None,
    }
}

/// The type that holds a `str` or a slice. Any other holds itself.
pub fn holder_of(ty: &Type) -> Type {
    match ty {
        Type::Str => Type::from_std("string::String", Vec::new()),
        Type::Slice(item) => Type::from_std("vec::Vec", vec![(**item).clone()]),
        other => other.clone(),
    }
}

/// Whether one of the types that have a way above has a lifetime parameter.
pub fn has_a_lifetime(ty: &Type) -> bool {
    matches!(
        ty.standard(),
        Some((
            "Cow"
                | "Chars"
                | "CharIndices"
                | "Iter"
                | "IoSlice"
                | "Context"
                | "Arguments"
                | "Location",
            _
        ))
    )
}

/// The last words of the names of texts that may be paths.
const PATH_WORDS: [&str; 9] =
    ["path", "file", "filename", "filepath", "dir", "directory", "folder", "root", "home"];

pub fn names_a_path(name: &str) -> bool {
    let last = name.rsplit('_').next().unwrap_or(name).to_lowercase();
    PATH_WORDS.contains(&last.as_str()) || name == "file_name"
}
