//! A key is traced to where it was written: for its errors, and for its paths.

use crate::folder::*;

#[test]
fn a_path_starts_from_the_config_or_from_the_shell_by_where_it_was_written() {
    let folder = Folder::new();
    let config = "games.files = ['transcript']\nvariants.only = {}";
    folder
        .write("far/c.toml", config)
        .write("far/transcript", "f5\nd3\n")
        .write("transcript", "f5\n");
    let games = |flags: &str| {
        folder.json(&format!("generate far/c.toml {flags}"))["datasets"][0]["games"].clone()
    };

    assert_eq!(games("--set games.format=transcript"), 2);
    assert_eq!(games("--set games.files=transcript"), 1);
    assert_eq!(games("--set variants.only.games.files=transcript"), 1);
    assert_eq!(games("--sweep \"games.files=[['transcript']]\""), 1);
}

#[test]
fn a_column_named_file_is_no_path() {
    let folder = Folder::new();
    let config = "table = { file = 't.csv', skip = [{ file = 't.csv' }] }\nsplit.test = 0\n\
        rows = { label = 'y', features = ['x'] }";
    folder.write("c.toml", config).write("t.csv", "file,x,y\nt.csv,1,0\na,2,1\nt.csv,3,1\nb,4,0\n");
    assert_eq!(folder.run("c.toml")[0]["train_rows"], 2);
}

#[test]
fn an_error_points_at_the_layer_that_set_its_key() {
    let folder = Folder::new();
    let config = "games.count = 20\nrows.features = ['turn']\nmodels.knn.k = 3\n\
        [variants.good]\n[variants.bad]\nmodels.knn.k = 0\ngames.keep = 'all'";
    folder.write("c.toml", config);

    for (flags, expected) in [
        ("", ["`k` must be from", "c.toml:6:16"]),
        ("--set models.knn.k=-1", ["a whole number", "in `models.knn.k`, set on the command line"]),
        (
            "--only good --sweep models.knn.k=1,0",
            ["`k` must be", "in the sweep over `models.knn.k`"],
        ),
        ("--set games.black=serch:4,exact=2", ["did you mean `search`?", "in `games.black`"]),
        ("--set games.black=search:4,exakt=2", ["unknown key `exakt`", "did you mean `exact`?"]),
        ("--set rows.label=outcom", ["unknown label `outcom`", "did you mean `outcome`?"]),
    ] {
        folder.fails(&format!("run c.toml {flags}"), &expected);
    }
}

#[test]
fn an_error_in_a_sweep_points_at_its_key_or_its_value() {
    let top = "games.count = 20\nrows.features = ['turn']\nmodels.knn = {}\n";
    for (sweep, cause, place) in [
        ("[sweep]\n'models.knn.kk' = [1, 3]", "unknown key `kk`", "c.toml:5:1"),
        ("[sweep]\n'models.knm.k' = [1, 3]", "did you mean `knn`", "c.toml:5:"),
        ("[sweep]\nmodels.knn.k = [\n1,\n0]", "`k` must be", "c.toml:7:1"),
        ("[sweep]\n'rows.features' = [['turn'],\n['tunr']]", "feature `tunr`", "c.toml:6:2"),
        ("[variants.a]\n[variants.b]\nsweep.'games.keep' = ['al']", "`al`", "c.toml:6:23"),
    ] {
        Folder::new().write("c.toml", [top, sweep].concat()).fails("run c.toml", &[cause, place]);
    }
}

#[test]
fn a_text_in_place_of_a_list_or_a_number_gets_its_remedy() {
    let folder = Folder::new();
    folder.write("c.toml", "games.count = '20'").fails("run c.toml", &["without quotes"]);
    folder.write("c.toml", "play.opponents = 'top3'").fails("run c.toml", &["[\"top3\"]"]);
}

#[test]
fn an_opponent_that_is_listed_twice_is_met_once() {
    let config = "games.count = 20\nplay = { games = 10, opponents = ['top3', 'random', 'top3'] }";
    let entries = Folder::new().write("c.toml", config).run("c.toml");
    let opponents = items(&entries[0]["play"]).iter().map(|play| word(&play["opponent"]));
    assert_eq!(Vec::from_iter(opponents), ["top3", "random"]);
}

#[test]
fn a_key_is_replaced_under_either_of_its_names() {
    let top = "games.count = 20\nrows = { label = 'outcome', features = ['score'] }";
    for knn in ["models.knn.k = 3", "models.knn.tune.k = [1, 3]", "sweep.'models.knn.k' = [1, 3]"] {
        let folder = Folder::new();
        folder.write("c.toml", format!("{top}\n{knn}"));

        let by_alias = folder.run("c.toml --set models.knn.n_neighbors=7");
        let plain = folder.run("c.toml --set models.knn.k=7");
        assert_eq!(by_alias.len(), 2, "{knn}");
        assert_eq!(
            (&by_alias[1]["train"], &by_alias[1]["tuned"]),
            (&plain[1]["train"], &plain[1]["tuned"]),
            "{knn}"
        );
    }
}

#[test]
fn a_definition_replaces_a_built_in_feature_but_no_column() {
    let folder = Folder::new();
    let config = "games.count = 3\nrows = { label = 'margin', features = ['score'] }\n";
    folder.write("c.toml", format!("{config}features.score = 'turn * 0 + 7'"));
    folder.text("rows c.toml --to rows.csv");
    assert!(folder.read("rows.csv").lines().skip(1).all(|row| row.contains(",7.0,")));

    for name in ["turn", "squares", "a1"] {
        folder.fails(&format!("run c.toml --set features.{name}=parity"), &["is taken", name]);
    }
}

#[test]
fn an_error_about_an_alias_points_at_the_alias() {
    let folder = Folder::new();
    let config = "games.count = 3\nrows.features = ['turn']\n[models.knn]\n";
    for (keys, expected) in [
        ("n_neighbors = 'many'", ["a whole number", "c.toml:4:15"]),
        ("n_neighbours = 3", ["did you mean `n_neighbors`", "c.toml:4:1"]),
        ("k = 3\nn_neighbors = 3", ["another name for `k`", "c.toml:5:15"]),
    ] {
        folder.write("c.toml", format!("{config}{keys}")).fails("run c.toml", &expected);
    }
}
