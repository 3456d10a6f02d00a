//! Syntax errors of TOML in a beginner's words, at the place where the text has to be mended.

use fliplab_core::error::{Error, excerpt};
use toml::de::{DeTable, DeValue};
use toml_parser::Source;
use toml_parser::lexer::{Token, TokenKind};

/// The most lines of an unclosed list that are tried as its last.
const MAX_LIST_LINES: usize = 40;

pub(super) struct SyntaxError {
    pub(super) offset: usize,
    pub(super) error: Error,
}

impl SyntaxError {
    /// Explains why `text` gave the parser's `error`.
    pub(super) fn new(text: &str, error: &toml::de::Error) -> Self {
        let span = error.span().unwrap_or_default();
        let tokens = Vec::from_iter(Source::new(text).lex());
        let fault = Fault { text, tokens, offset: span.start };

        let message = error.message().trim();
        let is_repeated = message.starts_with("duplicate") || message.starts_with("cannot extend");
        let explained = fault.unclosed_quote().or_else(|| fault.unclosed_bracket());
        let explained =
            explained.or_else(|| if is_repeated { fault.repeated_key(span) } else { None });
        explained.or_else(|| fault.bare_value()).unwrap_or_else(|| fault.reworded(message))
    }

    fn at(offset: usize, cause: &str, help: &str) -> Self {
        Self { offset, error: Error::new(cause).help(help) }
    }
}

/// A text, and the offset at which the parser gave up.
struct Fault<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    offset: usize,
}

impl Fault<'_> {
    fn text_of(&self, token: &Token) -> &str {
        &self.text[token.span().start()..token.span().end()]
    }

    fn line_of(&self, offset: usize) -> usize {
        self.text[..offset].matches('\n').count() + 1
    }

    /// This check comes first, because an unclosed string hides the brackets on its line.
    fn unclosed_quote(&self) -> Option<SyntaxError> {
        let missing_quote = |token: &Token| {
            let quote = match token.kind() {
                TokenKind::BasicString => "\"",
                TokenKind::LiteralString => "'",
                TokenKind::MlBasicString => "\"\"\"",
                TokenKind::MlLiteralString => "'''",
                _ => return None,
            };
            let is_closed = self.text_of(token)[quote.len()..].ends_with(quote);
            (!is_closed).then_some((token.span().start(), quote))
        };
        let (start, quote) = self.tokens.iter().find_map(missing_quote)?;
        let help = format!("a text needs `{quote}` at both ends");
        (self.line_of(start) <= self.line_of(self.offset))
            .then(|| SyntaxError::at(start, "a quote is missing on this line", &help))
    }

    fn unclosed_bracket(&self) -> Option<SyntaxError> {
        let mut open: Vec<(usize, &str)> = Vec::new();
        for (nth, token) in self.tokens.iter().enumerate() {
            match self.text_of(token) {
                "[" => open.push((nth, "]")),
                "{" => open.push((nth, "}")),
                closer @ ("]" | "}") if open.last().is_some_and(|last| last.1 == closer) => {
                    open.pop();
                }
                "]" | "}" => break,
                _ => {}
            }
        }

        let (nth, closer) = open.pop()?;
        let opener = &self.tokens[nth];
        let start = Some(opener.span().start()).filter(|&start| start <= self.offset)?;
        let cause = format!(
            "the `{}` on line {} is never closed",
            self.text_of(opener),
            self.line_of(start)
        );
        let place = self.place_to_close(nth, closer).unwrap_or(start);
        Some(SyntaxError::at(place, &cause, &format!("close the bracket with `{closer}`")))
    }

    /// The first end of a line after the `nth` token at which `closer` would mend the text.
    fn place_to_close(&self, nth: usize, closer: &str) -> Option<usize> {
        let is_code =
            |token: &&Token| !matches!(token.kind(), TokenKind::Whitespace | TokenKind::Comment);
        let lines = self.tokens[nth..].split(|token| token.kind() == TokenKind::Newline);
        let last_tokens = lines.take(MAX_LIST_LINES).filter_map(|line| line.iter().rfind(is_code));

        // In a list of lists, the bracket may be missing before a comma.
        let mut places = last_tokens.flat_map(|last| [last.span().end(), last.span().start()]);
        places.find(|&place| {
            let (before, after) = self.text.split_at(place);
            DeTable::parse(&[before, closer, after].concat()).is_ok()
        })
    }

    /// The parser does not say where a key was first set. So this renames the second key, parses
    /// again, and looks for the first in the table that has the new name.
    fn repeated_key(&self, span: std::ops::Range<usize>) -> Option<SyntaxError> {
        const STAND_IN: &str = "the-key-that-is-repeated";
        fn beside_stand_in(value: &DeValue, key: &str) -> Option<usize> {
            match value {
                DeValue::Table(table) if table.contains_key(STAND_IN) => {
                    Some(table.get_key_value(key)?.0.span().start)
                }
                DeValue::Table(table) => {
                    table.values().find_map(|item| beside_stand_in(item.get_ref(), key))
                }
                DeValue::Array(items) => {
                    items.iter().find_map(|item| beside_stand_in(item.get_ref(), key))
                }
                _ => None,
            }
        }

        let key = self.text.get(span.clone())?.trim_matches(['"', '\'']);
        let renamed = [&self.text[..span.start], STAND_IN, &self.text[span.end..]].concat();
        let (table, _) = DeTable::parse_recoverable(&renamed);
        let first = beside_stand_in(&DeValue::Table(table.into_inner()), key)?;

        let line = self.line_of(first.min(span.start));
        let cause = format!("`{}` is already set on line {line}", excerpt(key));
        Some(SyntaxError::at(span.start, &cause, "set it once: make the change on that line"))
    }

    /// A value without quotes that is no number of TOML's, or no value at all.
    fn bare_value(&self) -> Option<SyntaxError> {
        let (start, value) = self.bare_text()?;
        let explain = |cause: &str, help: &str| Some(SyntaxError::at(start, cause, help));
        let shown = excerpt(value);

        if value.is_empty() {
            explain("the value is missing", "write it after the `=`, on the same line")
        } else if value.starts_with(['“', '”', '„', '‘', '’']) {
            explain("these quotes are curly", "use straight quotes")
        } else if value.starts_with('=') {
            explain("there are two `=`", "write only one")
        } else if value.starts_with('(') {
            explain("a list has square brackets", "write `[` and `]`")
        } else if ["none", "null"].contains(&&*value.to_lowercase()) {
            explain(&format!("there is no value `{shown}`"), "leave the key out, for its default")
        } else if value.contains('"') {
            explain("a quote is missing on this line", "a text needs `\"` at both ends")
        } else if let Some(meant) = as_number_or_boolean(value) {
            explain(&format!("`{shown}` cannot be read"), &format!("write {meant}"))
        } else {
            explain(&format!("`{shown}` is not in quotes"), &format!("put it in quotes: {shown:?}"))
        }
    }

    /// The unquoted value at the fault, with its offset. In brackets it ends at a comma, and
    /// elsewhere with its line.
    fn bare_text(&self) -> Option<(usize, &str)> {
        let (mut brackets, mut value) = (Vec::new(), None::<usize>);
        for token in &self.tokens {
            let (kind, span) = (token.kind(), token.span());
            let ends_value = match kind {
                TokenKind::Atom | TokenKind::Dot | TokenKind::Whitespace => false,
                TokenKind::Comma | TokenKind::Equals => !brackets.is_empty() || value.is_none(),
                _ => true,
            };
            if !ends_value {
                continue;
            }

            if let Some(start) = value.filter(|_| span.start() >= self.offset) {
                let text = &self.text[start..span.start()];
                let is_bare = match text.trim() {
                    "" => brackets.is_empty() && is_line_end(kind),
                    text => kind != TokenKind::Equals && text.parse::<toml::Value>().is_err(),
                };
                let indent = text.len() - text.trim_start().len();
                return (is_bare && start <= self.offset).then(|| (start + indent, text.trim()));
            }

            // A `[` where no value is due opens a header.
            match kind {
                TokenKind::LeftSquareBracket if value.is_some() => brackets.push(kind),
                TokenKind::LeftCurlyBracket => brackets.push(kind),
                TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => _ = brackets.pop(),
                _ => {}
            }
            let is_in_list = brackets.last() == Some(&TokenKind::LeftSquareBracket);
            value = (is_in_list || kind == TokenKind::Equals).then_some(span.end());
        }
        None
    }

    fn reworded(&self, message: &str) -> SyntaxError {
        let has = |words: &str| message.contains(words);
        let line = self.text.lines().nth(self.line_of(self.offset) - 1).unwrap_or_default();
        let rest = self.text.get(self.offset..).unwrap_or_default();
        let is_header = line.trim_start().starts_with('[') && !line.contains(['=', ',']);

        let (cause, help) = if line.contains('\u{a0}') {
            ("this line has a no-break space", "type its spaces anew")
        } else if is_header && has("unclosed table") {
            ("a name has a space", "write it with `-`, or put it in quotes")
        } else if has("expected `,`") {
            ("a comma is missing", "put one between any two items")
        } else if line.matches(']').count() > line.matches('[').count() {
            ("a `]` closes nothing", "add the `[` that opens it, or delete it")
        } else if has("key with no value") || has("missing assignment") {
            ("a `=` is missing", "write `key = value`, or begin a comment with `#`")
        } else if has("unexpected key or value") && rest.starts_with(',') {
            ("a comma follows the value", "delete it, or put a list between `[` and `]`")
        } else if has("unexpected key or value") {
            let help = "give each key its own line, and write a quote within a text as `\\\"`";
            ("the line goes on after its value", help)
        } else if has("escape") || has("unicode") {
            ("`\\` has a special meaning between double quotes", "write a path with `/`")
        } else {
            return SyntaxError { offset: self.offset, error: Error::new(message) };
        };
        SyntaxError::at(self.offset, cause, help)
    }
}

fn is_line_end(kind: TokenKind) -> bool {
    matches!(kind, TokenKind::Newline | TokenKind::Comment | TokenKind::Eof)
}

/// How TOML writes what `text` seems to mean.
fn as_number_or_boolean(text: &str) -> Option<String> {
    let text = text.trim_end_matches([',', ';']).to_lowercase();
    let groups = Vec::from_iter(text.split([',', ' ']));
    let has_thousands = !text.starts_with('0') && groups[1..].iter().all(|group| group.len() == 3);
    let number = if has_thousands { groups.concat() } else { text.replace(',', ".") };

    let (digits, divisor) = number.strip_suffix('%').map_or((&*number, 1.0), |it| (it, 100.0));
    match digits.parse::<f64>() {
        Ok(number) => number.is_finite().then(|| (number / divisor).to_string()),
        Err(_) => match digits {
            "true" | "yes" | "on" => Some("true".into()),
            "false" | "no" | "off" => Some("false".into()),
            _ => Some((digits.strip_suffix('k')?.parse::<f64>().ok()? * 1000.0).to_string()),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::super::source::STARTER;
    use super::*;

    /// The line that is marked, and the message.
    fn explained(text: &str) -> (usize, String) {
        let parsed = toml::from_str::<toml::Table>(text);
        let SyntaxError { offset, error } = SyntaxError::new(text, &parsed.expect_err(text));
        (text[..offset].matches('\n').count() + 1, error.to_string())
    }

    #[test]
    fn each_slip_is_named_with_its_remedy() {
        for (text, line, words) in [
            ("[games]\nwhite = top3", 2, "put it in quotes: \"top3\""),
            ("a = search:2,exact=6 # deep", 1, "quotes: \"search:2,exact=6\""),
            ("a = Does it work?", 1, "quotes: \"Does it work?\""),
            ("a = [\n  \"x\",\n  turn,\n]", 3, "quotes: \"turn\""),
            ("a = { b = 1, c = games.txt }", 1, "quotes: \"games.txt\""),
            ("a = 1\ntest = .3", 2, "write 0.3"),
            ("a = [1, -.5]", 1, "write -0.5"),
            ("a = 3.", 1, "write 3"),
            ("a = 0,3", 1, "write 0.3"),
            ("a = 30%", 1, "write 0.3"),
            ("a = 10,000", 1, "write 10000"),
            ("a = 10 000", 1, "write 10000"),
            ("a = True", 1, "write true"),
            ("a = “top3”", 1, "straight quotes"),
            ("a =\nb = 1", 1, "the value is missing"),
            ("a = [\"x, \"y\"]\nb = 1", 1, "a quote is missing"),
            ("a = 'C:'\nb = \"C:\\data\"", 2, "write a path with `/`"),
            ("a = [\"x\" \"y\"]", 1, "a comma is missing"),
            ("a = { b = 1 c = 2 }", 1, "a comma is missing"),
            ("a: 1", 1, "a `=` is missing"),
            ("a = [1]]", 1, "a `]` closes nothing"),
            ("a = \"x\", \"y\"]", 1, "a `]` closes nothing"),
            ("a = 1\nsplit]", 2, "a `]` closes nothing"),
            ("a = \"x\", \"y\"", 1, "put a list between"),
            ("a = (\"x\", \"y\")", 1, "square brackets"),
            ("a = \"the \"best\" one\"", 1, "a quote within a text"),
            ("a = { b: 1 }", 1, "a `=` is missing"),
            ("a == 1", 1, "write only one"),
            ("a = 5k", 1, "write 5000"),
            ("a = yes", 1, "write true"),
            ("a = None", 1, "leave the key out"),
            ("a\u{a0}= 1", 1, "no-break space"),
            ("[variants.my squares]", 1, "a name has a space"),
            ("[a]\nb = 1\n[c]\nb = 1\nd = 1\nb = 2", 6, "`b` is already set on line 4"),
            ("[a]\n[b]\n[a]", 3, "`a` is already set on line 1"),
            ("models = { tree = {} }\n[models.knn]", 2, "`models` is already set on line 1"),
            ("a = [\n  1,\n  2,\n\nb = 1", 3, "the `[` on line 1 is never closed"),
            ("a = [\n  [1, 2,\n  [3],\n]", 2, "close the bracket"),
            ("a = { b = [1, 2 }\nc = 1", 1, "close the bracket with `]`"),
        ] {
            let (marked, message) = explained(text);
            assert!(marked == line && message.contains(words), "{text}\n{marked}: {message}");
        }
    }

    #[test]
    fn a_deleted_bracket_is_missed_on_its_own_line() {
        for (number, line) in (1..).zip(STARTER.lines()) {
            let start = line.as_ptr().addr() - STARTER.as_ptr().addr();
            let code = line.split('#').next().unwrap();
            for (column, _) in code.match_indices([']', '}']) {
                let mut text = STARTER.to_owned();
                text.remove(start + column);
                let (marked, message) = explained(&text);
                assert!(marked == number && message.contains("close the bracket"), "{line}");
            }
        }
    }

    #[test]
    fn no_damage_to_a_config_makes_the_explanation_panic() {
        let mut rng = fliplab_core::rng::Rng::new(1, 0);
        let marks = Vec::from_iter("\"'[]{}=,.#\\\n é“".chars());
        let mut errors = 0;
        for _ in 0..2000 {
            let mut text = Vec::from_iter(STARTER.chars());
            for _ in 0..3 {
                let (at, mark) = (rng.draw() as usize, rng.draw() as usize);
                text[at % STARTER.len()] = marks[mark % marks.len()];
            }
            let text = String::from_iter(text);
            if toml::from_str::<toml::Table>(&text).is_err() {
                assert!(explained(&text).0 <= text.lines().count() + 1);
                errors += 1;
            }
        }
        assert!(errors > 1000);
    }
}
