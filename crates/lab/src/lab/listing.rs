//! Describes what a config can name.

use fliplab_core::feature::{Feature, Reads};
use fliplab_core::player::PLAYERS;
use fliplab_core::record::{FORMATS, Format};
use fliplab_learn::model::ModelKind;
use serde::Serialize;
use serde_json::Value;

use super::state::Lab;

#[derive(Clone, Copy, PartialEq)]
pub enum Topic {
    Experiments,
    Features,
    Models,
    Players,
    Formats,
}

#[derive(Default, Serialize)]
pub struct ListItem {
    pub name: String,
    pub about: String,
    /// For a feature: whether it can be measured after the move too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub has_after: Option<bool>,
    /// For a feature: whether it needs only the position, without the game.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub of_positions: Option<bool>,
    /// For a model: its default parameters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parameters: Option<Value>,
    /// For a format: whether fliplab can write it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub writable: Option<bool>,
}

impl ListItem {
    fn new(name: &str, about: &str) -> Self {
        Self { name: name.to_owned(), about: about.to_owned(), ..Self::default() }
    }

    /// Whether the name has a part to fill in, as `model:FILE` has.
    pub fn is_template(&self) -> bool {
        let argument = self.name.split_once(':').map(|(_, argument)| argument);
        argument.is_some_and(|argument| argument.bytes().all(|byte| byte.is_ascii_uppercase()))
    }
}

impl Lab {
    pub fn list(&self, topic: Topic) -> Vec<ListItem> {
        let experiment = |(name, text): &(&str, &str)| {
            let config = text.parse::<toml::Table>().unwrap_or_default();
            let about = config.get("about").and_then(toml::Value::as_str);
            ListItem::new(name, about.unwrap_or_default())
        };
        let feature = |Feature { name, about, reads, .. }: &Feature| ListItem {
            has_after: Some(*reads == Reads::Position),
            of_positions: Some(*reads <= Reads::State),
            ..ListItem::new(name, about)
        };
        let model = |kind: &ModelKind| ListItem {
            parameters: Some(kind.defaults.clone()),
            ..ListItem::new(&kind.name, &kind.about)
        };
        let format = |format: Format| ListItem {
            writable: Some(format.writer.is_some()),
            ..ListItem::new(format.name, format.about)
        };

        match topic {
            Topic::Experiments => self.registry.experiments.iter().map(experiment).collect(),
            Topic::Features => self.registry.catalog.features().iter().map(feature).collect(),
            Topic::Models => self.registry.kinds.iter().map(model).collect(),
            Topic::Players => {
                let built_in = PLAYERS.into_iter().map(|(name, about)| ListItem::new(name, about));
                let added = |name: &String| ListItem::new(name, "Added by this program.");
                built_in.chain(self.registry.players.keys().map(added)).collect()
            }
            Topic::Formats => FORMATS.map(format).into(),
        }
    }
}
