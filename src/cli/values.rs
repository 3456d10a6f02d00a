//! A player's analysis of one position, as text: each move's value on the board, and the reasons.

use console::style;
use fliplab_core::game::{Grid, Move, Rules, Side};
use fliplab_lab::lab::{Analysed, Valued};
use fliplab_lab::report::{Table, signed};

use super::console::paint;

/// The board with each move's value on its square, or in the stone game a list. Brackets show the
/// move played.
pub(super) fn board(analysed: &Analysed, rules: Rules) -> String {
    let entry = |valued: &Valued| match analysed.played.as_ref() == Some(&valued.name) {
        true => format!("({})", analysed.value_of(valued)),
        false => analysed.value_of(valued),
    };
    let Some(grid) = rules.grid() else {
        let line = |valued: &Valued| format!("  take {}: {}\n", valued.name, entry(valued));
        let left = rules.stones_left(&analysed.position);
        return format!("  {left} left\n{}", String::from_iter(analysed.moves.iter().map(line)));
    };

    let widths = analysed.moves.iter().map(|valued| entry(valued).chars().count());
    let width = 1 + widths.fold(4, usize::max);
    let (black, white) = analysed.position.discs(Side::Black);
    let cell = |square: Move| {
        let name = rules.move_name(square);
        let Some(valued) = analysed.moves.iter().find(|valued| valued.name == name) else {
            let mark = match (black & square.bit(), white & square.bit()) {
                (0, 0) => '.',
                (0, _) => 'O',
                _ => 'X',
            };
            return format!("{mark:^width$}").replace(mark, &paint(mark));
        };

        let text = style(format!("{:^width$}", entry(valued)));
        let is_best = valued.value.is_some() && valued.value == analysed.moves[0].value;
        if is_best { text.green().bold() } else { text }.to_string()
    };
    ruled(grid, width, cell)
}

fn ruled(grid: Grid, width: usize, cell: impl Fn(Move) -> String) -> String {
    let letter = |column: u8| format!("{:^width$}", char::from(b'a' + column));
    let mut lines = vec![format!("  {}", String::from_iter((0..grid.0).map(letter)))];
    for (number, row) in (1..).zip(Vec::from_iter(grid.squares()).chunks(grid.0.into())) {
        lines.push(format!("{number} {}", String::from_iter(row.iter().copied().map(&cell))));
    }
    lines.iter().map(|line| line.trim_end().to_owned() + "\n").collect()
}

/// What each feature of a linear model adds to the best move over its rival, or why it cannot say.
pub(super) fn reasons(analysed: &Analysed) -> String {
    let Some(rival) = &analysed.rival else {
        return analysed.note.as_ref().map(|note| format!("{note}\n")).unwrap_or_default();
    };
    let title = format!("why {} and not {rival}", analysed.moves[0].name);
    let mut table = Table::new(1, [title, analysed.unit.contribution_unit().to_owned()]);
    for reason in &analysed.reasons {
        table.row([reason.feature.clone(), signed(reason.difference, 2)]);
    }
    table.text()
}
