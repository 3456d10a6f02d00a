//! All that shapes a dataset, and the folders that it hashes to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::settings::unused;
use super::{Extractor, GamesSpec, RowSpec};
use crate::arena::SelfPlay;
use crate::disk::{self, FORMAT};
use crate::error::{Result, ResultExt};
use crate::feature::{Catalog, Definitions};
use crate::game::Rules;
use crate::player::{Context, PlayerSpec};

/// Everything that it takes to make a dataset again.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Recipe {
    /// Games from files have none.
    pub(crate) seed: Option<u64>,
    pub(crate) games: GamesSpec,
    /// Files whose games come last, and are held out for testing.
    #[serde(default, skip_serializing_if = "unused")]
    pub(crate) test_files: Vec<PathBuf>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) rows: Option<RowSpec>,
    #[serde(default, skip_serializing_if = "unused")]
    pub(crate) features: Definitions,
}

impl Recipe {
    pub(super) fn of_games(&self) -> Self {
        Self { rows: None, features: Definitions::new(), ..self.clone() }
    }
}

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
    pub(crate) fn new(mut recipe: Recipe, root: &Path, catalog: &Catalog, context: Context) -> Result<Self> {
        recipe.games.settle().key("games")?;
        let (games, rules) = (&recipe.games, context.rules);
        let mut name = format!("{}-files", rules.name());
        let mut self_play = None;
        if let (Some(black), Some(white)) = (&games.black, &games.white) {
            let players =
                [black.build(context).key("black").key("games")?, white.build(context).key("white").key("games")?];
            let pickers = black
                .picker()
                .zip(white.picker())
                .filter(|_| rules == Rules::Othello && !games.alternate)
                .map(Into::into);
            let (filter, seed) = (games.filter(rules), recipe.seed.unwrap_or_default());
            self_play = Some(SelfPlay { rules, players, pickers, alternate: games.alternate, filter, seed });
            let kind =
                |player: &PlayerSpec| disk::slug(player.to_string().split([':', ',']).next().unwrap_or_default());
            name = format!("{}-{}-{}", rules.name(), kind(black), kind(white));
        }
        let games_hash = crate::paths::identity(&(FORMAT, recipe.of_games()))?;
        let games_folder = root.join(format!("{name}-{}", &games_hash[..16]));
        let (mut folder, mut extractor) = (games_folder.clone(), None);
        if let Some(rows) = &recipe.rows {
            let question = rows.question(catalog, rules, &recipe.features).key("rows")?;
            let hash =
                crate::paths::identity(&(&games_hash, rows, disk::digest(&question.definitions), &question.probe))?;
            folder.push(format!("rows-{}", &hash[..16]));
            recipe.features = question.definitions.clone();
            extractor = Some(Extractor::new(Arc::new(question), rows, context).key("rows")?);
        }
        Ok(Self { recipe, rules, games_folder, folder, extractor, self_play })
    }

    /// Whether the seed gives the same games again, which an outside engine does not promise.
    pub(crate) fn is_regenerable(&self) -> bool {
        let teacher = self.recipe.rows.as_ref().and_then(|rows| rows.teacher.as_ref());
        !self.recipe.games.black.iter().chain(&self.recipe.games.white).chain(teacher).any(PlayerSpec::is_engine)
    }
}
