//! What a run found. This is `results.json`, and every other form of the report is made from it.

use std::path::{Path, PathBuf};

use fliplab_core::arena::{ExactScore, Rating};
use fliplab_core::disk;
use fliplab_core::error::Result;
use fliplab_core::feature::Dropped;
use fliplab_learn::model::Plot;
use fliplab_learn::score::{
    Ceiling, GroupScore, Importance, KnownShare, Metric, Mistake, ReliabilityBin, Score, Verdict,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::strength::Strength;
use super::tuning::Trial;
use crate::config::{Config, Published};

/// The results of one config. It serialises to the same JSON as `fliplab run --json`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Results {
    pub(crate) format: u32,
    pub(crate) version: String,
    /// The name of the config.
    pub name: String,
    pub(crate) about: Option<String>,
    /// The report's folder, relative to the lab's.
    pub report: PathBuf,
    /// One entry for each experiment, model and seed that could be fitted.
    pub results: Vec<Entry>,
    /// The fits without a leak that beat their baseline, corrected for multiple comparisons. On
    /// self-play, one that does so narrowly must do so again on fresh games.
    #[serde(default)]
    pub winners: Vec<Winner>,
    /// What could mislead a reader of these results, each with its remedy.
    #[serde(default)]
    pub warnings: Vec<String>,
    pub(crate) summary: Vec<Summary>,
    pub(crate) comparisons: Vec<Comparison>,
    pub(crate) experiments: Vec<ExperimentInfo>,
    /// What could not be fitted, and why.
    pub failures: Vec<String>,
}

impl Results {
    pub(crate) const FILE: &str = "results.json";
    /// Each entry's test score game by game, for comparing it with another run's.
    pub(crate) const BY_GAME: &str = "by-game.parquet";

    /// Opens a report, given its folder or its `results.json`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        disk::VersionedFile::RESULTS.read(&Self::file_at(path.as_ref())).map(Self::upgraded)
    }

    /// The `results.json` of a report, given that file or its folder.
    pub(crate) fn file_at(path: &Path) -> PathBuf {
        if path.is_dir() { path.join(Self::FILE) } else { path.to_owned() }
    }

    /// Reads a `results.json` without its entries and comparisons, which are most of it.
    pub(crate) fn read_summary(file: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Partial {
            format: u32,
            version: String,
            name: String,
            about: Option<String>,
            #[serde(default)]
            winners: Vec<Winner>,
            summary: Vec<Summary>,
            experiments: Vec<ExperimentInfo>,
            failures: Vec<String>,
        }

        let Partial { format, version, name, about, winners, summary, experiments, failures } =
            disk::VersionedFile::RESULTS.read_partial(file, |read: &Partial| read.format)?;
        let read = Self {
            format,
            version,
            name,
            about,
            report: PathBuf::new(),
            results: Vec::new(),
            winners,
            warnings: Vec::new(),
            summary,
            comparisons: Vec::new(),
            experiments,
            failures,
        };
        Ok(read.upgraded())
    }
}

/// One model of one experiment that beats the baseline, over all of its seeds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Winner {
    /// The variant, and its place in any sweep.
    pub experiment: String,
    /// Its name under `[models]`.
    pub model: String,
}

impl Winner {
    pub(crate) fn of(fit: &Summary) -> Self {
        Self { experiment: fit.experiment.clone(), model: fit.model.clone() }
    }
}

/// One model of one experiment and seed.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Entry {
    /// The variant, and its place in any sweep.
    pub experiment: String,
    /// Its name under `[models]`.
    pub model: String,
    /// The seed of its games, its split and the model's initialisation.
    pub seed: u64,
    /// A hash of all that shaped the model. Results before release 0.3 have none.
    pub(crate) fit: Option<String>,
    /// The crate that fitted it, such as `linfa-logistic` or `fliplab`; for a learner that a
    /// program registered, its name. The results of release 0.1 do not say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fitted_by: Option<String>,
    /// The values that were chosen from its `tune`. With `split.folds` they are the saved model's,
    /// and each fold chose its own.
    pub tuned: Option<Map<String, Value>>,
    /// The points that were tried, in the grid's order.
    #[serde(default)]
    pub trials: Vec<Trial>,
    /// What `train` and `test` measure.
    pub metric: Metric,
    /// The score on the training rows.
    pub train: Option<f64>,
    /// The score on the test rows, if there are any.
    pub test: Option<f64>,
    /// The low end of the test score's 95% interval.
    pub test_low: Option<f64>,
    /// The high end of that interval.
    pub test_high: Option<f64>,
    /// The score on the test positions that are in no training game, if many others are.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) unseen: Option<UnseenScore>,
    /// The test score in each group of each entry of the config's `breakdown`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub breakdown: Vec<GroupScore>,
    /// For a numeric label, the root mean squared error on the test rows.
    pub rmse: Option<f64>,
    /// For a numeric label, the share of its variance that the model explains on the test rows.
    pub r2: Option<f64>,
    /// The number of training rows.
    pub train_rows: usize,
    /// The number of test rows.
    pub test_rows: usize,
    pub(crate) test_decisions: usize,
    /// The verdict against the baseline. R² has none.
    pub verdict: Option<Verdict>,
    /// The p-value behind the verdict, corrected for the other models.
    pub p_value: Option<f64>,
    /// The gain over the baseline that the run would detect with 80% power.
    pub(crate) detectable: Option<f64>,
    /// The leaks: a feature by its name, and any other by the config key that fixes it, such as
    /// `split.by`.
    pub leaks: Vec<String>,
    pub(crate) dataset: Option<PathBuf>,
    /// The dataset of teacher labels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) teacher_dataset: Option<PathBuf>,
    /// The saved model, relative to the lab's folder.
    pub model_file: PathBuf,
    pub(crate) predictions_file: Option<PathBuf>,
    /// Its match against each opponent of `[play]`.
    pub play: Vec<Strength>,
    /// Its place on the ladder, if `play.rating` asks for that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rating: Option<Rating>,
    pub(crate) exact: Option<ExactScore>,
    /// Why the model could not play those matches.
    pub cannot_play: Option<String>,
    /// Whether its rows rule out play, even if no match was requested.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) unplayable: bool,
    pub(crate) top3: Option<f64>,
    pub(crate) log_loss: Option<f64>,
    /// The mean squared distance of its probabilities from the truth, if it gives any.
    pub brier: Option<f64>,
    /// How often its answers are right, by the probability that it gives them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) reliability: Vec<ReliabilityBin>,
    pub(crate) confusion: Vec<Vec<u64>>,
    /// For each turn: its number, its test score and its count of decisions.
    pub(crate) by_turn: Vec<(usize, f64, usize)>,
    /// A sample of the test rows, as true value and prediction.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) predicted: Vec<(f64, f64)>,
    pub(crate) importance: Vec<Importance>,
    #[serde(rename = "exhibits")]
    pub(crate) plots: Vec<Plot>,
    /// Its most confident errors, worst first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) mistakes: Vec<Mistake>,
}

impl Entry {
    /// The model's file in a `report` that may have been moved or renamed.
    pub(crate) fn model_in(&self, report: &Path) -> PathBuf {
        report.join("models").join(disk::name_of(&self.model_file))
    }

    /// An entry that has only what follows from one `test` score.
    pub(crate) fn of_test(test: &Score) -> Self {
        Self {
            experiment: String::new(),
            model: String::new(),
            seed: 0,
            fit: None,
            fitted_by: None,
            tuned: None,
            trials: Vec::new(),
            metric: test.metric,
            train: None,
            test: test.value,
            test_low: None,
            test_high: None,
            unseen: None,
            breakdown: Vec::new(),
            rmse: test.rmse,
            r2: test.r2,
            train_rows: 0,
            test_rows: test.rows,
            test_decisions: test.decisions,
            verdict: None,
            p_value: None,
            detectable: None,
            leaks: Vec::new(),
            dataset: None,
            teacher_dataset: None,
            model_file: PathBuf::new(),
            predictions_file: None,
            play: Vec::new(),
            rating: None,
            exact: None,
            cannot_play: None,
            unplayable: false,
            top3: test.top3,
            log_loss: test.log_loss,
            brier: test.brier,
            reliability: test.reliability.clone(),
            confusion: test.confusion.clone(),
            by_turn: Vec::new(),
            predicted: test.predicted.clone(),
            importance: Vec::new(),
            plots: Vec::new(),
            mistakes: Vec::new(),
        }
    }
}

/// A score on some of the test decisions.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct UnseenScore {
    pub(crate) decisions: usize,
    pub(crate) test: f64,
    pub(crate) test_low: Option<f64>,
    pub(crate) test_high: Option<f64>,
}

/// One model of one experiment, as the mean over its seeds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Summary {
    pub(crate) experiment: String,
    pub(crate) model: String,

    pub(crate) seeds: usize,
    /// The seeds whose own verdict is `above`. Release 0.1 did not count them.
    #[serde(default)]
    pub(crate) seeds_above: usize,
    pub(crate) metric: Metric,
    pub(crate) train: Option<f64>,
    pub(crate) test: Option<f64>,
    pub(crate) test_low: Option<f64>,
    pub(crate) test_high: Option<f64>,
    pub(crate) verdict: Option<Verdict>,
    pub(crate) p_value: Option<f64>,
    pub(crate) p_uncorrected: Option<f64>,
    pub(crate) detectable: Option<f64>,
    /// Its second test, if it won narrowly on self-play.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) fresh: Option<FreshTest>,
    pub(crate) leaks: Vec<String>,
    /// Whether train is far better than test.
    pub(crate) overfits: bool,
    pub(crate) rmse: Option<f64>,
    pub(crate) r2: Option<f64>,
    pub(crate) top3: Option<f64>,
    pub(crate) log_loss: Option<f64>,
    pub(crate) brier: Option<f64>,
    pub(crate) play: Vec<Strength>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) rating: Option<Rating>,
    /// The most lines lost by any seed, and the mean score.
    pub(crate) exact: Option<ExactScore>,
    pub(crate) published: Option<Published>,
}

/// A model against its baseline on fresh games, over all of its seeds.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct FreshTest {
    pub(crate) games: usize,
    pub(crate) test: f64,
    pub(crate) test_low: f64,
    pub(crate) test_high: f64,
    pub(crate) baseline: f64,
    pub(crate) verdict: Verdict,
}

/// A paired test of two models of one experiment, or of one model in two experiments.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Comparison {
    pub(crate) experiment: String,
    pub(crate) model: String,
    pub(crate) other_experiment: String,
    pub(crate) other_model: String,
    /// Its test score minus the other's.
    pub(crate) difference: f64,
    pub(crate) low: Option<f64>,
    pub(crate) high: Option<f64>,
    pub(crate) p_value: f64,
    pub(crate) verdict: Verdict,
}

/// What an experiment was, and what data its first seed had.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ExperimentInfo {
    pub(crate) name: String,
    pub(crate) variant: Option<String>,
    /// Its value for each swept key.
    pub(crate) sweep: Map<String, Value>,
    pub(crate) settings: Config,
    pub(crate) leaks: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) ceiling: Option<Ceiling>,
    /// Why there is none, although the config asks for one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) no_ceiling: Option<String>,
    /// Identifies the games or the files that its test set is drawn from. Results before release
    /// 0.3 do not say.
    pub(crate) test_source: Option<String>,
    pub(crate) classes: Vec<String>,
    pub(crate) games: Option<usize>,
    pub(crate) played: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) positions: Option<usize>,
    /// Games or positions that equal an earlier one under symmetry, or copies of a table's rows.
    pub(crate) duplicates: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) known_positions: Option<KnownShare>,
    pub(crate) skipped_games: usize,
    pub(crate) dropped: Dropped,
    pub(crate) regenerable: bool,
}
