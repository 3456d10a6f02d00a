//! Scores a player that is not a model: on the moves of games, or on the scores of positions.

use std::path::Path;
use std::sync::Arc;

use fliplab_core::error::{Error, Result};
use fliplab_core::feature::{Definitions, DropReason, Dropped, Label, LabelSpec};
use fliplab_core::game::{History, Rules};
use fliplab_core::player::{Evaluator, PlayerSpec, Unit};
use fliplab_core::record::AnnotatedPosition;
use fliplab_learn::dataset::RowSpec;
use fliplab_learn::model::Task;
use fliplab_learn::score::{self, Tally};

use super::evaluation::Evaluation;
use super::files::GameFiles;
use super::input::GamesOrPositions;
use super::player::GameChoice;
use super::state::Lab;

impl Lab {
    pub(super) fn evaluate_player(
        &self,
        spec: &PlayerSpec,
        game: GameChoice,
        input: &GameFiles,
        predictions: Option<&Path>,
    ) -> Result<Evaluation> {
        let rules = self.rules_for(game, std::slice::from_ref(spec))?;
        let (player, progress) = (self.build_player(spec, rules, true)?.inner, &self.progress);

        let positions = match self.games_or_positions(input, rules)? {
            GamesOrPositions::Positions(positions) => positions,
            GamesOrPositions::Games(games) => {
                progress.stage("Scoring", games.len());
                let tally =
                    score::agreement(&*player, &games, rules, predictions.is_some(), progress)?;
                return self.evaluation(tally, rules, predictions);
            }
        };

        progress.stage("Scoring", positions.len());
        let loss = score::move_loss(&*player, &positions, progress)?;
        let tally = match self.disc_evaluator(spec, rules, &positions) {
            Ok(evaluator) => score::value_errors(&*evaluator, &positions, progress)?,
            Err(_) if loss.is_some() => Tally::default(),
            Err(error) => {
                return Err(error.with_subject("no position has a score for every move, and"));
            }
        };

        let evaluation = self.evaluation(tally, rules, predictions)?;
        let dropped = dropped(&positions);
        if evaluation.rows == 0 && loss.is_none() {
            return Err(dropped.no_rows_error());
        }
        Ok(Evaluation { dropped, ..evaluation.with_move_loss(loss) })
    }

    fn evaluation(&self, tally: Tally, rules: Rules, output: Option<&Path>) -> Result<Evaluation> {
        if let Some(path) = output {
            let rows = RowSpec { label: LabelSpec::Known(Label::Move), ..RowSpec::default() };
            let encoder = rows.encoder(&self.registry.catalog, rules, &Definitions::new())?;
            tally.predictions.write(path, &Task::of_games(&encoder, &rows))?;
        }
        Ok(Evaluation::of(&tally.score()))
    }

    /// The player's evaluator, which is refused unless it values all `positions` in discs.
    fn disc_evaluator(
        &self,
        spec: &PlayerSpec,
        rules: Rules,
        positions: &[AnnotatedPosition],
    ) -> Result<Arc<dyn Evaluator>> {
        let evaluator = spec.build_evaluator(self.context_for(spec, rules, true))?;
        let unit =
            |at| evaluator.unit(History { rules: Rules::Othello, positions: &[at], moves: &[] });
        let mut unfinished = positions.iter().filter_map(|at| at.scored.diagram.position());
        if unfinished.all(|at| unit(at) == Unit::Discs) {
            return Ok(evaluator);
        }
        let cause = format!("`{spec}` values these positions in points of its own, not in discs");
        let help = "`engine:N` counts discs, and so does a search whose `exact` solves them";
        Err(Error::new(cause).help(help))
    }
}

fn dropped(positions: &[AnnotatedPosition]) -> Dropped {
    let mut dropped = Dropped::default();
    for AnnotatedPosition { scored, .. } in positions {
        if scored.diagram.position().is_none() {
            dropped.add(DropReason::GameOver, 1);
        } else if scored.score.is_none() {
            dropped.add(DropReason::NoScore, 1);
        }
    }
    dropped
}
