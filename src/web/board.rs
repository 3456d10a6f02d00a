//! The *Board* tab. The page holds the game, and each request carries all of it.

use std::path::PathBuf;

use axum::Json;
use axum::body::Bytes;
use axum::extract::{Query, State};
use axum::response::Response;
use fliplab_core::disk;
use fliplab_core::error::{Error, Result, bail};
use fliplab_core::game::{Diagram, History, Line, PositionText, Rules};
use fliplab_lab::lab::{self, Analysed, Board, Player};
use fliplab_lab::report::{curve_svg, signed};
use indexmap::IndexMap;
use maud::PreEscaped;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::failure::JsonResult;
use super::layout::Page;
use super::offer::Offer;
use super::site::Shared;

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
    Page::Board.respond(Ok(("Board".to_owned(), content)))
}

pub(super) async fn players(
    State(site): Shared,
    Json(game): Json<GameRequest>,
) -> JsonResult<Offer> {
    site.blocking(move |site| Ok(Offer::new(&site.lab, game.rules()?))).await.map(Json)
}

/// One position of a line, as the page draws it.
#[derive(Serialize)]
struct BoardState {
    /// `X` for Black, `O` for White, or `-`. The stone game has what is `left` instead.
    cells: Option<String>,
    left: Option<usize>,
    /// The number of moves played.
    ply: usize,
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
            ply: history.moves_played(),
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

/// The course of a game, by its judge.
#[derive(Deserialize)]
pub(super) struct Graph {
    judge: String,
    /// Each move's number, and the value for Black after it.
    points: Vec<(f64, f64)>,
}

/// The graph as a file, drawn like the figures of a report.
pub(super) async fn graph(Json(Graph { judge, points }): Json<Graph>) -> JsonResult<String> {
    let svg = curve_svg("The course of the game", ["move", "value for Black"], &judge, points);
    Ok(Json(svg.ok_or_else(|| Error::new("a graph needs three positions or more"))?))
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
        let lines = site.lab.read_upload(&bytes, game.rules()?)?;
        let item = |(title, position)| json!({ "title": title, "position": position });
        Ok(lines.into_iter().map(item).collect())
    });
    read.await.map(Json)
}
