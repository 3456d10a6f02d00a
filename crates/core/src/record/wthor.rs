//! The WTHOR base of the Fédération Française d'Othello: a header, then 68 bytes a game.

use std::io::{BufReader, ErrorKind, Read};
use std::path::Path;

use super::format::Format;
use super::game_file::GameFile;
use super::raw_game::RawGame;
use super::sink::{Place, RecordSink};
use super::wthor_names::{EVENTS, HEADER_BYTES, NameList, PLAYERS};
use crate::error::{Error, Result, ResultExt, bail};
use crate::game::Grid;
use crate::text::{count, plural};

pub(super) const FORMAT: Format = Format {
    name: "wthor",
    about: "The binary `.wtb` files of the WTHOR base.",
    // It opens with a century, a year, a month and a day, which no text does.
    recognises: |file| {
        matches!(file.head[..], [19..=21, 0..=99, 0..=12, 0..=31, ..])
            || file.lines.is_empty() && file.name.to_lowercase().ends_with(".wtb")
    },
    read,
    writer: None,
};

const GAME_BYTES: usize = 68;

fn read(file: GameFile, sink: &mut RecordSink) -> Result<()> {
    let (name, size) = (file.name.clone(), file.size);
    let players = NameList::beside(file.path.as_deref(), PLAYERS)?;
    let events = NameList::beside(file.path.as_deref(), EVENTS)?;
    let refuse = |cause: String| Error::new(cause).at(&name);
    let mut bytes = BufReader::new(file.bytes());
    // False at the end of the file.
    let mut fill = |buffer: &mut [u8]| match bytes.read_exact(buffer) {
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => Ok(false),
        read => read.map(|()| true).cannot("read", Path::new(&name)),
    };
    let mut header = [0; HEADER_BYTES];
    if !fill(&mut header)? {
        return Err(refuse("the WTHOR header is cut off".into()));
    }
    let games = u32::from_le_bytes([header[4], header[5], header[6], header[7]]);
    if !matches!(header[12], 0 | 8) {
        return Err(refuse(format!("the games are on a board of size {}, not 8", header[12])));
    }

    let mismatch = |found: String| {
        refuse(format!("the WTHOR header promises {}, but the file {found}", plural(games, "game")))
    };
    let expected = HEADER_BYTES as u64 + GAME_BYTES as u64 * u64::from(games);
    if let Some(size) = size.filter(|&size| size != expected) {
        return Err(mismatch(format!("has {} bytes instead of {}", count(size), count(expected))));
    }

    let year = u16::from_le_bytes([header[10], header[11]]);
    let (mut game, mut too_short) = ([0; GAME_BYTES], None);
    for number in 1..=games {
        if !fill(&mut game)? {
            return Err(mismatch(format!("is cut off in game {number}")));
        }
        let mut named = |list: &NameList, at: usize| {
            let id = u16::from_le_bytes([game[at], game[at + 1]]);
            list.name(id).unwrap_or_else(|| {
                too_short = too_short.take().or_else(|| list.file.clone());
                format!("#{id}")
            })
        };
        let tags = [
            ("Event", named(&events, 0)),
            ("Date", year.to_string()),
            ("Black", named(&players, 2)),
            ("White", named(&players, 4)),
        ];
        let tags = tags.map(|(tag, value)| (tag.to_owned(), value)).into();
        sink.game(parse_game(&game).map(|game| RawGame { tags, ..game }), Place::WholeFile)?;
    }
    sink.notices.extend(too_short.map(|list| {
        format!("{name}: {} lacks some of its names, which stay numbers", list.display())
    }));

    if fill(&mut [0])? {
        return Err(mismatch("goes on after them".into()));
    }
    Ok(())
}

fn parse_game(game: &[u8; GAME_BYTES]) -> Result<RawGame> {
    let stated_result = (game[6] <= 64).then(|| (2 * i16::from(game[6]) - 64) as i8);
    let mut raw_game = RawGame { stated_result, ..RawGame::default() };

    // A short game is padded with zeros.
    let codes = &game[8..];
    let moves = &codes[..codes.iter().rposition(|&code| code != 0).map_or(0, |last| last + 1)];
    raw_game.plies.reserve(moves.len());
    for &code in moves {
        let square = Grid::OTHELLO.square((code % 10).wrapping_sub(1), (code / 10).wrapping_sub(1));
        if square.is_none() {
            bail!("move {}, code {code}, is not a square", raw_game.plies.len() + 1);
        }
        raw_game.plies.push(square);
    }
    Ok(raw_game)
}
