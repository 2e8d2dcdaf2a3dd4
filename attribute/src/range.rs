//! The range of a bound, such as `1..=12`. `sbst.toml` writes its bounds in the same way.

use syn::{Error, Expr, ExprRange, Lit, RangeLimits, Result, UnOp};

/// Ends each error about the form of an argument.
pub(crate) const EXAMPLE: &str = "as in `month = 1..=12`";

/// A range whose ends are constant. It may still be empty, or not suit its parameter.
pub struct Range {
    /// The lower end, unless it is left out.
    pub start: Option<End>,
    /// The upper end, unless it is left out.
    pub end: Option<End>,
    /// Whether the upper end is part of the range.
    pub is_inclusive: bool,
    /// The user's tokens, for an error to point at.
    pub written: ExprRange,
}

/// One end of a range.
pub struct End {
    /// The value of the literal, with its sign. Only the compiler knows that of any other expression.
    pub value: Option<Value>,
    /// The user's tokens, for an error to point at.
    pub written: Expr,
}

/// The value of a literal.
#[derive(Clone, Copy, Debug)]
pub enum Value {
    /// An integer of any type, or a byte literal.
    Integer {
        /// Whether it is written with a minus sign.
        is_negative: bool,
        /// The absolute value.
        magnitude: u128,
    },
    /// A float of either width.
    Float(f64),
    /// A character.
    Char(char),
}

/// The error for an expression that stands where a range has to.
pub fn not_a_range(expr: &Expr) -> Error {
    Error::new_spanned(expr, format!("expected a range, {EXAMPLE}"))
}

impl TryFrom<Expr> for Range {
    type Error = Error;

    fn try_from(expr: Expr) -> Result<Self> {
        let Expr::Range(written) = expr else { return Err(not_a_range(&expr)) };
        let end =
            |expr: &Expr| value(expr, false).map(|value| End { value, written: expr.clone() });
        Ok(Self {
            start: written.start.as_deref().map(end).transpose()?,
            end: written.end.as_deref().map(end).transpose()?,
            is_inclusive: matches!(written.limits, RangeLimits::Closed(_)),
            written,
        })
    }
}

fn value(expr: &Expr, is_negative: bool) -> Result<Option<Value>> {
    let literal = match expr {
        Expr::Group(group) => return value(&group.expr, is_negative),
        Expr::Unary(minus) if matches!(minus.op, UnOp::Neg(_)) => {
            return value(&minus.expr, !is_negative);
        }
        Expr::Lit(literal) => &literal.lit,
        _ => return Ok(None),
    };
    Ok(Some(match literal {
        Lit::Int(n) => Value::Integer { is_negative, magnitude: n.base10_parse()? },
        Lit::Float(x) if is_negative => Value::Float(-x.base10_parse::<f64>()?),
        Lit::Float(x) => Value::Float(x.base10_parse()?),
        Lit::Byte(byte) if !is_negative => {
            Value::Integer { is_negative, magnitude: byte.value().into() }
        }
        Lit::Char(c) if !is_negative => Value::Char(c.value()),
        _ => {
            let message = "a bound must be a number, a character or a constant; \
                           leave an end out to mean the type's limit";
            return Err(Error::new_spanned(expr, message));
        }
    }))
}
