//! A [`Line`] as text, which is how reports and links identify a position.

use serde::{Deserialize, Serialize};

use super::board_text::{BoardText, is_gap};
use super::diagram::Diagram;
use super::grid::Grid;
use super::line::{History, Line};
use super::othello;
use super::position::{Move, Side};
use super::rules::Rules;
use crate::error::{Result, bail, excerpt};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PositionText {
    /// The starting board, in Othello only, as in an `.obf` file: 64 of `X` (Black), `O` and `-`,
    /// and then the mark of the side to move.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start: Option<String>,
    /// A transcript.
    #[serde(default)]
    pub moves: String,
}

impl From<History<'_>> for PositionText {
    fn from(history: History) -> Self {
        let first = &history.positions[0];
        let start = (!history.is_from_start()).then(|| {
            let mover = if first.side == Side::Black { 'X' } else { 'O' };
            format!("{} {mover}", Diagram::by_colour(first).marks(Grid::OTHELLO))
        });
        Self { start, moves: history.transcript() }
    }
}

impl PositionText {
    pub fn line(&self, rules: Rules) -> Result<Line> {
        let mut line = match &self.start {
            None => Line::new(rules),
            Some(_) if rules != Rules::Othello => bail!("only Othello can begin at a board"),
            Some(start) => Line::from_diagram(diagram(start)?),
        };

        // Only the stone game needs blanks between its moves.
        let spacing = if rules.grid().is_some() { "" } else { " " };
        let plain = Vec::from_iter(self.moves.split_whitespace()).join(spacing);
        let Some(moves) = rules.parse_transcript::<Vec<Move>>(&plain) else {
            bail!("`{}` is not a transcript of {rules}", excerpt(&self.moves))
        };
        moves.into_iter().try_for_each(|mv| line.try_push(mv))?;
        Ok(line)
    }
}

fn diagram(text: &str) -> Result<Diagram> {
    let (board, rest) = BoardText::parse(text)?;
    if !rest.trim_matches(is_gap).is_empty() {
        bail!("`{}` is not a side to move", excerpt(rest.trim()));
    }
    board.diagram()
}

impl Line {
    /// A line of Othello that begins at a board, after the mover's pass if one is forced.
    #[doc(hidden)]
    pub fn from_diagram(Diagram { own, opp, side }: Diagram) -> Self {
        let positions = &[othello::position(own, opp, side.unwrap_or(Side::Black))];
        History { rules: Rules::Othello, positions, moves: &[] }.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_board_and_its_moves_lead_where_the_whole_game_does() {
        let after_f5 = format!("{}OX{}XXX{} O", "-".repeat(27), "-".repeat(6), "-".repeat(26));
        let tail = PositionText { start: Some(after_f5), moves: "d6c3".into() };
        let whole = PositionText { start: None, moves: "f5d6c3".into() };

        let [part, all] = [&tail, &whole].map(|text| text.line(Rules::Othello).unwrap());
        assert_eq!(part.position(), all.position());
        assert_eq!([part, all].map(|line| PositionText::from(line.history())), [tail, whole]);
    }
}
