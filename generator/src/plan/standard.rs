//! How a test writes the types of the standard library.

use crate::model::{Helper, Type};

/// One way to write a type.
pub struct StandardWay {
    /// The notation of a template, in which `$$` is the type itself.
    pub notation: &'static str,
    pub arguments: Vec<Type>,
}

impl StandardWay {
    /// The type as `$$` spells it. `Box::new` needs no type arguments, as its own argument tells them.
    pub fn spelled(&self, ty: &Type) -> Type {
        match ty {
            Type::Named { name, .. }
                if self.notation.starts_with("$$::new(") && !self.notation.contains("::MIN") =>
            {
                Type::Named { name: name.clone(), arguments: Vec::new() }
            }
            _ => ty.clone(),
        }
    }

    /// Whether the notation alone would not tell the compiler the type of an argument.
    pub fn is_open(&self, argument: &Type) -> bool {
        (self.notation.contains("$0.") || self.notation.contains("from($0)"))
            && !matches!(argument, Type::Int(_))
    }
}

/// The ways to write a standard type, simplest first. There are none for one that is not known.
pub fn ways(ty: &Type) -> Vec<StandardWay> {
    let listed = match Helper::of(ty) {
        Some(Helper::BrokenReader) => vec![("$$", Vec::new())],
        Some(Helper::FullWriter) => vec![("$$($0)", vec![Type::primitive("usize")])],
        None => notations(ty),
    };
    listed.into_iter().map(|(notation, arguments)| StandardWay { notation, arguments }).collect()
}

fn notations(ty: &Type) -> Vec<(&'static str, Vec<Type>)> {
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
        ("Box" | "Rc" | "Arc" | "Cow", [Type::Str]) | ("PathBuf" | "OsString", _) => {
            one("$$::from($0)", &text)
        }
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
        ("Pin", [pointer @ Type::Reference { .. }]) => one("$$::new($0)", pointer),
        ("Context", _) if is_in("::task::") => {
            constants(&["$$::from_waker($(task::Waker)::noop())"])
        }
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
        ("NonZero", [int]) => one("$$::new($0).unwrap_or($$::MIN)", int),
        (name, []) if name.starts_with("NonZero") => {
            one("$$::new($0).unwrap_or($$::MIN)", &number(&name["NonZero".len()..].to_lowercase()))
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
            ("$$::other($0)", vec![text]),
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

/// The type that holds a `str` or a slice. Any other holds itself.
pub fn holder_of(ty: &Type) -> Type {
    match ty {
        Type::Str => Type::from_std("string::String", Vec::new()),
        Type::Slice(item) => Type::from_std("vec::Vec", vec![(**item).clone()]),
        other => other.clone(),
    }
}

/// Some closures of a signature that capture nothing, each in parentheses.
pub fn closures(parameters: &[Type], output: &Type) -> Vec<String> {
    let constants: &[&str] = match (output, output.standard()) {
        (Type::Bool, _) => &["false", "true"],
        (Type::Int(_), _) => &["0", "1"],
        (Type::Float { .. }, _) => &["0.0", "1.0"],
        (Type::Char, _) => &["'a'"],
        (Type::Tuple(fields), _) if fields.is_empty() => &["{}"],
        (_, Some(("Option", _))) => &["None"],
        (_, Some(("Ordering", _))) => &["0.cmp(&0)", "0.cmp(&1)", "1.cmp(&0)"],
        (_, Some(("String" | "Vec", _))) => &["Default::default()"],
        (_, Some(("Result", [ok, _]))) if *ok == Type::UNIT => &["Ok(())"],
        _ => &[],
    };
    let closure = |used: Option<usize>, body: &str| {
        let names = (0..parameters.len()).map(|at| if Some(at) == used { "x" } else { "_" });
        format!("(|{}| {body})", names.collect::<Vec<_>>().join(", "))
    };
    let identity = parameters.iter().position(|ty| ty == output).map(|at| closure(Some(at), "x"));
    constants.iter().map(|body| closure(None, body)).chain(identity).collect()
}

/// Whether one of the types that have a way above has a lifetime parameter.
pub fn has_a_lifetime(ty: &Type) -> bool {
    matches!(
        ty.standard(),
        Some(("Cow" | "Chars" | "CharIndices" | "Iter" | "IoSlice" | "Context", _))
    )
}
