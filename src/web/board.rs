//! The *Board* tab. The page holds the game, and each request carries all of it.

use std::path::PathBuf;

use axum::Json;
use axum::body::Bytes;
use axum::extract::{Query, State};
use axum::response::Response;
use fliplab_core::disk;
use fliplab_core::error::{Result, bail};
use fliplab_core::game::{Diagram, History, Line, PositionText, Rules};
use fliplab_lab::lab::{self, Analysed, Board, Player, default_analyst, default_opponent};
use fliplab_lab::report::signed;
use indexmap::IndexMap;
use maud::PreEscaped;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::failure::JsonResult;
use super::layout::Tab;
use super::site::Shared;

/// The built-in players on offer, from the weakest: for Othello, and for the small games.
const OTHELLO: [&str; 10] = [
    "random",
    "top3",
    "weights:swh",
    "search:2",
    "mcts:1000",
    "search:4",
    "engine:2",
    "engine:4",
    "engine:6",
    "engine:10",
];
const SMALL_GAMES: [&str; 3] = ["random", "mcts:20", "perfect"];

#[derive(Deserialize)]
pub(super) struct GameRequest {
    game: Option<String>,
    pile: Option<usize>,
    take: Option<usize>,
}

impl GameRequest {
    fn rules(&self) -> Result<Rules> {
        Ok(lab::Game::named(self.game.as_deref().unwrap_or("othello"), self.pile, self.take)?.0)
    }
}

/// A position, and whatever else a request needs.
#[derive(Deserialize)]
pub(super) struct MoveRequest {
    #[serde(flatten)]
    game: GameRequest,
    #[serde(flatten)]
    position: PositionText,
    #[serde(default)]
    player: String,
    /// The file of games that an opponent learns from.
    book: Option<PathBuf>,
    #[serde(default)]
    seed: u64,
    /// The move that was played in this position.
    played: Option<String>,
}

impl MoveRequest {
    fn line(&self) -> Result<Line> {
        self.position.line(self.game.rules()?)
    }
}

pub(super) async fn page() -> Response {
    let content = PreEscaped(include_str!("assets/board.html").to_owned());
    Tab::Board.page(Ok(("Board".to_owned(), content)))
}

pub(super) async fn players(
    State(site): Shared,
    Json(game): Json<GameRequest>,
) -> JsonResult<Value> {
    let offer = site.blocking(move |site| {
        let rules = game.rules()?;
        let of_run = |(run, models): (String, Vec<_>)| json!({ "run": run, "models": models });
        let own = site.lab.registry.own_players(rules);
        // A network does not say which game it plays, and most play Othello.
        let favourite = own.first().copied().filter(|_| rules == Rules::Othello);
        let built_in = if rules == Rules::Othello { &OTHELLO[..] } else { &SMALL_GAMES };
        Ok(json!({
            "named": ([&own[..], built_in].concat()),
            "runs": Vec::from_iter(site.lab.recent_models(rules).into_iter().map(of_run)),
            "opponent": favourite.unwrap_or(default_opponent(rules)),
            "judge": favourite.unwrap_or(default_analyst(rules)),
        }))
    });
    offer.await.map(Json)
}

/// One position of a line, as the page draws it.
#[derive(Serialize)]
struct BoardState {
    /// `X` for Black, `O` for White, or `-`. The stone game has what is `left` instead.
    cells: Option<String>,
    left: Option<usize>,
    /// The number of moves played.
    age: usize,
    /// The side to move; `None` once the game is over.
    side: Option<String>,
    legal: Vec<String>,
    passed: bool,
}

impl From<History<'_>> for BoardState {
    fn from(history: History) -> Self {
        let (rules, position) = (history.rules, history.position());
        Self {
            cells: rules.grid().map(|grid| Diagram::by_colour(position).marks(grid)),
            left: rules.grid().is_none().then(|| rules.stones_left(position)),
            age: history.moves_played(),
            side: (!position.is_over()).then(|| position.side.to_string()),
            legal: position.legal.iter().map(|mv| rules.move_name(mv)).collect(),
            passed: history.follows_pass(),
        }
    }
}

/// Every position of a game and each successor of the last, so that the page can show a move at
/// once. This is cheap enough not to be throttled.
pub(super) async fn line(Json(body): Json<MoveRequest>) -> JsonResult<Value> {
    let line = body.line()?;
    let history = line.history();
    let after = |mv| {
        let position = line.clone().with_move(mv, |line| BoardState::from(line.history()));
        (history.rules.move_name(mv), position)
    };

    let positions = (0..=history.turn()).map(|turn| BoardState::from(history.at(turn)));
    Ok(Json(json!({
        "next": IndexMap::<_, _>::from_iter(history.position().legal.iter().map(after)),
        "moves": Vec::from_iter(history.moves.iter().map(|&mv| history.rules.move_name(mv))),
        "positions": Vec::from_iter(positions),
        "result": history.result(),
    })))
}

pub(super) async fn reply(
    State(site): Shared,
    Json(body): Json<MoveRequest>,
) -> JsonResult<String> {
    let board = Board(body.line()?);
    let spec = site.lab.registry.player_spec(&body.player)?;
    let pooled = site.players.take(spec, body.book, board.game().0);
    let choose = move |player: &Player| Ok(board.move_name(player.choose(&board, body.seed)?));
    site.with_player(pooled, choose).await.map(Json)
}

pub(super) async fn analysis(
    State(site): Shared,
    Json(body): Json<MoveRequest>,
) -> JsonResult<Value> {
    let board = Board(body.line()?);
    let played = body.played.map(|name| board.parse_move(&name)).transpose()?;
    let spec = site.lab.registry.player_spec(&body.player)?;
    let pooled = site.players.take(spec, None, board.game().0);
    let analysed = site.with_player(pooled, move |player| player.analyse(&board, played));
    Ok(Json(with_texts(&analysed.await?)))
}

/// A position as in `analyse --json`, plus its figures as the terminal formats them.
fn with_texts(analysed: &Analysed) -> Value {
    let mut all = disk::json(analysed);
    for (nth, valued) in analysed.moves.iter().enumerate() {
        all["moves"][nth]["text"] = analysed.value_of(valued).into();
    }
    for (nth, reason) in analysed.reasons.iter().enumerate() {
        all["reasons"][nth]["text"] = signed(reason.difference, 2).into();
    }

    all["lossText"] = analysed.formatted_loss().into();
    all["meaning"] = analysed.unit.meaning().into();
    all["scale"] = analysed.unit.contribution_unit().into();
    all["lead"] = analysed.value_for_black().into();
    all
}

/// Adds a finished game to a book, and returns the book's number of games.
pub(super) async fn learn(State(site): Shared, Json(body): Json<MoveRequest>) -> JsonResult<usize> {
    let learned = site.blocking(move |site| match &body.book {
        Some(book) => site.lab.add_to_book(book, body.line()?.history()),
        None => bail!("no book is named"),
    });
    learned.await.map(Json)
}

/// The games or positions of a file, or of pasted text.
pub(super) async fn games(
    State(site): Shared,
    Query(game): Query<GameRequest>,
    bytes: Bytes,
) -> JsonResult<Value> {
    let read = site.throttled(move |site| {
        let lines = site.lab.read_upload(bytes.into(), game.rules()?)?;
        let item = |(title, position)| json!({ "title": title, "position": position });
        Ok(lines.into_iter().map(item).collect())
    });
    read.await.map(Json)
}
