//! The ways in which the games or the split give an answer away. A feature that does is known from
//! its definition. In `leaks` that stands by its name, and each of these by the key to change.

use crate::arena::Keep;
use crate::dataset::{By, Data, GamesSpec, Sides, SplitSpec};
use crate::feature::{FILTER, Label, Question};
use crate::model::Task;
use crate::stats;

/// Among equal players, the colour that wins more takes at most this share of the decisive games.
const FAIR_SHARE: f64 = 0.55;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Leak {
    SplitByRow,
    Ungrouped,
    OneColourKept,
    OneColourWins,
    FilteredByMove,
}

impl Leak {
    const ALL: [Self; 5] = [
        Self::SplitByRow,
        Self::Ungrouped,
        Self::OneColourKept,
        Self::OneColourWins,
        Self::FilteredByMove,
    ];

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|leak| leak.name() == name)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::SplitByRow => "split.by",
            Self::Ungrouped => "table.group",
            Self::OneColourKept => "games.keep",
            Self::OneColourWins => "rows.side",
            Self::FilteredByMove => FILTER,
        }
    }

    pub(crate) fn cause(self) -> &'static str {
        match self {
            Self::SplitByRow | Self::Ungrouped => {
                "the label belongs to a whole game, whose rows are on both sides of the split"
            }
            Self::FilteredByMove => "the decisions are chosen by the move that is to be predicted",
            Self::OneColourKept => {
                "only one colour's wins are kept, and the outcome is just who is to move"
            }
            Self::OneColourWins => {
                "one colour wins most games, and any feature that tells who is to move tells the \
                 outcome"
            }
        }
    }

    pub(crate) fn remedy(self) -> &'static str {
        match self {
            Self::SplitByRow => "Split by game.",
            Self::FilteredByMove => "Filter by the position or the history.",
            Self::Ungrouped => "Set table.group to the column of games.",
            Self::OneColourKept => "Keep both colours' wins.",
            Self::OneColourWins => "Set games.alternate, or take one side's rows with rows.side.",
        }
    }

    /// Those of a `task` on `data`, which comes from `games` or else from a table.
    pub(crate) fn all_in(
        data: &Data,
        task: &Task,
        games: Option<&GamesSpec>,
        split: &SplitSpec,
    ) -> Vec<Self> {
        let is_result = task.label().is_some_and(Label::is_result);
        let of_games = is_result || task.label() == Some(Label::Value) || data.labels_whole_games();
        let by_split = match split.by {
            _ if !of_games || split.test == 0.0 && split.folds.is_none() => None,
            _ if data.has_loose_games() => Some(Self::Ungrouped),
            By::Row => Some(Self::SplitByRow),
            By::Game => None,
        };

        let by_colour = match games.map(|games| games.keep) {
            _ if !is_result || task.rows.side != Sides::Both => None,
            Some(Keep::BlackWins | Keep::WhiteWins) => Some(Self::OneColourKept),
            _ => one_colour_wins(data).then_some(Self::OneColourWins),
        };
        let by_filter =
            data.question().is_some_and(Question::filters_by_answer) && task.rows.teacher.is_none();
        let leaks = [by_split, by_colour, by_filter.then_some(Self::FilteredByMove)];
        leaks.into_iter().flatten().collect()
    }
}

/// Whether one colour's share of the wins is surely above a [fair one](FAIR_SHARE).
fn one_colour_wins(data: &Data) -> bool {
    let results = || data.records().iter().filter_map(|game| game.result);
    let black = results().filter(|&result| result > 0).count();
    let white = results().filter(|&result| result < 0).count();
    stats::surely_exceeds(black.max(white), black + white, FAIR_SHARE)
}
