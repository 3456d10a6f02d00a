//! Finds the exact scores of endgames.

use fliplab_core::error::{Error, Result, bail};
use fliplab_core::game::{Diagram, Line, Move, Rules};
use fliplab_core::player::{self, Bitboards, EvalTables, MAX_EMPTIES};
use fliplab_core::record::{AnnotatedPosition, GameRecord};
use fliplab_core::text::{count, plural};
use rayon::prelude::*;
use serde::Serialize;

use super::files::GameFiles;
use super::input::GamesOrPositions;
use super::state::Lab;

/// The solved positions. It serialises to the same JSON as `fliplab solve --json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Solutions {
    /// In the order in which they were read.
    pub positions: Vec<Solved>,
    /// The number of nodes searched.
    #[doc(hidden)]
    pub nodes: u64,
    /// The number of positions skipped for having too many empty squares.
    #[doc(hidden)]
    pub left_out: usize,
}

/// One position, solved.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Solved {
    /// Its number among all the positions read, from 1.
    pub number: usize,
    /// Who is to move, if the file says.
    #[doc(hidden)]
    pub side: Option<String>,
    #[doc(hidden)]
    pub empties: usize,
    /// A best move, or `pass`; none if the game is over.
    #[serde(rename = "move")]
    pub best: Option<String>,
    /// The final margin with perfect play, for the side to move.
    pub score: i8,
    /// The score in the file.
    #[doc(hidden)]
    pub expected: Option<f64>,
    /// Perfect play to the end.
    pub line: Vec<String>,
    #[doc(hidden)]
    pub nodes: u64,
}

struct Endgame {
    number: usize,
    diagram: Diagram,
    expected: Option<f64>,
    /// Where it is in its file. A game has only its number.
    place: Option<String>,
}

impl Lab {
    pub fn solve(&self, input: &GameFiles, up_to: Option<usize>) -> Result<Solutions> {
        let mut endgames = endgames(self.games_or_positions(input, Rules::Othello)?)?;
        let all = endgames.len();
        endgames.retain(|endgame| up_to.is_none_or(|limit| endgame.diagram.empties() <= limit));
        endgames.iter().try_for_each(Endgame::check)?;
        if let (Some(limit), true) = (up_to, endgames.is_empty()) {
            bail!("every position has more than {}", plural(limit, "empty square"));
        }

        self.progress.stage("Solving", endgames.len());
        let tables = EvalTables::bundled()?;
        let solve = |endgame| self.solve_one(endgame, &tables);
        let solved = endgames.par_iter().with_max_len(1).map(solve);
        let positions: Vec<Solved> = solved.collect::<Result<_>>()?;

        let nodes = positions.iter().map(|solved| solved.nodes).sum();
        Ok(Solutions { left_out: all - positions.len(), positions, nodes })
    }

    fn solve_one(&self, endgame: &Endgame, tables: &EvalTables) -> Result<Solved> {
        let &Endgame { number, diagram, expected, .. } = endgame;
        let report = |nodes: u64| {
            let empties = diagram.empties();
            let nodes = count(nodes / 1_000_000);
            self.progress.detail(format!("number {number}, {empties} empties: {nodes}M nodes"));
        };
        let board = Bitboards { own: diagram.own, opp: diagram.opp };
        let solution = player::solve(board, tables, &self.progress.cancel, &report)?;
        self.progress.advance(1);

        let name = |mv: &Option<Move>| mv.map_or("pass".into(), |mv| Rules::Othello.move_name(mv));
        Ok(Solved {
            number,
            side: diagram.side.map(|side| side.to_string().to_lowercase()),
            empties: diagram.empties(),
            best: solution.line.first().map(name),
            score: solution.score,
            expected,
            line: solution.line.iter().map(name).collect(),
            nodes: solution.nodes,
        })
    }
}

fn endgames(input: GamesOrPositions) -> Result<Vec<Endgame>> {
    let of_position = |(number, AnnotatedPosition { scored, place, .. })| {
        Ok(Endgame { number, diagram: scored.diagram, expected: scored.score, place: Some(place) })
    };
    let of_game = |(number, game): (usize, GameRecord)| {
        let diagram = Line::replay(Rules::Othello, &game.moves)?.position().into();
        Ok(Endgame { number, diagram, expected: None, place: None })
    };
    match input {
        GamesOrPositions::Positions(positions) => (1..).zip(positions).map(of_position).collect(),
        GamesOrPositions::Games(games) => (1..).zip(games).map(of_game).collect(),
    }
}

impl Endgame {
    fn check(&self) -> Result<()> {
        let empties = self.diagram.empties();
        if empties <= MAX_EMPTIES || self.diagram.position().is_none() {
            return Ok(());
        }

        let cause =
            format!("this position has {empties} empty squares, past the limit of {MAX_EMPTIES}");
        let place =
            self.place.clone().unwrap_or_else(|| format!("the end of game {}", self.number));
        let help = "`fliplab analyse` estimates it, and --up-to N leaves such positions out";
        Err(Error::new(cause).at(place).help(help))
    }
}
