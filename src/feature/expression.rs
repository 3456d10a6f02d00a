//! Arithmetic over other features, such as `own_discs - opp_discs`.

use exmex::{BinOp, Express, FlatEx, MakeOperators, Operator};

use crate::error::{Error, Result, bail};

const LONGEST: usize = 2000;
const DEEPEST: usize = 32;
const FUNCTIONS: [&str; 7] = ["abs", "sqrt", "log", "exp", "sign", "min", "max"];

#[derive(Clone, Debug)]
struct Operators;

impl MakeOperators<f64> for Operators {
    fn make<'a>() -> Vec<Operator<'a, f64>> {
        let binary = |prio, apply| BinOp { apply, prio, is_commutative: false };
        // Every operator passes NaN on, so that a division by zero cannot hide in a comparison.
        macro_rules! operator {
            ($name:literal, $priority:literal, |$a:ident, $b:ident| $value:expr) => {
                Operator::make_bin(
                    $name,
                    binary($priority, |$a: f64, $b: f64| f64::from($value) + 0.0 * $a + 0.0 * $b),
                )
            };
        }

        vec![
            operator!("==", 0, |a, b| a == b),
            operator!("!=", 0, |a, b| a != b),
            operator!("<=", 0, |a, b| a <= b),
            operator!(">=", 0, |a, b| a >= b),
            operator!("<", 0, |a, b| a < b),
            operator!(">", 0, |a, b| a > b),
            operator!("min", 0, |a, b| a.min(b)),
            operator!("max", 0, |a, b| a.max(b)),
            Operator::make_bin_unary("+", binary(1, |a, b| a + b), |a| a),
            Operator::make_bin_unary("-", binary(1, |a, b| a - b), |a| -a),
            operator!("*", 2, |a, b| a * b),
            operator!("/", 2, |a, b| a / b),
            operator!("%", 2, |a, b| a.rem_euclid(b)),
            Operator::make_unary("abs", f64::abs),
            Operator::make_unary("sqrt", f64::sqrt),
            Operator::make_unary("log", f64::ln),
            Operator::make_unary("exp", |a| a.exp() + 0.0 * a),
            Operator::make_unary("sign", |a| f64::from(a > 0.0) - f64::from(a < 0.0) + 0.0 * a),
        ]
    }
}

#[derive(Clone)]
pub(crate) struct Expression(FlatEx<f64, Operators>);

impl Expression {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        if text.len() > LONGEST {
            bail!("the expression is longer than the limit of {LONGEST} characters");
        }
        let malformed = |why: String| {
            Error::new(format!("malformed expression: {why}")).help(format!(
                "use features, numbers, brackets, + - * / %, comparisons and {}",
                FUNCTIONS.join(", ")
            ))
        };
        let marked = mark_names(text).map_err(|error| malformed(error.cause().to_owned()))?;

        FlatEx::parse(&marked)
            .map(Self)
            .map_err(|_| malformed(format!("an operator or a value is out of place in `{text}`")))
    }

    /// The names that it reads, in the order that [`Self::value`] takes them.
    pub(crate) fn inputs(&self) -> &[String] {
        self.0.var_names()
    }

    /// Not finite where the arithmetic has no answer.
    pub(crate) fn value(&self, inputs: &[f64]) -> f64 {
        self.0.eval(inputs).unwrap_or(f64::NAN)
    }

    /// The error for a value that is not finite.
    pub(crate) fn undefined(feature: &str) -> Error {
        Error::new(format!(
            "feature `{feature}` divides by zero, overflows, or takes a root or log that does \
             not exist"
        ))
        .help("guard it, as in `a / max(b, 1)`")
    }
}

/// Puts names in braces, or exmex would read `sign_lag` as `sign` of `_lag`, and `min` and `max`
/// between their values, because exmex cannot nest their calls. It also refuses the forms that
/// exmex would accept with a surprising meaning, such as `* a b`.
fn mark_names(text: &str) -> Result<String> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '.';
    let (mut marked, mut rest, mut after_value) = (String::new(), text.trim(), false);
    // For each open bracket, the function that still waits for its comma.
    let (mut open, mut called) = (Vec::<Option<&str>>::new(), None);

    while let Some(first) = rest.chars().next() {
        let length = match first {
            _ if is_word(first) => rest.find(|c| !is_word(c)).unwrap_or(rest.len()),
            '<' | '>' | '=' | '!' if rest[1..].starts_with('=') => 2,
            _ => first.len_utf8(),
        };
        let token = &rest[..length];
        rest = rest[length..].trim_start();
        let calls = is_word(first) && rest.starts_with('(');
        if calls && !FUNCTIONS.contains(&token) {
            bail!("there is no function `{token}`");
        }
        if after_value == (is_word(first) || first == '(') && !(first == '-' || first == '+') {
            bail!("`{token}` is out of place");
        }
        after_value = is_word(first) && !calls || first == ')';
        marked += &match (first, open.last_mut()) {
            ('(', _) => {
                open.push(called.take());
                "((".to_owned()
            }
            (')', Some(None)) => open.pop().map(|_| "))".to_owned()).unwrap_or_default(),
            (',', Some(waiting @ Some(_))) => format!(") {} (", waiting.take().unwrap_or_default()),
            (')' | ',', _) => bail!("`{token}` is out of place; `min` and `max` take two values"),
            _ if calls && matches!(token, "min" | "max") => {
                called = Some(token);
                String::new()
            }
            _ if after_value && (first.is_alphabetic() || first == '_') => format!("{{{token}}} "),
            _ if is_word(first) || "+-*/%<>".contains(first) || length == 2 && first.is_ascii() => {
                format!("{token} ")
            }
            _ => bail!("there is no operator `{token}`"),
        };
        if open.len() > DEEPEST {
            bail!("brackets nest deeper than the limit of {DEEPEST}");
        }
    }

    if !after_value || !open.is_empty() {
        bail!("it ends too early");
    }
    Ok(marked)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(text: &str) -> f64 {
        let expression = Expression::parse(text).unwrap();
        expression.value(&[12.0, 3.0][..expression.inputs().len()])
    }

    #[test]
    fn arithmetic_follows_the_usual_rules() {
        for (text, expected) in [
            ("a - b - 2 + 1", 8.0),
            ("a / b * 2", 8.0),
            ("a - 2 * -b", 18.0),
            ("max(a - 20, min(b, 1 + 1)) * 2", 4.0),
            ("max(a, b) - max(b, 5)", 7.0),
            ("-min(max(a, 20), abs(-max(b, (2)) * 3))", -9.0),
            ("abs(max_a - sign_b * 5) % 2", 1.0),
            ("(a >= 4 * b) + (a != 12) + 0.5", 1.5),
        ] {
            assert_eq!(value(text), expected, "{text}");
        }
    }

    #[test]
    fn a_division_by_zero_cannot_hide() {
        for text in
            ["a / 0", "min(a / (b - 3), 1)", "a / (b - 3) > 1", "1 / (a / 0)", "sign(a % 0)"]
        {
            assert!(!value(text).is_finite(), "{text}");
        }
    }

    #[test]
    fn malformed_expressions_are_refused() {
        let deep = format!("{}a{}", "(".repeat(33), ")".repeat(33));
        for text in [
            "",
            "a +",
            "* a b",
            "a b",
            "(a",
            "a)",
            "f(a)",
            "min(a)",
            "abs(a, b)",
            "a ^ 2",
            "a = b",
            "1.2.3",
            "é§",
            &deep,
        ] {
            assert!(Expression::parse(text).is_err(), "{text}");
        }
    }
}
