//! Shows that a few values stand for all those of a wide argument, from how its function uses it.

use proc_macro2::Delimiter;
use sbst_search::Integer;

use super::code::{Code, Kind};
use super::tokens::{self, Token};

const COMPARISONS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];
/// What may come before a whole comparison, and what may come after one.
const OPENERS: [&str; 10] = ["&&", "||", ",", ";", "=", "=>", ":", "if", "while", "return"];
const CLOSERS: [&str; 5] = ["&&", "||", ",", ";", "=>"];
/// Any other macro may take a comparison apart.
const PLAIN_MACROS: [&str; 3] = ["assert", "debug_assert", "matches"];
/// Words before a `!` that make it a negation.
const KEYWORDS: [&str; 5] = ["if", "while", "return", "match", "else"];

/// All that a function can learn of an argument.
#[derive(Default)]
pub struct Uses {
    /// The constants that the argument is compared with. Two values between the same neighbours
    /// among these act alike.
    pub constants: Vec<Integer>,
    /// The argument is used in other ways too, but only while it is at most this.
    pub ceiling: Option<u128>,
}

impl Uses {
    /// The uses of a parameter, unless the body may tell any two of its values apart.
    pub fn of(name: &str, body: &[Token], code: &Code) -> Option<Self> {
        let mut reader = Reader { name, code, uses: Self::default() };
        if name != "_" {
            name.chars().all(tokens::is_in_word).then_some(())?;
            reader.read(body, None)?;
        }
        Some(reader.uses)
    }

    pub fn is_unused(&self) -> bool {
        self.constants.is_empty() && self.ceiling.is_none()
    }
}

struct Reader<'a> {
    name: &'a str,
    code: &'a Code<'a>,
    uses: Uses,
}

impl Reader<'_> {
    /// The argument is known to be at most the `ceiling` in these tokens.
    fn read(&mut self, all: &[Token], ceiling: Option<u128>) -> Option<()> {
        let mut at = 0;
        let mut ceiling = ceiling;
        while let Some(token) = all.get(at) {
            let before = &all[..at];
            let after = &all[at + 1..];
            let starts_statement = before.last().is_none_or(|last| last.is(";") || last.is_block());
            at += 1;
            match token {
                Token::Word(word) if word == "if" => {
                    let Some(end) = after.iter().position(Token::is_block) else { continue };
                    let condition = &after[..end];
                    let block = after[end].inside(Delimiter::Brace)?;
                    // After these words, the first braces need not be the block of the `if`.
                    let nested = ["let", "if", "match", "unsafe", "=>", "|"];
                    let is_nested = |token: &Token| nested.contains(&token.text());
                    let is_cut = matches!(condition.last(), Some(Token::Operator(_)));
                    if is_cut || condition.iter().any(is_nested) {
                        continue;
                    }
                    let inner = self.at_most(condition).or(ceiling);
                    self.read(condition, inner)?;
                    self.read(block, inner)?;
                    let leaves =
                        block.first().is_some_and(|one| one.is("return") || one.is("panic"));
                    let mut cases = condition.split(|token| token.is("||"));
                    let limit = cases.find_map(|case| self.limit(case, [">=", ">"]));
                    ceiling = limit.filter(|_| leaves && starts_statement).or(ceiling);
                    at += end + 1;
                }
                Token::Word(word) if word == self.name && !tokens::ends_with(before, ".") => {
                    match self.compared(before, after) {
                        Some(constants) => self.uses.constants.extend(constants),
                        None => self.use_freely(ceiling)?,
                    }
                }
                Token::Group(_, inner) => match before {
                    [.., Token::Word(name), bang]
                        if bang.is("!") && !KEYWORDS.contains(&&**name) =>
                    {
                        self.read_macro(name, inner, ceiling)?;
                        let is_statement =
                            before.iter().rev().nth(2).is_none_or(|last| last.is(";"));
                        let asserted = self.at_most(tokens::until(inner, ","));
                        ceiling = asserted.filter(|_| name == "assert" && is_statement).or(ceiling);
                    }
                    _ => self.read(inner, ceiling)?,
                },
                Token::Literal(_) if self.is_in(std::slice::from_ref(token)) => {
                    self.use_freely(ceiling)?
                }
                _ => {}
            }
        }
        Some(())
    }

    fn read_macro(&mut self, name: &str, inner: &[Token], ceiling: Option<u128>) -> Option<()> {
        if let ("matches", [first, comma, pattern @ ..]) = (name, inner)
            && first.is(self.name)
            && comma.is(",")
            && let Some(constants) = self.pattern(pattern).filter(|_| !self.is_in(pattern))
        {
            self.uses.constants.extend(constants);
            Some(())
        } else if PLAIN_MACROS.contains(&name) {
            self.read(inner, ceiling)
        } else if self.is_in(inner) {
            self.use_freely(ceiling)
        } else {
            Some(())
        }
    }

    fn is_in(&self, all: &[Token]) -> bool {
        tokens::words(all).contains(self.name)
    }

    fn use_freely(&mut self, ceiling: Option<u128>) -> Option<()> {
        self.uses.ceiling = self.uses.ceiling.max(Some(ceiling?));
        Some(())
    }

    /// The constants, if the argument between these tokens is only compared or matched.
    fn compared(&self, before: &[Token], after: &[Token]) -> Option<Vec<Integer>> {
        if tokens::ends_with(before, "match") {
            let arms = after.first()?.inside(Delimiter::Brace)?;
            let heads = arms.split_inclusive(|token| token.is("=>"));
            let patterns = heads.filter(|head| tokens::ends_with(head, "=>")).map(|head| {
                let head = &head[..head.len() - 1];
                self.pattern(head.rsplit(|token| token.is(",") || token.is_block()).next()?)
            });
            return Some(patterns.collect::<Option<Vec<_>>>()?.concat());
        }
        let left = before.rsplit(|token| OPENERS.contains(&token.text())).next()?;
        let right =
            after.split(|token| CLOSERS.contains(&token.text()) || token.is_block()).next()?;
        match (left, right) {
            ([], [operator, other @ ..]) | ([other @ .., operator], [])
                if COMPARISONS.contains(&operator.text()) =>
            {
                self.constant(other)
            }
            _ => None,
        }
    }

    /// The constants in a pattern that binds nothing.
    fn pattern(&self, pattern: &[Token]) -> Option<Vec<Integer>> {
        let pattern = Some(tokens::until(pattern, "if")).filter(|pattern| !pattern.is_empty())?;
        let ends = pattern.split(|token| ["|", "..", "..=", "_"].contains(&token.text()));
        let ends = ends.filter(|end| !end.is_empty()).map(|end| self.constant(end));
        Some(ends.collect::<Option<Vec<_>>>()?.concat())
    }

    /// The value of a literal, or of each `const` of some name, if those are literals.
    fn constant(&self, expression: &[Token]) -> Option<Vec<Integer>> {
        let name = match expression {
            [Token::Word(name)] if !name.contains(char::is_lowercase) => name,
            [own, colons, Token::Word(name)] if own.is("Self") && colons.is("::") => name,
            _ => return Some(vec![literal(expression)?]),
        };
        let all = self.code.named(name).iter().filter(|one| !one.is_own_import()).map(|one| {
            let value = one.tokens.rsplit(|token| token.is("=")).next()?;
            literal(value).filter(|_| one.kind == Kind::Constant)
        });
        all.collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())
    }

    /// The most that the argument can be once the first part of a condition has held.
    fn at_most(&self, condition: &[Token]) -> Option<u128> {
        let is_conjunction = !condition.iter().any(|token| token.is("||"));
        self.limit(tokens::until(condition, "&&"), ["<", "<="]).filter(|_| is_conjunction)
    }

    /// The constant that one of the `operators` compares the argument with.
    fn limit(&self, comparison: &[Token], operators: [&str; 2]) -> Option<u128> {
        let [name, operator, other @ ..] = comparison else { return None };
        (name.is(self.name) && operators.contains(&operator.text())).then_some(())?;
        self.constant(other)?.iter().map(|n| n.magnitude).max()
    }
}

fn literal(expression: &[Token]) -> Option<Integer> {
    let (negative, text) = match expression {
        [Token::Literal(text)] => (false, text),
        [minus, Token::Literal(text)] if minus.is("-") => (true, text),
        _ => return None,
    };
    let magnitude = match syn::parse_str(text).ok()? {
        syn::Lit::Int(n) => n.base10_parse().ok()?,
        syn::Lit::Byte(byte) => byte.value().into(),
        // A neighbour of these two is a surrogate, which cannot stand for the characters beyond it.
        syn::Lit::Char(c) if !['\u{d7ff}', '\u{e000}'].contains(&c.value()) => c.value().into(),
        _ => return None,
    };
    Some(Integer { negative: negative && magnitude > 0, magnitude })
}
