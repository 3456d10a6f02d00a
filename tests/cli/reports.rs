//! What a run leaves behind.

use crate::folder::*;

#[test]
fn users_names_stay_text_in_every_form() {
    let folder = Folder::new();
    let config = "about = \"<script>alert(1)</script> \\u001b[31m\"\ngames.count = 30\n\
        rows.features = ['turn']\n\
        models.'=1+1' = { kind = 'tree' }\n[variants.'<script>|*x*']";
    let shown = folder.write("c.toml", config).text("run c.toml");
    let [page, markdown, csv] = ["report.html", "report.md", "results.csv"].map(|name| {
        std::fs::read_to_string(&folder.find(&format!("reports/*/{name}"))[0]).unwrap()
    });

    assert!(!shown.contains('\u{1b}') && shown.contains("<script>|*x*"));
    assert!(!page.contains("<script") && page.contains("&lt;script&gt;|*x*"));
    assert!(!markdown.replace("\\<", "").contains("<script") && markdown.contains("\\|\\*x\\*"));
    assert!(csv.contains("'=1+1") && !csv.contains(",=1+1"));
}

#[test]
fn a_moved_report_reruns_to_the_same_results() {
    let (folder, elsewhere) = (Folder::new(), Folder::new());
    folder.text("new idea");
    let first = folder.json(
        "run idea.toml --set games.count=200 --sweep models.tree.max_depth=2,3 --set split.folds=3",
    );
    std::fs::rename(folder.path(word(&first["report"])), elsewhere.path("mailed")).unwrap();
    assert_eq!(elsewhere.run("mailed/config.toml"), items(&first["results"]));
}

#[test]
fn a_model_file_is_named_after_its_variant_even_if_the_config_has_that_name() {
    let folder = Folder::new();
    let files = |config: &str| {
        let entries =
            folder.write("idea.toml", format!("games.count = 20\n{config}")).run("idea.toml");
        entries
            .iter()
            .map(|entry| word(&entry["model_file"]).rsplit('/').next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(files(""), ["majority.json"]);

    assert_eq!(
        files("[variants.idea]\n[variants.other]"),
        ["idea.majority.json", "other.majority.json"]
    );
}

#[test]
fn a_rerun_says_when_an_input_has_changed() {
    let folder = Folder::new();
    folder
        .write("c.toml", "games = { count = 20, black = 'weights:w' }")
        .write("w", "1 ".repeat(64));
    let rerun = format!("run {}", word(&folder.json("run c.toml")["report"]));

    assert_eq!(folder.warnings(&rerun), "");
    assert!(
        folder
            .write("w", "2 ".repeat(64))
            .warnings(&rerun)
            .contains("w has changed since the report was made")
    );
}

#[test]
fn a_sweep_does_not_bring_back_a_model_that_was_left_out() {
    let folder = Folder::new();
    let config = "games.count = 20\nrows.features = ['turn']\nmodels = { tree = {}, knn = {} }\n\
        sweep.'models.tree.max_depth' = [1, 2]\nvariants = { all = {}, some.models.tree = false }";
    folder.write("c.toml", config);

    let fits = |flags: &str| {
        let planned = folder.json(&format!("run c.toml --dry-run {flags}"));
        items(&planned["fits"]).iter().map(|fit| word(&fit["model"])).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(fits(""), "majority tree knn majority tree knn majority knn");
    assert_eq!(fits("--models knn"), "majority knn majority knn");
}

#[test]
fn a_run_too_small_to_tell_says_so() {
    let shown =
        Folder::new().text(&format!("run {SMALL} --models tree --set games.count=10 --seeds 2"));
    assert!(shown.replace('\n', " ").contains("with so few seeds, even a large gain"), "{shown}");
}

#[test]
fn the_findings_say_what_is_amiss_with_the_games() {
    let shown = |games: &str| {
        let config = format!(
            "games = {games}\nrows = {{ label = 'outcome', features = ['turn'] }}\n\
             models.tree = {{}}"
        );
        Folder::new().write("c.toml", config).text("run c.toml").replace('\n', " ")
    };
    let one_sided = shown("{ count = 100, keep = 'white-wins' }");

    assert!(
        one_sided.contains("only one colour's wins") && !one_sided.contains("tree beats"),
        "{one_sided}"
    );

    assert!(
        shown("{ count = 200, black = 'top1', white = 'top1,epsilon=0.01' }")
            .contains("of the 200 games differ")
    );
}

#[test]
fn compare_shows_only_the_settings_that_differ() {
    let folder = Folder::new();
    let [a, b] = [100, 200].map(|games| {
        folder.json(&format!("run {SMALL} --models tree --set games.count={games}"))["report"]
            .clone()
    });

    let shown = folder.text(&format!("compare {} {}", word(&a), word(&b)));
    assert!(shown.contains("games.count") && !shown.contains("max_depth"), "{shown}");
    assert_eq!(items(&folder.json("compare")["reports"]).len(), 2);
    let swept =
        folder.json(&format!("run {SMALL} --models tree --sweep games.count=100,200"))["report"]
            .clone();
    let settings = &folder.json(&format!("compare {} {}", word(&a), word(&swept)))["settings"];
    assert_eq!(settings["games.count"], serde_json::json!([100, [100, 200]]));
}

#[test]
fn a_paired_test_and_importance_both_find_the_feature_that_matters() {
    let folder = Folder::new();
    let config = "games.count = 1500\nrows.label = 'outcome'\n\
        models.logistic = { standardize = true }\n\
        variants.blind.rows.features = ['parity']\n\
        variants.seeing.rows.features = ['parity', 'own_corners', 'opp_corners']";

    let results = folder.write("c.toml", config).json("run c.toml");
    let paired = items(&results["comparisons"])
        .iter()
        .find(|test| test["experiment"] != test["other_experiment"])
        .unwrap();

    assert_eq!(paired["verdict"], if paired["experiment"] == "seeing" { "above" } else { "below" });
    let importance = &entry(items(&results["results"]), "seeing", "logistic")["importance"];
    assert!(number(&importance[1]["drop"]) > number(&importance[0]["drop"]));
}

#[test]
fn a_copy_of_the_study_shows_no_published_scores_beside_its_own() {
    let folder = Folder::new();
    folder.text("new mine --from flip-study");
    let flags = "--only turn-and-discs --models tree --set play=false --set ceiling=false";
    let shows_published = |config| folder.text(&format!("run {config} {flags}")).contains("publ");
    assert_eq!(["flip-study", "mine.toml"].map(shows_published), [true, false]);
}

#[test]
fn a_run_says_how_many_moves_were_no_candidates() {
    let mentions = |player: &str| {
        let run = format!("run {SMALL} --models tree --set games.white={player}");
        Folder::new().prose(&run).contains("outside the 3 of `rows.candidates`")
    };
    assert_eq!(["top3", "top4"].map(mentions), [false, true]);
}
