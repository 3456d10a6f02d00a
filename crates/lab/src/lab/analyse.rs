//! A player's value for every move of some games or positions, with the reasons.

use fliplab_core::error::{Error, Result, bail};
use fliplab_core::game::{History, Line, Move, Position, Rules};
use fliplab_core::player::{Explanation, MoveValue, Player, Unit};
use fliplab_core::text::count;
use rayon::prelude::*;
use serde::Serialize;

use super::board::{Board, Game};
use super::files::GameFiles;
use super::input::GamesOrPositions::{self, Games, Positions};
use super::player::GameChoice;
use super::state::Lab;

const MAX_POSITIONS: usize = 100_000;

/// How many of each game's worst moves are listed, and how many reasons a move gets.
const WORST_MOVES: usize = 3;
const REASONS: usize = 6;

/// What is to be analysed, and by whom.
#[derive(Clone, Debug)]
pub struct AnalysisRequest {
    #[doc(hidden)]
    pub input: GameFiles,
    #[doc(hidden)]
    pub player: Option<String>,
    #[doc(hidden)]
    pub game: GameChoice,
    #[doc(hidden)]
    pub number: Option<usize>,
    /// Whether the user typed the player, which allows it to start an engine.
    #[doc(hidden)]
    pub trusted: bool,
}

impl AnalysisRequest {
    /// Analyses all of `input`, by default with `engine:6`, or `perfect` in the small games.
    pub fn new(input: GameFiles) -> Self {
        Self { input, player: None, game: GameChoice::default(), number: None, trusted: false }
    }

    /// The analyst: a player, or a model file.
    #[must_use]
    pub fn player(self, player: impl Into<String>) -> Self {
        Self { player: Some(player.into()), ..self }
    }

    /// The game, which by default is that of a model or else Othello.
    #[must_use]
    pub fn game(self, game: Game) -> Self {
        Self { game: game.into(), ..self }
    }

    /// Takes only this game or position, counting from 1.
    #[must_use]
    pub fn number(self, number: usize) -> Self {
        Self { number: Some(number), ..self }
    }
}

/// The result of an analysis. It serialises to the same JSON as `fliplab analyse --json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Analysis {
    /// The analyst.
    pub player: String,
    /// Each position that has a legal move, game by game.
    pub positions: Vec<Analysed>,
    /// The indices in `positions` of each game's worst moves, worst first.
    #[doc(hidden)]
    pub worst: Vec<usize>,
    #[serde(skip)]
    #[doc(hidden)]
    pub rules: Rules,
}

/// One position, analysed.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Analysed {
    /// The number of its game, or of the position in a list of positions, from 1.
    pub number: usize,
    /// The moves made before it.
    pub turn: usize,
    side: String,
    /// The move played in the game.
    pub played: Option<String>,
    /// How much worse the played move is than the best.
    pub loss: Option<f64>,
    /// Whether the values are those of perfect play.
    pub exact: bool,
    #[doc(hidden)]
    pub unit: Unit,
    /// The legal moves, best first.
    pub moves: Vec<Valued>,
    /// The principal variation.
    #[doc(hidden)]
    pub line: Vec<String>,
    /// The move that `reasons` compares with the best: the one played, or else the second best.
    #[doc(hidden)]
    pub rival: Option<String>,
    #[doc(hidden)]
    pub reasons: Vec<Reason>,
    /// Why a model has no reasons for one of the two moves.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub note: Option<String>,
    #[serde(skip)]
    #[doc(hidden)]
    pub position: Position,
}

/// A move and its value.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Valued {
    /// Such as `f5`.
    #[serde(rename = "move")]
    pub name: String,
    /// For the mover, in the player's own unit; none if it does not know the move.
    pub value: Option<f64>,
    /// The number of games behind a book's value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) count: Option<u32>,
}

/// A feature's contribution to a linear model's score of the best move, minus that of the rival.
#[derive(Clone, Debug, Serialize)]
pub struct Reason {
    pub feature: String,
    pub difference: f64,
}

pub fn default_analyst(rules: Rules) -> &'static str {
    if rules == Rules::Othello { "engine:6" } else { "perfect" }
}

impl Lab {
    pub fn analyse(&self, request: &AnalysisRequest) -> Result<Analysis> {
        let (spec, rules) =
            self.player_or_default(request.player.as_deref(), request.game, default_analyst)?;
        let player = self.build_player(&spec, rules, request.trusted)?.inner;

        let lines = lines(self.games_or_positions(&request.input, rules)?, rules, request.number)?;
        let mut turns = Vec::new();
        for (number, line) in &lines {
            let end = line.history().turn() + usize::from(!line.position().is_over());
            turns.extend((0..end).map(|turn| (*number, line.history(), turn)));
        }
        if turns.is_empty() {
            bail!("the game is over, so there is no move to judge");
        }

        self.progress.stage("Analysing", turns.len());
        let analyse = |&(number, history, turn): &(usize, History, usize)| {
            self.progress.check()?;
            let analysed =
                Analysed::new(&*player, number, history.at(turn), history.moves.get(turn));
            self.progress.advance(1);
            analysed
        };
        let positions: Vec<Analysed> =
            turns.par_iter().with_max_len(1).map(analyse).collect::<Result<_>>()?;
        Ok(Analysis { player: spec.to_string(), worst: worst(&positions), positions, rules })
    }
}

/// Each game or position with its number, or `only` the one with that number.
fn lines(input: GamesOrPositions, rules: Rules, only: Option<usize>) -> Result<Vec<(usize, Line)>> {
    let (sizes, noun) = match &input {
        Games(games) => (games.iter().map(|game| game.moves.len()).collect(), "game"),
        Positions(positions) => (vec![1; positions.len()], "position"),
    };
    let numbers = match only {
        Some(number) if !(1..=sizes.len()).contains(&number) => {
            bail!("there is no {noun} {number}: the last is {}", sizes.len())
        }
        Some(number) => number..=number,
        None if sizes.iter().sum::<usize>() > MAX_POSITIONS => {
            let cause = format!("these are past the limit of {} positions", count(MAX_POSITIONS));
            return Err(Error::new(cause).help(format!("--number N takes one {noun}")));
        }
        None => 1..=sizes.len(),
    };

    let line = |number: usize| match &input {
        Games(games) => Line::replay(rules, &games[number - 1].moves),
        Positions(positions) => Ok(Line::from_diagram(positions[number - 1].scored.diagram)),
    };
    numbers.map(|number| Ok((number, line(number)?))).collect()
}

fn worst(positions: &[Analysed]) -> Vec<usize> {
    let loss = |at: usize| positions[at].loss.unwrap_or_default();
    let losing = Vec::from_iter((0..positions.len()).filter(|&at| loss(at) > 0.0));

    let of_game = |places: &[usize]| {
        let mut places = places.to_vec();
        places.sort_by(|&a, &b| loss(b).total_cmp(&loss(a)));
        places.into_iter().take(WORST_MOVES)
    };
    losing.chunk_by(|&a, &b| positions[a].number == positions[b].number).flat_map(of_game).collect()
}

impl super::player::Player {
    /// Analyses a position, and the move that was `played` in it.
    #[doc(hidden)]
    pub fn analyse(&self, board: &Board, played: Option<Move>) -> Result<Analysed> {
        if let Some(mv) = played {
            board.clone().play(mv)?;
        }
        Analysed::new(&*self.inner, 1, self.unfinished(board)?, played.as_ref())
    }
}

impl Analysed {
    /// The game of `history` must not be over.
    fn new(
        player: &dyn Player,
        number: usize,
        history: History,
        played: Option<&Move>,
    ) -> Result<Self> {
        let (values, played) = (player.move_values(history)?, played.copied());
        let (ranked, name) = (values.ranked(), |mv| history.rules.move_name(mv));
        let MoveValue { mv: best, value: top, .. } = ranked[0];

        let loss = played.and_then(|mv| Some(top? - values.value_of(mv)?));
        let rival = played.filter(|_| loss > Some(0.0)).or(ranked.get(1).map(|second| second.mv));
        let explain = |mv| player.explain(history, mv);
        let (reasons, note) = match rival {
            Some(rival) => compare(explain(best)?, explain(rival)?),
            None => (Vec::new(), None),
        };
        let line = top.iter().map(|_| best).chain(player.principal_variation(history, best)?);

        let valued =
            |MoveValue { mv, value, games }| Valued { name: name(mv), value, count: games };
        Ok(Self {
            number,
            turn: history.moves_played(),
            side: history.position().side.to_string().to_lowercase(),
            played: played.map(name),
            loss,
            exact: values.is_exact,
            unit: values.unit,
            moves: ranked.into_iter().map(valued).collect(),
            line: line.map(name).collect(),
            rival: rival.filter(|_| !reasons.is_empty()).map(name),
            reasons,
            note,
            position: *history.position(),
        })
    }
}

/// The reasons for the best move over its rival, or else a note on why a model has none.
fn compare(best: Explanation, rival: Explanation) -> (Vec<Reason>, Option<String>) {
    match (best, rival) {
        (Explanation::NotEvaluated(why), _) | (_, Explanation::NotEvaluated(why)) => {
            (Vec::new(), Some(why))
        }
        (Explanation::Terms(best), Explanation::Terms(rival)) => {
            let reasons = reasons(best, rival);
            let note = reasons.is_empty().then(|| "No feature tells the two moves apart.".into());
            (reasons, note)
        }
        _ => (Vec::new(), None),
    }
}

/// The features that most separate two moves, and then the sum of all the others.
fn reasons(of_best: Vec<(String, f64)>, of_rival: Vec<(String, f64)>) -> Vec<Reason> {
    let reason = |((feature, a), (_, b))| Reason { feature, difference: a - b };
    let mut reasons = Vec::from_iter(of_best.into_iter().zip(of_rival).map(reason));
    reasons.retain(|reason| reason.difference.abs() > 1e-9);
    reasons.sort_by(|a, b| b.difference.abs().total_cmp(&a.difference.abs()));

    if reasons.len() > REASONS {
        let difference = reasons.drain(REASONS - 1..).map(|other| other.difference).sum();
        reasons.push(Reason { feature: "(all others)".to_owned(), difference });
    }
    reasons
}
