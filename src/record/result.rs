//! The ways that files state a result, and whether they have been understood.

use crate::text::plural;

/// Black's margin, from `47-17`, `1-0`, `1/2-1/2`, `+30`, `B+30` or `draw`.
pub(super) fn margin(score: &str) -> Option<i8> {
    let score = score.trim_matches(['(', ')', ' ']).replace(['–', '−', ':'], "-").to_lowercase();
    let score = score.replace("b+", "+").replace("w+", "-").replace("draw", "+0");
    let margin = match score.split_once('-') {
        _ if score.starts_with(['+', '-']) => score.parse::<f64>().ok()?,
        Some(("1/2", "1/2") | ("½", "½")) => 0.0,
        Some((black, white)) => {
            return from_discs(black.trim().parse().ok()?, white.trim().parse().ok()?);
        }
        None => return None,
    };
    (margin.abs() <= 64.0).then(|| (margin.abs().ceil() * margin.signum()) as i8)
}

/// The same, where a number without a sign is a margin too.
pub(super) fn bare_margin(score: &str) -> Option<i8> {
    margin(score).or_else(|| margin(&format!("+{score}")))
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

/// How well one file's stated results are understood. Only unfinished games depend on them, but the
/// finished ones show whether they mean what they are taken to.
#[derive(Default)]
pub(super) struct Statements {
    understood: usize,
    contradicted: usize,
    unread: usize,
}

impl Statements {
    pub(super) fn add(&mut self, stated: Option<i8>, has_result: bool, result: Option<i8>) {
        self.understood += usize::from(stated.is_some());
        self.contradicted +=
            usize::from(stated.is_some() && stated.map(i8::signum) != result.map(i8::signum));
        self.unread += usize::from(has_result && result.is_none());
    }

    pub(super) fn doubts(&self, file: &str) -> Vec<String> {
        let mut doubts = Vec::new();
        // A few are losses on time, or slips of the pen.
        if 10 * self.contradicted > self.understood {
            let games = plural(self.contradicted, "game");
            doubts.push(format!(
                "{file}: the board contradicts the stated result of {games}; the board counts, \
                 but the results of \
                 unfinished games may be misread"
            ));
        }

        if self.unread > 0 {
            let games = plural(self.unread, "unfinished game");
            doubts.push(format!(
                "{file}: the result of {games} is not understood; write it as 40-24, 1-0 or +16"
            ));
        }
        doubts
    }
}
