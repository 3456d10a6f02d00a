//! Finds what a teacher has said about the same games in other datasets, so that it is not asked
//! again under another `count`, `where` or `side`.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use fliplab_core::error::Result;
use fliplab_core::feature::Label;
use fliplab_core::game::Rules;
use fliplab_core::record::GameRecord;
use fliplab_core::{disk, inputs};

use super::manifest::{Manifest, PartFile};
use super::part::{self, GAMES_PER_PART};
use super::recipe::Recipe;
use super::stored::Dataset;
use super::teacher_labels::TeacherLabels;

/// The datasets of teacher labels that may overlap with a new one.
#[derive(Default)]
pub(super) struct EarlierLabels(Vec<LabelSource>);

struct LabelSource {
    games: PathBuf,
    rows: PathBuf,
    /// The parts to look through. If `None`, a game can only be in the part of the same number.
    parts: Option<Range<usize>>,
}

/// Identifies the labels of a recipe's teacher: their kind, and a hash of the teacher and of the
/// settings of its games. `recipe` must name each file by its content.
fn teacher_key(Recipe { seed, games, rows, .. }: &Recipe) -> Option<(Label, String)> {
    let rows = rows.as_ref()?;
    let (teacher, label) =
        (rows.teacher.as_ref()?, rows.label.of_games().ok()?.for_teacher_labels());
    let candidates = (label == Label::Rank).then_some(rows.candidates);
    let self_play = (seed, &games.black, &games.white, games.alternate, games.random_plies);
    Some((
        label,
        disk::digest(&(teacher, label.name(), candidates, games.rules().ok()?, self_play)),
    ))
}

/// Whether a recipe's rows have no features, and teacher labels with the `wanted` key.
fn has_only_labels_for(recipe: &Recipe, wanted: &(Label, String)) -> bool {
    let is_bare = recipe
        .rows
        .as_ref()
        .is_some_and(|rows| rows.features.is_empty() && rows.label.is(wanted.0));
    is_bare && teacher_key(recipe).as_ref() == Some(wanted)
}

impl EarlierLabels {
    /// Looks among the `family` that is being made and, if `stored` is set, in the whole lab.
    pub(super) fn find(dataset: &Dataset, family: &[&Dataset], stored: bool) -> Result<Self> {
        let Some(wanted) = teacher_key(&inputs::by_content(&dataset.recipe)?) else {
            return Ok(Self::default());
        };

        let mut sources = Vec::new();
        for other in family {
            if has_only_labels_for(&inputs::by_content(&other.recipe)?, &wanted) {
                let (games, rows) = (other.games_folder.clone(), other.folder.clone());
                sources.push(LabelSource { games, rows, parts: None });
            }
        }

        let root = dataset.games_folder.parent().filter(|_| stored);
        for games in root.into_iter().flat_map(disk::entries) {
            let source = |rows: PathBuf| {
                let manifest = Manifest::read(&rows.join(Manifest::FILE)).ok()?;
                let parts = dataset.self_play.is_none().then_some(0..manifest.parts.len());
                has_only_labels_for(&manifest.recipe_by_content().ok()?, &wanted)
                    .then(|| LabelSource { games: games.clone(), rows, parts })
            };
            sources.extend(disk::entries(&games).into_iter().filter_map(source));
        }
        sources.retain(|source| source.rows != dataset.folder);
        Ok(Self(sources))
    }

    /// The labels that are known for the `games` of part number `index`.
    pub(super) fn of_part(
        &self,
        label: Label,
        rules: Rules,
        index: usize,
        games: &[GameRecord],
    ) -> TeacherLabels {
        let first = index * GAMES_PER_PART;
        let mut labels = TeacherLabels::partial(label, first..first + games.len());

        for LabelSource { games: games_folder, rows, parts } in &self.0 {
            for part in parts.clone().unwrap_or(index..index + 1) {
                let Some((theirs, known)) = read(label, rules, games_folder, rows, part) else {
                    continue;
                };
                let numbers = HashMap::<_, _>::from_iter(
                    theirs.iter().map(|game| &game.moves).zip(part * GAMES_PER_PART..),
                );
                for (game, record) in (first..).zip(games) {
                    if let Some(&number) = numbers.get(&record.moves) {
                        labels.add(game, &known, number);
                    }
                }
            }
        }
        labels
    }
}

/// The games and the labels of a part, if both are intact and belong together.
fn read(
    label: Label,
    rules: Rules,
    games: &Path,
    rows: &Path,
    index: usize,
) -> Option<(Vec<GameRecord>, TeacherLabels)> {
    let (rows, rows_info) = PartFile::new(rows, true, index).read_if_intact()?;
    let (games, games_info) = PartFile::new(games, false, index).read_if_intact()?;
    rows_info
        .source
        .filter(|source| [games_info.hash.clone(), games_info.hash_with_tags()].contains(source))?;

    let (games, first) = (part::games(&games, rules).ok()?, index * GAMES_PER_PART);
    let labels = TeacherLabels::new(label, first..first + games.len(), [Ok(rows)]).ok()?;
    Some((games, labels))
}
