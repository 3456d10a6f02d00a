//! A position as text.

use console::style;

use crate::game::{History, Move, Rules, Side};

/// What a side's discs look like.
pub(super) fn mark(side: Side) -> char {
    if side == Side::Black { 'X' } else { 'O' }
}

/// The board, with `*` on the legal moves and brackets around the last one.
pub(super) fn board(history: History) -> String {
    let position = history.position();
    let Some(grid) = history.rules.grid() else {
        let left = history.rules.longest() - position.own as usize;
        return format!("{} {left} left\n", "o".repeat(left));
    };
    let (black, white) = position.discs(Side::Black);
    let cell = |square: Move| {
        let content = match square.bit() {
            bit if black & bit != 0 => style(mark(Side::Black)).cyan().bold(),
            bit if white & bit != 0 => style(mark(Side::White)).yellow().bold(),
            _ if position.legal.contains(square) => style('*').green(),
            _ => style('.').dim(),
        };
        if history.moves.last() == Some(&square) { format!("({content})") } else { format!(" {content} ") }
    };
    let squares: Vec<Move> = grid.squares().collect();
    let mut text =
        (0..grid.0).fold(" ".to_owned(), |letters, column| format!("{letters}  {}", char::from(b'a' + column))) + "\n";
    for (number, row) in (1..).zip(squares.chunks(grid.0.into())) {
        text += format!("{number} {}", row.iter().copied().map(cell).collect::<String>()).trim_end();
        text.push('\n');
    }
    if history.rules == Rules::Othello {
        text += &format!("Black (X) {}, White (O) {}\n", black.count_ones(), white.count_ones());
    }
    text
}
