//! The input of `solve` and `analyse`: games or positions, from files or typed as an argument.

use std::path::Path;

use fliplab_core::error::{Error, ErrorKind, Result, bail, excerpt};
use fliplab_core::game::{BoardText, Line, PositionText, Rules, Side};
use fliplab_core::record::{
    AnnotatedPosition, GameFile, GameReader, GameRecord, TaggedGame, typed_position,
};
use fliplab_core::text::count;
use fliplab_learn::dataset::{collect_games, read_file};

use super::board::{Board, Game};
use super::files::{GameFiles, annotated_alone};
use super::state::Lab;

/// The limit on the games or positions that a user is offered to choose from.
const MAX_OPENED: usize = 20_000;

/// Never empty.
pub(super) enum GamesOrPositions {
    Games(Vec<GameRecord>),
    Positions(Vec<AnnotatedPosition>),
}

/// The text of arguments that name no file, and do not look like a path.
fn inline_text(input: &GameFiles) -> Option<String> {
    let words = input.patterns.iter().map(|word| word.to_str());
    let text = words.collect::<Option<Vec<_>>>()?.join(" ");
    if input.patterns.iter().any(|word| word.exists()) {
        return None;
    }
    // A board may have slashes, stars and dots, and the shell may have split off its side.
    if BoardText::resembles(&text) || text.contains('\n') {
        return Some(text);
    }

    let [argument] = &input.patterns[..] else { return None };
    let ending = argument.extension().unwrap_or_default().to_string_lossy();
    let has_ending = !ending.is_empty() && ending.bytes().all(|byte| byte.is_ascii_alphabetic());
    let is_path = text == "-" || text.contains(['/', '\\', '*', '?']) || has_ending;
    (!is_path).then_some(text)
}

fn read_inline(text: &str, rules: Rules, reader: &mut GameReader) -> Result<Vec<GameRecord>> {
    if rules != Rules::Othello || text.trim().is_empty() {
        return Ok(vec![Board::from_transcript(Game(rules), text)?.0.history().into()]);
    }
    // The remedies are for files, and do not apply to a typo in an argument.
    let games = reader.read_all(GameFile::of_text(text, "the argument")?, rules, read_file);
    Ok(games.map_err(Error::without_help)?.into_iter().map(|game| game.record).collect())
}

/// The game or the board that a person has typed.
pub(super) fn inline_game(text: &str, rules: Rules) -> Result<Line> {
    if rules == Rules::Othello
        && let Some(line) = typed_position(text)?
    {
        return Ok(line);
    }
    let explain = |error: Error| match error.kind() {
        ErrorKind::UnknownFormat => {
            Error::new(format!("`{}` is not a transcript or a board", excerpt(text)))
        }
        _ => error,
    };
    let games = read_inline(text, rules, &mut GameReader::default()).map_err(explain)?;
    let [game] = &games[..] else { bail!("`{}` is not one game", excerpt(text)) };
    Line::replay(rules, &game.moves)
}

impl Lab {
    /// Each game or position in the `bytes` of a file, with a title. Never empty.
    pub fn read_upload(&self, bytes: &[u8], rules: Rules) -> Result<Vec<(String, PositionText)>> {
        let mut reader = GameReader::default().with_annotations();
        let file = GameFile::of_bytes(bytes.to_vec(), "the input")?;
        let games = match reader.read_all(file, rules, read_file) {
            Ok(games) => games,
            Err(error) => {
                let boards = with_either_side(bytes).filter(|_| rules == Rules::Othello);
                return boards.ok_or(error.without_help());
            }
        };
        let positions = annotated_alone(&mut reader, games.len())?.unwrap_or_default();
        match games.len() + positions.len() {
            0 => bail!("there is no game and no position in this"),
            1..=MAX_OPENED => {}
            _ => bail!("this is past the limit of {} games or positions", count(MAX_OPENED)),
        }

        let game = |(number, game): (usize, &TaggedGame)| {
            let players = game.tag("Black").zip(game.tag("White"));
            let players = players.map(|(black, white)| format!(": {black} against {white}"));
            let title = excerpt(&format!("Game {number}{}", players.unwrap_or_default()));
            (title, PositionText { start: None, moves: rules.transcript(&game.record.moves) })
        };
        let position = |(number, position): (usize, &AnnotatedPosition)| {
            let line = Line::from_diagram(position.scored.diagram);
            (format!("Position {number}"), line.history().into())
        };
        Ok((1..).zip(&games).map(game).chain((1..).zip(&positions).map(position)).collect())
    }

    pub(super) fn games_or_positions(
        &self,
        input: &GameFiles,
        rules: Rules,
    ) -> Result<GamesOrPositions> {
        let mut reader = input.reader()?.with_annotations();
        let games = match inline_text(input) {
            None => collect_games(&mut reader, &input.open()?.1, rules)?,
            Some(ref text) => read_inline(text, rules, &mut reader).map_err(|error| {
                if error.kind() != ErrorKind::UnknownFormat {
                    return error;
                }
                Error::no_file(Path::new(&excerpt(text)))
                    .help("nor is that a transcript such as f5d6c3, or a board")
            })?,
        };
        reader.skipped.warn(&self.progress);

        match annotated_alone(&mut reader, games.len())? {
            Some(positions) => Ok(GamesOrPositions::Positions(positions)),
            None if games.is_empty() => bail!("there is no game and no position in this"),
            None => Ok(GamesOrPositions::Games(games)),
        }
    }
}

/// A lone board that does not say who is to move, with each side to choose from. The first is the
/// one whose turn it is if nobody has passed.
fn with_either_side(bytes: &[u8]) -> Option<Vec<(String, PositionText)>> {
    let board = str::from_utf8(bytes).ok()?.trim_end();
    let with_side = |side: Side| {
        let line = typed_position(&format!("{board}\n{side}")).ok()??;
        let discs = (line.position().own | line.position().opp).count_ones();
        let is_in_turn = (side == Side::Black) == discs.is_multiple_of(2);
        Some((!is_in_turn, (format!("{side} to move"), line.history().into())))
    };
    let mut boards = vec![with_side(Side::Black)?, with_side(Side::White)?];
    boards.sort_by_key(|(is_out_of_turn, _)| *is_out_of_turn);
    Some(boards.into_iter().map(|(_, board)| board).collect())
}
