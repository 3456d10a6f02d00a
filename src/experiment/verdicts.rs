//! Verdicts, means over seeds and paired comparisons. None of them is cached, since each depends
//! on which other models ran.

use indexmap::IndexMap;

use super::fit::{Assessment, Job};
use super::{Comparison, Entry, Strength, Summary, Verdict};
use crate::arena::{Exact, Standing};
use crate::disk;
use crate::learn::{BASELINE, Metric};
use crate::stats::{self, ALPHA, Cluster, Estimate};

/// By how much train must exceed test for a warning.
const OVERFIT: f64 = 0.1;

/// Among more than this many, each is compared only with the first.
const MOST_PAIRED: usize = 12;

/// A finished job.
pub(super) struct Done<'a> {
    pub(super) job: &'a Job<'a>,
    pub(super) assessment: Assessment,
    pub(super) entry: Entry,
}

/// One model of one experiment, seed by seed.
type Seeds<'a, 'b> = Vec<&'a Done<'b>>;

fn has_accuracy(seeds: &Seeds) -> bool {
    seeds.iter().all(|done| done.entry.metric == Metric::Accuracy && done.entry.test.is_some())
}

/// The test score of `a`, or its lead over `b`.
fn estimate(a: &Seeds, b: Option<&Seeds>) -> Estimate {
    let partner = |done: &Done| b.and_then(|b| b.iter().find(|other| other.entry.seed == done.entry.seed));
    let pairs: Vec<_> = a
        .iter()
        .map(|done| (*done, partner(done).copied()))
        .filter(|(_, other)| other.is_some() == b.is_some())
        .collect();
    let config = &a[0].job.experiment.config;
    let same_games = config.games.as_ref().is_none_or(|games| !games.files.is_empty());
    // Seeds that test the very same rows say nothing about other rows, so the game stays the unit.
    let same_test = same_games
        && (config.split.seed.is_some() || config.split.folds.is_some() || !config.split.test_files.is_empty());
    if pairs.len() <= 1 || same_test {
        let clusters = |done: &Done| done.assessment.test.clusters.clone();
        let ours: Vec<Cluster> = pairs.iter().flat_map(|(done, _)| clusters(done)).collect();
        let theirs: Vec<Cluster> = pairs.iter().filter_map(|(_, other)| *other).flat_map(clusters).collect();
        return Estimate::difference(&ours, &theirs);
    }
    let test = |done: &Done| done.entry.test.unwrap_or_default();
    let scores: Vec<f64> = pairs.iter().map(|(done, other)| test(done) - other.map_or(0.0, test)).collect();
    let Entry { test_rows, train_rows, .. } = a[0].entry;
    Estimate::over_seeds(&scores, if same_games { test_rows as f64 / train_rows.max(1) as f64 } else { 0.0 })
}

/// The verdicts on some differences that are read together, with their corrected p-values.
fn judge(differences: &[Estimate]) -> Vec<(Verdict, f64)> {
    let verdict = |(difference, p): (&Estimate, f64)| match difference.mean {
        _ if p >= ALPHA => (Verdict::Chance, p),
        ..0.0 => (Verdict::Below, p),
        _ => (Verdict::Above, p),
    };
    let p_values: Vec<f64> = differences.iter().map(|difference| difference.p_value()).collect();
    differences.iter().zip(stats::holm(&p_values)).map(verdict).collect()
}

/// A model's verdict, p-value and detectable effect.
type Judgement = (Option<Verdict>, Option<f64>, Option<f64>);

/// Tests each model of one experiment against its baseline.
fn against_baseline(models: &[Seeds]) -> Vec<Judgement> {
    let mut judgements = vec![Judgement::default(); models.len()];
    let Some(base) = models.iter().position(|seeds| seeds[0].entry.model == BASELINE && has_accuracy(seeds)) else {
        return judgements;
    };
    judgements[base].0 = Some(Verdict::Chance);
    let tested: Vec<usize> = (0..models.len()).filter(|&model| model != base && has_accuracy(&models[model])).collect();
    let differences: Vec<Estimate> =
        tested.iter().map(|&model| estimate(&models[model], Some(&models[base]))).collect();
    for ((&model, difference), (verdict, p)) in tested.iter().zip(&differences).zip(judge(&differences)) {
        judgements[model] = (Some(verdict), Some(p), difference.detectable(tested.len()));
    }
    judgements
}

/// Gives each entry its verdict. `done` are the models of one experiment and seed.
pub(super) fn judge_entries(done: &mut [Done]) {
    let judgements = against_baseline(&done.iter().map(|done| vec![done]).collect::<Vec<_>>());
    for (Done { entry, .. }, judgement) in done.iter_mut().zip(judgements) {
        (entry.verdict, entry.p_value, entry.detectable) = judgement;
    }
}

pub(super) fn summarise(done: &[Done]) -> (Vec<Summary>, Vec<Comparison>) {
    let mut experiments = IndexMap::<&str, IndexMap<&str, Seeds>>::new();
    for done in done {
        experiments.entry(&done.entry.experiment).or_default().entry(&done.entry.model).or_default().push(done);
    }
    let (mut summaries, mut comparisons) = (Vec::new(), Vec::new());
    let mut rivals = IndexMap::<_, Vec<Seeds>>::new();
    for models in experiments.into_values() {
        let models: Vec<Seeds> = models.into_values().collect();
        summaries
            .extend(models.iter().zip(against_baseline(&models)).map(|(seeds, judgement)| summary(seeds, judgement)));
        let learned: Vec<Seeds> =
            models.into_iter().filter(|seeds| seeds[0].entry.model != BASELINE && has_accuracy(seeds)).collect();
        comparisons.extend(compare(&learned));
        for seeds in learned {
            let (experiment, model) = (seeds[0].job.experiment, &seeds[0].job.spec.name);
            let family = rivals
                .entry((model, &experiment.split_id, disk::digest(&experiment.task.without_features().rows)))
                .or_default();
            if !family.iter().any(|other| other[0].job.keys.model == seeds[0].job.keys.model) {
                family.push(seeds);
            }
        }
    }
    comparisons.extend(rivals.values().flat_map(|family| compare(family)));
    (summaries, comparisons)
}

fn compare(family: &[Seeds]) -> Vec<Comparison> {
    let earlier = |later: usize| if family.len() > MOST_PAIRED { later.min(1) } else { later };
    let pairs: Vec<_> =
        (0..family.len()).flat_map(|a| (0..earlier(a)).map(move |b| (&family[a], &family[b]))).collect();
    let differences: Vec<Estimate> = pairs.iter().map(|(a, b)| estimate(a, Some(b))).collect();
    let mut comparisons = Vec::new();
    for (((a, b), difference), (verdict, p_value)) in pairs.iter().zip(&differences).zip(judge(&differences)) {
        let (low, high) = difference.interval().unzip();
        comparisons.push(Comparison {
            experiment: a[0].entry.experiment.clone(),
            model: a[0].entry.model.clone(),
            other_experiment: b[0].entry.experiment.clone(),
            other_model: b[0].entry.model.clone(),
            difference: difference.mean,
            low,
            high,
            p_value,
            verdict,
        });
    }
    comparisons
}

fn summary(seeds: &Seeds, (verdict, p_value, detectable): Judgement) -> Summary {
    let first = &seeds[0].entry;
    let mean = |of: fn(&Entry) -> Option<f64>| {
        seeds.iter().map(|done| of(&done.entry)).collect::<Option<Vec<_>>>().map(|all| stats::mean(&all))
    };
    let (train, test) = (mean(|entry| entry.train), mean(|entry| entry.test));
    let interval = has_accuracy(seeds).then(|| estimate(seeds, None).interval()).flatten();
    let (test_low, test_high) = interval.map(|(low, high)| (low.max(0.0), high.min(1.0))).unzip();
    let exact = seeds.iter().map(|done| done.entry.exact.as_ref()).collect::<Option<Vec<_>>>().map(|all| Exact {
        lost_lines_first: all.iter().map(|exact| exact.lost_lines_first).max().unwrap_or(0),
        lost_lines_second: all.iter().map(|exact| exact.lost_lines_second).max().unwrap_or(0),
        score_against_random: all.iter().map(|exact| exact.score_against_random).sum::<f64>() / all.len() as f64,
    });
    let strength = |(index, strength): (usize, &Strength)| {
        let standings: Vec<&Standing> =
            seeds.iter().filter_map(|done| Some(&done.entry.play.get(index)?.standing)).collect();
        Strength { standing: Standing::over_seeds(&standings), ..strength.clone() }
    };
    Summary {
        experiment: first.experiment.clone(),
        model: first.model.clone(),
        seeds: seeds.len(),
        metric: first.metric,
        train,
        test,
        test_low,
        test_high,
        verdict,
        p_value,
        detectable,
        leaks: first.leaks.clone(),
        overfits: first.model != BASELINE && train.zip(test).is_some_and(|(train, test)| train - test > OVERFIT),
        top3: mean(|entry| entry.top3),
        log_loss: mean(|entry| entry.log_loss),
        play: first.play.iter().enumerate().map(strength).collect(),
        exact,
        published: seeds[0].job.experiment.config.published.get(&first.model).copied(),
    }
}
