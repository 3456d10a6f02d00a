//! A position that a person has typed or pasted.

use super::game_file::GameFile;
use super::positions;
use super::reader::GameReader;
use crate::error::{Result, bail};
use crate::game::{BoardText, Line, PositionText, Rules};

/// The line that begins at the board in a text, with any moves after it. `None` if it has no board.
pub fn typed_position(text: &str) -> Result<Option<Line>> {
    if let Ok((_, rest)) = BoardText::parse(text)
        && super::moves::is_game(rest)
        && !rest.contains(':')
    {
        let (start, moves) = (Some(text[..text.len() - rest.len()].to_owned()), rest.to_owned());
        return PositionText { start, moves }.line(Rules::Othello).map(Some);
    }

    let file = GameFile::of_text(text, "the board")?;
    if !positions::recognises(&file) {
        return Ok(None);
    }
    let mut reader = GameReader::default().for_positions();
    reader.read(file, &mut |_| Ok(())).map_err(crate::Error::without_help)?;
    let Some([only]) = reader.positions.as_deref() else { bail!("this is more than one board") };
    Ok(Some(Line::from_diagram(only.diagram)))
}
