//! Scores a player that is no model: on the moves of games, or on the scores of positions.

use std::path::Path;

use fliplab_core::error::{Error, Result};
use fliplab_core::feature::{Definitions, DropReason, Dropped, Label, LabelSpec};
use fliplab_core::game::{History, Position, Rules};
use fliplab_core::player::{Evaluator, PlayerSpec, Unit};
use fliplab_core::record::AnnotatedPosition;
use fliplab_learn::dataset::RowSpec;
use fliplab_learn::model::Task;
use fliplab_learn::score::{self, Tally};

use super::context::Lab;
use super::evaluation::Evaluation;
use super::files::GameFiles;
use super::input::GamesOrPositions;
use super::player::GameChoice;

impl Lab {
    pub(super) fn evaluate_player(
        &self,
        spec: &PlayerSpec,
        game: GameChoice,
        input: &GameFiles,
        predictions: Option<&Path>,
    ) -> Result<Evaluation> {
        let rules = self.rules_for(game, std::slice::from_ref(spec))?;
        let (player, progress) = (self.build(spec, rules, true)?.inner, &self.progress);

        let positions = match self.games_or_positions(input, rules)? {
            GamesOrPositions::Positions(positions) => positions,
            GamesOrPositions::Games(games) => {
                progress.stage("Scoring", games.len());
                let tally =
                    score::agreement(&*player, &games, rules, predictions.is_some(), progress)?;
                return self.figures(tally, rules, predictions);
            }
        };

        progress.stage("Scoring", positions.len());
        let loss = score::move_loss(&*player, &positions, progress)?;
        let judge = spec.build_evaluator(self.context_for(spec, rules, true));
        let judge = judge.and_then(|judge| ensure_discs(spec, &*judge, &positions).map(|()| judge));
        let tally = match judge {
            Ok(judge) => score::errors(&*judge, &positions, progress)?,
            Err(_) if loss.is_some() => Tally::default(),
            Err(error) => {
                return Err(error.with_subject("no position has a score for every move, and"));
            }
        };

        let (figures, dropped) = (self.figures(tally, rules, predictions)?, dropped(&positions));
        if figures.rows == 0 && loss.is_none() {
            return Err(dropped.no_rows_error());
        }
        Ok(Evaluation { dropped, ..figures.with_move_loss(loss) })
    }

    fn figures(
        &self,
        tally: Tally,
        rules: Rules,
        predictions: Option<&Path>,
    ) -> Result<Evaluation> {
        if let Some(path) = predictions {
            let rows = RowSpec { label: LabelSpec::Known(Label::Move), ..RowSpec::default() };
            let encoder = rows.encoder(&self.registry.catalog, rules, &Definitions::new())?;
            tally.predictions.write(path, &Task::of_games(&encoder, &rows))?;
        }
        Ok(Evaluation::of(&tally.score()))
    }
}

/// Refuses a `judge` whose values of some `positions` cannot be held against scores in discs.
fn ensure_discs(
    spec: &PlayerSpec,
    judge: &dyn Evaluator,
    positions: &[AnnotatedPosition],
) -> Result<()> {
    let counts_discs = |at: Position| {
        judge.unit(History { rules: Rules::Othello, positions: &[at], moves: &[] }) == Unit::Discs
    };
    if positions.iter().filter_map(|own| own.scored.diagram.position()).all(counts_discs) {
        return Ok(());
    }
    let cause = format!("`{spec}` values these positions in points of its own, not in discs");
    Err(Error::new(cause)
        .help("`engine:N` counts discs, and so does a search whose `exact` solves them"))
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
