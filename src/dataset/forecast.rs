//! How large some data will be, foreseen from a small sample of it.

use std::cell::OnceCell;
use std::sync::Arc;

use super::data::Data;
use super::extract::Extractor;
use super::files::sample_files;
use super::interner::{Interner, count_distinct};
use super::manifest::Manifest;
use super::pairs::Pairing;
use super::samples::Samples;
use super::split::{Role, Split};
use super::stored::Dataset;
use crate::arena::SelfPlay;
use crate::error::Result;
use crate::feature::Label;
use crate::game::Rules;
use crate::player::Picker;
use crate::progress::Progress;
use crate::record::Record;

/// Fewer games than this show no trend, and every row of theirs is taken for a new one.
const FEW_GAMES: usize = 16;

/// A close look takes as many games as give so many values, up to so many.
const MOST_VALUES: usize = 4_000_000;
const MOST_GAMES: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Look {
    /// It takes no time, and errs on the large side.
    Glance,
    Close,
}

/// The counts that memory depends on. In a table each row counts as a game.
#[derive(Clone, Copy)]
pub(crate) struct Size {
    pub(crate) rules: Rules,
    pub(crate) games: f64,
    pub(crate) rows: f64,
    /// The distinct rows.
    pub(crate) cases: f64,
    /// Those that differ in more than their label.
    pub(crate) points: f64,
    pub(crate) columns: f64,
    /// What one value takes in memory.
    pub(crate) value_bytes: f64,
    /// The sparse indicators, and those that are set in one row.
    pub(crate) cells: f64,
    pub(crate) active_cells: f64,
    /// The scores that a model gives to a row.
    pub(crate) outputs: f64,
}

impl Size {
    /// The bytes of one copy of the distinct rows.
    pub(crate) fn matrix(self) -> f64 {
        self.cases * (self.value_bytes * self.columns + 8.0)
    }

    /// The same rows, with no value held in a byte.
    pub(crate) fn as_floats(self) -> Self {
        Self { value_bytes: 8.0, ..self }
    }
}

/// How many of a sample's rows differ: among the first quarter of them, the first half, and all.
#[derive(Clone, Copy, Default)]
struct Growth([f64; 3]);

impl Growth {
    /// The odds of the power fall by this share of their last fall. Its pace slackens.
    const PACE: f64 = 0.7;

    /// From a number for each row, given as they first come.
    fn of(numbers: &[u32]) -> Self {
        Self([4, 2, 1].map(|part| count_distinct(&numbers[..numbers.len() / part]).max(1) as f64))
    }

    /// How many differ of `scale` times the rows. That grows as a power of the rows, which stays
    /// near 1 for boards. For a few counts it falls towards 0 with each doubling.
    fn at(self, scale: f64) -> f64 {
        let Self([quarter, half, whole]) = self;
        let [before, mut odds] = [half / quarter, whole / half].map(|factor| {
            let power = factor.log2().clamp(0.001, 0.999);
            power / (1.0 - power)
        });
        let fall = (odds / before).min(1.0).powf(Self::PACE);

        let (mut count, mut doublings) = (whole, scale.log2());
        while doublings > 1.0 {
            odds *= fall;
            (count, doublings) = (count * (odds / (1.0 + odds)).exp2(), doublings - 1.0);
        }
        count * (doublings * odds / (1.0 + odds)).exp2()
    }
}

/// A sample's rows or pairs of moves, counted.
#[derive(Clone, Copy, Default)]
struct Counts {
    rows: f64,
    cases: Growth,
    points: Growth,
    /// Whether the values are bytes, with room for the larger ones that more games may bring.
    are_bytes: bool,
}

impl Counts {
    fn of(samples: &Samples) -> Self {
        let (_, of_case) = Interner::of_points(&samples.values);
        let is_small = |byte: &i8| byte.unsigned_abs() <= 100;
        let of_row = Vec::from_iter(samples.order.iter().map(|&case| of_case[case as usize]));
        Self {
            rows: of_row.len() as f64,
            cases: Growth::of(&samples.order),
            points: Growth::of(&of_row),
            are_bytes: samples.values.bytes().is_some_and(|bytes| bytes.iter().all(is_small)),
        }
    }
}

pub(crate) struct Forecast<'a> {
    sample: &'a Data,
    rules: Rules,
    /// The games that it stands for.
    pub(crate) games: f64,
    /// Of its rows, and of its pairs of moves in each way.
    counts: [OnceCell<Counts>; 4],
}

impl<'a> Forecast<'a> {
    pub(crate) fn new(sample: &'a Data, rules: Rules, games: f64) -> Self {
        Self { sample, rules, games, counts: Default::default() }
    }

    /// That of so many `games`, as rows or else as pairs of moves.
    pub(crate) fn size(&self, games: f64, pairing: Option<Pairing>) -> Size {
        let (sample, columns) = (self.sample, self.sample.columns());
        let counts = *self.counts[pairing.map_or(3, |way| way as usize)].get_or_init(|| {
            let split = Split::whole(sample.len(), Role::Train);
            let samples = match pairing {
                Some(pairing) => Samples::of_pairs(sample, &split, pairing).ok(),
                None => Some(Samples::of(sample, &split)),
            };
            samples.as_ref().map(Counts::of).unwrap_or_default()
        });

        let scale = games / sample.len().max(1) as f64;
        let rows = counts.rows * scale;
        let shows_trend = sample.len() > FEW_GAMES && rows > 0.0;
        let distinct = |growth: Growth| if shows_trend { growth.at(scale).min(rows) } else { rows };
        Size {
            rules: self.rules,
            games,
            rows,
            cases: distinct(counts.cases),
            points: distinct(counts.points),
            columns: pairing.map_or(columns.len(), |way| way.columns(&columns).len()) as f64,
            value_bytes: if counts.are_bytes { 1.0 } else { 8.0 },
            cells: sample.cells() as f64,
            active_cells: sample.spans().iter().map(|span| span.cells.len() as f64).sum(),
            outputs: sample.target().outputs() as f64,
        }
    }
}

impl Dataset {
    /// A sample with the rows of an `extractor`, and the number of games that it stands for. Quick
    /// players and teachers stand in for slow ones.
    pub(crate) fn sample(&self, extractor: &Extractor, look: Look) -> Result<(Data, f64)> {
        let question = &extractor.question;
        let rows_a_game = self.rules.longest() * if question.label == Label::Move { 10 } else { 1 };
        let wanted = match look {
            Look::Glance => FEW_GAMES,
            Look::Close => MOST_VALUES / rows_a_game / (question.columns.len() + 1),
        };
        let (mut games, count) = self.some_games(wanted.clamp(FEW_GAMES, MOST_GAMES))?;
        games.truncate(count.ceil() as usize);

        // What fails here may not in the real games, and if it does, it is reported from there.
        let extractor = extractor.stand_in();
        let sample = Data::of_games(games, &extractor, true);
        Ok((sample.or_else(|_| Data::of_games(Vec::new(), &extractor, true))?, count))
    }

    /// Up to so many games that are like its own, and how many it has or will have.
    pub(super) fn some_games(&self, wanted: usize) -> Result<(Vec<Record>, f64)> {
        let (spec, filter) = (&self.recipe.games, self.recipe.games.filter(self.rules));
        let most = spec.count.map_or(f64::INFINITY, |count| count as f64);
        if let Some(own) = &self.self_play {
            let random = (self.rules == Rules::Othello).then_some([Picker::Random; 2]);
            let stand_in = SelfPlay::of(Arc::new(Picker::Random), self.rules, 0);
            let stand_in = SelfPlay { pickers: own.pickers.or(random), ..stand_in };
            return Ok((stand_in.part(0, wanted, &Progress::default())?.0, most));
        }

        let (mut games, in_files) = sample_files(&spec.files);
        let read = games.len().max(1) as f64;
        games.retain(|game| filter.accepts(game.result, game.moves.len()));

        let (kept, held_out) = (games.len() as f64 / read, sample_files(&self.recipe.test_files).1);
        let stored =
            Manifest::finished(&self.games_folder).map(|stored| stored.origin.games as f64);
        games.truncate(wanted);
        Ok((games, stored.unwrap_or((kept * in_files).min(most) + kept * held_out)))
    }
}
