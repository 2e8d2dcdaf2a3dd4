//! The small changes that a switch in the probes can make to the code, each as a bug might.

use std::fmt;

macro_rules! changes {
    ($($variant:ident = $words:literal,)*) => {
        /// What a mutant does at its site.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Change {
            $(#[doc = $words] $variant,)*
            /// The entry of a table at this index is wrong. The index is below [`MOST_ENTRIES`].
            Entry(u8),
        }

        impl Change {
            const PLAIN: &[Self] = &[$(Self::$variant),*];

            #[inline]
            fn offset(self) -> u32 {
                enum Plain { $($variant),* }
                match self {
                    $(Self::$variant => Plain::$variant as u32,)*
                    Self::Entry(at) => Self::PLAIN.len() as u32 + u32::from(at),
                }
            }
        }

        impl fmt::Display for Change {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self {
                    $(Self::$variant => f.write_str($words),)*
                    Self::Entry(at) => write!(f, "has a wrong entry at index {at}"),
                }
            }
        }
    };
}

changes! {
    True = "is always true",
    False = "is always false",
    AtEquality = "gives the other answer where its sides are equal",
    OffByOne = "gives the other answer where its sides are one apart",
    Skip = "never matches",
    Default = "returns a default value at once",
    One = "returns 1, true or `Some` at once",
    Add = "uses `+`",
    Subtract = "uses `-`",
    Multiply = "uses `*`",
    Divide = "uses `/`",
    Remainder = "uses `%`",
    And = "uses `&`",
    Or = "uses `|`",
    Xor = "uses `^`",
    ShiftLeft = "uses `<<`",
    ShiftRight = "uses `>>`",
    Omit = "loses its operator",
    Drop = "is left out",
    Neighbour = "is off by one",
    FirstSibling = "is its first sibling",
    SecondSibling = "is its second sibling",
    ThirdSibling = "is its third sibling",
    Derived = "tells apart any values that differ, as a derived one would",
    Unchanged = "returns its text unchanged",
}

impl Change {
    /// The changes that put another call in the place of one. After its first line, the text of the
    /// site has a line with the words for each.
    pub const SIBLINGS: [Self; 3] = [Self::FirstSibling, Self::SecondSibling, Self::ThirdSibling];
}

/// A longer table has no mutants, as nobody would review a test with a line for each of its entries.
pub const MOST_ENTRIES: usize = 32;
/// How many mutant numbers are reserved for each site.
pub const PER_SITE: u32 = (Change::PLAIN.len() + MOST_ENTRIES) as u32;
/// The switch with which no mutant is on.
pub const OFF: u32 = 0;
/// The switch for a survey: no mutant is on, and the log lists each mutant that the run reaches.
pub const SURVEY: u32 = u32::MAX;

/// The number of a mutant, which is also the switch that turns it on.
pub fn number(site: u32, change: Change) -> u32 {
    1 + site * PER_SITE + change.offset()
}

/// The numbers that the mutants of a site can have.
pub fn numbers(site: u32) -> impl Iterator<Item = u32> {
    (1..=PER_SITE).map(move |nth| site * PER_SITE + nth)
}

/// The site and the change of the mutant with this number.
pub fn parts(number: u32) -> (u32, Change) {
    let offset = ((number - 1) % PER_SITE) as usize;
    let entry = offset.checked_sub(Change::PLAIN.len()).map(|at| Change::Entry(at as u8));
    ((number - 1) / PER_SITE, entry.unwrap_or_else(|| Change::PLAIN[offset]))
}

#[test]
fn each_number_of_a_site_is_one_change() {
    for each in numbers(7) {
        let (site, change) = parts(each);
        assert_eq!((site, number(site, change)), (7, each));
    }
    assert_eq!(parts(numbers(7).last().unwrap()).1, Change::Entry(MOST_ENTRIES as u8 - 1));
}
