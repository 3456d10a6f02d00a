//! The ways that files state a result, and whether they have been understood.

use super::game_record::TaggedGame;
use crate::text::plural;

const WAYS_TO_WIN: [&str; 7] = ["", "r", "resign", "t", "time", "f", "forfeit"];

const NO_RESULT: [&str; 6] = ["void", "unknown", "unfinished", "none", "null", "na"];

/// Whether a field for the result has one, understood or not. `?` and SGF's `Void` are none.
pub(super) fn is_stated(value: &str) -> bool {
    let word = value.replace(|c: char| !c.is_alphanumeric(), "").to_lowercase();
    !word.is_empty() && !NO_RESULT.contains(&word.as_str())
}

/// Black's margin, from `47-17`, `1-0`, `1/2-1/2`, `+30`, `B+30` or `draw`.
pub(super) fn margin(score: &str) -> Option<i8> {
    let score = score.trim_matches(['(', ')', ' ']).replace(['–', '−', ':'], "-").to_lowercase();
    if !is_stated(&score) {
        return None;
    }
    let score = score.replace("b+", "+").replace("w+", "-").replace("draw", "+0");
    let margin = match score.split_once('-') {
        // SGF's wins without a score, by resignation, on time and by forfeit.
        _ if score.strip_prefix(['+', '-']).is_some_and(|why| WAYS_TO_WIN.contains(&why)) => {
            return Some(if score.starts_with('+') { 1 } else { -1 });
        }
        _ if score.starts_with(['+', '-']) => score.parse::<f64>().ok()?,
        Some(("1/2", "1/2") | ("½", "½")) => 0.0,
        Some((black, white)) => {
            return from_discs(black.trim().parse().ok()?, white.trim().parse().ok()?);
        }
        None => return None,
    };
    (margin.abs() <= 64.0).then(|| (margin.abs().ceil() * margin.signum()) as i8)
}

/// Like [`margin`], but a number without a sign is a margin too.
pub(super) fn bare_margin(score: &str) -> Option<i8> {
    let is_number = score.starts_with(|c: char| c.is_ascii_digit());
    margin(score).or_else(|| margin(&format!("+{score}")).filter(|_| is_number))
}

/// Black's margin from the `words` after a game, and whether they seem to give one at all.
pub(super) fn after_moves(words: &[&str]) -> (Option<i8>, bool) {
    let text = words.join(" ").to_lowercase().replace(" - ", "-");
    let words = Vec::from_iter(text.split(' '));
    let mut margins = words.iter().filter_map(|word| margin(word));
    let first = margins.next();

    let of_colour = (0..words.len()).find_map(|at| {
        let colour = ["white", "black"].iter().position(|&colour| colour == words[at])?;
        let (sign, rest) = (2 * colour as i8 - 1, &words[at + 1..]);
        let lead = || rest.iter().find_map(|word| bare_margin(word)).map_or(1, i8::abs);
        match *rest.first()? {
            "wins" | "won" | "win" => Some(sign * lead()),
            "resigns" | "resigned" | "loses" | "lost" => Some(-sign * lead()),
            signed if signed.starts_with(['+', '-']) => Some(sign * margin(signed)?),
            _ => None,
        }
    });
    // Of two that differ, one may be a date.
    let unrivalled = first.filter(|&first| margins.all(|other| other.signum() == first.signum()));
    (of_colour.or(unrivalled), first.is_some() || words[0].parse::<f64>().is_ok())
}

/// Black's margin from both sides' discs; `0-0` says that there is no result.
pub(super) fn from_discs(black: u8, white: u8) -> Option<i8> {
    (1..=64).contains(&black.saturating_add(white)).then(|| black as i8 - white as i8)
}

/// The reverse of [`from_discs`]. An odd margin cannot come from 64 discs, so it is written as
/// `1-0` is.
pub(super) fn to_discs(margin: Option<i8>) -> (i8, i8) {
    match margin {
        Some(margin) if margin % 2 == 0 => (32 + margin / 2, 32 - margin / 2),
        Some(margin) => (margin.max(0), (-margin).max(0)),
        None => (0, 0),
    }
}

/// What the columns of a row, or the keys of an object, say of the result.
#[derive(Default)]
pub(super) struct ResultFields {
    margin: Option<i8>,
    /// The sign of the margin, from a field that says no more.
    winner: Option<i8>,
    /// Black's and White's.
    discs: [Option<u8>; 2],
    /// Whether any of them seems to state a result.
    pub(super) has_any: bool,
}

impl ResultFields {
    /// Records a field if it bears on the result. Returns whether it is only that, and so no tag.
    pub(super) fn take(&mut self, name: &str, value: &str) -> bool {
        let letters = name.chars().filter(char::is_ascii_alphabetic);
        let name: String = letters.map(|letter| letter.to_ascii_lowercase()).collect();
        let colour = ["black", "white"].iter().position(|colour| name.contains(colour));
        let rest = ["black", "white", "final"]
            .iter()
            .fold(name.clone(), |rest, word| rest.replace(word, ""));
        let is_count = ["score", "discs", "disks", "stones", "count", "points", "pieces"]
            .contains(&&*rest)
            || rest.is_empty() && name.contains("final");

        let stated = match (rest.trim_end_matches('s'), colour) {
            ("result" | "winner" | "outcome", None) => in_words(value, rest.starts_with("winner")),
            // A bare number may be a margin or Black's discs.
            ("score", None) => margin(value),
            ("margin" | "lead", Some(colour)) => {
                bare_margin(value).map(|lead| [lead, -lead][colour])
            }
            ("won" | "win", Some(colour)) => {
                ["true", "1", "yes"].contains(&&*value.to_lowercase()).then_some([1, -1][colour])
            }
            (_, Some(colour)) if is_count => {
                self.discs[colour] =
                    value.trim_end_matches(".0").parse().ok().filter(|&discs| discs <= 64);
                None
            }
            _ if RESULT_WORDS.iter().any(|word| name.contains(word)) => None,
            _ => return false,
        };
        self.has_any |= is_stated(value);
        let known = if stated.is_some_and(|margin| margin.abs() <= 1) {
            &mut self.winner
        } else {
            &mut self.margin
        };
        *known = known.or(stated);
        colour.is_none() && RESULT_NAMES.contains(&rest.trim_end_matches('s'))
    }

    /// Where only one side's discs are given, the other has the rest. The winner need not have more
    /// discs, as after a loss on time.
    pub(super) fn margin(&self) -> Option<i8> {
        let by_discs = || match self.discs {
            [Some(black), white] => from_discs(black, white.unwrap_or(64 - black)),
            [None, white] => from_discs(64 - white?, white?),
        };
        let agrees = |margin: &i8| self.winner.is_none_or(|winner| winner == margin.signum());
        self.margin.or_else(by_discs).filter(agrees).or(self.winner)
    }
}

/// The names of a field that holds the result and nothing else.
const RESULT_NAMES: [&str; 3] = ["result", "winner", "outcome"];

/// A field with one of these words in its name may state a result.
const RESULT_WORDS: [&str; 8] =
    ["result", "winner", "outcome", "margin", "score", "discs", "disks", "stones"];

fn in_words(value: &str, names_winner: bool) -> Option<i8> {
    match value.to_lowercase().trim_end_matches(" wins") {
        "black" | "b" => Some(1),
        "white" | "w" => Some(-1),
        "0.5" | "0,5" => Some(0),
        _ => bare_margin(value).filter(|margin| !names_winner || margin.abs() <= 1),
    }
}

/// Counts how well one file's stated results are understood. Only unfinished games depend on them,
/// but the finished ones show whether they are being read correctly.
#[derive(Default)]
pub(super) struct ResultAudit {
    understood: usize,
    contradicted: usize,
    unread: usize,
}

impl ResultAudit {
    pub(super) fn add(&mut self, stated: Option<i8>, has_result: bool, game: &TaggedGame) {
        let result = game.record.result;
        self.understood += usize::from(stated.is_some());
        self.contradicted +=
            usize::from(stated.zip(result).is_some_and(|(a, b)| a.signum() != b.signum()));
        self.unread += usize::from(has_result && result.is_none());
    }

    pub(super) fn warnings(&self, file: &str) -> Vec<String> {
        let mut warnings = Vec::new();
        // A few contradictions are normal: losses on time, or typos.
        if 10 * self.contradicted > self.understood {
            let games = plural(self.contradicted, "game");
            warnings.push(format!(
                "{file}: the board contradicts the stated result of {games}; the board counts, \
                 but the results of unfinished games may be misread"
            ));
        }

        if self.unread > 0 {
            let games = plural(self.unread, "unfinished game");
            warnings.push(format!(
                "{file}: the result of {games} is not understood; write it as 40-24, 1-0 or +16"
            ));
        }
        warnings
    }
}
