//! Formats numbers for people, and escapes users' text for terminals and spreadsheets.

/// A whole number with its thousands marked.
pub fn count(n: impl ToString) -> String {
    let digits = n.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// "1 game", "2,000 games".
pub fn plural<N: ToString>(n: N, noun: &str) -> String {
    let n = count(n);
    format!("{n} {noun}{}", if n == "1" { "" } else { "s" })
}

/// "1st", "12th", "23rd".
pub fn ordinal(n: usize) -> String {
    let ending = match (n % 100, n % 10) {
        (11..=13, _) | (_, 0 | 4..) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        _ => "rd",
    };
    format!("{n}{ending}")
}

pub fn bytes(size: f64) -> String {
    let units = [(1e12, "TB"), (1e9, "GB"), (1e6, "MB")];
    let (unit, name) = units.into_iter().find(|(unit, _)| size >= *unit).unwrap_or((1e3, "kB"));
    format!("{:.1} {name}", size / unit)
}

/// Escapes control characters and bidirectional overrides, which could corrupt a terminal.
pub fn escape_controls(text: &str) -> String {
    let is_control =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let escape = |c| if is_control(c) { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(escape).collect()
}

/// Shortens a name to `letters` characters by cutting its middle: names often differ at the ends.
pub fn elide_middle(name: &str, letters: usize) -> String {
    let (length, tail) = (name.chars().count(), letters / 2);
    if length <= letters {
        return name.to_owned();
    }
    let head = name.chars().take(letters.saturating_sub(tail + 1));
    head.chain(['…']).chain(name.chars().skip(length - tail)).collect()
}

/// A cell of CSV. One that a spreadsheet would run as a formula gets a leading apostrophe.
pub fn escape_formula(text: &str) -> String {
    let formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err();
    if formula { format!("'{text}") } else { text.to_owned() }
}

/// One line of CSV, for a file that is written as a stream.
pub fn csv_line<S: AsRef<str>>(cells: impl IntoIterator<Item = S>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    // Writing to memory cannot fail.
    let _ = writer.write_record(cells.into_iter().map(|cell| escape_formula(cell.as_ref())));
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
}

/// Wraps a user's text at `width` columns, with a final newline.
pub fn wrap(text: &str, width: usize) -> String {
    let words: Vec<String> = text.split_whitespace().map(escape_controls).collect();
    let options = textwrap::Options::new(width)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
        .break_words(false);
    textwrap::fill(&words.join(" "), options) + "\n"
}

/// A quantity in any unit, with at least three digits: `12.35`, `0.0123`, `1235`.
pub fn amount(value: f64) -> String {
    amount_beside(value, value)
}

/// Like [`amount`], with as many decimals as `other` would get.
pub fn amount_beside(value: f64, other: f64) -> String {
    let places = match other.abs() {
        0.0 | 1.0..1e3 => 2,
        1e3..1e7 => 0,
        size @ 1e-4..1.0 => 2 + (-size.log10()).ceil() as usize,
        _ => return format!("{value:.2e}"),
    };
    let (sign, digits) = signed_digits(value, places);
    format!("{sign}{digits}")
}

/// The sign and the digits of `value`. A value that rounds to 0 has no sign.
pub fn signed_digits(value: f64, places: usize) -> (&'static str, String) {
    let digits = format!("{:.places$}", value.abs());
    (if value < 0.0 && digits.contains(|c| ('1'..='9').contains(&c)) { "-" } else { "" }, digits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text() {
        assert_eq!(csv_line(["=1+1", "-0.5", "a,\"b\"", "@x"]), "'=1+1,-0.5,\"a,\"\"b\"\"\",'@x\n");
        assert_eq!(escape_controls("a\u{1b}[31m\n"), "a\\u{1b}[31m\\n");
    }
}
