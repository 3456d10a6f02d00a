//! The ways in which an experiment gives its answer away. A list of leaks names a leaking feature
//! by its name, and any other cause by the config key to change.

use fliplab_core::arena::Keep;
use fliplab_core::error::Result;
use fliplab_core::feature::{FILTER, Label};
use fliplab_core::progress::Progress;
use fliplab_core::stats;

use super::same_game::games_cross_split;
use super::teacher_leak::{features_of_the_teacher, filter_sees_the_label};
use crate::dataset::{Data, GamesSpec, Role, Sides, Split};
use crate::model::Task;

/// Among equal players, the colour that wins more takes at most this share of the decisive games.
const MAX_EVEN_SHARE: f64 = 0.55;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Leak {
    SplitByRow,
    Ungrouped,
    UngroupedPositions,
    OneColourKept,
    OneColourWins,
    FilteredByMove,
    AboveCeiling,
}

impl Leak {
    const ALL: [Self; 7] = [
        Self::SplitByRow,
        Self::Ungrouped,
        Self::UngroupedPositions,
        Self::OneColourKept,
        Self::OneColourWins,
        Self::FilteredByMove,
        Self::AboveCeiling,
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|leak| leak.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::SplitByRow => "split.by",
            Self::Ungrouped => "table.group",
            Self::UngroupedPositions => "split.test_files",
            Self::OneColourKept => "games.keep",
            Self::OneColourWins => "rows.side",
            Self::FilteredByMove => FILTER,
            Self::AboveCeiling => "ceiling",
        }
    }

    pub fn cause(self) -> &'static str {
        match self {
            Self::Ungrouped | Self::UngroupedPositions => {
                "positions of one game, whose labels are much alike, are on both sides of the split"
            }
            Self::SplitByRow => {
                "the label belongs to a whole game, whose rows are on both sides of the split"
            }
            Self::FilteredByMove => "the decisions are chosen by the move that is to be predicted",
            Self::AboveCeiling => "a model is surely better than the ceiling",
            Self::OneColourKept => {
                "only one colour's wins are kept, and the outcome is just who is to move"
            }
            Self::OneColourWins => {
                "one colour wins most games, and any feature that tells who is to move tells the \
                 outcome"
            }
        }
    }

    pub fn remedy(self) -> &'static str {
        match self {
            Self::SplitByRow => "Split by game.",
            Self::FilteredByMove => "Filter by the position or the history.",
            Self::AboveCeiling => "Look for a feature that knows the move or the result.",
            Self::Ungrouped => "Set table.group to the column of games.",
            Self::UngroupedPositions => "Hold out a file of other games with split.test_files.",
            Self::OneColourKept => "Keep both colours' wins.",
            Self::OneColourWins => "Set games.alternate, or take one side's rows with rows.side.",
        }
    }
}

/// The leaks of `task` on `data` with these `splits`. `games` is the source of the data, if any.
pub fn find_leaks(
    data: &Data,
    task: &Task,
    games: Option<&GamesSpec>,
    splits: &[Split],
    progress: &Progress,
) -> Result<Vec<String>> {
    let is_result = task.label().is_some_and(Label::is_result);
    let is_per_game = is_result || task.label() == Some(Label::Value) || data.labels_whole_games();
    let is_move = task.rows.label.of_games().is_ok_and(Label::is_move);
    let by_split = if is_per_game && splits[0].is_by_row() {
        splits[0].games(Role::Test).next().map(|_| Leak::SplitByRow)
    } else if !is_move && games_cross_split(data, splits, progress)? {
        Some(if data.is_table() { Leak::Ungrouped } else { Leak::UngroupedPositions })
    } else {
        None
    };

    let by_colour = match games.map(|games| games.keep) {
        _ if !is_result || task.rows.side != Sides::Both => None,
        Some(Keep::BlackWins | Keep::WhiteWins) => Some(Leak::OneColourKept),
        _ => one_colour_wins(data).then_some(Leak::OneColourWins),
    };
    let teacher = task.rows.teacher.as_ref();
    let by_filter = filter_sees_the_label(data, teacher.is_some())?.then_some(Leak::FilteredByMove);

    let features = task.leaks.iter().cloned().chain(features_of_the_teacher(data, teacher)?);
    let keys = [by_split, by_colour, by_filter].into_iter().flatten();
    Ok(features.chain(keys.map(|leak| leak.name().into())).collect())
}

/// Whether one colour's share of the wins is significantly above [`MAX_EVEN_SHARE`].
fn one_colour_wins(data: &Data) -> bool {
    let results = || data.records().iter().filter_map(|game| game.result);
    let black = results().filter(|&result| result > 0).count();
    let white = results().filter(|&result| result < 0).count();
    stats::significantly_exceeds(black.max(white), black + white, MAX_EVEN_SHARE)
}
