//! Many games as one table of numbers: from self-play or from files, and with their boards.

use fliplab_core::arena::Targets;
use fliplab_core::error::{Error, Result, bail};
use fliplab_core::game::{Line, Move, Rules};
use fliplab_core::memory;
use fliplab_core::record::{GameRecord, TaggedGame};
use fliplab_learn::dataset::{self, GAMES_PER_PART};
use rayon::prelude::*;

use super::board::{Game, View};
use super::files::GameFiles;
use super::state::Lab;
use crate::config::Request;

/// The bytes of a game from a file, with its tags.
const TAGGED_GAME_BYTES: f64 = 1000.0;

/// The bytes of the targets of one move, with their copy in Python.
const TARGET_BYTES: f64 = 100.0;

/// Games, as parallel lists in the same order.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Games {
    /// The most moves that a game can have: 60 in Othello.
    pub width: usize,
    /// `width` numbers for each game: the [index](Move::index) of each move, padded with -1.
    pub moves: Vec<i8>,
    /// By how much Black won. An unfinished game has what its file states, if anything.
    pub results: Vec<Option<i8>>,
    /// What a file says about each game, under PGN's names. Self-play has an empty list.
    pub tags: Vec<Vec<(String, String)>>,
    /// What a tree search thought in each game; empty unless that was asked for.
    #[doc(hidden)]
    pub targets: Vec<Targets>,
    #[doc(hidden)]
    pub game: Game,
}

impl Games {
    fn new(rules: Rules, capacity: usize) -> Self {
        let width = rules.max_moves();
        let (moves, results) = (Vec::with_capacity(capacity * width), Vec::with_capacity(capacity));
        Self { width, moves, results, tags: Vec::new(), targets: Vec::new(), game: Game(rules) }
    }

    fn push(&mut self, game: &GameRecord) {
        self.results.push(game.result);
        self.moves.extend(game.moves.iter().map(|mv| mv.index() as i8));
        self.moves.resize(self.results.len() * self.width, -1);
    }
}

impl Lab {
    pub fn selfplay(&self, request: &Request, with_targets: bool) -> Result<Games> {
        let plan = self.plan(request)?;
        let dataset = plan.only_experiment()?.dataset();
        let self_play = dataset.and_then(|dataset| dataset.self_play.as_ref());
        let count = dataset.and_then(|dataset| dataset.recipe.games.count);
        let (Some(self_play), Some(count)) = (self_play, count) else {
            bail!("self-play needs `[games]` with players, and no files");
        };
        let per_move = if with_targets { TARGET_BYTES } else { 1.0 };
        let bytes = count as f64 * (self_play.rules.max_moves() + 2) as f64 * per_move;
        memory::ensure(bytes, "these games")?;

        self.progress.stage("Playing", count);
        let mut games = Games::new(self_play.rules, count);
        for part in 0..count.div_ceil(GAMES_PER_PART) {
            let wanted = GAMES_PER_PART.min(count - part * GAMES_PER_PART);
            if with_targets {
                for (game, targets) in self_play.part_with_targets(part, wanted, &self.progress)? {
                    games.push(&game);
                    games.targets.push(targets);
                }
            } else {
                let (played, _) = self_play.part(part, wanted, &self.progress)?;
                played.iter().for_each(|game| games.push(game));
            }
        }

        if with_targets && games.targets.iter().all(|targets| targets.policies.is_empty()) {
            let cause =
                "no move of these games was chosen by a tree search, so they have no targets";
            return Err(
                Error::new(cause).help("use `mcts`, or learn from the moves without targets")
            );
        }
        Ok(games)
    }

    pub fn read_games(&self, input: &GameFiles) -> Result<Games> {
        let (mut reader, files) = input.open()?;
        self.progress.stage("Reading", 0);

        let mut games = Games::new(Rules::Othello, 0);
        dataset::read_games(&mut reader, &files, &mut |TaggedGame { record, tags }| {
            games.push(&record);
            games.tags.push(tags);
            if games.tags.len().is_multiple_of(GAMES_PER_PART) {
                memory::ensure(TAGGED_GAME_BYTES * GAMES_PER_PART as f64, "reading more games")?;
            }
            self.progress.check()
        })?;
        reader.skipped.warn(&self.progress);

        if games.results.is_empty() {
            let names = Vec::from_iter(input.patterns.iter().map(|path| path.to_string_lossy()));
            return Err(Error::new("there is no game in this").at(names.join(", ")));
        }
        Ok(games)
    }

    pub fn boards(&self, game: Game, moves: &[i8], width: usize, view: View) -> Result<Vec<i8>> {
        let squares = game.grid()?.len();
        memory::ensure((moves.len() * squares) as f64, "these boards")?;

        let (mut boards, width) = (vec![0; moves.len() * squares], width.max(1));
        let games = moves.par_chunks(width).zip(boards.par_chunks_mut(width * squares));
        let fill = |(nth, (moves, boards))| {
            let filled = self.progress.check().and_then(|()| replay(game, moves, view, boards));
            filled.map_err(|error| error.at(format!("the game in row {nth}"))).err()
        };
        games.enumerate().find_map_first(fill).map_or(Ok(boards), Err)
    }
}

/// The game in a row of [`Games::moves`].
pub(super) fn line_of(game: Game, row: &[i8]) -> Result<Line> {
    let length = row.iter().rposition(|&number| number != -1).map_or(0, |last| last + 1);
    let mut line = Line::new(game.0);
    for &number in &row[..length] {
        let mv = usize::try_from(number).ok().and_then(Move::from_index);
        let mv = mv.filter(|mv| mv.index() < game.0.action_count());
        line.try_push(mv.ok_or_else(|| Error::new(format!("{number} is not a square")))?)?;
    }
    Ok(line)
}

fn replay(game: Game, moves: &[i8], view: View, boards: &mut [i8]) -> Result<()> {
    let (line, squares) = (line_of(game, moves)?, boards.len() / moves.len());
    for (position, board) in line.history().positions[1..].iter().zip(boards.chunks_mut(squares)) {
        view.write(position, board);
    }
    Ok(())
}
