//! What a file says about a game: who played it, where and when, and how strong they were.

use std::borrow::Cow;

use super::game_record::TaggedGame;
use crate::text::{DecimalMark, NumberParser, normalize_name};

/// The tags that CSV stores, under PGN's names.
pub(super) const MAIN_TAGS: [&str; 6] = ["Black", "White", "Event", "Date", "BlackElo", "WhiteElo"];

/// PGN's name of a tag, its name in a config, and what columns call it.
const NAMES: [(&str, &str, &[&str]); 7] = [
    ("Black", "black", &["black", "blackname", "blackplayer", "playerblack", "playersblack"]),
    ("White", "white", &["white", "whitename", "whiteplayer", "playerwhite", "playerswhite"]),
    ("Event", "event", &["event", "eventname", "tournament", "tournamentname"]),
    ("Date", "date", &["date", "gamedate", "utcdate", "created", "createdat"]),
    ("Year", "year", &["year"]),
    (
        "BlackElo",
        "black_rating",
        &["blackelo", "blackrating", "eloblack", "ratingblack", "ratingsblack"],
    ),
    (
        "WhiteElo",
        "white_rating",
        &["whiteelo", "whiterating", "elowhite", "ratingwhite", "ratingswhite"],
    ),
];

fn known(name: &str) -> Option<(&'static str, &'static str)> {
    let by_alias = || {
        let key = name.replace(|c: char| !c.is_alphanumeric(), "").to_lowercase();
        NAMES.iter().find(|(.., aliases)| aliases.contains(&key.as_str()))
    };
    let &(pgn, ours, _) = NAMES.iter().find(|(pgn, ..)| *pgn == name).or_else(by_alias)?;
    Some((pgn, ours))
}

/// PGN's name for the tag that a column holds. An unknown one keeps its own.
pub fn pgn_name(column: &str) -> &str {
    known(column).map_or(column, |(pgn, _)| pgn)
}

/// The name of a tag in configs and datasets, such as `black_rating` for `BlackElo`.
pub fn tag_name(name: &str) -> Cow<'static, str> {
    known(name).map_or_else(|| normalize_name(name).into(), |(_, ours)| ours.into())
}

/// The tags of a game that are features.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TagNumbers {
    pub year: Option<i16>,
    /// Black's and White's.
    pub ratings: [Option<f64>; 2],
}

impl TagNumbers {
    /// `None` if there are none.
    pub fn boxed(self) -> Option<Box<Self>> {
        (self != Self::default()).then(|| Box::new(self))
    }

    pub(super) fn of(tags: &[(String, String)]) -> Self {
        let all = |pgn: &'static str| {
            tags.iter()
                .filter(move |(name, _)| pgn_name(name) == pgn)
                .map(|(_, value)| value.trim())
        };
        Self {
            year: all("Year").chain(all("Date")).find_map(year),
            ratings: ["BlackElo", "WhiteElo"].map(|tag| all(tag).find_map(rating)),
        }
    }
}

/// The year of a date in any order. Old GGF has seconds since 1970, and pandas milliseconds.
fn year(date: &str) -> Option<i16> {
    let of_seconds = |seconds: u64| {
        // Up to 2100, the third of every four years from 1970 is a leap year.
        Some(1970 + i16::try_from((4 * (seconds / 86_400) + 2) / 1461).ok()?)
    };
    // As a count of seconds, a date such as 2004123115 would lie after 2030.
    let has_year_first = |digits: &str| {
        matches!(&digits[..2], "18" | "19" | "20") && &digits[4..6] <= "12" && &digits[6..8] <= "31"
    };
    let of_digits = |digits: &str| match digits.len() {
        4 => digits.parse().ok(),
        8 | 10 | 12 | 14 if has_year_first(digits) => digits[..4].parse().ok(),
        8 => digits[4..].parse().ok(),
        9 | 10 => of_seconds(digits.parse().ok()?),
        11..=13 => of_seconds(digits.parse::<u64>().ok()? / 1000),
        _ => None,
    };
    date.split(|c: char| !c.is_ascii_digit())
        .filter_map(of_digits)
        .find(|year| (1800..2100).contains(year))
}

/// An unrated player has 0 or a word. In `1.850` or `1,850` the mark is that of thousands.
fn rating(text: &str) -> Option<f64> {
    let read = |mark| NumberParser::of(Some(mark), []).parse(text).ok();
    let readings = [DecimalMark::Point, DecimalMark::Comma].into_iter().filter_map(read);
    let is_grouped = text.len() == 5;
    let rating = if is_grouped { readings.reduce(f64::max) } else { readings.reduce(f64::min) };
    rating.filter(|&rating| rating != 0.0)
}

impl TaggedGame {
    /// Each tag that has a value, under its name in configs, and the `year`. PGN's `?` is no value.
    #[doc(hidden)]
    pub fn named_tags(&self) -> Vec<(Cow<'static, str>, Cow<'_, str>)> {
        let year = self.record.numbers.as_ref().and_then(|numbers| numbers.year);
        let mut named = Vec::from_iter(year.map(|year| ("year".into(), year.to_string().into())));
        for (name, value) in &self.tags {
            let name = tag_name(name);
            let has_value = value.contains(|c: char| !c.is_whitespace() && !"?.-".contains(c));
            if has_value && name != "year" && named.iter().all(|(known, _)| *known != name) {
                named.push((name, value.trim().into()));
            }
        }
        named
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_year_is_found_in_any_date() {
        // 1,104,537,600 seconds are the first of 2005, after the 366 days of 2004.
        let dates = ["2004", "2004.??.??", "31/12/2004", "20041231", "1104537599", "1104537599999"];
        assert_eq!(dates.map(year), [Some(2004); 6]);
        let compact = ["2004123115", "200412311530", "20041231153059", "19122004", "12312004"];
        assert_eq!(compact.map(year), [Some(2004); 5]);
        assert_eq!(["1104537600", "????.??.??", "12/31/04"].map(year), [Some(2005), None, None]);
    }

    #[test]
    fn a_rating_may_have_either_mark() {
        assert_eq!(["1850", "1,850", "1.850", "1850.0"].map(rating), [Some(1850.0); 4]);
        assert_eq!(["2196.37", "2196,37"].map(rating), [Some(2196.37); 2]);
        assert_eq!(["0", "?", "5d"].map(rating), [None; 3]);
    }
}
