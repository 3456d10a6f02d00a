//! Counts false findings on pure noise, and true ones on a small planted effect, for each way to
//! run an experiment. `cargo run --release --example calibration [WORD]` runs the lines that have
//! that word.

use std::path::Path;

use fliplab::{Lab, Request, Result, Tournament};
use rand_mt::Mt;
use serde_json::{Value, json};
use statrs::distribution::{ContinuousCDF, Normal};

const RUNS: u32 = 200;

const SELF_PLAY: &str = "
    games = { black = 'top3', white = 'top3', count = 200 }
    rows = { label = 'rank', side = 'white', features = ['turn', 'own_discs', 'opp_discs'] }";
const RANDOM_MOVES: &str = "
    games.count = 100
    rows = { label = 'move', features = ['flips', 'own_mobility_after', 'opp_frontier_after'] }";
const PLANTED_SELF_PLAY: &str = "
    games.count = 1000
    rows = { label = 'outcome', features = ['own_mobility', 'opp_mobility'] }";

const MODELS: &str = "models = { logistic = {}, tree = {}, knn = {} }";
const DEPTHS: &str = "[1, 2, 3, 4, 5, 6, 8, 10, 12, 16]";
const LEAVES: &str = "[1, 2, 5, 10, 20]";

/// Where the rows come from.
#[derive(Clone, Copy)]
enum Source {
    /// 100 rows of noise, half of each class, each written so many times.
    Table { copies: usize },
    /// `top3` picks its rank uniformly, so no feature can tell it.
    SelfPlay,
    /// No feature can tell a random move. Unlike the others, its baseline is not fitted.
    RandomMoves,
    /// 200 rows of noise, whose label is lognormal.
    Skewed { sigma: f64 },
    /// 400 rows, in which the first column tells the class six times in ten.
    PlantedTable,
    /// In random games, the side with more moves wins a little more often.
    PlantedSelfPlay,
}

impl Source {
    /// Writes any table into `folder`, and returns the lines of a config that reads the rows.
    fn config(self, folder: &Path, seed: u32) -> Result<String> {
        let mut random = Mt::new(seed);
        let mut uniform = move || (f64::from(random.next_u32()) + 0.5) / 2f64.powi(32);
        let (rows, copies, target) = match self {
            Self::Table { copies } => (100, copies, "class"),
            Self::Skewed { .. } => (200, 1, "number"),
            Self::PlantedTable => (400, 1, "class"),
            Self::SelfPlay => return Ok(SELF_PLAY.into()),
            Self::RandomMoves => return Ok(RANDOM_MOVES.into()),
            Self::PlantedSelfPlay => return Ok(PLANTED_SELF_PLAY.into()),
        };

        let mut text = "a,b,c,y\n".to_owned();
        for row in 0..rows {
            let [a, b, c, luck] = [(); 4].map(|()| uniform());
            let label = match self {
                Self::Skewed { sigma } => (sigma * Normal::standard().inverse_cdf(luck)).exp(),
                Self::PlantedTable => f64::from((a > 0.5) == (luck < 0.6)),
                _ => f64::from(row % 2),
            };
            text += &format!("{a},{b},{c},{label}\n").repeat(copies);
        }

        let file = folder.join("rows.csv");
        std::fs::write(&file, text)?;
        Ok(format!(
            "table.file = {file:?}
             rows = {{ label = 'y', target = '{target}', features = ['a', 'b', 'c'] }}"
        ))
    }

    /// The test score that an `entry` would have on endless rows of noise, beside that `baseline`.
    fn truth(self, entry: &Value, baseline: &Value) -> f64 {
        let sigma = match self {
            Self::Skewed { sigma } => sigma,
            Self::SelfPlay => return 1.0 / 3.0,
            Self::RandomMoves => return number(&baseline["test"]),
            _ => return 1.0 / 2.0,
        };

        // The mean distance of a lognormal label from a prediction that knows nothing of it.
        let error = |pair: &Value| {
            let guess = number(&pair[1]);
            let z = guess.max(f64::MIN_POSITIVE).ln() / sigma;
            let lead = |z: f64| 2.0 * Normal::standard().cdf(z) - 1.0;
            guess * lead(z) - (sigma * sigma / 2.0).exp() * lead(z - sigma)
        };
        let predictions = items(&entry["predicted"]);
        predictions.iter().map(error).sum::<f64>() / predictions.len() as f64
    }
}

/// What a line of the table is about.
#[derive(Clone, Copy)]
enum Claim {
    /// Each model's test score.
    Score,
    /// The difference of each two models.
    Pair,
    /// A model's score in its match.
    Match,
    /// That a planted effect is there.
    Power,
    /// That one of ten runs, each with another depth, has a winner.
    Reruns,
}

struct Line {
    name: String,
    source: Source,
    claim: Claim,
    method: String,
}

fn lines() -> Vec<Line> {
    let mut lines = Vec::new();
    let mut add = |name: String, source, claim, method: &str| {
        lines.push(Line { name, source, claim, method: method.to_owned() });
    };

    let folds = |folds: u32| (format!("{folds} folds"), format!("split.folds = {folds}"));
    let seeds = |seeds: u32| (format!("{seeds} seeds"), format!("seeds = {seeds}"));
    let holdout = || ("holdout".to_owned(), String::new());
    let sweep = format!(
        "models.tree = {{}}
         sweep.'models.tree.max_depth' = {DEPTHS}
         sweep.'models.tree.min_samples_leaf' = {LEAVES}"
    );
    let tuning =
        format!("models.tree.tune = {{ max_depth = {DEPTHS}, min_samples_leaf = {LEAVES} }}");

    for (name, source) in [("table", Source::Table { copies: 1 }), ("self-play", Source::SelfPlay)]
    {
        let splits = [holdout()].into_iter().chain([2, 5, 10, 100].map(folds));
        for (split, keys) in splits.chain([2, 3, 5].map(seeds)) {
            add(format!("{name}, {split}"), source, Claim::Score, &format!("{keys}\n{MODELS}"));
        }
        add(format!("{name}, sweep of 50"), source, Claim::Score, &sweep);
        add(format!("{name}, tuning over 50"), source, Claim::Score, &tuning);
        add(format!("{name}, ten reruns"), source, Claim::Reruns, "models.tree = {}");
        for (split, keys) in [holdout(), folds(5), seeds(2), seeds(3)] {
            let method = format!("{keys}\n{MODELS}");
            add(format!("{name}, pairs, {split}"), source, Claim::Pair, &method);
        }
    }

    let of_moves = "split.folds = 5\nmodels = { logistic = {}, tree.max_depth = 4 }";
    add("self-play, moves, 5 folds".into(), Source::RandomMoves, Claim::Score, of_moves);
    add("table, copied rows".into(), Source::Table { copies: 2 }, Claim::Score, MODELS);
    for sigma in [1.5, 2.0] {
        let name = format!("table, skewed number, σ = {sigma}");
        add(name, Source::Skewed { sigma }, Claim::Score, "models.ridge = {}");
    }

    let by_play = format!(
        "models.tree.tune.max_depth = {DEPTHS}
         tuning.by = 'play'
         play = {{ opponents = ['top3'], games = 200 }}"
    );
    add("self-play, tuning by play".into(), Source::SelfPlay, Claim::Score, &by_play);
    add("self-play, tuning by play, match".into(), Source::SelfPlay, Claim::Match, &by_play);

    for (name, source) in [("table", Source::PlantedTable), ("self-play", Source::PlantedSelfPlay)]
    {
        for (split, keys) in [holdout(), folds(5), seeds(3)] {
            let method = format!("{keys}\nmodels.logistic = {{}}");
            add(format!("power, {name}, {split}"), source, Claim::Power, &method);
        }
    }
    lines
}

/// What one run has claimed. Each list has a yes or no for each chance to claim it.
#[derive(Default)]
struct Claims {
    /// On the run's own test games, without fresh games or the history.
    first_look: Vec<bool>,
    winner: Vec<bool>,
    below: Vec<bool>,
    covered: Vec<bool>,
}

impl Line {
    fn run(&self, run: u32) -> Result<Claims> {
        let folder = tempfile::tempdir()?;
        let (lab, rows) =
            (Lab::new().in_dir(folder.path()), self.source.config(folder.path(), run)?);
        // Runs of several seeds share none.
        let config = format!("seed = {}\n{rows}\n{}", 10 * run, self.method);
        if let Claim::Reruns = self.claim {
            return reruns(&lab, &config);
        }
        let results = json!(lab.run(&Request::from_toml("calibration", config))?);
        assert_eq!(results["failures"], json!([]));

        let [entries, summary, pairs] =
            ["results", "summary", "comparisons"].map(|list| items(&results[list]));
        let covers = |of: &Value, [low, high]: [&str; 2], truth: f64| {
            (number(&of[low])..=number(&of[high])).contains(&truth)
        };

        let mut claims = Claims::default();
        claims.winner.push(match self.claim {
            Claim::Pair => pairs.iter().any(|pair| pair["verdict"] != "chance"),
            _ => results["winners"] != json!([]),
        });
        match self.claim {
            Claim::Score => {
                for fits in summary.chunk_by(|a, b| a["experiment"] == b["experiment"]) {
                    claims.below.push(fits.iter().any(|fit| fit["verdict"] == "below"));
                }
                for (fit, entry) in summary.iter().zip(entries) {
                    // A constant guess at classes has hardly any luck.
                    if fit["model"] != "majority" || fit["metric"] == "mae" {
                        let truth = self.source.truth(entry, &entries[0]);
                        claims.covered.push(covers(fit, ["test_low", "test_high"], truth));
                    }
                }
            }
            Claim::Pair => {
                claims.covered.extend(pairs.iter().map(|pair| covers(pair, ["low", "high"], 0.0)));
            }
            Claim::Match => {
                let model =
                    folder.path().join(entries[1]["model_file"].as_str().unwrap_or_default());
                let players = [format!("model:{}", model.display()), "top3".into()];
                let long = lab.tournament(&Tournament::new(players).games(20_000))?;
                let truth = long.matches[0].standing.score;
                claims.covered.push(covers(&entries[1]["play"][0], ["low", "high"], truth));
            }
            Claim::Power => claims.first_look.push(summary[1]["verdict"] == "above"),
            Claim::Reruns => {}
        }
        Ok(claims)
    }
}

/// On self-play a winner is one that a run names, and on a table one that the history marks.
fn reruns(lab: &Lab, config: &str) -> Result<Claims> {
    let run = |depth: u32| {
        let request = Request::from_toml("calibration", config);
        Ok(json!(lab.run(&request.set(format!("models.tree.max_depth={depth}")))?))
    };
    let runs: Vec<Value> = (1..=10).map(run).collect::<Result<_>>()?;

    let history = json!(lab.past_runs()?);
    let winner = match runs[0]["experiments"][0]["games"].is_null() {
        true => items(&history).iter().any(|run| run["best"]["beats_baseline"] == true),
        false => runs.iter().any(|run| run["winners"] != json!([])),
    };
    let first_look = runs.iter().any(|run| run["summary"][1]["verdict"] == "above");
    Ok(Claims { first_look: vec![first_look], winner: vec![winner], ..Claims::default() })
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or(f64::NAN)
}

fn main() -> Result<()> {
    let wanted = std::env::args().nth(1).unwrap_or_default();
    for line in lines().iter().filter(|line| line.name.contains(&wanted)) {
        let runs: Vec<Claims> = (1..=RUNS).map(|run| line.run(run)).collect::<Result<_>>()?;
        let rate = |name: &str, of: fn(&Claims) -> &Vec<bool>| {
            let all = Vec::from_iter(runs.iter().flat_map(of));
            let percent = 100.0 * all.iter().filter(|yes| ***yes).count() as f64 / all.len() as f64;
            (!all.is_empty()).then(|| format!("{name} {percent:.1}%"))
        };

        let rates = [
            rate("first look", |run| &run.first_look),
            rate("winner", |run| &run.winner),
            rate("below", |run| &run.below),
            rate("covered", |run| &run.covered),
        ];
        println!("{:36} {}", line.name, Vec::from_iter(rates.into_iter().flatten()).join(", "));
    }
    Ok(())
}
