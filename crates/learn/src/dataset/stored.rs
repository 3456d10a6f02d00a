//! A dataset: its recipe, checked, and the folders that it hashes to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use fliplab_core::arena::SelfPlay;
use fliplab_core::disk::FORMAT;
use fliplab_core::error::{Result, ResultExt};
use fliplab_core::feature::Catalog;
use fliplab_core::game::Rules;
use fliplab_core::player::{Context, PlayerSpec};
use fliplab_core::record::GameRecord;
use fliplab_core::{disk, inputs};
use rayon::prelude::*;

use super::extract::Extractor;
use super::manifest::Manifest;
use super::recipe::Recipe;
use super::tags::GameTags;
use super::{part, upgrade};

/// A recipe that has been checked and is ready to be made.
pub struct Dataset {
    pub recipe: Recipe,
    pub(crate) rules: Rules,
    pub games_folder: PathBuf,
    /// The folder of the rows, or of the games where the recipe has no rows.
    pub folder: PathBuf,
    pub extractor: Option<Extractor>,
    /// The folder of a dataset that is made with this one, and supplies its teacher labels.
    pub teacher_folder: Option<PathBuf>,
    /// Whether the seed gives the same values again, which an outside engine does not promise.
    pub is_regenerable: bool,
    pub self_play: Option<SelfPlay>,
}

impl Dataset {
    /// `root` is the `datasets` folder.
    pub fn new(
        mut recipe: Recipe,
        root: &Path,
        catalog: &Catalog,
        context: Context,
    ) -> Result<Self> {
        recipe.games.normalize().key("games")?;
        let seed = recipe.seed.unwrap_or_default();
        let self_play = recipe.games.self_play(seed, context).key("games")?;

        let (games_hash, name) = games_name(&inputs::by_content(&recipe.of_games())?)?;
        let games_folder = root.join(name);

        let (mut folder, mut extractor) = (games_folder.clone(), None);
        if let Some(rows) = &recipe.rows {
            let encoder = rows.encoder(catalog, context.rules, &recipe.features).key("rows")?;
            let definitions = disk::digest(&inputs::by_content(&encoder.definitions)?);
            let key = (&games_hash, inputs::by_content(rows)?, definitions, encoder.identity());
            let hash = recipe
                .sample_seed
                .map_or_else(|| disk::digest(&key), |seed| disk::digest(&(&key, seed)));
            let hash = upgrade::rows_folder_hash(hash, rows);
            folder.push(format!("rows-{}", &hash[..16]));
            recipe.features = encoder.definitions.clone();
            let unseeded = Extractor::new(Arc::new(encoder), rows, context)?;
            extractor =
                Some(unseeded.seeded(recipe.sample_seed.unwrap_or_default(), &recipe.games));
        }

        let teacher = recipe.rows.as_ref().and_then(|rows| rows.teacher.as_ref());
        let in_features = extractor.iter().flat_map(|extractor| &extractor.feature_context.players);
        let sides = recipe.games.black.iter().chain(&recipe.games.white);
        let mut players = sides.chain(teacher).chain(in_features.map(|player| &player.spec));
        let is_regenerable = !players.any(|player| player.needs_engine(context));
        Ok(Self {
            recipe,
            rules: context.rules,
            games_folder,
            folder,
            extractor,
            teacher_folder: None,
            is_regenerable,
            self_play,
        })
    }

    /// Whether making its rows asks a teacher, and does not only read another dataset's labels.
    pub(super) fn asks_teacher(&self) -> bool {
        self.teacher_folder.is_none() && self.extractor.as_ref().is_some_and(Extractor::has_teacher)
    }

    /// A hash that tells this dataset from another of the same name. A regenerable one needs none.
    pub fn content_hash(&self) -> Option<String> {
        let hash = || disk::digest_file(&self.folder.join(Manifest::FILE)).unwrap_or_default();
        (!self.is_regenerable).then(hash)
    }

    /// The tags of the games of a finished dataset.
    pub(super) fn tags(&self) -> Result<GameTags> {
        if self.self_play.is_some() {
            return Ok(GameTags::default());
        }
        GameTags::of_parts(Manifest::read(&self.games_folder)?.frames(&self.games_folder))
    }

    /// The games of a finished dataset.
    pub(crate) fn games(&self) -> Result<Vec<GameRecord>> {
        let manifest = Manifest::read(&self.games_folder)?;
        let read = |index| part::games(&manifest.frame(&self.games_folder, index)?, self.rules);
        let parts: Vec<_> =
            (0..manifest.parts.len()).into_par_iter().map(read).collect::<Result<_>>()?;
        Ok(parts.into_iter().flatten().collect())
    }
}

/// The hash of the games, and their folder's name. `recipe` must name each file by its content.
pub(super) fn games_name(recipe: &Recipe) -> Result<(String, String)> {
    let (hash, games) = (disk::digest(&(FORMAT, recipe)), &recipe.games);
    let source = match games.black.as_ref().zip(games.white.as_ref()) {
        Some((black, white)) => format!("{}-{}", kind_of(black), kind_of(white)),
        None => "files".to_owned(),
    };
    let name = format!("{}-{source}-{}", games.rules()?.name(), &hash[..16]);
    Ok((hash, name))
}

fn kind_of(player: &PlayerSpec) -> String {
    disk::slug(player.to_string().split([':', ',']).next().unwrap_or_default())
}
