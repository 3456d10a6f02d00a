//! Counts false findings on pure noise, for each way to run an experiment.
//! `cargo run --release --example calibration [WORD]` runs the lines that have that word.

use std::path::Path;

use fliplab::{Entry, Lab, Request, Result, Verdict};
use rand_mt::Mt;

const SEEDS: u32 = 200;

/// `top3` picks its rank uniformly, so no feature can tell it.
const SELF_PLAY: &str = "
    games = { black = 'top3', white = 'top3', count = 200 }
    rows = { label = 'rank', side = 'white', features = ['turn', 'own_discs', 'opp_discs'] }";

const MODELS: &str = "models = { logistic = {}, tree = {}, knn = {} }";
const DEPTHS: &str = "[1, 2, 3, 4, 5, 6, 8, 10, 12, 16]";
const LEAVES: &str = "[1, 2, 5, 10, 20]";

fn methods() -> Vec<(String, String)> {
    let folds = |folds| (format!("{folds} folds"), format!("{MODELS}\nsplit.folds = {folds}"));
    let sweep = format!(
        "models.tree = {{}}
         sweep.'models.tree.max_depth' = {DEPTHS}
         sweep.'models.tree.min_samples_leaf' = {LEAVES}"
    );
    let tuning =
        format!("models.tree.tune = {{ max_depth = {DEPTHS}, min_samples_leaf = {LEAVES} }}");

    let mut methods = vec![("holdout".to_owned(), MODELS.to_owned())];
    methods.extend([2, 5, 10, 100].map(folds));
    methods.extend([("sweep of 50".to_owned(), sweep), ("tuning over 50".to_owned(), tuning)]);
    methods
}

/// Writes 100 rows of uniform noise, half of each class, and returns the config that reads them.
fn noise_table(folder: &Path, seed: u32) -> Result<String> {
    let mut random = Mt::new(seed);
    let mut text = "a,b,c,y\n".to_owned();
    for row in 0..100 {
        let [a, b, c] = [(); 3].map(|()| f64::from(random.next_u32()) / f64::from(u32::MAX));
        text += &format!("{a},{b},{c},{}\n", row % 2);
    }

    let file = folder.join("noise.csv");
    std::fs::write(&file, text)?;
    Ok(format!("table.file = {file:?}\nrows = {{ label = 'y', features = ['a', 'b', 'c'] }}"))
}

/// A sweep has many experiments in each seed, and the other methods one.
#[derive(Default)]
struct Counts {
    seeds_with_a_winner: u32,
    experiments: u32,
    with_an_above: u32,
    with_a_below: u32,
    /// Those of the models, without the baseline.
    intervals: u32,
    covering: u32,
}

fn count(source: &str, method: &str) -> Result<Counts> {
    let mut counts = Counts::default();
    for seed in 1..=SEEDS {
        let folder = tempfile::tempdir()?;
        let (rows, truth) = match source {
            "table" => (noise_table(folder.path(), seed)?, 1.0 / 2.0),
            _ => (SELF_PLAY.to_owned(), 1.0 / 3.0),
        };
        let config = format!("seed = {seed}\n{rows}\n{method}");
        let results = Lab::new().in_dir(folder.path()).run(&Request::from_toml("noise", config))?;
        assert!(results.failures.is_empty(), "{:?}", results.failures);

        counts.seeds_with_a_winner += u32::from(!results.winners.is_empty());
        for fits in results.results.chunk_by(|a, b| a.experiment == b.experiment) {
            let has = |verdict| fits.iter().any(|fit: &Entry| fit.verdict == Some(verdict));
            counts.experiments += 1;
            counts.with_an_above += u32::from(has(Verdict::Above));
            counts.with_a_below += u32::from(has(Verdict::Below));
        }

        for fit in results.results.iter().filter(|fit| fit.model != "majority") {
            counts.intervals += 1;
            counts.covering += u32::from((fit.test_low..=fit.test_high).contains(&Some(truth)));
        }
    }
    Ok(counts)
}

fn main() -> Result<()> {
    let wanted = std::env::args().nth(1).unwrap_or_default();
    let percent = |part: u32, whole: u32| 100.0 * f64::from(part) / f64::from(whole);

    for source in ["table", "self-play"] {
        for (name, method) in methods() {
            let line = format!("{source}, {name}");
            if !line.contains(&wanted) {
                continue;
            }

            let counts = count(source, &method)?;
            println!(
                "{line:26} winner {:.1}%, above {:.1}%, below {:.1}%, covered {:.1}%",
                percent(counts.seeds_with_a_winner, SEEDS),
                percent(counts.with_an_above, counts.experiments),
                percent(counts.with_a_below, counts.experiments),
                percent(counts.covering, counts.intervals),
            );
        }
    }
    Ok(())
}
