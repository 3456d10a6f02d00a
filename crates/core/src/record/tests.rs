//! Every format as people write it, round trips, and a seeded mutation test of the parsers.

use super::*;
use crate::error::{ErrorKind, Result};
use crate::game::tests::random_game;
use crate::game::{Line, Move, Rules};
use crate::progress::Progress;
use crate::rng::Rng;
use crate::text::mutations;

const WITH_PASS: &str = "f5f6d3g5h5h4f7h6c5";
const USUAL_START: &str = "---------------------------OX------XO---------------------------";
const GGF: &str = "1 (;GM[Othello]PB[x]RB[1800]KB[f5]RE[+2.000]\
    BO[8 -------- -------- -------- ---O*--- ---*O--- -------- -------- -------- \
    *]B[f5/0.1/2]W[D6]B[c3];)";

fn read_with_notices(bytes: impl Into<Vec<u8>>) -> Result<(Vec<GameRecord>, Vec<String>)> {
    let mut reader = GameReader::default();
    let file = GameFile::of_bytes(bytes.into(), "file")?;
    let games = reader.read_all(file, Rules::Othello, GameReader::read)?;
    let untagged = games.into_iter().map(|game| GameRecord { numbers: None, ..game.record });
    Ok((untagged.collect(), reader.skipped.notices))
}

fn read(bytes: impl Into<Vec<u8>>) -> Result<Vec<GameRecord>> {
    Ok(read_with_notices(bytes)?.0)
}

fn game(transcript: &str, result: Option<i8>) -> GameRecord {
    GameRecord {
        moves: Rules::Othello.parse_transcript(transcript).unwrap(),
        result,
        numbers: None,
    }
}

fn random_record(seed: u64) -> GameRecord {
    random_game(Rules::Othello, seed).history().into()
}

fn written(writer: GameWriter, games: &[GameRecord]) -> String {
    let tags = vec![("Black".to_owned(), "a \"b\", ]c".to_owned())];
    let tagged = games.iter().cloned().map(|record| TaggedGame { record, tags: tags.clone() });
    tagged.fold(writer.header.to_owned(), |text, game| text + &(writer.write)(&game))
}

/// One unfinished game, `f5d6c3`, that Black won by 40 to 24.
fn wthor(claimed: u32) -> Vec<u8> {
    let game = [0, 0, 0, 0, 0, 0, 40, 40, 56, 64, 33];
    let mut bytes = [&[20, 24, 1, 1][..], &claimed.to_le_bytes(), &[0; 8], &game].concat();
    bytes.resize(16 + 68, 0);
    bytes
}

#[test]
fn the_cases_that_other_programs_got_wrong_are_read_right() {
    let spaced = "f5 f6 d3 g5 h5 h4 f7 h6 pass c5";
    for text in [WITH_PASS, "f5f6d3g5h5h4f7h6PAc5", spaced, "f5f6d3g5h5h4f7h6--c5"] {
        assert_eq!(read(text).unwrap(), [game(WITH_PASS, None)], "{text}");
    }

    let line = Line::replay(Rules::Othello, &game(WITH_PASS, None).moves).unwrap();
    assert_eq!(line.history().positions[8].side, crate::game::Side::White);
    assert!(read("f5pad6").unwrap_err().cause().contains("White passes with a move to make"));
    assert_eq!(read("f5d6c5f6e7f4g5e6e3").unwrap()[0].result, Some(64));

    let untagged_second = read("[Event \"x\"]\n1. f5 f6\n\n1. e6 f4").unwrap();
    assert_eq!(untagged_second, [game("f5f6", None), game("e6f4", None)]);
    assert_eq!(read("1. F5 f4 2. F3 g4").unwrap(), [game("f5f4f3g4", None)]);
}

#[test]
fn each_format_is_recognised_and_keeps_a_stated_result() {
    let quest = br#"{"position":{"moves":[{"m":"f5"},{"m":"d6"},{"m":"c3"},{"s":"LOSE:TIMEUP"}]}}"#;
    for (bytes, result) in [
        (b"+f5-d6+c3: -04 10".to_vec(), -4),
        (b"F5, D6, C3  40-24 Smith".to_vec(), 16),
        (b"[Event \"x\"]\n[Result \"0-1\"]\n1. F5 {good} D6\n2. C3 0-1\n".to_vec(), -1),
        (b"[Result \"B+4\"]\n1. F5! $1 (1. d3 (1. c4 {)})) D6 ; or f6\n2. C3?".to_vec(), 4),
        (b"f5d6c3 draw".to_vec(), 0),
        (b"f5d6c3 White wins 37-27".to_vec(), -10),
        (b"f5d6c3 White +10".to_vec(), -10),
        (b"f5d6c3 White resigns".to_vec(), 1),
        (b"f5d6c3 Ann 27 - 37 Bob".to_vec(), -10),
        (b"Ann 27-37 Bob: f5d6c3".to_vec(), -10),
        (b"40,24,42,54,25,\n".to_vec(), 16),
        (GGF.into(), 2),
        (b"(;GM[2]RE[W+R];B[f5];W[d6];B[c3])".to_vec(), -1),
        (b"(;GM[2]RE[B+];B[f5];W[d6];B[c3])".to_vec(), 1),
        (br#"{"kifu": "f5d6c3", "winner": "black"}"#.to_vec(), 1),
        (quest.to_vec(), 1),
        (wthor(1), 16),
    ] {
        let text = String::from_utf8_lossy(&bytes);
        assert_eq!(read(&*bytes).unwrap(), [game("f5d6c3", Some(result))], "{text}");
    }
}

#[test]
fn a_game_is_found_however_people_wrap_it() {
    let mirrored = USUAL_START.replace("OX------XO", "XO------OX");
    for text in [
        "ｆ５　ｄ６，Ｃ３",
        "Round A1: f5 d6 c3",
        "Game #7 Ann-Bob f5d6c3",
        "B5 line = F5D6C3",
        "F5\tf5 d6 c3",
        "D3 variation f5d6c3",
        "f5d6c3 = D3 line",
        "3.700000000000000000e+01,4.300000000000000000e+01,1.800000000000000000e+01,-1.0",
        "[FEN \"8/8/8/3pP3/3Pp3/8/8/8 b - - 0 1\"]\n1. f5 d6 2. c3",
        "https://example.org/board?moves=f5d6c3",
        "['f5', 'd6', 'c3']",
        "1. f5 d6\n2. c3",
        &format!("{USUAL_START}Xf5d6c3"),
        &format!("first {} * F5 D6 C3", USUAL_START.replace('-', ".")),
        &format!("{mirrored} X c5e6f3"),
        "[Date \"?\"]\n[Date \"0\"]\n[Variant \"XOT 8x8\"]\n1. f5 d6 2. c3",
        "[FEN \"8/8/8/3Pp3/3pP3/8/8/8 b - - 0 1\"]\n1. f5 d6 2. c3",
        "(;GM[Reversi 2]TY[standard]B[f5]W[d6]B[c3];)",
        "(\n;FF[4]C[a \\] (b)]AB[ed][de]AW[dd][ee]\n;B[fe](;W[df];B[cc])(;W[ff]))",
        "(;GM[2]RE[Void];B[f5];W[d6];B[c3])",
        "[Result \"unknown\"]\n1. F5 D6 2. C3",
        r#"["f5", "d6", "c3"]"#,
        r#"[["F5", "D6", "C3"]]"#,
        "[\n37,\n43,\n18\n]",
        r#"{"name": "club", "games": [{"moves": [37, 43, 18]}]}"#,
        r#"{"line": "f5d6c3", "data": [{"t": 1}, {"t": 2}], "rows": []}"#,
        r#"{"position": {"startPos": "f5d6", "moves": [{"t": 1, "m": "c3"}]}}"#,
        "37 43 18 -1 -1",
        "37.0 43.0 18.0 nan nan",
        "38,44,19,0",
        "56 64 33",
        "45;53;22",
        "[41, 28, 19]",
    ] {
        let expected = (vec![game("f5d6c3", None)], vec![]);
        assert_eq!(read_with_notices(text).unwrap(), expected, "{text}");
    }
}

#[test]
fn every_layout_of_a_table_in_json_gives_every_game_with_its_result() {
    for text in [
        r#"{"moves": {"0": "f5d6c3", "1": "f5f6"}, "result": {"0": 4, "1": -2}}"#,
        r#"{"moves": {"10": "f5f6", "9": "f5d6c3"}, "result": {"9": 4, "10": -2}}"#,
        r#"{"g": {"x": "f5d6c3", "y": "f5f6"}, "result": {"y": -2, "x": 4}}"#,
        r#"{"0": {"g": "f5d6c3", "result": 4}, "1": {"g": "f5f6", "result": -2}}"#,
        r#"{"a": @1, "b": @2}"#,
        r#"{"columns": ["result", "moves"], "data": [[4, "f5d6c3"], [-2, "f5f6"]]}"#,
        r#"{"schema": {"fields": []}, "data": [@1, @2]}"#,
        r#"{"version": 1, "games": ["f5d6c3", "f5f6"], "results": [4, -2]}"#,
        r#"{"moves": [[37, 43, 18], [37, 45]], "result": [4, -2]}"#,
        r#"{"train": [@1], "test": [@2]}"#,
        r#"{"data": {"games": [@1, @2]}}"#,
        r#"{"opening": "f5d6", "games": [@1, @2]}"#,
        r#"{"openings": [{"moves": "f5d6"}], "games": [@1, @2]}"#,
        r#"{"opening": "f5", "games": ["f5d6c3 +4", "f5f6 -2"]}"#,
        r#"{"rounds": [{"result": 4, "games": [{"moves": "f5d6c3"}]}, {"games": [@2]}]}"#,
        r#"{"first": "f5d6c3 +4", "second": "f5f6 -2"}"#,
        r#"{"opening": "f5d6", "line": "f5d6c3", "result": 4}
           @2"#,
        r#"// club
           [
           {"result": 4,
           "moves": "f5d6c3"},
           @2]"#,
    ] {
        let text = &*text
            .replace("@1", r#"{"moves": "f5d6c3", "result": 4}"#)
            .replace("@2", r#"{"moves": "f5f6", "result": -2}"#);
        assert_eq!(
            read(text).unwrap(),
            [game("f5d6c3", Some(4)), game("f5f6", Some(-2))],
            "{text}"
        );
    }
}

#[test]
fn json_that_is_in_doubt_or_is_not_quite_json_is_refused() {
    for (text, cause) in [
        (r#"{"name": "club", "a": "f5d6c3", "b": "f5f6e6"}"#, "both `a` and `b` hold games"),
        (r#"{"moves": ["f5d6c3", "f5f6"], "result": [4]}"#, "`result` has other rows"),
        ("[\n// first\n{\"moves\": \"f5d6c3\", \"result\": 4}]", "this JSON cannot be read"),
        ("[{'moves': 'f5d6c3', 'result': 4}]", "this JSON cannot be read"),
        ("var games = [\n{\"moves\": \"f5d6c3\", \"result\": 4}];", "this JSON cannot be read"),
        (r#"[[1, "f5d6c3", 4]]"#, "cells have no names"),
        (r#"{"moves": ["f5", "d6", "c3", "oops"]}"#, "move 4, `oops`"),
        (r#"{"board_size": 10, "games": [{"moves": "f5d6c3"}]}"#, "not 8 by 8"),
    ] {
        let error = read(text).unwrap_err().to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn players_years_and_ratings_are_found_in_every_format_that_has_them() {
    for text in [
        "[Black \"Ann\"][WhiteElo \"1850\"][Date \"2004.12.??\"]\n1. f5 d6",
        "(;GM[Othello]PB[Ann]RW[1850.00]DT[2004.12.15_12:33:18.MST]B[f5]W[d6];)",
        "(;GM[2]PB[Ann]WR[1850]DT[2004-12-15];B[f5];W[d6])",
        r#"{"moves": "f5d6", "black_player": "Ann", "whiteRating": 1850, "year": 2004}"#,
        r#"{"moves":"f5d6","date":1103000000000,"players":[{"name":"Ann"},{"rating":1850}]}"#,
    ] {
        let file = GameFile::of_text(text, "file").unwrap();
        let games = GameReader::default().read_all(file, Rules::Othello, GameReader::read);
        let game = games.unwrap().remove(0);
        let expected = TagNumbers { year: Some(2004), ratings: [None, Some(1850.0)] };
        assert_eq!(
            (game.tag("Black"), game.record.numbers.as_deref()),
            (Some("Ann"), Some(&expected)),
            "{text}"
        );
    }
}

#[test]
fn a_json_list_may_be_longer_than_any_line() {
    let list = format!("[{}\"f5\"]", format!("\"{WITH_PASS}\", ").repeat(60_000));
    assert!(list.len() > 1 << 20);
    assert_eq!(read(list).unwrap().len(), 60_001);
}

#[test]
fn whatever_is_skipped_or_suspect_is_named() {
    for (text, notice) in [
        ("F5 openings\nf5d6c3", "passed over 1 line: line 1, `F5 openings`"),
        ("f5d6c3\n\n# f5f6\nThe end", "passed over 2 lines: line 3, `# f5f6`; line 4, `The end`"),
        ("Club\n[Event \"x\"]\n% later\n1. f5 d6 2. c3", "line 1, `Club`; line 3, `% later`"),
        ("(;GM[2];B[f5];W[d6];B[c3]) won", "line 1, `won`"),
        ("f5d6c3 03-14 37-27", "1 unfinished game is not understood"),
        ("Club\n0,0,42,54,25,", "line 1, `Club`"),
    ] {
        let (games, notices) = read_with_notices(text).unwrap();
        assert_eq!(games, [game("f5d6c3", None)], "{text}");
        assert!(notices.len() == 1 && notices[0].contains(notice), "{notices:?}");
    }
}

#[test]
fn a_game_in_which_the_aim_is_to_lose_is_invalid() {
    for text in ["(;TY[s8a]B[f5]W[d6]B[c3];)", "[Variant \"Anti\"]\n1. f5 d6 2. c3"] {
        assert!(read(text).unwrap_err().to_string().contains("anti-Othello"), "{text}");
    }
}

#[test]
fn a_format_that_is_not_known_is_called_that() {
    for text in [
        "1 4 5\n0 5 3\n1 3 2",
        "f5\nd6\nc3",
        "1 f5 Black\n2 d6 White",
        "<games>\n<game>f5d6c3d3</game>\n</games>",
        r#"{"name": "club", "moves": 60}"#,
        r#"[["a", "b"], ["c", "d"]]"#,
        "Dear Ann,\nsee you on Monday.",
    ] {
        assert_eq!(read(text).unwrap_err().kind(), ErrorKind::UnknownFormat, "{text}");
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
        (b"[FEN \"8/8/8/3Pp3/3ppp2/8/8/8 w\"]\n1. f6".to_vec(), "an unusual position"),
        (format!("{USUAL_START} O f4f5").into(), "an unusual position"),
        (format!("X{} X f5d6", &USUAL_START[1..]).into(), "an unusual position"),
        (format!("X{} X; G8:+18; H1:+12; H7:+6;", &USUAL_START[1..]).into(), "holds positions"),
        (b"[Event \"Chess\"]\n1. e4 e5".to_vec(), "the format of this file may not be known"),
        (b"(;GM[2]SZ[6];B[c2])".to_vec(), "its board is not 8 by 8"),
        (b"(;GM[2]AB[aa][ed][de]AW[dd][ee];B[f5])".to_vec(), "an unusual position"),
        (b"(;GM[2];B[f5]\n(;GM[2];B[f5])".to_vec(), "game 1: it is cut off\n  file:1"),
        (b"g9 d6 c4\nf5d6".to_vec(), "game 1: move 1 in `g9` is not a square"),
        (b"Moves: f%d6c4d3e6\nf5d6".to_vec(), "game 1: move 1 in `f%d6c4d3e6`"),
        ("[\n\"f5d6\",\n\"f5a1\"\n]".into(), "game 2: move 2, a1, is illegal for White\n  file:3"),
        (b"[\"f5d6\", 7]".to_vec(), "game 2: it has no moves"),
        (b"[\"f5d6\",\n\"f5".to_vec(), "this JSON cannot be read"),
        (b"37 43 18 19\n37 4x 18 19".to_vec(), "game 2: `4x` is not a whole number"),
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
    let mut games: Vec<GameRecord> = (0..300).map(random_record).collect();
    for game in games.iter_mut().step_by(3).filter(|game| game.moves.len() > 50) {
        game.moves.truncate(1 + rng.below(40));
        game.result = [None, Some(0), Some(1), Some(-1), Some(-64), Some(18)][rng.below(6)];
    }

    for format in FORMATS.iter().filter(|format| format.writer.is_some() && format.name != "csv") {
        let text = written(format.writer.unwrap(), &games);
        assert_eq!(read(text).unwrap(), games, "{}", format.name);
    }
}

#[test]
fn games_equal_under_symmetry_share_a_canonical_hash() {
    let [a, b, c] =
        ["f5d6c3", "c4e3f6", "f5d6c4"].map(|text| game(text, None).canonical_hash(Rules::Othello));
    assert!(a == b && a != c);
}

#[test]
fn appends_from_several_threads_all_arrive() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("games.txt");
    let open = || GameLog::open(&path, Rules::Othello, &Progress::default()).unwrap();
    std::thread::scope(|scope| {
        for seeds in [0..10, 10..20, 20..30] {
            let (log, _) = open();
            scope.spawn(move || seeds.for_each(|seed| log.append(random_record(seed)).unwrap()));
        }
    });
    assert_eq!(open().1.len(), 30);
}

/// The same three games in every format of text. The second is short.
fn samples() -> Vec<String> {
    let games = [random_record(1), game(WITH_PASS, None), random_record(2)];
    let each = |between: &str, write: &dyn Fn(char, Move) -> String| {
        games.each_ref().map(|game| {
            let line = Line::replay(Rules::Othello, &game.moves).unwrap();
            let sides = line.history().positions.iter().map(|at| at.side.to_string().remove(0));
            Vec::from_iter(sides.zip(&game.moves).map(|(side, &mv)| write(side, mv))).join(between)
        })
    };
    let lines =
        |games: [String; 3], around: &str| games.map(|game| around.replace('@', &game)).concat();
    let name = |mv| Rules::Othello.move_name(mv);

    let plain = each("", &|_, mv| name(mv));
    let nodes = each("", &|side, mv| format!(";{side}[{}]", name(mv)));
    let quest = each(",", &|_, mv| format!(r#"{{"m":"{}"}}"#, name(mv)));
    let mut samples = vec![
        lines(plain.clone(), &format!("Game: {USUAL_START} X @\n")),
        lines(nodes.clone().map(|game| game.replace(';', "")), "(;GM[Othello]PB[x]@;)\n"),
        lines(nodes, "(;GM[2]SZ[8]\nAB[ed][de]AW[dd][ee]\n@)\n"),
        lines(each(", ", &|_, mv| mv.0.to_string()), "[@]\n"),
        lines(quest, "{\"players\":[\"a\",\"b\"],\"position\":{\"moves\":[@]}}\n"),
        serde_json::to_string_pretty(&serde_json::json!({ "games": plain })).unwrap(),
        lines(plain.clone(), "B5 line = @\n"),
    ];
    let without_polars = FORMATS.iter().filter(|format| format.name != "csv");
    samples.extend(without_polars.filter_map(|format| Some(written(format.writer?, &games))));
    samples
}

#[test]
fn damage_to_one_line_gives_an_error_or_a_notice_or_loses_no_game() {
    for sample in samples() {
        let (games, notices) = read_with_notices(&*sample).unwrap();
        assert_eq!((games.len(), notices), (3, vec![]), "{sample}");

        for damaged in mutations::with_one_typo(&sample) {
            if let Ok((games, notices)) = read_with_notices(&*damaged) {
                assert!(games.len() == 3 || !notices.is_empty(), "{damaged}");
            }
        }
    }
}

#[test]
fn no_mutation_makes_a_parser_panic_or_pass_an_illegal_game() {
    let mut samples = Vec::from_iter(samples().into_iter().map(String::into_bytes));
    samples.extend([
        br#"{"moves": {"0": "f5d6c3", "1": [37, 45]}, "date": {"0": "2004"}}"#.into(),
        br#"{"columns": ["moves", "black"], "data": [["f5d6c3", {"elo": 1850}]]}"#.into(),
    ]);
    samples.extend([GGF.into(), wthor(1), b"[FEN \"8/8/8/3Pp3/3pP3/8/8/8\"]\n1. f5".into()]);

    mutations::check(&samples, |bytes| {
        let games = read(bytes).ok()?;
        assert!(games.iter().all(|game| Line::replay(Rules::Othello, &game.moves).is_ok()));
        Some(())
    });
}
