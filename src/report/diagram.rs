//! A position as an SVG picture, which needs no style sheet.

use maud::{Markup, html};

use crate::game::{Grid, History, Move, Rules, Side};

/// The side of a square, and the margin for the letters and numbers.
const SQUARE: usize = 32;
const MARGIN: usize = 20;

const FELT: &str = "#2f8a5b";
const RULE: &str = "#1d5c3b";
/// It can be read on a light page and on a dark one.
const LABEL: &str = "#7d8781";

/// The end of a `history`, with a dot on each legal move and a ring on the last one.
pub(crate) fn diagram(history: History, grid: Grid) -> Markup {
    let side = usize::from(grid.0);
    let (width, caption) = (MARGIN + side * SQUARE + 2, caption(history));
    let centre = |nth: usize| MARGIN + nth * SQUARE + SQUARE / 2;

    html! {
        svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label=(caption)
            width=(width.max(MARGIN + 7 * caption.len())) height=(width + MARGIN + 2)
            font-family="system-ui, sans-serif" font-size="12" fill=(LABEL) {
            @for nth in 0..side {
                @let letter = char::from(b'a' + nth as u8);
                text x=(centre(nth)) y="14" text-anchor="middle" { (letter) }
                text x="9" y=(centre(nth) + 4) text-anchor="middle" { (nth + 1) }
            }
            @for square in grid.squares() {
                @let (x, y) = (centre(square.index() % side), centre(square.index() / side));
                g transform=(format!("translate({x} {y})")) { (cell(history, square)) }
            }
            text x=(MARGIN) y=(width + MARGIN - 4) { (caption) }
        }
    }
}

/// One square, around the origin.
fn cell(history: History, square: Move) -> Markup {
    let (position, corner) = (history.position(), -(SQUARE as isize) / 2);
    let (black, white) = position.discs(Side::Black);

    html! {
        rect x=(corner) y=(corner) width=(SQUARE) height=(SQUARE) fill=(FELT) stroke=(RULE) {}
        @if black & square.bit() != 0 {
            circle r="13" fill="#141615" {}
        } @else if white & square.bit() != 0 {
            circle r="13" fill="#f7f7f2" {}
        } @else if position.legal.contains(square) {
            circle r="4" fill=(RULE) {}
        }
        @if history.moves.last() == Some(&square) {
            circle r="4" fill="none" stroke="#e5533d" stroke-width="2" {}
        }
    }
}

fn caption(history: History) -> String {
    let state = match history.result() {
        None => format!("{} to move.", history.position().side),
        Some(0) => "A draw.".to_owned(),
        Some(lead) => format!("{} has won.", if lead > 0 { Side::Black } else { Side::White }),
    };
    let (black, white) = history.position().discs(Side::Black);
    match history.rules {
        Rules::Othello => {
            format!("Black {}, White {}. {state}", black.count_ones(), white.count_ones())
        }
        _ => state,
    }
}
