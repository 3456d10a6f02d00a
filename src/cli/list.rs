//! `fliplab list`

use clap::ValueEnum;
use console::style;
use serde_json::{Map, Value, json};

use super::Console;
use crate::error::Result;
use crate::experiment::{BUNDLED, Workspace};
use crate::feature::Reads;
use crate::player::PLAYERS;
use crate::record::FORMATS;
use crate::text::wrap;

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
        let item = |name: &str, about: &str, key: &str, more: Value| json!({ "name": name, "about": about, key: more });
        match self {
            Self::Experiments => {
                BUNDLED.iter().map(|(name, text)| json!({ "name": name, "about": about(text) })).collect()
            }
            Self::Features => (registry.catalog.features().iter())
                .map(|each| item(&each.name, &each.about, "has_after", (each.reads == Reads::Position).into()))
                .collect(),
            Self::Models => {
                registry.kinds.iter().map(|each| item(each.name, each.about, "parameters", (each.defaults)())).collect()
            }
            Self::Players => PLAYERS.iter().map(|(name, about)| json!({ "name": name, "about": about })).collect(),
            Self::Formats => FORMATS
                .iter()
                .map(|each| item(each.name, each.about, "writable", each.writer.is_some().into()))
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
            let name = topic.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default();
            let items = topic.items(workspace);
            let lines: String = items.iter().map(describe).collect();
            parts.push(format!("{}\n{lines}  {}\n", style(&name).bold(), style(topic.note()).dim()));
            fields.insert(name, items.into());
        }
        console.result(&fields, || parts.join("\n"))
    }
}
