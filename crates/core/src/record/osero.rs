//! Minoru Maeda's `osero.txt`: both disc counts, then the moves as numbers, on a mirrored board.

use super::format::{Format, GameWriter};
use super::game_record::TaggedGame;
use super::raw_game::{MIRROR, RawGame};
use super::{numbers, result};
use crate::error::{Result, bail};
use crate::game::{Grid, Line, Rules, Side};

pub(super) const FORMAT: Format = Format {
    name: "osero",
    about: "Minoru Maeda's `osero.txt`: disc counts, then moves as numbers.",
    recognises: |file| {
        let mut games = file.lines.iter().filter_map(|line| game(line)?.ok());
        games.any(|game| game.has_legal_opening() && game.plies.len() > 1)
    },
    read: |file, sink| sink.each_line(file, game),
    writer: Some(GameWriter { ending: "osero.txt", header: "", write, supports_tag: |_| false }),
};

const PASS: u8 = 99;

fn game(line: &str) -> Option<Result<RawGame>> {
    Some(numbers::on_line(line)?.and_then(|numbers| parse_game(&numbers)))
}

fn parse_game(numbers: &[i64]) -> Result<RawGame> {
    let bytes: Result<Vec<u8>, _> = numbers.iter().map(|&number| u8::try_from(number)).collect();
    let Ok(numbers) = bytes else { bail!("it has a number that is not from 0 to 99") };
    let [black, white, moves @ ..] = &numbers[..] else { bail!("it has no disc counts") };

    let mut game =
        RawGame { stated_result: result::from_discs(*black, *white), ..RawGame::default() };
    for &code in moves {
        let square = Grid::OTHELLO.square(code % 10, code / 10);
        if square.is_none() && code != PASS {
            bail!("move {}, code {code}, is not a square", game.moves().count() + 1);
        }
        game.plies.push(square);
    }
    Ok(game.mirrored())
}

fn write(game: &TaggedGame) -> String {
    let (black, white) = match Line::replay(Rules::Othello, &game.record.moves) {
        Ok(line) if line.position().is_over() => {
            let (black, white) = line.position().discs(Side::Black);
            (black.count_ones() as i8, white.count_ones() as i8)
        }
        _ => result::to_discs(game.record.result),
    };

    let code = |square| {
        let at = Grid::OTHELLO.transform(square, MIRROR).0;
        at / 8 * 10 + at % 8
    };
    let moves = game.plies().into_iter().map(|ply| ply.map_or(PASS, code));
    moves.fold(format!("{black},{white},"), |line, code| line + &code.to_string() + ",") + "\n"
}
