//! Mistakes and input past a limit get a message that names the place and the cause.

use crate::folder::*;

const GOOD: &str = "[games]\ncount = 20\n[rows]\nfeatures = ['turn']\n[models]\nlogistic = {}\n";

#[test]
fn a_wrong_config_is_refused_at_its_line_before_any_work() {
    let feature = |definitions: &str| format!("['a']\n[features]\n{definitions}");
    for (from, to, expected) in [
        ("count", "cuont", &["unknown key `cuont`", "c.toml:2:1", "did you mean `count`?"][..]),
        (
            "turn",
            "own_disks",
            &["unknown feature `own_disks`", "c.toml:4:13", "did you mean `own_discs`?"],
        ),
        (
            "logistic",
            "logistc",
            &["unknown model `logistc`", "c.toml:6:1", "did you mean `logistic`?"],
        ),
        (
            "count = 20",
            "black = 'randon'",
            &["unknown player `randon`", "c.toml:2:9", "did you mean `random`?"],
        ),
        ("20", "0", &["`count` must be from 1 to", "c.toml:2:9"]),
        ("20", "'many'", &["expected a whole number", "c.toml:2:9"]),
        ("{}", "{ C = -1 }", &["`C` must be from", "c.toml:6:18"]),
        ("[rows]", "[rows", &["not valid TOML", "c.toml:3:"]),
        ("turn", "patterns", &["cannot take the sparse `patterns`; `sgd` can"]),
        ("logistic = {}", "trie = {}\n[split]\nby = 'row'", &["a split by row would leak"]),
        (
            "count = 20",
            "black = 'gtp:touch started'",
            &["would run the program `touch started`", "--allow-exec"],
        ),
        ("['turn']", &feature("a = 'b + 1'\nb = 'a'"), &["defined by itself"]),
        ("['turn']", &feature("a = 'score +* 2'"), &["c.toml:6:5"]),
        ("['turn']", &feature("a = [1, 2, 3]"), &["64", "c.toml:6:5"]),
    ] {
        let folder = Folder::new();
        folder.write("c.toml", GOOD.replace(from, to)).fails("run c.toml", expected);
        assert_eq!(folder.find("*").len(), 1, "{to}");
    }
}

#[test]
fn what_shows_only_in_the_work_is_named_too() {
    let folder = Folder::new();
    folder.write("c.toml", GOOD).write("file", "");
    for (changes, cause) in [
        (
            "--set games.game=stones --set games.black=perfect --set games.white=perfect --set \
             games.keep=black-wins",
            "meet `keep`",
        ),
        ("--set games.black=top1 --set games.white=top1 --set split.test=0", "only one class"),
        ("--set games.count=2 --set split.test=0.9", "the training set is empty"),
        ("--set features.a=1/score --set rows.features=[\\'a\\']", "`a` divides by zero"),
        ("--set games.count=5 --sweep games.count=10,20", "`games.count` is swept, and"),
        ("--dir file/under", "cannot create the folder file/under"),
    ] {
        folder.fails(&format!("run c.toml {changes}"), &[cause]);
    }

    folder.write(
        "t.toml",
        "table.file = 't.csv'\nrows = { label = 'y', features = ['x'] }\nmodels.tree = {}",
    );

    for (row, cause) in [
        ("2", "too short"),
        ("two,1", "column `x`: `two` is not a number"),
        ("\"1,234\",1", "table.decimal"),
    ] {
        folder
            .write("t.csv", format!("x,y\n1,0\n{row}\n"))
            .fails("run t.toml", &[cause, "t.csv:3"]);
    }

    folder.fails(
        "run t.toml --set features.a=y*2 --set features.b=a+x --set rows.features=b",
        &["`y` is the label"],
    );
    assert_eq!(folder.output("run", "").status.code(), Some(2));
}

#[test]
fn a_setting_that_can_have_no_effect_gets_a_warning() {
    let folder = Folder::new();
    folder.write("c.toml", GOOD).text("match random random --games 10 --save games.txt");
    assert!(
        folder
            .warnings("run c.toml --set published.logistc.test=0.3")
            .contains("figures for `logistc`")
    );

    assert!(
        folder
            .warnings("run c.toml --set games.files=games.txt")
            .contains("is 20, but the files give only 10")
    );
}

#[test]
fn input_just_past_each_limit_is_refused_under_caps_on_memory_and_time() {
    // Only Linux can cap a program's memory.
    let has_caps = cfg!(target_os = "linux");
    let list =
        |n: usize, item: &dyn Fn(usize) -> String| (0..n).map(item).collect::<Vec<_>>().join(",");
    let table =
        |file: &str| format!("table.file = '{file}'\nrows = {{ label = 'c0', features = ['c1'] }}");
    let folder = Folder::new();
    folder
        .write("wide.csv", list(2001, &|n| format!("c{n}")))
        .write("long.csv", "x".repeat((1 << 20) + 1));

    for (config, cause) in [
        (format!("{GOOD}{}", "#\n".repeat(1 << 19)), "the limit of 1 MiB"),
        (format!("a = {}{}", "[".repeat(81), "]".repeat(81)), "recurs"),
        (
            format!("{GOOD}[sweep]\nseed = [{}]", list(1001, &|n| n.to_string())),
            "1,001 experiments, past the limit",
        ),
        (format!("seeds = 1001\n{GOOD}"), "from 1 to 1000"),
        (
            format!(
                "seeds = 1000\n{GOOD}[sweep]\n'games.count' = [{}]",
                list(11, &|n| (n + 1).to_string())
            ),
            "past the limit of 10,000",
        ),
        (GOOD.replace("20", "1000000001"), "from 1 to 1000000000"),
        (GOOD.replace("20", "1000000000"), "of memory"),
        (GOOD.replace("count = 20", "black = 'search:13'"), "from 1 to 12"),
        (GOOD.replace("count = 20", "black = 'search:4,exact=23'"), "from 0 to 22"),
        (format!("{GOOD}tree = {{ max_depth = 201 }}"), "from 1 to 200"),
        (
            format!(
                "{GOOD}{}",
                list(100, &|n| format!("m{n} = {{ kind = 'tree' }}\n")).replace(',', "") + "x = {}"
            ),
            "too many models",
        ),
        (format!("{GOOD}[play]\ngames = 10000001"), "from 2 to 10000000"),
        (format!("{GOOD}[features]\na = '{}1'", "1+".repeat(1000)), "limit of 2000 characters"),
        (format!("{GOOD}[features]\na = '{}1{}'", "(".repeat(33), ")".repeat(33)), "32"),
        (table("wide.csv"), "2001 columns, past the limit"),
        (table("long.csv"), "longer than the limit of 1 MiB"),
    ] {
        folder.write("c.toml", config);
        if has_caps {
            let script = "ulimit -v 2000000; ulimit -t 20; exec \"$0\" run c.toml --threads 2";
            let mut capped = std::process::Command::new("sh");
            capped.args(["-c", script, PROGRAM]).current_dir(folder.path(""));
            refused(&capped.output().unwrap(), &[cause]);
        } else {
            folder.fails("run c.toml", &[cause]);
        }
    }
}

#[test]
fn a_name_cannot_write_outside_the_folder() {
    let folder = Folder::new();
    let config = format!(
        "name = '../../a'\n{GOOD}'../../../b' = {{ kind = 'tree' }}\n[variants.'/tmp/../c']"
    );
    folder.write("c.toml", config).text("run c.toml --dir deep/down/here --predictions");

    let inside = |file: &std::path::PathBuf| {
        file.is_dir()
            || file.starts_with(folder.path("deep/down/here/reports"))
            || file.starts_with(folder.path("deep/down/here/datasets"))
    };

    assert_eq!(
        folder.find("**/*").into_iter().filter(|file| !inside(file)).collect::<Vec<_>>(),
        [folder.path("c.toml")]
    );
    assert_eq!(folder.find("deep/down/here/reports/*/models/*").len(), 3);
}

#[test]
fn a_model_file_starts_no_program_without_leave() {
    let folder = Folder::new();
    folder.write("c.toml", format!("{GOOD}trie = {{ fallback = 'gtp:touch started' }}"));
    let file = folder.run("c.toml --allow-exec")[2]["model_file"].clone();
    folder.fails(&format!("match model:{} random", word(&file)), &["--allow-exec"]);
    assert!(!folder.path("started").exists());
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = Folder::new().command("list").stdout(writer).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}
