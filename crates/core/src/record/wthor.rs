//! The WTHOR base of the Fédération Française d'Othello: a header, then 68 bytes a game.

use std::io::{BufReader, Read};

use super::format::Format;
use super::game_file::GameFile;
use super::raw_game::RawGame;
use super::sink::GameSink;
use crate::error::{Error, Result, bail};
use crate::game::Grid;
use crate::text::{count, plural};

pub(super) const FORMAT: Format = Format {
    name: "wthor",
    about: "The binary `.wtb` files of the WTHOR base.",
    // It opens with a century, a year, a month and a day, which no text does.
    recognises: |source| {
        matches!(source.head[..], [19..=21, 0..=99, 0..=12, 0..=31, ..])
            || source.lines.is_empty() && source.name.to_lowercase().ends_with(".wtb")
    },
    read,
    writer: None,
};

const HEADER: usize = 16;
const GAME: usize = 68;

fn read(source: GameFile, sink: &mut GameSink) -> Result<()> {
    let (name, size) = (source.name.clone(), source.size);
    let refuse = |cause: String| Error::new(cause).at(&name);
    let mut bytes = BufReader::new(source.bytes());
    let mut header = [0; HEADER];
    bytes.read_exact(&mut header).map_err(|_| refuse("the WTHOR header is cut off".into()))?;
    let games = u32::from_le_bytes([header[4], header[5], header[6], header[7]]);
    if !matches!(header[12], 0 | 8) {
        return Err(refuse(format!("the games are on a board of size {}, not 8", header[12])));
    }

    let mismatch = |found: String| {
        refuse(format!("the WTHOR header promises {}, but the file {found}", plural(games, "game")))
    };
    let expected = HEADER as u64 + GAME as u64 * u64::from(games);
    if let Some(size) = size.filter(|&size| size != expected) {
        return Err(mismatch(format!("has {} bytes instead of {}", count(size), count(expected))));
    }

    let year = u16::from_le_bytes([header[10], header[11]]);
    let mut game = [0; GAME];
    for number in 1..=games {
        bytes
            .read_exact(&mut game)
            .map_err(|_| mismatch(format!("is cut off in game {number}")))?;
        sink.game(parse_game(&game, year), &|| name.clone())?;
    }

    if bytes.read_exact(&mut [0]).is_ok() {
        Err(mismatch("goes on after them".into()))
    } else {
        Ok(())
    }
}

fn parse_game(game: &[u8; GAME], year: u16) -> Result<RawGame> {
    let number = |at: usize| format!("#{}", u16::from_le_bytes([game[at], game[at + 1]]));
    let tags = [
        ("Event", number(0)),
        ("Date", year.to_string()),
        ("Black", number(2)),
        ("White", number(4)),
    ];

    let stated = (game[6] <= 64).then(|| (2 * i16::from(game[6]) - 64) as i8);

    // A short game is padded with zeros.
    let codes = &game[8..];
    let moves = &codes[..codes.iter().rposition(|&code| code != 0).map_or(0, |last| last + 1)];
    let mut plies = Vec::with_capacity(moves.len());
    for &code in moves {
        let square = Grid::OTHELLO.square((code % 10).wrapping_sub(1), (code / 10).wrapping_sub(1));
        if square.is_none() {
            bail!("move {}, code {code}, is not a square", plies.len() + 1);
        }
        plies.push(square);
    }

    Ok(RawGame {
        plies,
        stated_result: stated,
        tags: tags.map(|(name, value)| (name.to_owned(), value)).into(),
        ..RawGame::default()
    })
}
