//! Rounds of self-play: the model of one round plays the games of the next.

use std::sync::Arc;

use fliplab_core::arena::SelfPlay;
use fliplab_core::error::{Result, ResultExt, check_range};
use fliplab_core::feature::Catalog;
use fliplab_core::player::{Context, Player, WithOpener, epsilon_greedy};
use fliplab_core::record::GameRecord;
use fliplab_core::rng;
use fliplab_learn::dataset::{Data, Fold, Role, Split};
use fliplab_learn::model::{FittedModel, ModelSpec, Needs, Plot, Series, Training};
use indexmap::IndexMap;

use super::setup::{Experiment, rounds_of};
use super::strength::{Gauntlet, MatchResults, Strength};
use crate::config::RoundsSpec;

impl RoundsSpec {
    pub(super) fn check(&self, context: Context) -> Result<()> {
        check_range("count", self.count, 1..=1000)?;
        check_range("games", self.games, 1..=100_000_000)?;
        check_range("epsilon", self.epsilon, 0.0..=1.0)?;
        check_range("window", self.window.unwrap_or(1), 1..=1000)?;
        check_range("opener_share", self.opener_share, 0.0..=1.0)?;
        if let Some(opener) = &self.opener {
            opener.build(context).key("opener")?;
        }
        Ok(())
    }

    /// The games of one round. The opener hands over after a sixth of the game, up to four sixths.
    fn play(
        &self,
        player: Arc<dyn Player>,
        round: usize,
        context: Context,
        seed: u64,
    ) -> Result<Vec<GameRecord>> {
        let (player, rules) = (epsilon_greedy(player, self.epsilon), context.rules);
        let alone = |name: &str| SelfPlay::of(player.clone(), rules, rng::derive(seed, name));

        let mut games = Vec::new();
        if let Some(opener) = &self.opener {
            let opener = opener.build(context)?;
            let count = (self.opener_share * self.games as f64) as usize / 4;
            // If the opener played to the end, the results would reflect who had that side rather
            // than how good its positions were.
            for sixths in 1..=4 {
                let opened = WithOpener {
                    opener: opener.clone(),
                    until: rules.max_moves() * sixths / 6,
                    then: player.clone(),
                };
                let players = [player.clone(), Arc::new(opened)];
                let seeded = alone(&format!("opener {sixths}"));
                let with_opener = SelfPlay { players, alternate: true, ..seeded };
                games.extend(with_opener.part(round, count, context.progress)?.0);
            }
        }

        games.extend(alone("rounds").part(round, self.games - games.len(), context.progress)?.0);
        Ok(games)
    }
}

/// Fits a model through all its rounds, if any. Returns the last model, and a plot of each round's
/// strength against the `gauntlet`, which has no effect on training or on selection.
pub(super) fn fit(
    experiment: &Experiment,
    spec: &ModelSpec,
    first: Training,
    gauntlet: Option<&Gauntlet>,
    catalog: &Catalog,
) -> Result<(Arc<FittedModel>, Option<Plot>)> {
    let mut fitted = Arc::new(spec.fit(first)?);
    let rounds = rounds_of(experiment.config(), spec);
    let (Some(rounds), Some((_, extractor))) = (rounds, experiment.extraction()) else {
        return Ok((fitted, None));
    };
    let window = rounds.window.unwrap_or(rounds.count + 1);

    let context = Context { progress: &first.context.progress.silent(), ..first.context };
    let mut batches: Vec<Vec<GameRecord>> = vec![first.records().cloned().collect()];
    let measure = |player| gauntlet.map(|gauntlet| gauntlet.play(player, context.progress));
    let mut by_round = Vec::new();
    for round in 0..rounds.count {
        let player = fitted.player(catalog, context)?;
        by_round.extend(measure(player.clone()).transpose()?);

        first.report(format!("round {} of {}", round + 1, rounds.count))?;
        batches.push(rounds.play(player, round, context, first.seed)?);
        batches.drain(..batches.len().saturating_sub(window));

        let data = Data::of_games(batches.concat(), extractor, spec.kind.needs == Needs::Rows)?
            .without_openings(experiment.config().random_labels())?;
        let fold = Fold::new(Split::uniform(data.len(), Role::Train));
        fitted = Arc::new(spec.fit(Training { data: &data, fold: &fold, context, ..first })?);
    }

    by_round.extend(measure(fitted.player(catalog, context)?).transpose()?);
    Ok((fitted, plot(by_round)))
}

/// The score of each round's model, with a curve for each opponent.
fn plot(by_round: Vec<MatchResults>) -> Option<Plot> {
    let mut curves = IndexMap::<String, Series>::new();
    for (round, played) in by_round.into_iter().enumerate() {
        for Strength { opponent, standing, .. } in played.strengths {
            let curve = curves.entry(opponent).or_insert_with_key(|name| Series::new(name, []));
            curve.points.push((round as f64, standing.score));
            curve.intervals.push((standing.low, standing.high));
        }
    }

    let curves: Vec<Series> = curves.into_values().collect();
    (!curves.is_empty()).then(|| Plot::curve("Strength by round", "round", "score", curves))
}

#[cfg(test)]
mod tests {
    use fliplab_core::game::othello::FlipRanking;
    use fliplab_core::game::{Line, Rules, Side};
    use fliplab_core::player::{PlayerSpec, SimplePlayer};
    use fliplab_core::progress::Progress;

    use super::*;
    use crate::config::Registry;

    #[test]
    fn the_opener_has_one_side_of_its_share_of_the_games_and_hands_over() {
        let opener = PlayerSpec::parse("top1").ok();
        let rounds = RoundsSpec { games: 100, opener, opener_share: 0.4, ..RoundsSpec::default() };
        let context = Context {
            rules: Rules::Othello,
            allow_exec: false,
            registry: &Registry::default(),
            progress: &Progress::default(),
        };

        let games = rounds.play(Arc::new(SimplePlayer::Random), 0, context, 1).unwrap();
        // The turn up to which one side has always played a move that flips the most discs.
        let greedy_until = |game: &GameRecord| {
            let line = Line::replay(Rules::Othello, &game.moves).unwrap();
            let turns = || line.history().positions.iter().zip(&game.moves);
            let lapse = |side| {
                turns().position(|(at, &mv)| at.side == side && FlipRanking::of(at).rank(mv) > 0)
            };
            lapse(Side::Black).unwrap_or(60).max(lapse(Side::White).unwrap_or(60))
        };

        assert_eq!(games.len(), 100);
        for (tenth, games) in (1..).zip(games.chunks(10)) {
            let mut turns: Vec<usize> = games.iter().map(greedy_until).collect();
            turns.sort_unstable();
            // Random play may stay greedy a few moves longer, and a wipe-out may come first.
            let handover = if tenth <= 4 { 10 * tenth } else { 0 };
            assert!(turns[0] >= handover && turns[5] < handover + 10, "{turns:?} in tenth {tenth}");
        }
    }
}
