//! The grammar of expressions, such as `if(a1 == 0 and b2 == 1, 1, 0)`, and its parser.

use std::ops::Range;

use crate::error::{Error, Result, bail, excerpt};

const MAX_DEPTH: usize = 32;

/// No game is longer.
const MAX_LAG: usize = 127;

/// The most moves that `rank` chooses among, and the last that `candidate` can name.
pub const MAX_CANDIDATES: usize = 32;

#[derive(Clone)]
pub(super) enum Node {
    Number(f64),
    /// The n-th name of the text.
    Name(usize),
    Unary(fn(f64) -> f64, Box<Node>),
    Binary(Apply, Box<[Node; 2]>),
    /// A condition and two branches, of which only one is evaluated. `and` and `or` use this too.
    If(Box<[Node; 3]>),
}

/// A name's value `lag` moves ago, as if the `candidate` of that number had been played then.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Variable {
    pub(crate) name: String,
    pub lag: usize,
    pub candidate: Option<usize>,
}

/// How tightly an operator binds, from the loosest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    Lowest,
    Or,
    And,
    Comparison,
    Sum,
    Product,
}

pub(super) struct Parsed {
    pub(super) root: Node,
    /// Each name in the text.
    pub(super) names: Vec<Variable>,
    /// The innermost of any chains of comparisons.
    pub(super) chain: Option<Chain>,
}

/// A chain such as `a < b < c`, as byte ranges of the text. The parser associates it to the left,
/// as stored models and datasets need. Chains in a config are rewritten before they get here.
pub(super) struct Chain {
    pub(super) span: Range<usize>,
    /// The operand that the first two comparisons share.
    pub(super) middle: Range<usize>,
}

pub(super) fn parse(text: &str) -> Result<Parsed> {
    let mut parser = Parser { text, rest: text, names: Vec::new(), chain: None, depth: 0 };
    let root = parser.expression(Precedence::Lowest)?;
    parser.expect("")?;
    Ok(Parsed { root, names: parser.names, chain: parser.chain })
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    names: Vec<Variable>,
    chain: Option<Chain>,
    /// The number of open brackets.
    depth: usize,
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '.'
}

/// The length of the word that `text` begins with. A number's exponent may have a sign.
fn word_length(text: &str) -> usize {
    let length = text.find(|c| !is_word(c)).unwrap_or(text.len());
    let (word, rest) = text.split_at(length);
    let is_number = word.starts_with(|c: char| c.is_ascii_digit() || c == '.');
    match rest.strip_prefix(['+', '-']) {
        Some(exponent) if is_number && word.ends_with(['e', 'E']) => {
            length + 1 + exponent.find(|c| !is_word(c)).unwrap_or(exponent.len())
        }
        _ => length,
    }
}

impl<'a> Parser<'a> {
    /// The byte offset of the unread text.
    fn offset(&self) -> usize {
        self.text.len() - self.rest.len()
    }

    /// The next token; empty at the end.
    fn peek(&self) -> &'a str {
        let rest = self.rest.trim_start();
        let length = match rest.chars().next() {
            None => 0,
            Some(first) if is_word(first) => word_length(rest),
            Some('<' | '>' | '=' | '!') if rest[1..].starts_with('=') => 2,
            Some(first) => first.len_utf8(),
        };
        &rest[..length]
    }

    fn take(&mut self) -> &'a str {
        let token = self.peek();
        self.rest = &self.rest.trim_start()[token.len()..];
        token
    }

    fn expect(&mut self, wanted: &str) -> Result<()> {
        match self.take() {
            token if token == wanted => Ok(()),
            token => Err(out_of_place(token)),
        }
    }

    /// Precedence climbing: parses for as long as the operators bind more tightly than `outer`.
    fn expression(&mut self, outer: Precedence) -> Result<Node> {
        let (start, mut compared) = (self.offset(), Vec::new());
        let mut left = self.value()?;
        while let Some((precedence, apply)) = operator(self.peek())
            && precedence > outer
        {
            self.take();
            let from = self.offset();
            let right = self.expression(precedence)?;
            compared.extend((precedence == Precedence::Comparison).then(|| from..self.offset()));

            left = match apply {
                Some(apply) => Node::Binary(apply, [left, right].into()),
                None if precedence == Precedence::Or => {
                    Node::If([left, Node::Number(1.0), truth(right)].into())
                }
                None => Node::If([left, truth(right), Node::Number(0.0)].into()),
            };
        }

        // Looser operators take all that follows them, so this level's comparisons come first.
        if let [middle, .., last] = &compared[..] {
            self.chain.get_or_insert(Chain { span: start..last.end, middle: middle.clone() });
        }
        Ok(left)
    }

    /// `and`, `or` and `not` are names where they cannot be operators: a column may be so named.
    fn value(&mut self) -> Result<Node> {
        let token = self.take();
        let begins_value = self.peek() == "(" || self.peek().starts_with(is_word);

        Ok(match token {
            "+" => self.value()?,
            "-" => Node::Unary(|a| -a, self.value()?.into()),
            "not" if begins_value => {
                Node::Unary(|a| f64::from(a == 0.0), self.expression(Precedence::And)?.into())
            }
            "(" => match <[Node; 1]>::try_from(self.bracketed()?) {
                Ok([inner]) => inner,
                Err(_) => return Err(out_of_place(",")),
            },
            _ if !token.starts_with(is_word) => return Err(out_of_place(token)),
            _ if token.starts_with(|c: char| c.is_numeric() || c == '.') => match token.parse() {
                Ok(number) => Node::Number(number),
                Err(_) => bail!("`{}` is not a number", excerpt(token)),
            },
            _ if self.peek() == "(" => self.call(token)?,
            _ => {
                self.names.push(Variable { name: token.to_owned(), lag: 0, candidate: None });
                Node::Name(self.names.len() - 1)
            }
        })
    }

    /// The values between commas, after an opening bracket and up to its closing one.
    fn bracketed(&mut self) -> Result<Vec<Node>> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            bail!("brackets nest deeper than the limit of {MAX_DEPTH}");
        }

        let mut values = vec![self.expression(Precedence::Lowest)?];
        while self.peek() == "," {
            self.take();
            values.push(self.expression(Precedence::Lowest)?);
        }
        self.depth -= 1;
        self.expect(")").map(|()| values)
    }

    fn call(&mut self, function: &str) -> Result<Node> {
        self.take();
        let first_name = self.names.len();
        let values = self.bracketed()?;

        let unary = |apply, values| {
            exactly(function, values).map(|[value]| Node::Unary(apply, value.into()))
        };
        match function {
            "abs" => unary(f64::abs, values),
            "sqrt" => unary(f64::sqrt, values),
            "log" => unary(f64::ln, values),
            "exp" => unary(f64::exp, values),
            "sign" => unary(|a| f64::from(a > 0.0) - f64::from(a < 0.0), values),
            "min" => Ok(Node::Binary(f64::min, exactly(function, values)?.into())),
            "max" => Ok(Node::Binary(f64::max, exactly(function, values)?.into())),
            "if" => Ok(Node::If(exactly(function, values)?.into())),
            "lag" => {
                let [value, moves] = exactly(function, values)?;
                let Some(moves) = whole_number(&moves, MAX_LAG) else {
                    bail!("`lag` looks back a whole number of moves, from 1 to {MAX_LAG}");
                };
                self.names[first_name..].iter_mut().for_each(|input| input.lag += moves);
                Ok(value)
            }
            "candidate" => {
                let [number, value] = exactly(function, values)?;
                let Some(number) = whole_number(&number, MAX_CANDIDATES) else {
                    bail!("`candidate` takes first a whole number, from 1 to {MAX_CANDIDATES}");
                };
                // An earlier decision keeps the move that was made at it.
                for input in self.names[first_name..].iter_mut().filter(|input| input.lag == 0) {
                    input.candidate.get_or_insert(number);
                }
                Ok(value)
            }
            _ => bail!("there is no function `{}`", excerpt(function)),
        }
    }
}

type Apply = fn(f64, f64) -> f64;

/// `and` and `or` have no function to apply, because they short-circuit.
fn operator(token: &str) -> Option<(Precedence, Option<Apply>)> {
    let (precedence, apply): (_, Apply) = match token {
        "or" => return Some((Precedence::Or, None)),
        "and" => return Some((Precedence::And, None)),
        "==" => (Precedence::Comparison, |a, b| f64::from(a == b)),
        "!=" => (Precedence::Comparison, |a, b| f64::from(a != b)),
        "<=" => (Precedence::Comparison, |a, b| f64::from(a <= b)),
        ">=" => (Precedence::Comparison, |a, b| f64::from(a >= b)),
        "<" => (Precedence::Comparison, |a, b| f64::from(a < b)),
        ">" => (Precedence::Comparison, |a, b| f64::from(a > b)),
        "+" => (Precedence::Sum, |a, b| a + b),
        "-" => (Precedence::Sum, |a, b| a - b),
        "*" => (Precedence::Product, |a, b| a * b),
        "/" => (Precedence::Product, |a, b| a / b),
        "%" => (Precedence::Product, f64::rem_euclid),
        _ => return None,
    };
    Some((precedence, Some(apply)))
}

/// 1 for any value but 0.
fn truth(value: Node) -> Node {
    Node::Unary(|a| f64::from(a != 0.0), value.into())
}

fn exactly<const N: usize>(function: &str, values: Vec<Node>) -> Result<[Node; N]> {
    let wanted = ["one value", "two values", "a condition and two values"][N - 1];
    values.try_into().map_err(|_| Error::new(format!("`{function}` takes {wanted}")))
}

/// The value of a node that is a whole number from 1 to `max`.
fn whole_number(node: &Node, max: usize) -> Option<usize> {
    let &Node::Number(number) = node else { return None };
    (number.fract() == 0.0 && (1.0..=max as f64).contains(&number)).then_some(number as usize)
}

fn out_of_place(token: &str) -> Error {
    Error::new(match token {
        "" => "it ends too early".to_owned(),
        "=" => "there is no operator `=`; `==` compares".to_owned(),
        "&" | "|" | "!" => format!("there is no operator `{token}`; write `and`, `or` or `not`"),
        _ if token.starts_with(is_word) || "(),".contains(token) || operator(token).is_some() => {
            format!("`{}` is out of place", excerpt(token))
        }
        _ => format!("there is no operator `{token}`"),
    })
}
