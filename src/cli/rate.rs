//! `fliplab rate`

use std::path::PathBuf;

use fliplab_core::arena::Ladder;
use fliplab_core::disk;
use fliplab_core::error::{Error, Result};
use fliplab_lab::lab::{Lab, RatingRequest};

use super::console::Console;

/// Rate players of Othello on a fixed scale of Elo, where `random` has 0
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fliplab rate weights:swh
  fliplab rate mcts:10 mcts:100 mcts:1000 --within 50 --plot curve.svg")]
pub(super) struct Args {
    /// A model's file, or any of `fliplab list players`
    #[arg(value_name = "PLAYER", required = true)]
    players: Vec<String>,
    /// Play until the 95% interval is within so many Elo of the rating
    #[arg(long, value_name = "N", default_value_t = Ladder::WITHIN)]
    within: f64,
    /// Use this seed
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Draw three or more ratings as a curve, in the order given
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
}

impl Args {
    pub(super) fn run(self, lab: &Lab, console: &Console) -> Result<()> {
        if let Some(file) = &self.plot {
            let is_svg = file.extension().is_some_and(|it| it.eq_ignore_ascii_case("svg"));
            if self.players.len() < 3 || !is_svg {
                let cause = "a curve needs three or more players, and a file that ends in .svg";
                return Err(Error::new(cause).at(file.display()));
            }
            disk::prepare_output(file, None::<PathBuf>, &lab.progress)?;
        }

        let request = RatingRequest::new(self.players).within(self.within).seed(self.seed);
        let ratings = lab.rate(&RatingRequest { trusted: true, ..request })?;
        console.result(&ratings, || ratings.to_text())?;
        let curve = self.plot.zip(ratings.to_svg(None));
        curve.map_or(Ok(()), |(file, svg)| disk::write(&file, svg))
    }
}
