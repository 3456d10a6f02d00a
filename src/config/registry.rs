//! Everything that a config can name: features, learners, and the players that a program added.

use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;

use crate::error::{Error, Result, ResultExt};
use crate::feature::Catalog;
use crate::learn;
use crate::model::{Fitted, Kind};
use crate::player::{Context, Evaluator, Player, PlayerSpec, Registered, Roster};

#[derive(Clone)]
pub(crate) struct Registry {
    pub(crate) catalog: Catalog,
    pub(crate) kinds: Vec<Kind>,
    pub(crate) players: IndexMap<String, Registered>,
}

impl Default for Registry {
    fn default() -> Self {
        Self { catalog: Catalog::default(), kinds: learn::built_in(), players: IndexMap::new() }
    }
}

impl Registry {
    /// It takes the place of any other of its name.
    pub(crate) fn add_kind(&mut self, kind: Kind) {
        self.kinds.retain(|known| known.name != kind.name);
        self.kinds.push(kind);
    }

    pub(crate) fn has_kind(&self, name: &str) -> bool {
        self.kinds.iter().any(|kind| kind.name == name)
    }

    pub(crate) fn load(&self, file: &Path) -> Result<Arc<Fitted>> {
        Fitted::load(file, &self.kinds).map(Arc::new)
    }
}

impl Roster for Registry {
    fn model_player(&self, file: &Path, context: Context) -> Result<Arc<dyn Player>> {
        let player = self.load(file)?.player(&self.catalog, context);
        player.map_err(|error| error.during("this model cannot play")).in_file(file)
    }

    fn model_evaluator(&self, file: &Path, context: Context) -> Result<Arc<dyn Evaluator>> {
        let evaluator = self.load(file)?.evaluator(&self.catalog, context);
        evaluator.map_err(|error| error.during("this model cannot judge positions")).in_file(file)
    }

    fn registered(&self, name: &str) -> Result<&Registered> {
        self.players.get(name).ok_or_else(|| {
            let known = PlayerSpec::kinds().map(str::to_owned).chain(self.players.keys().cloned());
            Error::unknown("player", name, known).help("`fliplab list players` shows them all")
        })
    }
}
