//! `fliplab list`

use clap::ValueEnum;
use serde_json::{Map, Value, json};

use super::Console;
use crate::error::Result;
use crate::experiment::{BUNDLED, Workspace};
use crate::feature::Reads;
use crate::player::PLAYERS;
use crate::record::FORMATS;
use crate::report::wrap;

/// Show the experiments, features, models, players and formats
#[derive(clap::Args)]
#[command(after_help = "Example:\n  fliplab list features")]
pub(super) struct Args {
    /// Only these
    topic: Option<Topic>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Topic {
    Experiments,
    Features,
    Models,
    Players,
    Formats,
}

impl Topic {
    fn items(self, workspace: &Workspace) -> Vec<Value> {
        let about = |text: &str| text.parse::<toml::Table>().ok().and_then(|config| config.get("about").cloned());
        let registry = &workspace.registry;
        match self {
            Self::Experiments => {
                BUNDLED.iter().map(|(name, text)| json!({ "name": name, "about": about(text) })).collect()
            }
            Self::Features => {
                let features = registry.catalog.features().iter();
                features.map(|feature| json!({ "name": feature.name, "about": feature.about, "has_after": feature.reads == Reads::Position })).collect()
            }
            Self::Models => registry
                .kinds
                .iter()
                .map(|kind| json!({ "name": kind.name, "about": kind.about, "parameters": (kind.defaults)() }))
                .collect(),
            Self::Players => PLAYERS.iter().map(|(name, about)| json!({ "name": name, "about": about })).collect(),
            Self::Formats => FORMATS
                .iter()
                .map(
                    |format| json!({ "name": format.name, "about": format.about, "writable": format.writer.is_some() }),
                )
                .collect(),
        }
    }

    fn note(self) -> &'static str {
        match self {
            Self::Experiments => "`fliplab new NAME --from EXPERIMENT` copies one.",
            Self::Features => "All are from the mover's side. * Also as NAME_after, measured after the move.",
            Self::Models => "Any takes `standardize = true`, and with the feature `squares` also `augment = true`.",
            Self::Players => "Any takes `epsilon`, the chance of a random move, as in `search:4,epsilon=0.1`.",
            Self::Formats => "* `convert` can write it.",
        }
    }
}

fn describe(item: &Value) -> String {
    let star = if item["has_after"] == true || item["writable"] == true { " *" } else { "" };
    let parameter =
        |(key, value): (&String, &Value)| if value.is_null() { key.clone() } else { format!("{key}={value}") };
    let parameters: Vec<String> = item["parameters"].as_object().into_iter().flatten().map(parameter).collect();
    let lines = wrap(item["about"].as_str().unwrap_or_default(), 76) + wrap(&parameters.join(", "), 76).trim_start();
    let name = item["name"].as_str().unwrap_or_default().to_owned() + star;
    (0..)
        .zip(lines.lines())
        .map(|(index, line)| format!("  {:21} {line}\n", if index == 0 { &name } else { "" }))
        .collect()
}

impl Args {
    pub(super) fn run(self, workspace: &Workspace, console: &Console) -> Result<()> {
        let (mut fields, mut parts) = (Map::new(), Vec::new());
        for &topic in Topic::value_variants().iter().filter(|&&topic| self.topic.is_none_or(|chosen| chosen == topic)) {
            let (name, items) = (
                topic.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default(),
                topic.items(workspace),
            );
            parts.push(format!(
                "{}\n{}  {}\n",
                console::style(&name).bold(),
                items.iter().map(describe).collect::<String>(),
                console::style(topic.note()).dim()
            ));
            fields.insert(name, items.into());
        }
        console.result(&fields, || parts.join("\n"))
    }
}
