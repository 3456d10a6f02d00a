//! Clicks in the editor of `fliplab serve`, as the server gets them.

use serde_json::{Value, json};

use crate::folder::*;
use crate::project::files;
use crate::server::Server;

const CLICKS: usize = 20;

/// Every bundled config, the starter, and every config in the docs. A fragment gets games and a
/// feature if it has none.
fn configs() -> Vec<String> {
    let whole = [files("experiments/*.toml"), files("crates/lab/src/config/starter.toml")].concat();
    let mut configs = Vec::from_iter(whole.into_iter().map(|(_, text)| text));

    for (_, page) in [files("*.md"), files("docs/*.md")].concat() {
        for block in page.split("```toml\n").skip(1) {
            let mut text = block.split("```").next().unwrap().to_owned();
            let table: toml::Table = text.parse().unwrap();
            if !["games", "positions", "table"].iter().any(|key| table.contains_key(*key)) {
                let has_tags = table.contains_key("breakdown");
                text.insert_str(
                    0,
                    if has_tags { "games.files = ['wthor']\n" } else { "games.count = 20\n" },
                );
            }
            if !text.contains("features = [") && table.contains_key("models") {
                text.insert_str(0, "rows.features = ['turn']\n");
            }
            configs.push(text);
        }
    }
    configs
}

/// The files that those configs name. Only the tables are read.
fn write_inputs(folder: &Folder) {
    for year in [1999, 2005, 2015, 2020, 2021, 2022, 2023, 2024, 2025] {
        folder.write(&format!("lab/wthor/WTH_{year}.wtb"), year.to_string());
    }
    folder.write("lab/endgames/a.obf", "").write("lab/late.txt", "");
    folder.text("rows who-wins --only mobility --set games.count=10 --to lab/rows.csv");
    folder.write("lab/moves.csv", "game,turn,flips,won\n1,0,1,yes\n2,0,2,no\n");
    folder.write("lab/base_tic_tac_toe_moves.csv", "0,0,0,0,0,0,0,0,0,4\n1,0,0,0,-1,0,0,0,0,8\n");

    let original: toml::Table = files("experiments/flip-study-original.toml")[0].1.parse().unwrap();
    for variant in original["variants"].as_table().unwrap().values() {
        let widths = variant["table"]["widths"].as_array().unwrap().iter();
        let cells = widths.map(|width| format!("{:1$}", 1, width.as_integer().unwrap() as usize));
        let (row, file) = (String::from_iter(cells), variant["table"]["file"].as_str().unwrap());
        folder.write(&format!("lab/{file}"), format!("{row}0\n{row}1\n"));
    }
}

/// For each variant, or else for the config, whether it names something. This reads the plain TOML.
fn named_in(text: &str, kind: &str, name: &str) -> Vec<(String, bool)> {
    let config: Value = toml::from_str(text).unwrap();
    let is_named = |variant: &Value| {
        let either = |path: &str| variant.pointer(path).or(config.pointer(path));
        let is_in = |path| either(path).is_some_and(|list| items(list).contains(&name.into()));
        let models = [&config, variant].map(|table| table["models"].as_object());
        match kind {
            "feature" => is_in("/rows/features"),
            "player" => is_in("/play/opponents"),
            _ => {
                name == "majority"
                    || either(&format!("/models/{name}")).is_some_and(Value::is_object)
                    || models.into_iter().flatten().flatten().any(|(_, it)| it["kind"] == name)
            }
        }
    };
    match config["variants"].as_object() {
        Some(all) => all.iter().map(|(name, own)| (name.clone(), is_named(own))).collect(),
        None => vec![(String::new(), is_named(&json!({})))],
    }
}

fn comments(text: &str) -> Vec<&str> {
    let mut comments =
        Vec::from_iter(text.lines().filter_map(|line| Some(line.split_once("# ")?.1)));
    comments.sort_unstable();
    comments
}

#[test]
fn random_clicks_leave_every_config_one_that_plans_and_uses_what_was_clicked() {
    let server = Server::start("");
    write_inputs(&server.folder);
    let assert_plans = |text: &str| {
        let check = server.ask("/api/check", json!({ "name": "c", "text": text }));
        assert!(check["fits"].is_object(), "{text}\n{check}");
    };

    let page = server.get("/experiment").1;
    let buttons = |kind: &'static str| {
        let start = format!("name=\"{kind}\" value=\"");
        let rests = Vec::from_iter(page.split(&start).skip(1));
        (kind, Vec::from_iter(rests.into_iter().map(|rest| rest.split('"').next().unwrap())))
    };
    let lists = ["feature", "model", "player"].map(buttons);

    let mut rng = rand_mt::Mt::new(34);
    let mut draw = |count: usize| rng.next_u32() as usize % count;
    let (configs, mut added) = (configs(), 0);
    for mut text in configs.clone() {
        assert_plans(&text);
        for _ in 0..CLICKS {
            let (kind, names) = &lists[draw(lists.len())];
            let name = names[draw(names.len())];
            let before = named_in(&text, kind, name);
            let variant = Some(&before[draw(before.len())].0);
            let variant = variant.filter(|name| !name.is_empty() && draw(2) == 0);

            let addition = json!({ "kind": kind, "name": name });
            let click = json!({ "text": text, "addition": addition, "variant": variant });
            let answer = server.ask("/api/add", click);
            let (changed, message) = (word(&answer["text"]), word(&answer["message"]));
            assert_plans(changed);
            assert_eq!(comments(changed), comments(&text));
            assert_eq!(changed != text, message.starts_with("Added"), "{message}\n{changed}");

            for ((own, was), (_, is)) in before.iter().zip(named_in(changed, kind, name)) {
                let is_meant = variant.is_none_or(|variant| variant == own);
                let is_refused = message.contains("not added")
                    || message
                        .split(", but not")
                        .skip(1)
                        .any(|it| it.contains(&format!("`{own}`")));
                assert_eq!(is, *was || is_meant && !is_refused, "{own}: {message}\n{changed}");
            }
            added += usize::from(changed != text);
            text = changed.to_owned();
        }
    }
    println!(
        "{added} of {} clicks added something to {} configs",
        CLICKS * configs.len(),
        configs.len()
    );
    assert!(3 * added > CLICKS * configs.len(), "only {added} clicks added anything");
}

#[test]
fn a_click_says_what_came_of_it() {
    let server = Server::start("");
    write_inputs(&server.folder);
    let table = "table.file = 'moves.csv'\nrows = { label = 'won', features = ['turn'] }";
    let variants = "games.count = 20\nrows.label = 'outcome'
        variants.dense = { rows.features = ['turn'], models.tree = {} }
        variants.sparse = { rows.features = ['turn'], models.sgd = {} }";

    for (text, kind, name, message) in [
        (variants, "feature", "turn", "`turn` is already there."),
        (variants, "feature", "score", "Added `score` to the variants `dense`, `sparse`."),
        (variants, "model", "tree", "Added `tree` to the variant `sparse`."),
        (
            variants,
            "feature",
            "patterns",
            "to the variant `sparse`, but not to the variant `dense`",
        ),
        (variants, "player", "perfect", "`perfect` was not added: "),
        ("games.count = 20\nmodels.tree = {}", "feature", "turn", "Added `turn`."),
        (table, "feature", "flips", "Added `flips`."),
        (table, "feature", "parity", "`parity` was not added: "),
        ("games.count = [", "feature", "turn", "not added: the text is not valid TOML"),
        (variants, "feature", "year", "not added: only games from files have tags"),
        (variants, "player", "random", "not added: no model can play: none of its features sees"),
        ("games.count = 20\nmodels.tree = {}", "feature", "taken", "`taken` was not added"),
        ("games.count = 20\nsweep.rows.features = [[], ['turn']]", "feature", "turn", "the same"),
    ] {
        let click = json!({ "text": text, "addition": { "kind": kind, "name": name } });
        let answer = server.ask("/api/add", click);
        assert!(word(&answer["message"]).contains(message), "{answer}");
    }
}

#[test]
fn advice_in_a_page_names_no_command_and_no_flag() {
    let server = Server::start("");
    for text in [
        "",
        "games.black = 'nobody'",
        "games.count = 20\nrows.features = ['nothing']",
        "games.count = 20\nmodels.none = {}",
        "games.count = 20\nmodels.tree = {}",
    ] {
        let check = server.ask("/api/check", json!({ "name": "c", "text": text }));
        let message = word(&check["failure"]["message"]);
        assert!(!message.contains("fliplab ") && !message.contains("--"), "{message}");

        let output = server.folder.write("c.toml", text).output("run c.toml", "");
        let in_terminal = String::from_utf8_lossy(&output.stderr);
        assert!(
            in_terminal.contains("`fliplab ") || in_terminal.contains("=false` leaves it out"),
            "{in_terminal}"
        );
    }
}
