//! Matches, saved models, engines and a person at the keyboard.

use crate::folder::*;

#[test]
fn the_standard_weights_score_as_published_on_any_threads() {
    let [one, two] = [1, 2].map(|threads| {
        Folder::new().json(&format!("match weights:swh random --games 10000 --threads {threads}"))
    });
    assert_eq!(one, two);
    assert_near(&one["score"], 0.796, 0.015, "swh against random");
}

#[test]
fn a_round_robin_rates_the_stronger_higher_and_saves_its_games() {
    let folder = Folder::new();
    let table =
        folder.json("match random weights:swh search:2,exact=4 --games 100 --save games.txt");
    assert!(items(&table["ratings"]).iter().map(number).is_sorted());
    assert_eq!(folder.json("inspect games.txt")["games"], 300);
}

#[test]
fn a_saved_model_plays_unless_it_leaks_is_foreign_damaged_or_newer() {
    let folder = Folder::new();
    let entries = folder
        .run("flip-study --only turn-and-discs,discs-after --models tree --set play.games=100");
    let [sound, leaking] =
        ["turn-and-discs", "discs-after"].map(|name| entry(&entries, name, "tree"));
    let file = word(&sound["model_file"]);

    assert_eq!(
        folder.json(&format!("match model:{file} top3 --games 100"))["score"],
        sound["play"][0]["score"]
    );

    folder.text(&format!("generate {SMALL} --set games.black=model:{file} --set games.count=10"));
    folder.fails(
        &format!("match model:{} top3", word(&leaking["model_file"])),
        &["it leaks", "own_discs_after"],
    );

    let saved = folder.read(file);
    for (content, cause) in [
        (saved.replace("\"format\":1", "\"format\":3"), "has format 3, newer than"),
        (saved.replacen("\"at_most\":", "\"at_most\":1", 1), "does not match its checksum"),
        (saved[..200].to_owned(), "it is damaged"),
    ] {
        folder.write("bad.json", content).fails("match model:bad.json top3", &[cause, "bad.json"]);
    }

    folder
        .write("t.csv", "height,y\n1,0\n2,1\n")
        .write("t.toml", "table.file='t.csv'\nsplit.test=0\nrows={label='y',features=['height']}");
    let foreign = folder.run("t.toml --models tree")[1]["model_file"].clone();
    folder
        .fails(&format!("match model:{} top3", word(&foreign)), &["columns that no position has"]);
}

#[test]
fn fliplab_plays_itself_through_gtp_as_it_does_directly() {
    let folder = Folder::new();
    for (player, file) in
        [(format!("'gtp:{PROGRAM} gtp top1'"), "served.txt"), ("top1".into(), "direct.txt")]
    {
        folder.text(&format!("match {player} random --games 40 --save {file}"));
    }
    assert_eq!(folder.read("served.txt"), folder.read("direct.txt"));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it looks for processes in /proc")]
fn an_engine_that_dies_stalls_or_cheats_is_reported_and_leaves_no_process() {
    let folder = Folder::new();
    for (on_genmove, cause) in [
        ("exit", "it ended before"),
        ("sleep 600", "genmove"),
        ("printf '= a1\\n\\n'", "it played `a1`, which is illegal"),
    ] {
        let script = format!(
            "echo $$ >> pids\nsleep 600 >/dev/null &\necho $! >> pids\nwhile read word rest; do\n\
             if [ $word = genmove ]; then {on_genmove}; else printf '=\\n\\n'; fi\ndone"
        );
        let engine = "\"{ kind = 'gtp', command = 'sh engine.sh', timeout = 2 }\"";
        folder
            .write("engine.sh", script)
            .fails(&format!("match random {engine} --games 2"), &[cause, "the game so far: "]);
    }

    // A killed process takes a moment to go, and may linger as a zombie.
    let alive = |pid: &str| {
        std::fs::read_to_string(format!("/proc/{pid}/stat"))
            .is_ok_and(|stat| !stat.contains(") Z "))
    };

    let gone = |_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        !folder.read("pids").lines().any(alive)
    };
    assert!((0..200).any(gone));
}

#[test]
fn a_person_can_mistype_ask_for_a_hint_and_undo_through_a_pipe() {
    let shown = printed(Folder::new().output("play top1", "z9\nhint\nF5\nundo\nd3\nquit\n"));
    for part in ["`z9` is not a legal move", "Try ", "White plays f4", "Transcript: d3c3"] {
        assert!(shown.contains(part), "{part} is not in {shown}");
    }
}

#[test]
fn a_finished_game_is_appended_and_a_book_that_lost_it_plays_otherwise() {
    for file in ["games.txt", "osero.txt"] {
        let folder = Folder::new();
        let play = |colour| {
            printed(folder.output(
                &format!("play top1 --colour {colour} --learn {file}"),
                &every_square().repeat(40),
            ))
        };
        let games = ["black", "black", "white", "white"].map(play);
        let won = games
            .chunks(2)
            .find(|pair| pair[0].contains("You win."))
            .expect("the person must win with one colour");
        assert_ne!(won[0].lines().last(), won[1].lines().last());
        assert!(games.concat().contains("has no move and passes"));
        assert_eq!(folder.json(&format!("inspect {file}"))["games"], 4);
    }
}

#[test]
fn saved_games_have_the_format_that_their_name_asks_for() {
    let folder = Folder::new();
    for name in ["games.txt", "games.pgn", "games.csv"] {
        folder.text(&format!("match top3 random --games 2 --save {name}"));
        assert_eq!(folder.json(&format!("inspect {name}")), folder.json("inspect games.txt"));
    }
    assert!(folder.read("games.pgn").starts_with("[Black \"top3\"]\n[White \"random\"]"));
    assert!(folder.read("games.csv").ends_with(",random,top3,,,,\n"));
}

#[test]
fn a_model_of_a_small_game_is_played_and_scored_under_its_own_rules() {
    let folder = Folder::new();
    let config = "games = { game = 'stones', pile = 10, take = 4, count = 500 }\nmodels.tree = {}\n\
        rows = { label = 'move', teacher = 'perfect', features = ['taken_after'] }";
    let found = folder.write("c.toml", config).run("c.toml").remove(1);
    let (model, dataset) = (word(&found["model_file"]), word(&found["dataset"]));

    // Whoever starts on 10 stones wins by force, so two perfect players share the pairs.
    assert_eq!(
        folder.json(&format!("match model:{model} perfect --pile 10 --save games.txt"))["score"],
        0.5
    );

    assert!(number(&folder.json(&format!("evaluate {model} games.txt"))["accuracy"]) > 0.5);
    folder.fails(&format!("inspect {dataset}"), &["holds games of"]);
}

#[test]
fn the_server_takes_back_a_pass_like_a_move() {
    let moves = ["b f5", "w f6", "b d3", "w g5", "b h5", "w h4", "b f7", "w h6", "b pass", "w c5"];
    let commands: String = moves.iter().map(|mv| format!("play {mv}\n")).collect();
    let answers =
        printed(Folder::new().output("gtp random", &(commands + "undo\nundo\ngenmove b\n")));
    assert!(answers.ends_with("= pass\n\n") && !answers.contains('?'), "{answers}");
}

#[test]
fn a_trie_does_not_play_once_the_file_of_its_fallback_has_changed() {
    let folder = Folder::new();
    folder
        .write("c.toml", "games.count = 20\nmodels.trie.fallback = 'weights:w'")
        .write("w", "1 ".repeat(64));
    let duel =
        format!("match model:{} random --games 2", word(&folder.run("c.toml")[1]["model_file"]));
    folder.text(&duel);
    folder.write("w", "2 ".repeat(64)).fails(&duel, &["/w, which has changed"]);
}

#[test]
fn an_engine_is_met_anew_in_each_run_and_its_last_words_are_shown() {
    let folder = Folder::new();
    let config = format!("games.count = 20\nplay = {{ games = 2, opponents = ['{ENGINE}'] }}");
    folder.write("c.toml", config);
    folder.engine(&format!("\"{PROGRAM}\" gtp random")).text("run c.toml --allow-exec");
    folder.engine("echo no eval.dat>&2").fails("run c.toml --allow-exec", &["saying: no eval.dat"]);
}

#[test]
fn an_engine_named_by_a_relative_path_is_found_in_its_folder() {
    let folder = Folder::new();
    folder.copy_program(PROGRAM.as_ref(), "engines/other");
    // It speaks no NBoard, but it starts, and says so.
    let engine = "\"{ kind = 'nboard', command = './other nonsense', dir = 'engines' }\"";
    folder.fails(&format!("match random {engine} --games 2"), &["it ended before", "--help"]);
}

#[test]
fn models_whose_files_have_one_name_are_told_apart_by_their_folders() {
    let folder = Folder::new();
    let config =
        "games.count = 20\nrows = { label = 'margin', features = ['score'] }\nmodels.ridge = {}";
    let model = folder.write("c.toml", config).run("c.toml").remove(1);
    let model = folder.read(word(&model["model_file"]));
    folder.write("a/m.json", &model).write("b/m.json", &model).write("other.json", &model);

    let standings = folder.json("match a/m.json model:b/m.json ./other.json --games 2");
    assert_eq!(
        items(&standings["players"]),
        ["model:a/m.json", "model:b/m.json", "model:other.json"]
    );

    let searches = "['search:1,eval=model:a/m.json','search:1,eval=model:b/m.json']";
    let entries =
        folder.run(&format!("c.toml --set play.games=2 --set \"play.opponents={searches}\""));
    for (played, file) in items(&entries[1]["play"]).iter().zip(["a/m.json", "b/m.json"]) {
        assert!(with_slashes(word(&played["opponent"])).ends_with(file), "{played}");
    }
}
