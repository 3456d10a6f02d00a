//! The board that a file says a game starts from.

use super::raw_game::RawGame;
use crate::error::{Result, bail};
use crate::game::{BoardText, Rules, Side};

/// Maps a game from its first board to the usual start. Fails unless that board is the usual start
/// or its mirror image.
pub(super) fn orient(game: RawGame, black: u64, white: u64) -> Result<RawGame> {
    let usual = Rules::Othello.start().discs(Side::Black);
    if (black, white) == usual {
        return Ok(game);
    }
    match game.mirrored() {
        mirrored if (white, black) == usual && mirrored.has_legal_opening() => Ok(mirrored),
        _ => bail!("it starts from an unusual position"),
    }
}

/// Like [`orient`], for a board on which Black must be to move.
pub(super) fn orient_on(game: RawGame, board: BoardText) -> Result<RawGame> {
    if board.side == Some(Side::White) {
        bail!("it starts from an unusual position");
    }
    orient(game, board.x, board.o)
}

/// Like [`orient_on`], for the text of a tag or a column.
pub(super) fn orient_on_text(game: RawGame, text: &str) -> Result<RawGame> {
    let Ok((board, _)) = BoardText::parse(text) else { bail!("its board is not one of Othello") };
    if !text.contains('/') {
        return orient_on(game, board);
    }
    // Programs disagree on the colours and the rows of FEN, so the moves tell which way it lies.
    let (usual_black, _) = Rules::Othello.start().discs(Side::Black);
    let keeps_colours = (board.x == usual_black) == (game.legal_prefix() > 0);
    if keeps_colours { orient(game, board.x, board.o) } else { orient(game, board.o, board.x) }
}

/// Refuses a size, such as `10` or `6x6`, that is not Othello's.
pub(super) fn ensure_eight(size: &str) -> Result<()> {
    let mut numbers = size.split(|c: char| !c.is_ascii_digit()).filter(|number| !number.is_empty());
    if numbers.any(|number| !matches!(number, "8" | "64")) {
        bail!("its board is not 8 by 8");
    }
    Ok(())
}
