//! Boards: a position, a mistake in one, and a weight for each square.

use fliplab_core::game::{Grid, History, Move, Moves, Rules, Side};
use fliplab_core::text::amount;
use fliplab_learn::score::{Mistake, NamedAnswer};
use maud::{Markup, html};

use super::picture::{Picture, WIDTH, clipped};
use crate::report::numbers::decimals;

/// The side of a board, and the margin for its letters and numbers.
const BOARD: usize = 168;
const MARGIN: usize = 16;

const BLACK: &str = "#141615";
const WHITE: &str = "#f7f7f2";
const FELT: &str = "#2f8a5b";
const GRID_LINE: &str = "#1d5c3b";
const LAST_MOVE: &str = "#e5533d";
const TRUE: &str = "#ffd23f";
const WRONG: &str = "#b3140a";
/// Legible on both light and dark pages.
const LABEL: &str = "#7d8781";

/// The last position of `history`, with a dot on each legal move and a ring on the last move. The
/// SVG needs no style sheet.
pub fn diagram(history: History, grid: Grid) -> Markup {
    let caption = caption(history);
    let (width, height) = ((MARGIN + BOARD).max(MARGIN + 5 * caption.len()), 2 * MARGIN + BOARD);
    html! {
        svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label=(caption)
            viewBox={ "0 0 " (width) " " (height) } width=(3 * width / 2) height=(3 * height / 2)
            font-family="system-ui, sans-serif" font-size="8.5" fill=(LABEL) {
            (board(history, grid))
            @if let Some((x, y)) = history.moves.last().map(|&last| centre(last, grid)) {
                circle cx=(x) cy=(y) r="3" fill="none" stroke=(LAST_MOVE) stroke-width="1.5" {}
            }
            text x=(MARGIN) y=(height - 4) { (caption) }
        }
    }
}

fn caption(history: History) -> String {
    let state = match history.result() {
        None => format!("{} to move.", history.position().side),
        Some(0) => "A draw.".to_owned(),
        Some(margin) => format!("{} has won.", if margin > 0 { Side::Black } else { Side::White }),
    };
    let (black, white) = history.position().discs(Side::Black);
    let discs = format!("Black {}, White {}.", black.count_ones(), white.count_ones());
    if history.rules == Rules::Othello { format!("{discs} {state}") } else { state }
}

fn centre(square: Move, grid: Grid) -> (usize, usize) {
    let side = usize::from(grid.0);
    let place = |nth: usize| MARGIN + (2 * nth + 1) * BOARD / (2 * side);
    (place(square.index() % side), place(square.index() / side))
}

/// Discs of one colour, drawn as the round caps of zero-length strokes to save bytes.
fn discs(centres: impl Iterator<Item = (usize, usize)>, size: usize, colour: &str) -> Markup {
    let strokes = String::from_iter(centres.map(|(x, y)| format!("M{x} {y}h.01")));
    html! { path d=(strokes) stroke=(colour) stroke-width=(size) stroke-linecap="round" {} }
}

fn board(history: History, grid: Grid) -> Markup {
    let (position, side) = (history.position(), usize::from(grid.0));
    let (black, white) = position.discs(Side::Black);
    let on = |squares: u64| Moves(squares).iter().map(move |square| centre(square, grid));

    let edges = (0..=side).map(|nth| MARGIN + nth * BOARD / side);
    let lines = edges.map(|at| format!("M{at} {MARGIN}v{BOARD}M{MARGIN} {at}h{BOARD}"));
    html! {
        g.faint text-anchor="middle" {
            @for nth in 0..grid.0 {
                @let (middle, _) = centre(Move::new(nth), grid);
                text x=(middle) y="11" { (char::from(b'a' + nth)) }
                text x="7" y=(middle + 3) { (nth + 1) }
            }
        }
        rect x=(MARGIN) y=(MARGIN) width=(BOARD) height=(BOARD) fill=(FELT) {}
        path d=(String::from_iter(lines)) stroke=(GRID_LINE) {}
        (discs(on(black), 5 * BOARD / (6 * side), BLACK))
        (discs(on(white), 5 * BOARD / (6 * side), WHITE))
        (discs(on(position.legal.0), 5, GRID_LINE))
    }
}

fn pile(left: usize) -> Markup {
    let across = left.isqrt().max(4) + 1;
    let step = BOARD / across;
    let place = |nth: usize| MARGIN + nth * step + step / 2;
    let stones = (0..left).map(|nth| (place(nth % across), place(nth / across)));
    html! {
        text.faint x=(MARGIN) y="11" { (left) " left" }
        rect x=(MARGIN) y=(MARGIN) width=(BOARD) height=(BOARD) fill=(FELT) {}
        (discs(stones, 3 * step / 4, WHITE))
    }
}

fn ring((x, y): (usize, usize)) -> Markup {
    html! { circle cx=(x) cy=(y) r="6" fill=(TRUE) stroke=(BLACK) {} }
}

fn cross((x, y): (usize, usize)) -> Markup {
    html! {
        circle cx=(x) cy=(y) r="6.5" fill=(WRONG) stroke="#fff" {}
        path d={ "M" (x - 3) " " (y - 3) "l6 6m0-6l-6 6" } stroke="#fff" stroke-width="1.5" {}
    }
}

/// The truth, and the model's answer with any probability, in words.
pub(crate) fn answers(mistake: &Mistake, rules: Rules) -> [String; 2] {
    let words = |answer: &NamedAnswer| match answer {
        NamedAnswer::Number(number) => amount(*number),
        NamedAnswer::Word(word) if rules.grid().is_none() && rules.parse_move(word).is_some() => {
            format!("take {word}")
        }
        NamedAnswer::Word(word) => clipped(word, 12),
    };
    let confidence = mistake.probability.map(|share| format!(", {:.0}%", 100.0 * share));
    [words(&mistake.truth), words(&mistake.predicted) + &confidence.unwrap_or_default()]
}

/// The last position of `history`, with the true and the predicted answer. Squares are marked.
pub(crate) fn mistake(history: History, mistake: &Mistake) -> Picture {
    let Mistake { side, played, truth, predicted, .. } = mistake;
    let rules = history.rules;
    let square = |answer: &NamedAnswer| {
        let (grid, NamedAnswer::Word(word)) = (rules.grid()?, answer) else { return None };
        Some(centre(grid.parse(word.as_bytes())?, grid))
    };

    let action = played.as_ref().map_or("to play".to_owned(), |mv| format!("plays {mv}"));
    let [true_answer, own_answer] = answers(mistake, rules);
    let line = |nth: usize| MARGIN + BOARD + 16 * nth;

    let body = html! {
        @match rules.grid() {
            Some(grid) => (board(history, grid)),
            None => (pile(rules.stones_left(history.position()))),
        }
        @if let Some(place) = square(truth) { (ring(place)) }
        @if let Some(place) = square(predicted) { (cross(place)) }

        text.faint x=(MARGIN) y=(line(1)) {
            (clipped(&format!("Move {}: {side} {action}", history.moves_played() + 1), 26))
        }
        (ring((MARGIN + 6, line(2) - 4)))
        text x=(MARGIN + 17) y=(line(2)) { "Truth: " (true_answer) }
        (cross((MARGIN + 6, line(3) - 4)))
        text x=(MARGIN + 17) y=(line(3)) { "Model: " (own_answer) }
    };
    Picture { width: (2 * MARGIN + BOARD) as f64, height: (line(3) + 6) as f64, body }
}

/// A number for each square, row 1 first: green above 0, and orange below.
pub(crate) fn weights(values: &[f64]) -> Picture {
    let largest = values.iter().fold(1e-12, |largest: f64, value| largest.max(value.abs()));
    let label = |value: f64| match largest {
        1e4.. | ..0.01 => format!("{value:.0e}"),
        100.0.. => format!("{value:.0}"),
        _ => decimals(value, if largest >= 10.0 { 1 } else { 2 }),
    };

    let side = values.len().isqrt().max(1);
    let (width, height) = (WIDTH as usize / side, 248 / side);
    let body = html! {
        @for (square, &value) in values.iter().enumerate() {
            @let (x, y) = (square % side * width, square / side * height);
            rect x=(x) y=(y) width=(width - 1) height=(height - 1)
                fill=(if value < 0.0 { "#e0662a" } else { "#1c9e6b" })
                fill-opacity=(format!("{:.2}", 0.04 + 0.56 * value.abs() / largest)) {}
            text x=(x + width / 2) y=(y + height / 2 + 3) text-anchor="middle" { (label(value)) }
        }
    };
    Picture { width: WIDTH, height: (side * height) as f64, body }
}
