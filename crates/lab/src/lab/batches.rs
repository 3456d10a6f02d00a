//! Shuffled batches for a policy and value network. Games are held as moves, and only a pool of
//! their positions is unpacked at a time.

use fliplab_core::arena::Targets;
use fliplab_core::error::{Error, Result, bail, check_range};
use fliplab_core::game::{Move, Moves, Position};
use fliplab_core::player::{Planes, Tensor};
use fliplab_core::record::GameRecord;
use fliplab_core::rng::{self, Rng};
use fliplab_core::text::plural;
use fliplab_learn::dataset::{Role, WHOLE_GAME};
use rayon::prelude::*;

use super::board::Game;
use super::games::line_of;
use super::state::Lab;
use crate::config::Request;

/// The positions that a batch is drawn from, which are those of some thousand games.
const POOL: usize = 1 << 18;

const MAX_BATCH: usize = 1 << 16;

/// A game to learn from.
pub struct TrainingGame {
    /// As in a row of [`Games::moves`](super::Games::moves).
    moves: Box<[i8]>,
    /// Black's margin, if the moves do not reach the end.
    result: Option<i8>,
    targets: Option<Box<Targets>>,
    /// A bit for each turn whose position is wanted.
    turns: u128,
}

impl TrainingGame {
    /// With `targets`, only the positions that were searched are learned from.
    pub fn new(moves: &[i8], result: Option<i8>, targets: Option<Targets>) -> Self {
        Self { moves: moves.into(), result, targets: targets.map(Box::new), turns: u128::MAX }
    }
}

#[derive(Clone, Copy)]
pub struct BatchOptions {
    pub size: usize,
    /// Whether each position is turned or mirrored at random.
    pub augment: bool,
    /// The share of a search's own value in a value target. The rest is the next position's target.
    pub bootstrap: f32,
    pub seed: u64,
}

pub struct Batch {
    pub planes: Tensor,
    /// A probability for every move of the game.
    pub policy: Tensor,
    /// For the side to move, from -1 to 1.
    pub value: Tensor,
}

/// One position with its targets.
struct Sample {
    position: Position,
    value: f32,
    policy: PolicyTarget,
}

enum PolicyTarget {
    Played(Move),
    /// The place of a search's policy among the targets of a game.
    Searched {
        game: usize,
        start: usize,
    },
}

/// Gives each position once.
pub struct Batches {
    game: Game,
    games: Vec<TrainingGame>,
    options: BatchOptions,
    /// The games that have not yet entered the pool.
    waiting: Vec<usize>,
    pool: Vec<Sample>,
    rng: Rng,
}

impl Batches {
    /// The wanted positions of the `nth` game, from its end. None if its result is not known.
    fn samples(&self, nth: usize) -> Result<Option<Vec<Sample>>> {
        let TrainingGame { moves, result, targets, turns } = &self.games[nth];
        let line = line_of(self.game, moves)?;
        let history = line.history();
        let Some(result) = history.result().or(*result) else { return Ok(None) };

        let foreign = || Error::new("its targets are those of another game");
        if targets.as_ref().is_some_and(|targets| targets.values.len() != history.turn()) {
            return Err(foreign());
        }
        let mut unread = targets.as_ref().map_or(0, |targets| targets.policies.len());
        let (mut samples, mut for_black) = (Vec::new(), f32::from(result.signum()));
        for turn in (0..history.turn()).rev() {
            let position = history.positions[turn];
            let sign = f32::from(position.side.sign());
            let policy = match targets.as_ref().map(|targets| targets.values[turn]) {
                None => PolicyTarget::Played(history.moves[turn]),
                Some(value) if value.is_nan() => continue,
                Some(value) => {
                    for_black += self.options.bootstrap * (sign * value - for_black);
                    unread = unread.checked_sub(position.legal.len()).ok_or_else(foreign)?;
                    PolicyTarget::Searched { game: nth, start: unread }
                }
            };
            if turns >> turn & 1 == 1 {
                samples.push(Sample { position, value: sign * for_black, policy });
            }
        }
        if unread == 0 { Ok(Some(samples)) } else { Err(foreign()) }
    }

    /// Refills the pool, and takes a random position from it.
    fn draw(&mut self) -> Option<Sample> {
        while self.pool.len() < POOL
            && let Some(nth) = self.waiting.pop()
        {
            // Every game was checked at the start.
            self.pool.extend(self.samples(nth).into_iter().flatten().flatten());
        }
        (!self.pool.is_empty()).then(|| self.pool.swap_remove(self.rng.below(self.pool.len())))
    }

    /// Writes the policy of a sample to `row`, and returns its position, both under a `symmetry`.
    fn unpack(&self, sample: &Sample, symmetry: usize, row: &mut [f32]) -> Position {
        let (Position { own, opp, legal, side }, grid) = (sample.position, self.game.0.grid());
        let place = |mv| grid.map_or(mv, |grid| grid.transform(mv, symmetry)).index();
        match sample.policy {
            PolicyTarget::Played(mv) => row[place(mv)] = 1.0,
            PolicyTarget::Searched { game, start } => {
                let shares = self.games[game].targets.iter().flat_map(|it| &it.policies[start..]);
                legal.iter().zip(shares).for_each(|(mv, &share)| row[place(mv)] = share);
            }
        }

        let turned = |squares| grid.map_or(squares, |grid| grid.transform_all(squares, symmetry));
        Position { own: turned(own), opp: turned(opp), legal: Moves(turned(legal.0)), side }
    }
}

impl Iterator for Batches {
    type Item = Batch;

    fn next(&mut self) -> Option<Batch> {
        let BatchOptions { size, augment, .. } = self.options;
        let samples = Vec::from_iter(std::iter::from_fn(|| self.draw()).take(size));

        let actions = self.game.0.action_count();
        let (mut positions, mut policy) = (Vec::new(), vec![0.0; samples.len() * actions]);
        for (sample, row) in samples.iter().zip(policy.chunks_mut(actions)) {
            let symmetry = self.rng.below(8);
            positions.push(self.unpack(sample, if augment { symmetry } else { 0 }, row));
        }
        (!samples.is_empty()).then(|| Batch {
            planes: Planes(self.game.0).of(positions.iter()),
            policy: Tensor { shape: vec![samples.len(), actions], values: policy },
            value: Tensor {
                shape: vec![samples.len()],
                values: samples.iter().map(|sample| sample.value).collect(),
            },
        })
    }
}

impl Lab {
    /// Checks all the `games` first, so that no fault comes in the middle of training.
    pub fn batches(
        &self,
        game: Game,
        games: Vec<TrainingGame>,
        options: BatchOptions,
    ) -> Result<Batches> {
        check_range("size", options.size, 1..=MAX_BATCH)?;
        check_range("bootstrap", options.bootstrap, 0.0..=1.0)?;
        let mut rng = Rng::new(rng::derive(options.seed, "batches"), 0);
        let waiting = rng.permutation(games.len());
        let batches = Batches { game, games, options, waiting, pool: Vec::new(), rng };

        let size = |nth| {
            self.progress.check()?;
            let samples =
                batches.samples(nth).map_err(|it| it.at(format!("the game in row {nth}")));
            Ok(samples?.map(|samples| samples.len()))
        };
        let sizes: Vec<Result<_>> = (0..batches.games.len()).into_par_iter().map(size).collect();
        let sizes: Vec<Option<usize>> = sizes.into_iter().collect::<Result<_>>()?;

        let unfinished = sizes.iter().filter(|size| size.is_none()).count();
        if unfinished > 0 {
            self.progress.warn(format!("left out {} without a result", plural(unfinished, "game")));
        }
        if sizes.iter().flatten().all(|&size| size == 0) {
            bail!("these games have no position to learn from");
        }
        Ok(batches)
    }

    /// Batches of the decisions that an experiment's models are trained on, or tested on.
    pub fn batches_of_split(
        &self,
        request: &Request,
        is_test: bool,
        options: BatchOptions,
    ) -> Result<Batches> {
        let plan = self.plan(request)?;
        let config = plan.only_experiment()?.config();
        if config.table.is_some() || config.positions.is_some() || config.rows.teacher.is_some() {
            bail!(
                "batches hold the moves and the results of `[games]`, so the config can have \
                 no `[table]`, `[positions]` or `teacher`"
            );
        }
        let (experiment, data, splits) = self.split_data(&plan, false)?;
        let (split, role) = (&splits[0], if is_test { Role::Test } else { Role::Train });

        let mut games = Vec::new();
        for nth in split.games(role) {
            let mut turns = 0;
            data.walk([nth], WHOLE_GAME, |example| {
                turns |= u128::from(split.role(nth, example.nth) == role) << example.turn;
                self.progress.check()
            })?;
            let GameRecord { moves, result, .. } = &data.records()[nth];
            let moves = moves.iter().map(|mv| mv.index() as i8).collect();
            games.push(TrainingGame { moves, result: *result, targets: None, turns });
        }
        self.batches(Game(experiment.task.game), games, options)
    }
}
