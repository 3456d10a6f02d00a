//! What front ends, engines, Slurm and editors expect of fliplab.

use serde_json::Value;

use crate::folder::*;

/// The answers of `fliplab gtp`, each without its `= `.
fn served(commands: &[&str]) -> Vec<String> {
    let answers = printed(Folder::new().output("gtp top1", &(commands.join("\n") + "\n")));
    answers.split_terminator("\n\n").map(|answer| answer.trim_start_matches("= ").into()).collect()
}

#[test]
fn the_server_tells_quarry_and_gogui_what_game_it_plays() {
    let commands = ["list_games", "set_game Othello", "set_game Go", "gogui-rules_game_id"];
    assert_eq!(served(&commands), ["Othello", "", "? unsupported game", "Othello"]);

    let listed = served(&["list_commands"]).remove(0);
    let rules = Vec::from_iter(listed.lines().filter(|name| name.starts_with("gogui-rules_")));
    let answers = served(&[&["play b f5"], &rules[..]].concat());
    let board = "........\n".repeat(3) + "...XXX..\n...OX...\n........\n........\n........";
    assert_eq!(answers[1..], ["Othello", &board, "8", "f4 d6 f6", "white", "unknown", "0 0"]);

    let wipe_out = ["b f5", "w d6", "b c5", "w f6", "b e7", "w f4", "b g5", "w e6", "b e3"];
    let commands = wipe_out.map(|mv| format!("play {mv}")).join("\n");
    let end = served(&[&commands, "gogui-rules_final_result", "gogui-rules_legal_moves"]);
    assert_eq!(end[9..], ["Black wins by 64", ""]);
}

#[test]
#[cfg_attr(not(unix), ignore = "its engine is a Unix shell script")]
fn an_engine_that_resigns_loses_that_game() {
    let folder = Folder::new();
    let engine =
        "while read what rest; do [ $what = genmove ] && echo '= Resign' || echo =; echo; done";
    folder.write("engine", engine);

    let standing = folder.json("match top1 'gtp:sh engine' --games 6 --save games.txt");
    assert_eq!((number(&standing["wins"]), number(&standing["score"])), (6.0, 1.0));
    let results =
        Vec::from_iter(folder.read("games.txt").lines().map(|line| line.ends_with(" +64")));
    assert_eq!(results, [true, false].repeat(3));

    assert!(
        printed(folder.output("play 'gtp:sh engine'", "f5\n")).contains("White resigns. You win.")
    );
}

#[test]
#[cfg_attr(not(unix), ignore = "Slurm's scripts are for Unix")]
fn failed_tasks_of_a_slurm_array_can_be_submitted_again() {
    let arguments = |task: &[(&str, &str)]| {
        let mut script = std::process::Command::new("sh");
        script.arg(format!("{PROJECT}/scripts/generate.sbatch")).env("FLIPLAB", "echo");
        printed(script.envs(task.iter().copied()).output().unwrap())
    };
    let task = |max, count| {
        [
            ("SLURM_ARRAY_TASK_ID", "7"),
            ("SLURM_ARRAY_TASK_MAX", max),
            ("SLURM_ARRAY_TASK_COUNT", count),
        ]
    };

    assert!(arguments(&task("31", "32")).contains("--shard 7/32"));
    assert!(
        arguments(&[&task("7", "2")[..], &[("SHARDS", "32")]].concat()).contains("--shard 7/32")
    );
    assert!(arguments(&task("7", "2")).contains("--shard 7/8"));
}

#[test]
fn the_schema_has_every_key_and_word_that_a_model_takes() {
    let folder = Folder::new();
    let schema = folder.json("schema");
    // The message for a key or a word that is like no other lists all that would do.
    let offered = |setting: String| {
        let output = folder.output(&format!("run winning-moves --dry-run --set {setting}"), "");
        let message = String::from_utf8(output.stderr).unwrap();
        let list = message.split("choose from").nth(1).unwrap_or_default();
        Vec::from_iter(list.split('`').skip(1).step_by(2).map(str::to_owned))
    };

    let mut checked = 0;
    for (kind, model) in
        schema["properties"]["models"]["anyOf"][0]["properties"].as_object().unwrap()
    {
        for key in offered(format!("models.{kind}.zzzzzzzz=1")) {
            let property = &model["anyOf"][0]["properties"][&key];
            assert!(property.is_object(), "{kind}.{key}");
            checked += 1;

            let Some(words) = property["enum"].as_array() else { continue };
            let taken = offered(format!("models.{kind}.{key}=zzzzzzzz"));
            assert!(
                taken.len() == words.len()
                    && taken.iter().all(|word| words.contains(&Value::from(&**word)))
            );
        }
    }
    assert!(checked > 40, "{checked}");
}
