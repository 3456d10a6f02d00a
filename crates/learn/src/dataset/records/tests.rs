//! Games and positions under a header, and a seeded mutation test of that reader.

use fliplab_core::game::{Diagram, Grid, Line, Side};
use fliplab_core::record::{Format, ScoredPosition};
use fliplab_core::rng::Rng;
use fliplab_core::text::mutations;
use polars::prelude::{Column, DataFrame, NamedFrom, ParquetWriter, Series};

use super::*;

/// After f5: Black has e4, d5, e5 and f5, and White has d4.
const BOARD: &str = "---------------------------OX------XXX--------------------------";
const START: &str = "---------------------------OX------XO---------------------------";
const FOR_WHITE: Diagram =
    Diagram { own: 1 << 27, opp: 1 << 28 | 1 << 35 | 1 << 36 | 1 << 37, side: Some(Side::White) };

struct Contents {
    games: Vec<TaggedGame>,
    positions: Vec<ScoredPosition>,
    warnings: Vec<String>,
}

fn read(bytes: impl Into<Vec<u8>>) -> Result<Contents> {
    let (mut reader, mut games) = (GameReader::default().with_annotations(), Vec::new());
    read_file(&mut reader, GameFile::of_bytes(bytes.into(), "file")?, &mut |game| {
        games.push(game);
        Ok(())
    })?;
    Ok(Contents {
        games,
        warnings: reader.skipped.warnings(),
        positions: reader.positions.unwrap(),
    })
}

fn refusal(text: &str) -> String {
    read(text).err().unwrap_or_else(|| panic!("{text} was read")).to_string()
}

/// The transcript and the result of each game.
fn summary(games: &[TaggedGame]) -> Vec<(String, Option<i8>)> {
    games
        .iter()
        .map(|game| (Rules::Othello.transcript(&game.record.moves), game.record.result))
        .collect()
}

#[test]
fn a_game_and_its_result_are_found_under_any_header() {
    for (text, result) in [
        ("moves,result\nf5d6c3,0.5\n", Some(0)),
        ("moves,result\nf5d6c3,White wins\n", Some(-1)),
        ("moves,result\nf5d6c3,void", None),
        ("moves,result,note\nf5d6c3,4", Some(4)),
        ("id;Winner;Moves\n7;white;f5d6c3\n", Some(-1)),
        ("moves,black_score\nf5d6c3,20\n", Some(-24)),
        ("moves,result,winner\nf5d6c3,resign,white\n", Some(-1)),
        ("moves,winner,black_margin\nf5d6c3,white,-10\n", Some(-10)),
        ("moves,winner,BlackPoints,WhitePoints\nf5d6c3,white,40,10\n", Some(-1)),
        ("moves,black_count,final_white\nf5d6c3,40,10\n", Some(30)),
        ("moves,white_won\nf5d6c3,True\n", Some(-1)),
        ("id,moves\n1,\"[np.int64(37), np.int64(43), np.int64(18)]\"\n", None),
        ("m1,m10,m2,m3,m4,m5,m6,m7,m8,m9\nf5,,d6,c3,,,,,,\n", None),
        ("White discs;Black discs;Moves\n10;20;f5d6c3\n", Some(10)),
        ("moves,whiteScore\nf5d6c3,20\n", Some(24)),
        ("#,white_margin,moves\n1,6,f5d6c3\n", Some(-6)),
        ("name,opening,line,result\nB5 line,f5d6,f5d6c3,2\n", Some(2)),
        ("moves result\nf5d6c3 8\n", Some(8)),
        (",moves,result\n0,\"['f5', 'd6', 'c3']\",2\n", Some(2)),
        ("moves,result\n[37 43 18 -1],2\n", Some(2)),
        ("0,1,2,3\n37,43,18,-1\n", None),
        ("4,3,2,1,0,\n-1,-1,1.8E+01,43,37,7\n", None),
        (",0,1,2,3,result\n0,37.0,43.0,18.0,,2\n", Some(2)),
        ("move_1,move_2,move_3,move_4\nf5,d6,c3,\n", None),
        (&format!("start,side,moves\n{START},X,f5d6c3"), None),
        (&format!("board,moves\n{},c5e6f3", START.replace("OX------XO", "XO------OX")), None),
    ] {
        let found = read(text).unwrap_or_else(|error| panic!("{text}: {error}"));
        assert_eq!(
            (summary(&found.games), found.warnings),
            (vec![("f5d6c3".into(), result)], vec![]),
            "{text}"
        );
    }
}

#[test]
fn the_movers_score_is_found_under_any_header() {
    let squares = Vec::from_iter(Grid::OTHELLO.squares().map(|at| Rules::Othello.move_name(at)));
    let cells = Vec::from_iter(BOARD.chars().map(String::from));
    let mover_first = BOARD.replace('X', "o").replace('O', "X");
    for (text, score) in [
        ("board,side,score\n@,O,4", Some(4.0)),
        ("Score;To move;Position\n1,5;white;@", Some(1.5)),
        ("board,side,black_score\n@,O,-4", Some(4.0)),
        ("board,turn,score for White\n@,w,4", Some(4.0)),
        ("board,player,blackScore,whiteScore\n@,O,30,34", Some(4.0)),
        ("board,player,black_score,white_score\n@,O,4,1", None),
        ("board,black_to_move,eval\n@,0,4", Some(4.0)),
        ("obf,seen,score\n@ O;,12,4", Some(4.0)),
        ("p,turn,side,value,black_margin\n@,1,O,4,-4", Some(4.0)),
        ("board side score\n@ O 4", Some(4.0)),
        ("board,side,label\n@,O,-4", Some(-4.0)),
        (
            &format!("{},side,empties,black_lead\n{},O,59,-4", squares.join(","), cells.join(",")),
            Some(4.0),
        ),
        ("{\"white_to_move\": [{\"board\": \"@\", \"score\": 4}]}", Some(4.0)),
        ("board,side,score\n@,O,#N/A", None),
        ("moves,board,side,score\nf5,@,O,4", Some(4.0)),
        (
            &format!(
                "game,group,split,turn,board,side,score,margin\n0,0,test,1,{mover_first},white,-3,4"
            ),
            Some(4.0),
        ),
    ] {
        let found =
            read(text.replace('@', BOARD)).unwrap_or_else(|error| panic!("{text}: {error}"));
        let expected = vec![ScoredPosition { diagram: FOR_WHITE, score }];
        assert_eq!((found.positions, found.warnings), (expected, vec![]), "{text}");
    }
}

#[test]
fn a_header_that_is_in_doubt_is_refused_with_the_way_to_settle_it() {
    for (text, expected) in [
        ("board,side\n@,1", ["could be Black or White", "`black_to_move`"]),
        ("board,s\n@,O", ["could be the side to move", "name it `side`"]),
        ("board,black_score\n@,4", ["nothing says who is to move", "add a column `side`"]),
        ("board,side,black_score\n@,O,33", ["a lead or a disc count", "`black_margin`"]),
        ("board,side,score,eval\n@,O,4,6", ["both `score` and `eval`", "rename"]),
        ("a,b\n@,@", ["both `a` and `b` hold boards", "`board`"]),
        ("a,b\nf5d6c3,f5f6e6", ["both `a` and `b` hold games", "`moves`"]),
        (
            "game,turn,split,board,side\n0,1,test,@,white",
            ["`X` could be Black", "leave the side out"],
        ),
        (
            "game,group,turn,split,board,side\n0,0,1,test,@,white",
            ["`X` could be Black", "leave the side out"],
        ),
        ("board,side,score\n@,O,#DIV/0!", ["column `score`: `#DIV/0!`", "file:2"]),
        ("board,side,score\n@,O,4\n@,,4", ["who is to move", "file:3"]),
        ("obf,seen,score\n(cells),(games),(discs)\n@ O,1,4", ["cell 1 of the board", "file:2"]),
        ("# board side black_score\n@ O 4", ["`black_score`", "header"]),
        ("board,score,seen\n@,4,1\n@,1", ["too short", "file:3"]),
        ("black,moves\nAnn,f5d6\nSmith, Bo,f5f6", ["too long", "file:3"]),
        ("fen,moves\n@,f5d6", ["an unusual position", "file:2"]),
    ] {
        let error = refusal(&text.replace('@', BOARD));
        assert!(expected.iter().all(|part| error.contains(part)), "{text}: {error}");
    }
    assert!(refusal("game,move\n1,f5\n1,d6").contains("the format of this file is not known"));
}

#[test]
fn whatever_is_skipped_or_suspect_is_named() {
    for (text, notice) in [
        ("Club\nmoves,result\nf5d6c3,", "line 1, `Club`"),
        ("moves,result\nf5d6c3,\nmoves,result\n# a, b", "passed over 2 lines"),
        ("moves,note\nf5d6c3,\"a\nf5f6,b\"", "into 1 row, the first at line 2"),
        ("moves,score\nf5d6c3,20", "1 unfinished game is not understood"),
        ("board,side,move\n@,O,43", "passed over the columns `move`"),
    ] {
        let Contents { games, positions, warnings } = read(text.replace('@', BOARD)).unwrap();
        assert_eq!(games.len() + positions.len(), 1, "{text}");
        assert!(warnings.len() == 1 && warnings[0].contains(notice), "{warnings:?}");
    }
}

#[test]
fn results_of_only_0_and_1_are_not_understood() {
    for name in ["result", "final_result", "Winners"] {
        let text = format!("moves,{name}\nf5d6,1\nf5f6,0");
        let Contents { games, warnings, .. } = read(text).unwrap();
        assert!(games.iter().all(|game| game.record.result.is_none()), "{name}");
        assert!(warnings[0].contains("2 unfinished games is not understood"));
    }
}

#[test]
fn parquet_may_have_moves_as_lists_and_tags_as_folders() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("year=2004/0.parquet");
    let moves = [&[37, 43, 18][..], &[37, 45]].map(|moves| Series::new("".into(), moves));
    let columns = vec![Column::new("moves".into(), moves), Column::new("result".into(), [4, -2])];
    std::fs::create_dir(file.parent().unwrap()).unwrap();
    let writer = ParquetWriter::new(std::fs::File::create(&file).unwrap());
    writer.finish(&mut DataFrame::new(2, columns).unwrap()).unwrap();

    let games = collect_games(&mut GameReader::default(), &[file], Rules::Othello).unwrap();
    let facts = games
        .iter()
        .map(|game| (game.moves.len(), game.result, game.numbers.as_ref().unwrap().year));
    assert_eq!(Vec::from_iter(facts), [(3, Some(4), Some(2004)), (2, Some(-2), Some(2004))]);
}

/// Random games as CSV, of which every third is unfinished.
fn written(count: usize) -> (Vec<TaggedGame>, String) {
    let mut rng = Rng::new(1, 0);
    let game = |nth: usize| {
        let mut record = GameRecord::from(Line::random(Rules::Othello, &mut rng).history());
        if nth % 3 == 1 && record.moves.len() > 50 {
            record.moves.truncate(5 + rng.below(40));
            record.result = [None, Some(0), Some(1), Some(-64), Some(18)][rng.below(5)];
        }
        TaggedGame { record, tags: vec![("Black".into(), "a \"b\", ]c".into())] }
    };
    let (games, writer) =
        (Vec::from_iter((0..count).map(game)), Format::named("csv").unwrap().writer.unwrap());
    let text =
        games.iter().fold(writer.header.to_owned(), |text, game| text + &(writer.write)(game));
    (games, text)
}

#[test]
fn games_and_their_tags_survive_a_round_trip_of_several_batches() {
    let (games, text) = written(40_000);
    assert!(text.len() > 1 << 22);
    let found = read(text).unwrap().games;
    assert_eq!(summary(&found), summary(&games));
    assert!(found.iter().all(|game| game.tags == games[0].tags));
}

/// Three games or three positions each.
fn samples() -> Vec<String> {
    let positions =
        "id,board,side,black_score\n1,@,X,-4\n2,@,O,6\n3,\"@\",O,8\n".replace('@', BOARD);
    let array = ",0,1,2,3,4\n0,37,43,18,19,26\n1,37,45,44,29,-1\n2,37,29,20,45,19\n";
    vec![written(3).1, positions, array.to_owned()]
}

#[test]
fn damage_to_one_line_gives_an_error_or_a_notice_or_loses_nothing() {
    for sample in samples() {
        for damaged in [sample.clone()].into_iter().chain(mutations::with_one_typo(&sample)) {
            if let Ok(Contents { games, positions, warnings }) = read(&*damaged) {
                assert!(games.len() + positions.len() == 3 || !warnings.is_empty(), "{damaged}");
            }
        }
    }
}

#[test]
fn no_mutation_makes_the_reader_of_columns_panic_or_pass_an_illegal_game() {
    mutations::check(&Vec::from_iter(samples().into_iter().map(String::into_bytes)), |bytes| {
        let games = read(bytes).ok()?.games;
        assert!(games.iter().all(|game| Line::replay(Rules::Othello, &game.record.moves).is_ok()));
        Some(())
    });
}
