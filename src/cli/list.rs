//! `fliplab list`

use console::style;
use fliplab_core::error::Result;
use fliplab_core::text::{escape_controls, wrap};
use fliplab_lab::lab::{Lab, ListItem, Topic};
use indexmap::IndexMap;
use serde_json::Value;

use super::console::Console;
use super::options::one_of;

/// The columns that a description may fill.
const ABOUT_WIDTH: usize = 73;

const TOPICS: [(&str, Topic); 5] = [
    ("experiments", Topic::Experiments),
    ("features", Topic::Features),
    ("models", Topic::Models),
    ("players", Topic::Players),
    ("formats", Topic::Formats),
];

/// Show the experiments, features, models, players and formats
#[derive(clap::Args)]
#[command(after_help = "Example:\n  fliplab list features")]
pub(super) struct Args {
    /// Only these
    #[arg(value_parser = one_of(&TOPICS))]
    topic: Option<Topic>,
}

impl Args {
    pub(super) fn run(self, lab: &Lab, console: &Console) -> Result<()> {
        let (mut fields, mut parts) = (IndexMap::new(), Vec::new());
        for (name, topic) in TOPICS {
            if self.topic.is_some_and(|wanted| wanted != topic) {
                continue;
            }
            let items = lab.list(topic);
            let lines: String = items.iter().map(describe).collect();
            parts.push(format!("{}\n{lines}  {}\n", style(name).bold(), style(note(topic)).dim()));
            fields.insert(name, items);
        }
        console.result(&fields, || parts.join("\n"))
    }
}

fn note(topic: Topic) -> &'static str {
    match topic {
        Topic::Experiments => "`fliplab new NAME --from EXPERIMENT` copies one.",
        Topic::Features => {
            "All are from the mover's side. * Also as NAME_after, measured after the move.\n  \
             † Needs a game; a position has the others. A square's name, such as a1, is a feature \
             too."
        }
        Topic::Models => {
            "Any takes `standardize = true`, and with the feature `squares` also \
             `augment = true`.\n  \
             `tune` lists values to choose among, as in `tune = { max_depth = [2, 4, 8] }`."
        }
        Topic::Players => {
            "Any takes `epsilon`, the chance of a random move, as in `search:4,epsilon=0.1`."
        }
        Topic::Formats => {
            "* `convert` can write it. Positions are .obf, or lines of a board and a score."
        }
    }
}

fn describe(item: &ListItem) -> String {
    let parameter = |(key, value): (&String, &Value)| {
        if value.is_null() { key.clone() } else { format!("{key}={value}") }
    };
    let parameters = item.parameters.iter().filter_map(Value::as_object).flatten().map(parameter);
    let text =
        wrap(&item.about, ABOUT_WIDTH) + &wrap(&Vec::from_iter(parameters).join(", "), ABOUT_WIDTH);

    let star = match (item.has_after.or(item.writable), item.of_positions) {
        (Some(true), _) => " *",
        (_, Some(false)) => " †",
        _ => "",
    };
    let name = format!("  {:24} ", escape_controls(&item.name) + star);
    name + textwrap::indent(text.trim(), &" ".repeat(27)).trim_start() + "\n"
}
