//! Outside engines that speak NBoard.

use crate::folder::*;

/// An engine that does `on_go` when asked to move. Like NTest, it talks a lot besides.
fn engine(on_go: &str) -> String {
    format!(
        "echo 'set myname mock'
        while read -r word rest; do
            case \"$word $rest\" in
                'set game'*) echo \"${{rest#game }}\" > $$.ggf ;;
                'set depth'*) depth=${{rest#depth }} ;;
                ping*) echo '=== A1/0.0/0.0'; echo \"pong $rest\" ;;
                go*) echo 'status thinking'; {on_go} ;;
            esac
        done"
    )
}

/// Gives the best move of `search` to its depth. Our reader of GGF checks every side and pass.
fn relay() -> String {
    let best = r#"s/.*"moves":\[{"move":"\(..\)","value":\([^}]*\)}.*/=== \1\/\2\/0.1/"#;
    let ask = format!("{PROGRAM} analyse $$.ggf --with search:$depth,exact=0 --threads 1 --json");
    engine(&format!("{ask} | tr -d ' \\n' | sed '{best}'; echo"))
}

#[test]
#[cfg_attr(not(unix), ignore = "its engine is a Unix shell script")]
fn an_engine_is_told_the_game_with_its_passes_and_teaches_its_values() {
    let config = "games.files = ['game.txt']\nsplit.test = 0
        rows = { label = 'value', where = 'turn >= 50 and own_mobility > 1' }";
    let folder = Folder::new();
    folder
        .write("bin/engine.sh", relay())
        .write("c.toml", config)
        .write("game.txt", crate::engine::GAME);

    let outside = "\"{ kind = 'nboard', command = 'sh engine.sh', depth = 2, dir = 'bin' }\"";
    folder
        .fails(&format!("rows c.toml --to r.csv --set rows.teacher={outside}"), &["--allow-exec"]);
    let [told, own] = [outside, "search:2,exact=0"].map(|teacher| {
        folder.text(&format!("rows c.toml --to r.csv --allow-exec --set rows.teacher={teacher}"));
        folder.table("r.csv")
    });
    assert!(told.len() > 4 && told == own, "{told:?}");

    let game = |file| std::fs::read_to_string(file).unwrap();
    assert!(folder.find("bin/*.ggf").into_iter().map(game).any(|game| game.contains("[PA]")));
    let standing = folder.json("match 'nboard:sh bin/engine.sh,depth=1' top1 --games 2");
    assert_eq!(standing["games"], 2);
}

#[test]
#[cfg_attr(not(unix), ignore = "its engine is a Unix shell script")]
fn an_engine_that_dies_stalls_cheats_or_gives_no_value_is_reported() {
    let folder = Folder::new();
    let player = "'nboard:sh engine.sh,timeout=1'";
    for (on_go, cause) in [
        (
            "echo 'out of memory' >&2; exit",
            "it ended before it answered `go`, saying: out of memory",
        ),
        ("sleep 600", "did not answer `go` within 1 s"),
        ("yes 'status thinking'", "did not answer `go` within 1 s"),
        ("echo '=== PA'", "it played `PA`, which is illegal"),
    ] {
        let arguments = format!("match random {player} --games 2");
        folder.write("engine.sh", engine(on_go)).fails(&arguments, &[cause, "the game so far: "]);
    }

    let start = format!("{0}OX------XO{0} X; 0\n", "-".repeat(27));
    folder.write("start.obf", start).write("engine.sh", engine("echo '=== F5'"));
    folder.fails(&format!("evaluate {player} start.obf"), &["and no value"]);
    folder.fails("match random 'nboard:sh engine.sh,dir=nowhere'", &["nowhere, is not a folder"]);
}

/// The unit and the values that an engine gives the moves after so many `turns` of a game. It plays
/// a legal move, and then does `answer`, in which that is `$move`.
fn analysed(turns: usize, answer: &str) -> (String, Vec<f64>) {
    let first = r#"s/.*"moves":\[{"move":"\(..\)".*/\1/"#;
    let ask = format!("{PROGRAM} analyse $$.ggf --with top1 --json | tr -d ' \\n' | sed '{first}'");
    let folder = Folder::new();
    folder.write("engine.sh", engine(&format!("move=$({ask}); {answer}")));

    let moves = &crate::engine::GAME[..2 * turns];
    let found = folder.json(&format!("analyse {moves} --with 'nboard:sh engine.sh'"));
    let position = &found["positions"][turns];
    let values = items(&position["moves"]).iter().map(|own| number(&own["value"]));
    (word(&position["unit"]).to_owned(), values.collect())
}

#[test]
#[cfg_attr(not(unix), ignore = "its engine is a Unix shell script")]
fn a_blank_value_is_zero() {
    let (unit, values) = analysed(2, r#"echo "=== $move//0.01""#);
    assert!(unit == "discs" && values.len() > 1 && values.iter().all(|&value| value == 0.0));
}

#[test]
#[cfg_attr(not(unix), ignore = "its engine is a Unix shell script")]
fn a_solve_for_win_or_loss_is_never_taken_for_a_margin() {
    let answer = r#"if [ $depth = 60 ]; then set -- 30 100%; else set -- 2 100%W; fi
        echo "search $move $1 0 $2"; echo "=== $move/$1/0.01""#;
    // Late in the game it is asked again, to the end.
    for (turns, expected) in [(37, ("discs", -30.0)), (2, ("result", -1.0))] {
        let (unit, values) = analysed(turns, answer);
        assert_eq!((unit.as_str(), values[0]), expected);
    }
}

/// The real NTest, which is built apart. `FLIPLAB_NTEST` names its folder.
fn ntest(depth: usize) -> String {
    let folder = std::env::var("FLIPLAB_NTEST").expect("FLIPLAB_NTEST must name NTest's folder");
    format!("'nboard:./ntest x,depth={depth},dir={folder}'")
}

#[test]
#[ignore = "needs FLIPLAB_NTEST"]
fn the_engine_holds_its_own_against_ntest() {
    let standing =
        Folder::new().json(&format!("match engine:2,exact=13 {} --games 1000", ntest(2)));
    assert!(number(&standing["score"]) >= 0.5, "{standing}");
}

#[test]
#[ignore = "needs FLIPLAB_NTEST"]
fn ntest_analyses_a_whole_game_and_agrees_with_the_solver_where_it_solves() {
    let folder = Folder::new();
    let [theirs, ours] = [ntest(4), "engine:1,exact=15".into()]
        .map(|player| folder.json(&format!("analyse {} --with {player}", crate::engine::GAME)));

    // At depth 4 it solves from 14 empty squares, and down to 11 only for win or loss.
    let [theirs, ours] = [&theirs, &ours].map(|found| items(&found["positions"]));
    assert_eq!(theirs.len(), 60);
    for (theirs, ours) in theirs.iter().zip(ours).skip(45) {
        assert_eq!(theirs["moves"], ours["moves"], "turn {}", ours["turn"]);
    }
}
