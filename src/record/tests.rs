//! Every format as people write it, round trips, and a seeded mutation test of the parsers.

use super::format::Source;
use super::*;
use crate::error::Result;
use crate::game::tests::random_game;
use crate::game::{Line, Rules};
use crate::rng::Rng;

const WITH_PASS: &str = "f5f6d3g5h5h4f7h6c5";
const GGF: &str = "1 (;GM[Othello]PB[x]RB[1800]KB[f5]RE[+2.000]\
    BO[8 -------- -------- -------- ---O*--- ---*O--- -------- -------- -------- \
    *]B[f5/0.1/2]W[D6]B[c3];)";

fn read(bytes: impl Into<Vec<u8>>) -> Result<Vec<Record>> {
    let mut games = Vec::new();
    Reader::default().read_source(Source::of_bytes(bytes.into(), "file")?, &mut |entry| {
        games.push(entry.record);
        Ok(())
    })?;
    Ok(games)
}

fn game(transcript: &str, result: Option<i8>) -> Record {
    Record { moves: Rules::Othello.parse_transcript(transcript).unwrap(), result }
}

fn written(writer: Writer, games: &[Record]) -> String {
    let entry = |record: &Record| Entry {
        record: record.clone(),
        tags: vec![("Black".into(), "a \"b\", ]c".into())],
    };
    games
        .iter()
        .fold(writer.header.to_owned(), |text, record| text + &(writer.write)(&entry(record)))
}

/// One unfinished game, `f5d6c3`, that Black won by 40 to 24.
fn wthor(claimed: u32) -> Vec<u8> {
    let mut bytes = [
        &[20, 24, 1, 1][..],
        &claimed.to_le_bytes(),
        &[0; 8],
        &[0, 0, 0, 0, 0, 0, 40, 40, 56, 64, 33],
    ]
    .concat();

    bytes.resize(16 + 68, 0);
    bytes
}

#[test]
fn the_cases_that_other_programs_got_wrong_are_read_right() {
    for text in [
        WITH_PASS,
        "f5f6d3g5h5h4f7h6PAc5",
        "f5 f6 d3 g5 h5 h4 f7 h6 pass c5",
        "f5f6d3g5h5h4f7h6--c5",
    ] {
        assert_eq!(read(text).unwrap(), [game(WITH_PASS, None)], "{text}");
    }

    let line = Line::replay(Rules::Othello, &game(WITH_PASS, None).moves).unwrap();
    assert_eq!(line.history().positions[8].side, crate::game::Side::White);
    assert!(read("f5pad6").unwrap_err().cause().contains("White passes with a move to make"));
    assert_eq!(read("f5d6c5f6e7f4g5e6e3").unwrap()[0].result, Some(64));

    assert_eq!(
        read("[Event \"x\"]\n1. f5 f6\n\n1. e6 f4").unwrap(),
        [game("f5f6", None), game("e6f4", None)]
    );
    assert_eq!(read("1. F5 f4 2. F3 g4").unwrap(), [game("f5f4f3g4", None)]);
}

#[test]
fn each_format_is_recognised_and_keeps_a_stated_result() {
    for (bytes, result) in [
        (b"+f5-d6+c3: -04 10".to_vec(), -4),
        (b"F5, D6, C3  40-24 Smith".to_vec(), 16),
        (b"[Event \"x\"]\n[Result \"0-1\"]\n1. F5 {good} D6\n2. C3 0-1\n".to_vec(), -1),
        (b"[Result \"B+4\"]\n1. F5! $1 (1. d3 (1. c4 {)})) D6 ; or f6\n2. C3?".to_vec(), 4),
        (b"moves,result\nf5d6c3,0.5\n".to_vec(), 0),
        (b"moves,result\nf5d6c3,White wins\n".to_vec(), -1),
        (b"f5d6c3 draw".to_vec(), 0),
        (b"id;Winner;Moves\n7;white;f5d6c3\n".to_vec(), -1),
        (b"40,24,42,54,25,\n".to_vec(), 16),
        (GGF.into(), 2),
        (wthor(1), 16),
    ] {
        assert_eq!(
            read(&*bytes).unwrap(),
            [game("f5d6c3", Some(result))],
            "{}",
            String::from_utf8_lossy(&bytes)
        );
    }
}

#[test]
fn what_is_not_a_normal_game_is_refused_with_its_place_and_cause() {
    for (bytes, expected) in [
        (b"f5d6\n\nf5d6a1\n".to_vec(), "game 2: move 3, a1, is illegal for Black\n  file:3"),
        (b"f5d6j9".to_vec(), "move 3 in `f5d6j9` is not a square"),
        (GGF.replace("BO[8", "BO[10").into(), "its board is not 8 by 8"),
        (GGF.replace("O*--- ---*O", "*O--- ---O*").into(), "an unusual position"),
        (GGF.replace(";)", "").into(), "it is cut off"),
        (b"[FEN \"x\"]\n1. f5".to_vec(), "sets up a position"),
        (b"(;GM[Othello]TY[10]B[f5];)".to_vec(), "its board is not 8 by 8"),
        (b"[Variant \"Anti\"]\n1. f5".to_vec(), "the variant `Anti`"),
        (b"[Event \"x\"]\n1. f5 d6 {good\n2. c3".to_vec(), "a comment is never closed"),
        (wthor(4_000_000_000), "promises 4,000,000,000 games, but the file has 84 bytes"),
        (wthor(1)[..50].to_vec(), "has 50 bytes instead of 84"),
    ] {
        let error = read(bytes).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn games_survive_a_round_trip_through_each_writable_format() {
    let mut rng = Rng::new(1, 0);
    let mut games: Vec<Record> =
        (0..300).map(|seed| random_game(Rules::Othello, seed).history().into()).collect();
    for game in games.iter_mut().step_by(3).filter(|game| game.moves.len() > 50) {
        game.moves.truncate(1 + rng.below(40));
        game.result = [None, Some(0), Some(1), Some(-1), Some(-64), Some(18)][rng.below(6)];
    }

    for format in FORMATS.iter().filter(|format| format.writer.is_some()) {
        assert_eq!(
            read(written(format.writer.unwrap(), &games)).unwrap(),
            games,
            "{}",
            format.name
        );
    }
}

#[test]
fn games_equal_under_symmetry_share_a_signature() {
    let [a, b, c] =
        ["f5d6c3", "c4e3f6", "f5d6c4"].map(|text| game(text, None).signature(Rules::Othello));
    assert!(a == b && a != c);
}

#[test]
fn appends_from_several_threads_all_arrive() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("games.txt");
    std::thread::scope(|scope| {
        for seeds in [0..10, 10..20, 20..30] {
            let (journal, _) = Journal::open(&path, Rules::Othello).unwrap();
            let append = move |seed| {
                journal.append(random_game(Rules::Othello, seed).history().into()).unwrap()
            };
            scope.spawn(move || seeds.for_each(append));
        }
    });
    assert_eq!(Journal::open(&path, Rules::Othello).unwrap().1.len(), 30);
}

#[test]
fn no_mutation_makes_a_parser_panic_or_pass_an_illegal_game() {
    let games = [random_game(Rules::Othello, 1).history().into(), game(WITH_PASS, Some(2))];
    let mut samples = vec![GGF.into(), wthor(1)];
    samples.extend(
        FORMATS.iter().filter_map(|format| Some(written(format.writer?, &games).into_bytes())),
    );

    crate::text::mutations::check(&samples, |bytes| {
        let games = read(bytes).ok()?;
        assert!(games.iter().all(|game| Line::replay(Rules::Othello, &game.moves).is_ok()));
        Some(())
    });
}
