//! The Generic Game Format of the GGS server: `(;GM[Othello]…B[f5]W[d6]…;)`.

use super::draft::Draft;
use super::format::{Format, Sink, Source};
use super::{result, transcript};
use crate::error::{Error, Result, bail, excerpt};
use crate::game::Side;

pub(super) const FORMAT: Format = Format {
    name: "ggf",
    about: "The GGS server's `(;GM[Othello]…;)`.",
    recognises: |source| source.lines.iter().any(|line| line.contains("(;")),
    read,
    writer: None,
};

const LONGEST_GAME: usize = 1 << 18;

/// The size, the board and the side to move, without blanks.
const START: &str = "8---------------------------O*------*O---------------------------*";

fn read(source: Source, sink: Sink) -> Result<()> {
    let mut text = source.text();
    // The place and the text of the game that has been opened.
    let mut open: Option<(String, String)> = None;
    while let Some(line) = text.next_line()? {
        for piece in line.split_inclusive(";)") {
            let mut pieces = piece.split("(;");
            if let Some((_, game)) = &mut open {
                game.extend(pieces.next());
            } else {
                pieces.next();
            }
            for start in pieces {
                if let Some((place, _)) = open.replace((text.place(), start.to_owned())) {
                    sink(Err(Error::new("it is cut off")), &|| place.clone())?;
                }
            }
            if let Some((place, game)) =
                open.take_if(|(_, game)| game.ends_with(";)") || game.len() > LONGEST_GAME)
            {
                sink(draft(&game), &|| place.clone())?;
            }
        }
    }
    open.map_or(Ok(()), |(place, _)| sink(Err(Error::new("it is cut off")), &|| place.clone()))
}

fn draft(game: &str) -> Result<Draft> {
    if game.len() > LONGEST_GAME {
        bail!("it is past the limit of 256 KiB");
    }

    let mut draft = Draft::default();
    for (key, value) in game.split(']').filter_map(|property| property.split_once('[')) {
        let key = key.trim().to_uppercase();
        let mut keep_as = |tag: &str| draft.tags.push((tag.to_owned(), value.to_owned()));
        match key.as_str() {
            "PB" => keep_as("Black"),
            "PW" => keep_as("White"),
            "PC" => keep_as("Site"),
            "DT" => keep_as("Date"),
            "RB" => keep_as("BlackElo"),
            "RW" => keep_as("WhiteElo"),
            "GM" if !["othello", "reversi"].contains(&value.to_lowercase().as_str()) => {
                bail!("it is a game of `{}`", excerpt(value))
            }
            "TY" if value.contains('a') => bail!("it is a game of anti-Othello"),
            // The size comes first among the numbers of a type, as in `s8r20`.
            "TY" if value
                .split(|c: char| !c.is_ascii_digit())
                .find(|size| !size.is_empty())
                .is_some_and(|size| size != "8") =>
            {
                bail!("its board is not 8 by 8")
            }
            "BO" if !value.trim_start().starts_with('8') => bail!("its board is not 8 by 8"),
            "BO" if !value.split_whitespace().collect::<String>().eq_ignore_ascii_case(START) => {
                bail!("it starts from an unusual position")
            }
            "RE" => {
                let score = value.split(':').next().unwrap_or_default();
                draft.stated = result::bare_margin(score);
            }
            "B" | "W" => {
                let written = value.split('/').next().unwrap_or_default();
                let Ok(&[ply]) = transcript::parse(written).map(|parsed| parsed.plies).as_deref()
                else {
                    bail!(
                        "move {}, `{}`, is not a square from a1 to h8",
                        draft.sides.len() + 1,
                        excerpt(written)
                    );
                };
                draft.plies.push(ply);
                draft.sides.extend(ply.map(|_| if key == "B" { Side::Black } else { Side::White }));
            }
            _ => {}
        }
    }
    Ok(draft)
}
