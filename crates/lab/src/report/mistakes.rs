//! A model's most confident errors, on boards.

use fliplab_learn::score::{Metric, Mistake};

use super::document::{Figure, Mistakes, Titled};
use crate::experiment::{Results, Summary};

pub(super) const NOTE: &str = "These are test positions, each of another game. Answers are from \
    the side of the player to move. Under `fliplab serve` a click opens one on the board.";

/// The mistakes of a fit's first seed. Those of a model that may be guessing say nothing.
pub(super) fn figure(results: &Results, fit: &Summary) -> Option<Titled> {
    let is_single = results.experiments.len() == 1;
    if !(results.stands_out(fit) || is_single && results.wins_in_play(fit)) {
        return None;
    }

    let (entry, rules) = (results.seeds_of(fit).next()?, results.rules_of(fit)?);
    let replayed = |mistake: &Mistake| Some((mistake.position.line(rules).ok()?, mistake.clone()));
    let all = Vec::from_iter(entry.mistakes.iter().filter_map(replayed));
    let player_file = results.player_file(fit);

    let kind = if fit.metric == Metric::Mae { "Largest errors" } else { "Most confident mistakes" };
    let title = format!("{}: {kind}", results.title_of(fit));
    (!all.is_empty()).then_some((title, Figure::Mistakes(Mistakes { rules, player_file, all })))
}
