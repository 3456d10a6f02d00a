//! A dataset: its recipe, checked, and the folders that it hashes to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use polars::prelude::DataFrame;
use rayon::prelude::*;

use super::extract::Extractor;
use super::manifest::Manifest;
use super::part;
use super::recipe::Recipe;
use crate::arena::SelfPlay;
use crate::disk::FORMAT;
use crate::error::{Error, Result, ResultExt};
use crate::feature::Catalog;
use crate::game::Rules;
use crate::player::{Context, PlayerSpec};
use crate::record::Record;
use crate::text::inert;
use crate::{disk, inputs, memory};

/// A recipe that has been checked and is ready to be made.
pub(crate) struct Dataset {
    pub(crate) recipe: Recipe,
    pub(crate) rules: Rules,
    pub(crate) games_folder: PathBuf,
    /// The folder of the rows, or of the games where the recipe has no rows.
    pub(crate) folder: PathBuf,
    pub(crate) extractor: Option<Extractor>,
    pub(super) self_play: Option<SelfPlay>,
}

impl Dataset {
    /// `root` is the `datasets` folder.
    pub(crate) fn new(
        mut recipe: Recipe,
        root: &Path,
        catalog: &Catalog,
        context: Context,
    ) -> Result<Self> {
        recipe.games.settle().key("games")?;
        let self_play = self_play(&recipe, context).key("games")?;

        let games_hash = disk::digest(&(FORMAT, inputs::by_content(&recipe.of_games())?));
        let source = match recipe.games.black.as_ref().zip(recipe.games.white.as_ref()) {
            Some((black, white)) => format!("{}-{}", kind_of(black), kind_of(white)),
            None => "files".to_owned(),
        };
        let games_folder =
            root.join(format!("{}-{source}-{}", context.rules.name(), &games_hash[..16]));

        let (mut folder, mut extractor) = (games_folder.clone(), None);
        if let Some(rows) = &recipe.rows {
            let question = rows.question(catalog, context.rules, &recipe.features).key("rows")?;
            let definitions = disk::digest(&question.definitions);
            let mut hash = disk::digest(&(
                &games_hash,
                inputs::by_content(rows)?,
                definitions,
                &question.probe,
            ));
            if rows.teacher.as_ref().is_some_and(PlayerSpec::is_engine) {
                // Release 0.1's rows of an engine can be neither trusted nor made again.
                hash = disk::digest(&hash);
            }
            folder.push(format!("rows-{}", &hash[..16]));

            recipe.features = question.definitions.clone();
            extractor = Some(Extractor::new(Arc::new(question), rows, context).key("rows")?);
        }
        Ok(Self { recipe, rules: context.rules, games_folder, folder, extractor, self_play })
    }

    /// Whether the seed gives the same values again, which an outside engine does not promise.
    pub(crate) fn is_regenerable(&self) -> bool {
        let Recipe { games, rows, .. } = &self.recipe;
        let teacher = rows.as_ref().and_then(|rows| rows.teacher.as_ref());
        !games.black.iter().chain(&games.white).chain(teacher).any(PlayerSpec::is_engine)
    }

    /// The games of a finished dataset.
    pub(crate) fn games(&self) -> Result<Vec<Record>> {
        let manifest = Manifest::read(&self.games_folder)?;
        memory::ensure(
            (manifest.origin.games * 2 * size_of::<Record>()) as f64,
            "holding the games",
        )?;

        let read = |index| part::games(&manifest.frame(&self.games_folder, index)?, self.rules);
        let parts: Vec<_> =
            (0..manifest.parts.len()).into_par_iter().map(read).collect::<Result<_>>()?;
        Ok(parts.into_iter().flatten().collect())
    }

    /// Writes a finished dataset to a CSV file.
    pub(crate) fn export(&self, path: &Path) -> Result<()> {
        let with_inert_names = |part: Result<DataFrame>| {
            let mut part = part?;
            let names: Vec<String> =
                part.columns().iter().map(|column| inert(column.name())).collect();
            part.set_column_names(&names).map_err(Error::new)?;
            Ok(part)
        };

        disk::write_csv(
            path,
            Manifest::read(&self.folder)?.frames(&self.folder).map(with_inert_names),
        )
    }
}

/// Games from files have none.
fn self_play(recipe: &Recipe, context: Context) -> Result<Option<SelfPlay>> {
    let (games, rules) = (&recipe.games, context.rules);
    let (Some(black), Some(white)) = (&games.black, &games.white) else { return Ok(None) };

    let fits_kernel = rules == Rules::Othello && !games.alternate;
    Ok(Some(SelfPlay {
        rules,
        players: [black.build(context).key("black")?, white.build(context).key("white")?],
        pickers: black.picker().zip(white.picker()).filter(|_| fits_kernel).map(Into::into),
        alternate: games.alternate,
        filter: games.filter(rules),
        seed: recipe.seed.unwrap_or_default(),
    }))
}

fn kind_of(player: &PlayerSpec) -> String {
    disk::slug(player.to_string().split([':', ',']).next().unwrap_or_default())
}
