//! A player's opinion of one position, as text: each move's value on the board, and the reasons.

use console::style;

use super::console::paint;
use crate::game::{Grid, Move, Rules, Side};
use crate::lab::{Analysed, Valued};
use crate::player::Unit;
use crate::report::{Table, share};
use crate::text::{count, signed_digits};

/// What the values are, to follow "Values are".
pub(super) fn meaning(unit: Unit) -> &'static str {
    match unit {
        Unit::Discs => "final margins in discs, for the side to move",
        Unit::Points => "points on the player's own scale, for the side to move",
        Unit::Probability => "the chances that a move is played",
        Unit::WinProbability => "the chances that the side to move wins",
        Unit::Result => "+1 for a win, ±0 for a draw and -1 for a loss of the side to move",
        Unit::Sum => {
            "the wins less the losses of the side to move, in the games that went this way"
        }
    }
}

impl Analysed {
    /// A value or a loss, with as many digits as mean anything.
    pub(super) fn figure(&self, value: Option<f64>) -> String {
        let Some(value) = value else { return "?".to_owned() };
        match self.unit {
            Unit::Probability | Unit::WinProbability => share(value),
            Unit::Result | Unit::Sum => signed(value, 0),
            Unit::Discs => signed(value, if self.exact { 0 } else { 1 }),
            Unit::Points => signed(value, 2),
        }
    }

    /// A move's value, with the games that it rests on.
    pub(super) fn value_of(&self, valued: &Valued) -> String {
        match valued.count {
            Some(games @ 1..) => format!("{} of {}", self.figure(valued.value), count(games)),
            _ => self.figure(valued.value),
        }
    }
}

fn signed(value: f64, places: usize) -> String {
    let (sign, digits) = signed_digits(value, places);
    let is_zero = !digits.contains(|digit| ('1'..='9').contains(&digit));
    // A bare 0 on a board would look like a disc.
    let sign = if is_zero {
        "±"
    } else if sign.is_empty() {
        "+"
    } else {
        sign
    };
    format!("{sign}{digits}")
}

/// The board with each move's value on its square, or in the stone game a list. Brackets show the
/// move played.
pub(super) fn board(analysed: &Analysed, rules: Rules) -> String {
    let entry = |valued: &Valued| match analysed.played.as_ref() == Some(&valued.name) {
        true => format!("({})", analysed.value_of(valued)),
        false => analysed.value_of(valued),
    };
    let Some(grid) = rules.grid() else {
        let line = |valued: &Valued| format!("  take {}: {}\n", valued.name, entry(valued));
        let left = rules.longest() - analysed.position.own as usize;
        return format!("  {left} left\n{}", String::from_iter(analysed.moves.iter().map(line)));
    };

    let width = 1 + analysed.moves.iter().map(|own| entry(own).chars().count()).fold(4, usize::max);
    let (black, white) = analysed.position.discs(Side::Black);
    let cell = |square: Move| {
        let name = rules.move_name(square);
        let Some(valued) = analysed.moves.iter().find(|valued| valued.name == name) else {
            let is_on = |discs: u64| discs & square.bit() != 0;
            let mark = if is_on(black) {
                'X'
            } else if is_on(white) {
                'O'
            } else {
                '.'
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

/// What a linear model's features say for the best move and against its rival, if anything.
pub(super) fn reasons(analysed: &Analysed) -> String {
    let Some(rival) = &analysed.rival else { return String::new() };
    let scale = match analysed.unit {
        Unit::Probability | Unit::WinProbability => "log odds",
        Unit::Discs => "discs",
        _ => "points",
    };

    let title = format!("why {} and not {rival}", analysed.moves[0].name);
    let mut table = Table::new(1, [title, scale.to_owned()]);
    for reason in &analysed.reasons {
        table.row([reason.feature.clone(), signed(reason.difference, 2)]);
    }
    table.text()
}
