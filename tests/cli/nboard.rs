//! Outside engines that speak NBoard.
#![cfg(unix)]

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

#[test]
#[ignore = "needs FLIPLAB_NTEST, and passes without"]
fn the_engine_holds_its_own_against_ntest() {
    let Some(folder) = std::env::var_os("FLIPLAB_NTEST") else { return };
    let ntest = format!("'nboard:./ntest x,depth=2,dir={}'", folder.display());
    let standing = Folder::new().json(&format!("match engine:2,exact=13 {ntest} --games 1000"));
    assert!(number(&standing["score"]) >= 0.5, "{standing}");
}
