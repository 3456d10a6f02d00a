//! A model's most confident errors, on boards.

use std::path::{Path, PathBuf};

use fliplab_core::game::{Line, Rules};
use fliplab_learn::score::{Metric, Mistake};

use super::document::{Figure, Titled};
use super::draw::{self, Picture};
use crate::experiment::{Results, Summary};

pub(super) const NOTE: &str = "These are test positions, each of another game. Answers are from the side of the player to move.";
pub(super) const CLI_NOTE: &str = "Under `fliplab serve` a click opens one on the board.";

/// The mistakes of one model, each with the moves that lead to its position.
pub(super) struct Mistakes {
    rules: Rules,
    model: String,
    player_file: Option<PathBuf>,
    all: Vec<(Line, Mistake)>,
}

/// One mistake, with all that a board needs to show it.
pub struct MistakeView<'a> {
    pub rules: Rules,
    pub mistake: &'a Mistake,
    /// The truth and the model's answer, in the words of the report's figure.
    pub answers: [String; 2],
    /// The model's name.
    pub model: &'a str,
    /// The model's file, if it can play.
    pub player_file: Option<&'a Path>,
}

impl Mistakes {
    pub(super) fn pictures(&self) -> impl Iterator<Item = (&Mistake, Picture)> {
        self.all.iter().map(|(line, mistake)| (mistake, draw::mistake(line.history(), mistake)))
    }

    pub(super) fn view<'a>(&'a self, mistake: &'a Mistake) -> MistakeView<'a> {
        MistakeView {
            rules: self.rules,
            mistake,
            answers: draw::answers(mistake, self.rules),
            model: &self.model,
            player_file: self.player_file.as_deref(),
        }
    }
}

/// The mistakes of a fit's first seed. Those of a model that may be guessing say nothing.
pub(super) fn figure(results: &Results, fit: &Summary) -> Option<Titled> {
    let is_single = results.experiments.len() == 1;
    if !(results.differs_from_chance(fit) || is_single && results.wins_in_play(fit)) {
        return None;
    }

    let (entry, rules) = (results.seeds_of(fit).next()?, results.rules_of(fit)?);
    let replayed = |mistake: &Mistake| Some((mistake.position.line(rules).ok()?, mistake.clone()));
    let all = Vec::from_iter(entry.mistakes.iter().filter_map(replayed));
    let (model, player_file) = (results.title_of(fit), results.player_file(fit));

    let kind = if fit.metric == Metric::Mae { "Largest errors" } else { "Most confident mistakes" };
    let title = format!("{model}: {kind}");
    let mistakes = Mistakes { rules, model, player_file, all };
    (!mistakes.all.is_empty()).then_some((title, Figure::Mistakes(mistakes)))
}
