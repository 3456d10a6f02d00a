//! Describes what a config can name.

use serde::Serialize;
use serde_json::Value;

use super::workbench::Lab;

use crate::feature::{Feature, Reads};
use crate::model::Kind;
use crate::player::PLAYERS;
use crate::record::{FORMATS, Format};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Topic {
    Experiments,
    Features,
    Models,
    Players,
    Formats,
}

#[derive(Default, Serialize)]
pub(crate) struct Listed {
    pub(crate) name: String,
    pub(crate) about: String,
    /// Of a feature: whether it can be measured after the move too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) has_after: Option<bool>,
    /// Of a feature: whether a position has it, without its game.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) of_positions: Option<bool>,
    /// Of a model: its defaults.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) parameters: Option<Value>,
    /// Of a format.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) writable: Option<bool>,
}

impl Listed {
    fn new(name: &str, about: &str) -> Self {
        Self { name: name.to_owned(), about: about.to_owned(), ..Self::default() }
    }
}

impl Lab {
    pub(crate) fn list(&self, topic: Topic) -> Vec<Listed> {
        let experiment = |(name, text): &(&str, &str)| {
            let config = text.parse::<toml::Table>().unwrap_or_default();
            Listed::new(name, config.get("about").and_then(toml::Value::as_str).unwrap_or_default())
        };
        let feature = |Feature { name, about, reads, .. }: &Feature| Listed {
            has_after: Some(*reads == Reads::Position),
            of_positions: Some(*reads <= Reads::Moment),
            ..Listed::new(name, about)
        };
        let model = |kind: &Kind| Listed {
            parameters: Some(kind.defaults.clone()),
            ..Listed::new(&kind.name, &kind.about)
        };
        let format = |format: Format| Listed {
            writable: Some(format.writer.is_some()),
            ..Listed::new(format.name, format.about)
        };

        match topic {
            Topic::Experiments => self.registry.experiments.iter().map(experiment).collect(),
            Topic::Features => self.registry.catalog.features().iter().map(feature).collect(),
            Topic::Models => self.registry.kinds.iter().map(model).collect(),
            Topic::Players => {
                let added = self
                    .registry
                    .players
                    .keys()
                    .map(|name| (name.as_str(), "Added by this program."));
                PLAYERS
                    .into_iter()
                    .chain(added)
                    .map(|(name, about)| Listed::new(name, about))
                    .collect()
            }
            Topic::Formats => FORMATS.map(format).into(),
        }
    }
}
