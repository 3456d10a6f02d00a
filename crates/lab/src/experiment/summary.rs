//! Verdicts, means over seeds and paired comparisons. None of them is cached, since each depends
//! on which other models ran.

use fliplab_core::arena::{ExactScore, Rating, Standing};
use fliplab_core::disk;
use fliplab_core::stats::{self, Estimate};
use fliplab_learn::score::{self, BaselineTest, Metric, Overlap, Score, SeedScores, Verdict};
use indexmap::{IndexMap, IndexSet};

use super::job::{Job, JobScores};
use super::results::{Comparison, Entry, Summary, UnseenScore};
use super::strength::Strength;

/// The gap between train and test that counts as overfitting. For MAE, a share of the baseline's.
const OVERFIT: f64 = 0.1;

/// In a larger family of fits, each is compared only with the first.
const MAX_PAIRED: usize = 12;

pub(super) struct FinishedJob<'a> {
    pub(super) job: &'a Job<'a>,
    pub(super) scores: JobScores,
    pub(super) entry: Entry,
}

/// The jobs of one model of one experiment, one for each seed. Never empty.
pub(super) type Seeds<'a, 'b> = Vec<&'a FinishedJob<'b>>;

pub(super) fn scores<'a>(seeds: &[&'a FinishedJob]) -> SeedScores<'a> {
    let tests = seeds.iter().map(|done| (done.entry.seed, &done.scores.test));
    let overlap = seeds[0].job.experiment.config().overlap(seeds.len());
    SeedScores { overlap, seeds: tests.collect() }
}

/// The jobs of each model of each experiment. An experiment's first model is its baseline.
pub(super) fn by_experiment<'a, 'b>(done: &'a [FinishedJob<'b>]) -> Vec<Vec<Seeds<'a, 'b>>> {
    let mut experiments = IndexMap::<&str, IndexMap<&str, Seeds>>::new();
    for done in done {
        let models = experiments.entry(&done.entry.experiment).or_default();
        models.entry(&done.entry.model).or_default().push(done);
    }
    experiments.into_values().map(|models| models.into_values().collect()).collect()
}

/// Gives each entry of one experiment and seed the interval and the verdict of its test score.
pub(crate) fn set_verdicts(tested: Vec<(&mut Entry, &Score)>, overlap: Overlap) {
    let scores = tested.iter().map(|&(_, test)| SeedScores { overlap, seeds: vec![(0, test)] });
    let scores = Vec::from_iter(scores);
    let tests = score::against_baseline(&scores).into_iter().zip(&scores);
    for ((entry, _), (test, scores)) in tested.into_iter().zip(tests) {
        let BaselineTest { verdict, p_value, detectable, .. } = test;
        (entry.verdict, entry.p_value, entry.detectable) = (verdict, p_value, detectable);
        (entry.test_low, entry.test_high) = scores.interval().unzip();
    }
}

/// Completes the entries of the models of one experiment and seed.
pub(super) fn add_verdicts(done: &mut [FinishedJob]) {
    let Some(overlap) = done.first().map(|done| done.job.experiment.config().overlap(1)) else {
        return;
    };
    set_verdicts(
        done.iter_mut().map(|done| (&mut done.entry, &done.scores.test)).collect(),
        overlap,
    );

    for FinishedJob { entry, scores: JobScores { unseen, .. }, .. } in done {
        let interval = SeedScores { overlap, seeds: vec![(entry.seed, unseen)] }.interval();
        let ((test_low, test_high), decisions) = (interval.unzip(), unseen.decisions);
        entry.unseen =
            unseen.value.map(|test| UnseenScore { decisions, test, test_low, test_high });
    }
}

/// Gives every entry of an experiment the leaks that any of its seeds showed.
pub(super) fn share_leaks(done: &mut [FinishedJob]) {
    for same in done.chunk_by_mut(|a, b| a.entry.experiment == b.entry.experiment) {
        let leaks = IndexSet::<_>::from_iter(same.iter().flat_map(|done| done.entry.leaks.clone()));
        same.iter_mut().for_each(|done| done.entry.leaks = leaks.iter().cloned().collect());
    }
}

/// A summary for each model of each of the `experiments`, and the paired comparisons.
pub(super) fn summarise(experiments: &[Vec<Seeds>]) -> (Vec<Summary>, Vec<Comparison>) {
    let (mut summaries, mut comparisons, mut all_learned) = (Vec::new(), Vec::new(), Vec::new());
    for models in experiments {
        let by_model = Vec::from_iter(models.iter().map(|seeds| scores(seeds)));
        for (seeds, test) in models.iter().zip(score::against_baseline(&by_model)) {
            summaries.push(summary(seeds, test, models[0][0].entry.test));
        }

        let learned = models[1..].iter().filter(|seeds| scores(seeds).is_testable());
        let learned = Vec::from_iter(learned.cloned());
        comparisons.extend(compare(&learned));
        all_learned.extend(learned);
    }

    comparisons.extend(comparable_fits(all_learned).iter().flat_map(|family| compare(family)));
    (summaries, comparisons)
}

/// Groups the distinct fits that share a model name and are scored on the same decisions.
fn comparable_fits<'a, 'b>(learned: Vec<Seeds<'a, 'b>>) -> Vec<Vec<Seeds<'a, 'b>>> {
    let mut families = IndexMap::<_, Vec<Seeds>>::new();
    for seeds in learned {
        let Job { experiment, spec, keys, .. } = seeds[0].job;
        let decisions =
            (experiment.split_id(), disk::digest(&experiment.task.rows.without_features()));

        let family = families.entry((&spec.name, decisions)).or_default();
        if family.iter().all(|other| other[0].job.keys.model != keys.model) {
            family.push(seeds);
        }
    }
    families.into_values().collect()
}

fn compare(family: &[Seeds]) -> Vec<Comparison> {
    let earlier = |later: usize| if family.len() > MAX_PAIRED { later.min(1) } else { later };
    let pairs = (0..family.len()).flat_map(|a| (0..earlier(a)).map(move |b| (a, b)));
    let pairs = Vec::from_iter(pairs);
    let gain = |&(a, b): &(usize, usize)| scores(&family[a]).difference_from(&scores(&family[b]));
    let gains = Vec::from_iter(pairs.iter().map(gain));

    let comparison = |((&(a, b), gain), (verdict, p_value)): ((_, &Estimate), _)| {
        let [ours, theirs] = [a, b].map(|at: usize| &family[at][0].entry);
        let difference = gain.signed(ours.metric.sign());
        let (low, high) = difference.interval().unzip();
        Comparison {
            experiment: ours.experiment.clone(),
            model: ours.model.clone(),
            other_experiment: theirs.experiment.clone(),
            other_model: theirs.model.clone(),
            difference: difference.mean,
            low,
            high,
            p_value,
            verdict,
        }
    };
    pairs.iter().zip(&gains).zip(score::verdicts(&gains)).map(comparison).collect()
}

/// `baseline` is the baseline's test score.
fn summary(seeds: &Seeds, baseline_test: BaselineTest, baseline: Option<f64>) -> Summary {
    let entries = Vec::from_iter(seeds.iter().map(|done| &done.entry));
    let summary = summary_of(&entries, &scores(seeds), baseline_test);
    let overfits = |(train, test): (f64, f64)| match summary.metric {
        Metric::Mae => test - train > OVERFIT * baseline.unwrap_or(f64::MAX),
        _ => train - test > OVERFIT,
    };

    let Job { experiment, spec, .. } = seeds[0].job;
    Summary {
        overfits: spec.kind.needs.learns_from_data()
            && summary.train.zip(summary.test).is_some_and(overfits),
        published: experiment.config().published.get(&spec.name).copied(),
        ..summary
    }
}

/// The means over the `seeds` of one model, which have these test `scores`.
pub(crate) fn summary_of(seeds: &[&Entry], scores: &SeedScores, test: BaselineTest) -> Summary {
    let BaselineTest { verdict, p_value, p_uncorrected, detectable } = test;
    let mean = |of: fn(&Entry) -> Option<f64>| {
        let all: Option<Vec<f64>> = seeds.iter().copied().map(of).collect();
        all.map(|all| stats::mean(&all))
    };
    let (first, (test_low, test_high)) = (seeds[0], scores.interval().unzip());

    Summary {
        experiment: first.experiment.clone(),
        model: first.model.clone(),

        seeds: seeds.len(),
        seeds_above: seeds.iter().filter(|entry| entry.verdict == Some(Verdict::Above)).count(),
        metric: first.metric,
        train: mean(|entry| entry.train),
        test: mean(|entry| entry.test),
        test_low,
        test_high,
        verdict,
        p_value,
        p_uncorrected,
        detectable,
        fresh: None,
        leaks: first.leaks.clone(),
        overfits: false,
        rmse: mean(|entry| entry.rmse),
        r2: mean(|entry| entry.r2),
        top3: mean(|entry| entry.top3),
        log_loss: mean(|entry| entry.log_loss),
        brier: mean(|entry| entry.brier),
        play: mean_strengths(seeds),
        rating: mean_rating(seeds),
        exact: worst_exact(seeds),
        published: None,
    }
}

fn mean_strengths(seeds: &[&Entry]) -> Vec<Strength> {
    let over_seeds = |(nth, strength): (usize, &Strength)| {
        let standings = seeds.iter().filter_map(|entry| Some(&entry.play.get(nth)?.standing));
        Strength { standing: Standing::over_seeds(&Vec::from_iter(standings)), ..strength.clone() }
    };
    seeds[0].play.iter().enumerate().map(over_seeds).collect()
}

fn mean_rating(seeds: &[&Entry]) -> Option<Rating> {
    let ratings: Vec<_> = seeds.iter().map(|entry| entry.rating.as_ref()).collect::<Option<_>>()?;
    Some(Rating::over_seeds(&ratings))
}

/// The most lines lost by any seed, and the mean score.
fn worst_exact(seeds: &[&Entry]) -> Option<ExactScore> {
    let all: Vec<&ExactScore> =
        seeds.iter().map(|entry| entry.exact.as_ref()).collect::<Option<_>>()?;
    let scores = Vec::from_iter(all.iter().map(|exact| exact.score_against_random));
    Some(ExactScore {
        lost_lines_first: all.iter().map(|exact| exact.lost_lines_first).max()?,
        lost_lines_second: all.iter().map(|exact| exact.lost_lines_second).max()?,
        lost_line: all.iter().find_map(|exact| exact.lost_line.clone()),
        score_against_random: stats::mean(&scores),
    })
}
