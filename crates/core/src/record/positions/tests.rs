//! Files of positions without a header, as people write them, and a seeded mutation test.

use super::ScoredPosition;
use crate::error::Result;
use crate::game::tests::random_game;
use crate::game::{Diagram, Grid, Rules, Side};
use crate::record::{GameFile, GameReader};
use crate::text::mutations;

/// After f5: Black has e4, d5, e5 and f5, and White has d4.
const BOARD: &str = "---------------------------OX------XXX--------------------------";
const BLACK: u64 = 1 << 28 | 1 << 35 | 1 << 36 | 1 << 37;
const WHITE: u64 = 1 << 27;

fn read_with(reader: GameReader, bytes: &[u8]) -> Result<Vec<ScoredPosition>> {
    let mut reader = reader.with_annotations();
    reader.read(GameFile::of_bytes(bytes.into(), "file")?, &mut |_| Ok(()))?;
    Ok(reader.positions.unwrap())
}

fn read(text: &str) -> Result<Vec<ScoredPosition>> {
    read_with(GameReader::default(), text.as_bytes())
}

fn read_skipping(bytes: &[u8]) -> Result<Vec<ScoredPosition>> {
    read_with(GameReader { skip_invalid: true, ..GameReader::default() }, bytes)
}

#[test]
fn both_kinds_of_line_are_read_from_the_movers_side() {
    let as_white = Diagram { own: WHITE, opp: BLACK, side: Some(Side::White) };
    let as_x = Diagram { own: BLACK, opp: WHITE, side: None };
    for (rest, diagram, score) in [
        (" O; F4:-8; D6:+2; --:-127; % the best is second", as_white, Some(2.0)),
        (" o ;", as_white, None),
        (" (White to move) +4", as_white, Some(4.0)),
        (" O; -4;", as_white, Some(-4.0)),
        (" % White to move", as_white, None),
        ("\t-40 #7", as_x, Some(-40.0)),
        (",+1.5", as_x, Some(1.5)),
        ("", as_x, None),
    ] {
        assert_eq!(read(&format!("{BOARD}{rest}")).unwrap(), [ScoredPosition { diagram, score }]);
    }
}

#[test]
fn a_line_that_could_be_misread_is_refused() {
    for (text, cause) in [
        (format!("{} 4", &BOARD[1..]), "63 cells"),
        (format!("{BOARD} X 4\n{BOARD} X 4\n{BOARD}X 4"), "65 cells"),
        (format!("{BOARD}X\n{BOARD}O\n{}O", &BOARD[1..]), "lacks a cell"),
        (format!("{BOARD} O 4\n{BOARD} X 4\n{BOARD} O 4\n{BOARD} 4"), "who is to move"),
        (format!("What should White do?\n{BOARD}"), "who is to move"),
        (format!("Board  Side  Black score\n{BOARD} O 4"), "`Black score`"),
        (format!("{BOARD},O,4,d6"), "`4` is out of place"),
        (format!("{BOARD} 65"), "not a score"),
        (format!("{BOARD} #DIV/0!"), "`#DIV/0!` is not a score"),
        (format!("{BOARD} 1,5"), "`1` is out of place"),
        (format!("{BOARD} X; F4:+2;"), "`F4` is not a legal move"),
        (format!("{BOARD} O; PS:+2;"), "`PS` is not a legal move"),
        (format!("{BOARD}\nWeiss"), "`Weiss` is neither a board nor a side"),
        (rows(BOARD, "").join("\n"), "who is to move"),
        (rows(BOARD, "")[1..].join("\n") + "\nO", "7 of 8 rows"),
    ] {
        let error = read(&text).unwrap_err().to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn a_doubt_about_a_whole_file_cannot_be_skipped() {
    for (text, cause) in [
        (format!("{BOARD} 0\n{BOARD} 1"), "its score or the side to move"),
        (format!("{BOARD} 0\n{BOARD} l\n{BOARD} 1"), "its score or the side to move"),
        (format!("{BOARD} 4\nWhte\n{BOARD} 4\nWhite"), "unclear which line"),
        (format!("{BOARD} -1\n{BOARD} 1"), "its score or the side to move"),
        (format!("Black to move\n{BOARD}\nWhite\n{BOARD}\nWhite"), "unclear which line"),
        (format!("Blck\n{BOARD}\nWhite\n{BOARD}"), "unclear which line"),
    ] {
        let error = read_skipping(text.as_bytes()).unwrap_err().to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn skipping_prose_costs_a_board_only_where_that_could_be_its_side() {
    let kept = |text: String| read_skipping(text.as_bytes()).unwrap().len();
    assert_eq!(kept(format!("{BOARD} 4\nSome words\n{BOARD} O\nMore words")), 2);
    assert_eq!(kept(format!("{BOARD}\nWeiss\n{BOARD}\nBlack")), 1);
}

/// The rows of a board, with a `gap` between the cells.
fn rows(board: &str, gap: &str) -> Vec<String> {
    let cells = Vec::from_iter(board.chars().map(String::from));
    cells.chunks(8).map(|row| row.join(gap)).collect()
}

/// Three positions, and files that hold them in every layout.
fn samples() -> (Vec<Diagram>, Vec<String>) {
    let game = random_game(Rules::Othello, 1);
    let positions = [21, 30, 43].map(|turn| game.history().positions[turn]);
    let each = |write: &dyn Fn(&str, Side) -> String| {
        String::from_iter(
            positions.map(|at| write(&Diagram::by_colour(&at).marks(Grid::OTHELLO), at.side)),
        )
    };
    let mark = |side| if side == Side::Black { 'X' } else { 'O' };
    let numbered = |board: &str, gap: &str, end: &str| {
        let rows = (1..).zip(rows(board, gap));
        Vec::from_iter(rows.map(|(number, row)| format!("{number}{gap}{row}{end}\n")))
    };

    let files = vec![
        each(&|board, side| format!("{board} {};\n", mark(side))),
        each(&|board, side| format!("{board}{}\n", mark(side))),
        each(&|board, side| format!("{board}\n{side}\nA problem\n")),
        each(&|board, side| format!("{side} to move\n{}\n\n", board.replace('X', "*"))),
        each(&|board, side| format!("{}\n{}\n\n", rows(board, "").join("\n"), mark(side))),
        each(&|board, side| {
            format!(
                "Next, {side} to play\n  a b c d e f g h\n{}",
                numbered(board, " ", "").concat()
            )
        }),
        each(&|board, side| {
            let upside_down = numbered(board, " | ", " |").into_iter().rev();
            format!(
                "{}{side}\n",
                String::from_iter(upside_down.map(|row| row.replace('-', " ") + "+---+---+\n"))
            )
        }),
        each(&|board, side| {
            format!("{{\"turn\": \"{side}\", \"board\": {:?}}}\n", rows(board, ""))
        }),
    ];
    (positions.iter().map(Diagram::from).collect(), files)
}

#[test]
fn every_layout_gives_the_same_positions_and_a_skipped_typo_changes_no_mover() {
    let (expected, files) = samples();
    for text in files {
        let diagrams = |all: Vec<ScoredPosition>| Vec::from_iter(all.iter().map(|at| at.diagram));
        assert_eq!(diagrams(read(&text).unwrap()), expected, "{text}");

        for damaged in mutations::with_one_typo(&text) {
            // A typo may turn one mark or side into another, but only in its own position.
            let kept = read_skipping(damaged.as_bytes()).map(diagrams).unwrap_or_default();
            assert!(kept.iter().filter(|at| !expected.contains(at)).count() <= 1, "{damaged}");
        }
    }
}

#[test]
fn no_mutation_makes_a_reader_of_positions_panic_or_put_two_discs_on_a_square() {
    let mut files = samples().1;
    files.push(format!("8/8/8/3ppp2/3Pp3/8/8/8 w - - 0 1\n{BOARD} O; F4:-8; D6:+2;\n{BOARD} 12"));

    mutations::check(&Vec::from_iter(files.into_iter().map(String::into_bytes)), |bytes| {
        let _ =
            (read_skipping(bytes), crate::record::typed_position(&String::from_utf8_lossy(bytes)));
        let positions = read_with(GameReader::default(), bytes).ok()?;
        assert!(positions.iter().all(|at| at.diagram.own & at.diagram.opp == 0));
        Some(())
    });
}
