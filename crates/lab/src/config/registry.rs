//! Everything that a config can name: features, learners, and the players that a program added.

use std::path::Path;
use std::sync::Arc;

use fliplab_core::disk::Sandbox;
use fliplab_core::error::{Error, Result, ResultExt};
use fliplab_core::feature::Catalog;
use fliplab_core::game::Rules;
use fliplab_core::player::{
    Context, CustomPlayer, EvalTables, Evaluator, Player, PlayerDefinition, PlayerRegistry,
    PlayerSpec,
};
use fliplab_learn::learn;
use fliplab_learn::model::{FittedModel, ModelKind};
use indexmap::IndexMap;

#[derive(Clone)]
pub struct Registry {
    pub catalog: Catalog,
    pub(crate) kinds: Vec<ModelKind>,
    pub(crate) players: IndexMap<String, CustomPlayer>,
    /// The name and the text of each bundled config.
    pub experiments: &'static [(&'static str, &'static str)],
    /// Limits the files that a config can name.
    pub(crate) sandbox: Sandbox,
    has_own_kind: bool,
}

impl Default for Registry {
    fn default() -> Self {
        Self {
            catalog: Catalog::default(),
            kinds: learn::built_in(),
            players: IndexMap::new(),
            experiments: &[],
            sandbox: Sandbox::default(),
            has_own_kind: false,
        }
    }
}

impl Registry {
    /// Replaces any kind of the same name.
    pub fn add_kind(&mut self, kind: ModelKind) {
        self.kinds.retain(|known| known.name != kind.name);
        self.kinds.push(kind);
        self.has_own_kind = true;
    }

    /// Whether a program has added a feature, a learner or a player.
    pub(crate) fn has_own_code(&self) -> bool {
        self.catalog.has_custom() || self.has_own_kind || !self.players.is_empty()
    }

    /// The text of a bundled config.
    pub fn experiment(&self, name: &str) -> Result<&'static str> {
        let found = self.experiments.iter().find(|(known, _)| *known == name);
        found.map(|&(_, text)| text).ok_or_else(|| {
            Error::unknown("experiment", name, self.experiments.iter().map(|(name, _)| name))
                .cli_help("`fliplab list experiments` shows the bundled ones")
        })
    }

    pub fn has_kind(&self, name: &str) -> bool {
        self.kinds.iter().any(|kind| kind.name == name)
    }

    /// The names of the players that a program has added for this game, but not their parts.
    pub fn own_players(&self, rules: Rules) -> Vec<&str> {
        let is_part = |name: &str| {
            self.players.values().any(|player| match &player.definition {
                PlayerDefinition::Alias(spec) => {
                    spec.parts().any(|it| it.registered_name() == Some(name))
                }
                PlayerDefinition::Built(_) => false,
            })
        };
        let playing = self.players.iter().filter(|(_, it)| it.rules.is_none_or(|own| own == rules));
        playing.map(|(name, _)| name.as_str()).filter(|name| !is_part(name)).collect()
    }

    /// Parses an argument as a player, or else as the path of a model file.
    pub fn player_spec(&self, argument: impl AsRef<Path>) -> Result<PlayerSpec> {
        let path = argument.as_ref();
        let Some(text) = path.to_str() else { return Ok(PlayerSpec::of_model(path)) };

        let name = text.split([':', ',']).next().unwrap_or_default();
        let is_player =
            PlayerSpec::kinds().any(|kind| kind == name) || self.players.contains_key(name);
        let looks_like_path = text.contains(['/', '\\', '.']) && !text.contains(['{', '=']);
        if !is_player && (looks_like_path || path.is_file()) {
            return Ok(PlayerSpec::of_model(path));
        }
        PlayerSpec::parse(text)
    }

    pub(crate) fn load(&self, file: &Path) -> Result<Arc<FittedModel>> {
        FittedModel::load(file, &self.kinds).map(Arc::new)
    }
}

impl PlayerRegistry for Registry {
    fn check_file(&self, file: &Path) -> Result<()> {
        self.sandbox.check(file)
    }

    fn model_player(&self, file: &Path, context: Context) -> Result<Arc<dyn Player>> {
        let player = self.load(file)?.player(&self.catalog, context);
        player.map_err(|error| error.context("this model cannot play")).in_file(file)
    }

    fn model_evaluator(&self, file: &Path, context: Context) -> Result<Arc<dyn Evaluator>> {
        let evaluator = self.load(file)?.evaluator(&self.catalog, context);
        evaluator.map_err(|error| error.context("this model cannot judge positions")).in_file(file)
    }

    fn model_tables(&self, file: &Path) -> Result<Option<Arc<EvalTables>>> {
        let fitted = self.load(file)?;
        let compile =
            |weights| Arc::new(EvalTables::new(&weights).with_unit(fitted.task.rows.unit()));
        Ok(fitted.evaluation_weights(&self.catalog).map(compile))
    }

    fn registered(&self, name: &str) -> Result<&CustomPlayer> {
        self.players.get(name).ok_or_else(|| {
            let known = PlayerSpec::kinds().map(str::to_owned).chain(self.players.keys().cloned());
            Error::unknown("player", name, known).cli_help("`fliplab list players` shows them all")
        })
    }
}
