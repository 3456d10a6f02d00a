//! Arithmetic and logic over other features, such as `own_discs - opp_discs`.

use indexmap::IndexSet;

use super::syntax::{self, Chain, Node, Parsed, Variable};
use crate::error::{Error, Result, bail, excerpt};

const MAX_LENGTH: usize = 2000;

#[derive(Clone)]
pub struct Expression {
    root: Node,
    inputs: IndexSet<Variable>,
    /// For each name in the text, its index in `inputs`.
    places: Vec<usize>,
}

impl Expression {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let Parsed { root, names, .. } = parse(text)?;
        let mut inputs = IndexSet::new();
        let places = names.into_iter().map(|name| inputs.insert_full(name).0).collect();
        Ok(Self { root, inputs, places })
    }

    /// Rewrites each `a < b < c` in `text` as `(a < b and b < c)`. The hashed and stored text then
    /// cannot be confused with a chain in an existing file, which compares `a < b` with `c`.
    pub fn expand_chains(text: &mut String) -> Result<()> {
        while let Some(Chain { span, middle }) = parse(text)?.chain {
            let first = text[span.start..middle.end].trim();
            let rest = text[middle.start..span.end].trim();
            let written_out = format!("({first} and {rest})");
            text.replace_range(span, &written_out);
        }
        Ok(())
    }

    /// The variables, in the order that [`Self::value`] takes them.
    pub fn inputs(&self) -> impl Iterator<Item = &Variable> {
        self.inputs.iter()
    }

    /// Whether the expression is nothing but `candidate(N, NAME)`.
    pub(super) fn is_plain_candidate(&self) -> bool {
        let is_plain = |input: &Variable| input.candidate.is_some() && input.lag == 0;
        matches!(self.root, Node::Name(_)) && self.inputs().all(is_plain)
    }

    /// None if a needed input is missing, and not finite if the arithmetic is undefined.
    pub fn value(&self, inputs: &[Option<f64>]) -> Option<f64> {
        self.value_of(&self.root, inputs)
    }

    fn value_of(&self, node: &Node, inputs: &[Option<f64>]) -> Option<f64> {
        let value = |node| self.value_of(node, inputs);

        // Adding `0.0 * x` propagates NaN and infinity, so no comparison hides a division by 0.
        Some(match node {
            Node::Number(number) => *number,
            Node::Name(nth) => inputs[self.places[*nth]]?,
            Node::Unary(apply, inner) => {
                let inner = value(inner)?;
                apply(inner) + 0.0 * inner
            }
            Node::Binary(apply, sides) => {
                let (left, right) = (value(&sides[0])?, value(&sides[1])?);
                apply(left, right) + 0.0 * left + 0.0 * right
            }
            Node::If(parts) => {
                let condition = value(&parts[0])?;
                value(&parts[if condition == 0.0 { 2 } else { 1 }])? + 0.0 * condition
            }
        })
    }

    /// The error for a value that is not finite.
    pub fn undefined(feature: &str) -> Error {
        Error::new(format!(
            "feature `{feature}` divides by zero, overflows, or takes a root or log that does \
             not exist"
        ))
        .help("guard it, as in `a / max(b, 1)`")
    }
}

fn parse(text: &str) -> Result<Parsed> {
    if text.len() > MAX_LENGTH {
        bail!("the expression is longer than the limit of {MAX_LENGTH} characters");
    }
    syntax::parse(text).map_err(|error| {
        error.context(format!("malformed expression `{}`", excerpt(text))).help(
            "use features, squares, numbers, brackets, + - * / %, comparisons, and, or, not, if, \
             lag, candidate, abs, sqrt, log, exp, sign, min and max",
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A name that ends in `a` is 12, one that ends in `b` is 3, and any other is missing.
    fn value_if_any(text: &str) -> Option<f64> {
        let expression = Expression::parse(text).unwrap();
        let of = |input: &Variable| match input.name.chars().last() {
            Some('a') => Some(12.0 - input.lag as f64),
            Some('b') => Some(3.0),
            _ => None,
        };
        expression.value(&Vec::from_iter(expression.inputs().map(of)))
    }

    fn value(text: &str) -> f64 {
        value_if_any(text).unwrap()
    }

    #[test]
    fn logic_binds_as_in_python() {
        for (text, expected) in [
            ("a > 1 or b > 5 and b > 6", 1.0),
            ("(a > 1 or b > 5) and b > 6", 0.0),
            ("not a == 3", 1.0),
            ("not a and b - 3", 0.0),
            ("not (a and b - 3)", 1.0),
            ("not not a", 1.0),
            ("(a and b) + (0 or a)", 2.0),
            ("if(a < b, 1, if(b, 2, 3)) * 2", 4.0),
            ("a - lag(a + lag(a, 2), 3)", 12.0 - 9.0 - 7.0),
            ("-a % 5", 3.0),
        ] {
            assert_eq!(value(text), expected, "{text}");
        }
    }

    #[test]
    fn a_branch_that_is_not_taken_may_be_missing_or_undefined() {
        for text in ["if(b == 3, 1, a / 0)", "if(b, 1, gone)", "b or gone", "not (0 and 1 / 0)"] {
            assert_eq!(value_if_any(text), Some(1.0), "{text}");
        }
        for text in ["if(gone, 1, 1)", "a and gone", "0 * gone", "not + and - or * lag"] {
            assert_eq!(value_if_any(text), None, "{text}");
        }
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
    fn a_chain_of_comparisons_means_what_it_does_in_python() {
        for (text, expected) in [
            ("10 < a < 20", 1.0),
            ("10 < b < 20", 0.0),
            ("20 > a >= 4 * b == 12 != b", 1.0),
            ("1 < b < a < 5", 0.0),
            ("not 5 < b < 9", 1.0),
            ("0 or 5 < b < 9 or 0", 0.0),
            ("1 and 1<b<9 and 20<a<30", 0.0),
            ("2 * if(0 < (1 < b < 5) < 1, 3, 4)", 8.0),
            ("(a < b) < 1", 1.0),
        ] {
            let mut written_out = text.to_owned();
            Expression::expand_chains(&mut written_out).unwrap();
            assert_eq!(value(&written_out), expected, "{text} as {written_out}");
        }
    }

    #[test]
    fn a_number_may_have_an_exponent() {
        assert_eq!(["1e-3", "2.5E+1-a", "1e2-1", ".5e-1*20"].map(value), [0.001, 13.0, 99.0, 1.0]);
    }

    #[test]
    fn a_division_by_zero_cannot_hide() {
        let arithmetic = ["a / 0", "min(a / (b - 3), 1)", "1 / (a / 0)", "sign(a % 0)"];
        let logic = ["a / (b - 3) > 1", "if(a / 0, 1, 2)", "not a / 0", "b and a / 0"];
        for text in [arithmetic, logic].concat() {
            assert!(!value(text).is_finite(), "{text}");
        }
    }

    #[test]
    fn malformed_expressions_are_refused() {
        let deep = format!("{}a{}", "(".repeat(33), ")".repeat(33));
        let structure = ["", "a +", "a and", "* a b", "a b", "(a", "a)", "(a, b)", &deep];
        let tokens = ["a ^ 2", "a = b", "a && b", "1.2.3", "é§"];
        let calls = ["f(a)", "min(a)", "abs(a, b)", "if(a, b)"];
        let lags = ["lag(a)", "lag(a, 0)", "lag(a, 1.5)", "lag(a, b)", "lag(a, -1)"];
        let candidates = ["candidate(a)", "candidate(0, a)", "candidate(33, a)", "candidate(a, 1)"];
        for text in [&structure[..], &tokens, &calls, &lags, &candidates].concat() {
            assert!(Expression::parse(text).is_err(), "{text}");
        }
    }
}
