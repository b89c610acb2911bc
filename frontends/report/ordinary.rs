//! Expressions in ordinary notation, over all the integers, each with bounds on its value.
//!
//! A formula wraps at its width, and an expression does not. So the expression for a formula is only congruent to it,
//! until the bounds show that nothing wraps or a cast such as `u32(...)` says that something may.

use crate::engine::int::{Int, Sign, Width};

/// How tightly the outermost operator binds. Bitwise operators always get brackets, since few remember their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Binding {
    Loose,
    Sum,
    Product,
    Atom,
}

/// The least and the greatest value, where both are known and fit.
pub type Bounds = Option<(i128, i128)>;

/// The bounds of the integers of a type.
pub fn type_bounds(sign: Sign, width: Width) -> Bounds {
    let number = |end: Int| if sign == Sign::Signed { Some(end.signed()) } else { end.unsigned().try_into().ok() };
    number(Int::smallest(sign, width)).zip(number(Int::largest(sign, width)))
}

/// The name of a type, as Rust has it.
pub fn type_name(sign: Sign, width: Width) -> String {
    format!("{}{width}", if sign == Sign::Signed { 'i' } else { 'u' })
}

#[derive(Clone, Debug)]
pub struct Expression {
    /// All but the constant term. Empty for a constant.
    text: String,
    binding: Binding,
    /// The constant term, which is kept apart so that it can cancel.
    offset: i128,
    pub bounds: Bounds,
    /// A type that it is known to fit, which matters where that is too wide for `bounds`.
    pub fits: Option<(Sign, Width)>,
    /// The casts in it.
    pub casts: u32,
}

impl Expression {
    pub fn new(text: String, binding: Binding, bounds: Bounds) -> Self {
        Expression { text, binding, offset: 0, bounds, fits: None, casts: 0 }
    }

    pub fn number(value: i128) -> Self {
        Expression { offset: value, ..Expression::new(String::new(), Binding::Atom, Some((value, value))) }
    }

    /// A constant, read under `sign`.
    pub fn constant(value: Int, sign: Sign) -> Self {
        match (sign, i128::try_from(value.unsigned())) {
            (Sign::Signed, _) => Expression::number(value.signed()),
            (Sign::Unsigned, Ok(number)) => Expression::number(number),
            (Sign::Unsigned, Err(_)) => Expression::new(value.unsigned().to_string(), Binding::Atom, None),
        }
    }

    pub fn as_number(&self) -> Option<i128> {
        self.text.is_empty().then_some(self.offset)
    }

    /// Its text, in brackets unless it binds at least as tightly as `needed`.
    pub fn at_least(&self, needed: Binding) -> String {
        let (magnitude, sign) = (self.offset.unsigned_abs(), if self.offset < 0 { '-' } else { '+' });
        let (text, binding) = match self.offset {
            offset if self.text.is_empty() => {
                (offset.to_string(), if offset < 0 { Binding::Sum } else { Binding::Atom })
            }
            0 => (self.text.clone(), self.binding),
            _ if self.binding == Binding::Loose => (format!("({}) {sign} {magnitude}", self.text), Binding::Sum),
            1.. if let Some(rest) = self.text.strip_prefix('-') => (format!("{magnitude} - {rest}"), Binding::Sum),
            _ => (format!("{} {sign} {magnitude}", self.text), Binding::Sum),
        };
        if binding < needed { format!("({text})") } else { text }
    }

    pub fn text(&self) -> String {
        self.at_least(Binding::Loose)
    }

    /// The same value under another name.
    pub fn renamed(&self, name: String) -> Self {
        Expression { text: name, binding: Binding::Atom, offset: 0, ..*self }
    }

    /// Whether it is its own residue at a type. `most` is a known bound on that residue.
    pub fn is_within(&self, sign: Sign, width: Width, most: Option<u128>) -> bool {
        let (Some((low, high)), Some((least, greatest))) = (self.bounds, type_bounds(sign, width)) else {
            return self.fits == Some((sign, width))
                || (sign == Sign::Unsigned && width == 128 && self.bounds.is_some_and(|bounds| bounds.0 >= 0));
        };
        // A negative number whose residue would be above `most` does not occur.
        let least =
            most.filter(|_| sign == Sign::Unsigned).map_or(least, |most| most.min(greatest as u128) as i128 - greatest);
        least <= low && high <= greatest
    }

    /// Its residue at a type, with a cast unless nothing can wrap.
    pub fn reduced(&self, sign: Sign, width: Width, most: Option<u128>) -> Self {
        let allowed = type_bounds(sign, width).map(|(low, high)| {
            (low, most.filter(|_| sign == Sign::Unsigned).map_or(high, |most| most.min(high as u128) as i128))
        });
        if let Some(number) = self.as_number() {
            return Expression::constant(Int::new(number as u128, width), sign);
        }
        if self.is_within(sign, width, most) {
            let bounds =
                self.bounds.map(|own| allowed.map_or(own, |allowed| (own.0.max(allowed.0), own.1.min(allowed.1))));
            return Expression { bounds, ..self.clone() };
        }
        let cast = Expression::new(format!("{}({})", type_name(sign, width), self.text()), Binding::Atom, allowed);
        Expression { fits: Some((sign, width)), casts: self.casts.saturating_add(1), ..cast }
    }

    /// The sum of terms, with those that are subtracted last.
    pub fn sum(terms: &[Expression]) -> Self {
        let (mut parts, mut offset) = (Vec::new(), 0i128);
        for term in terms {
            match offset.checked_add(term.offset) {
                Some(total) => {
                    offset = total;
                    parts.extend((!term.text.is_empty()).then(|| Expression { offset: 0, ..term.clone() }));
                }
                None => parts.push(term.renamed(term.at_least(Binding::Atom))),
            }
        }
        let mut texts: Vec<_> = parts.iter().map(|part| part.at_least(Binding::Sum)).collect();
        texts.sort_by_key(|text| text.starts_with('-'));
        let join = |text: String, next: String| match next.strip_prefix('-') {
            Some(subtracted) => format!("{text} - {subtracted}"),
            None => format!("{text} + {next}"),
        };
        let text = texts.into_iter().reduce(join).unwrap_or_default();
        let binding = if let [only] = &parts[..]
            && only.binding != Binding::Loose
        {
            only.binding
        } else {
            Binding::Sum
        };
        let add = |(low, high): (i128, i128), term: &Expression| {
            low.checked_add(term.bounds?.0).zip(high.checked_add(term.bounds?.1))
        };
        Expression {
            text,
            binding,
            offset,
            bounds: terms.iter().try_fold((0, 0), add),
            fits: None,
            casts: casts(terms),
        }
    }

    /// The product of factors, of which only the first may be a constant.
    pub fn product(factors: &[Expression]) -> Self {
        let bounds =
            factors.iter().try_fold((1, 1), |so_far, factor| extremes(Some(so_far), factor.bounds, i128::checked_mul));
        let (coefficient, rest) = match factors[0].as_number() {
            Some(coefficient) => (coefficient, &factors[1..]),
            None => (1, factors),
        };
        match (coefficient, rest) {
            (0, _) | (_, []) => return Expression::number(coefficient),
            (1, [only]) => return only.clone(),
            _ => {}
        }
        let bounds = match rest {
            // No integer lies between two that are neighbours, so they have no opposite signs.
            [a, b] if a.text == b.text && a.offset.abs_diff(b.offset) <= 1 && coefficient > 0 => {
                bounds.map(|(low, high)| (low.max(0), high))
            }
            _ => bounds,
        };
        let magnitude =
            Some(coefficient.unsigned_abs()).filter(|&magnitude| magnitude != 1).map(|magnitude| magnitude.to_string());
        let needed = if magnitude.is_none() && rest.len() == 1 { Binding::Product } else { Binding::Atom };
        let text = magnitude
            .into_iter()
            .chain(rest.iter().map(|factor| factor.at_least(needed)))
            .collect::<Vec<_>>()
            .join(" * ");
        let (text, binding) =
            if coefficient < 0 { (format!("-{text}"), Binding::Sum) } else { (text, Binding::Product) };
        Expression { casts: casts(factors), ..Expression::new(text, binding, bounds) }
    }

    /// Operands with an operator between them.
    pub fn infix(symbol: &str, binding: Binding, operands: &[Expression], bounds: Bounds) -> Self {
        let needed = match symbol {
            "==" | "!=" | "<" | "<=" | ">" | ">=" => Binding::Sum,
            _ => Binding::Atom,
        };
        let texts: Vec<_> = operands.iter().map(|operand| operand.at_least(needed)).collect();
        Expression { casts: casts(operands), ..Expression::new(texts.join(&format!(" {symbol} ")), binding, bounds) }
    }

    /// A function of operands.
    pub fn call(name: &str, operands: &[Expression], bounds: Bounds) -> Self {
        let texts: Vec<_> = operands.iter().map(Expression::text).collect();
        Expression {
            casts: casts(operands),
            ..Expression::new(format!("{name}({})", texts.join(", ")), Binding::Atom, bounds)
        }
    }
}

fn casts(operands: &[Expression]) -> u32 {
    operands.iter().fold(0, |sum, operand| sum.saturating_add(operand.casts))
}

/// The bounds of an operation that is monotonic in each operand, from its value at the corners.
pub fn extremes(left: Bounds, right: Bounds, operation: impl Fn(i128, i128) -> Option<i128>) -> Bounds {
    let ((a, b), (c, d)) = left.zip(right)?;
    let corners = [operation(a, c)?, operation(a, d)?, operation(b, c)?, operation(b, d)?];
    corners.into_iter().min().zip(corners.into_iter().max())
}
