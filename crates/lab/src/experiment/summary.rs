//! Verdicts, means over seeds and paired comparisons. None of them is cached, since each depends
//! on which other models ran.

use fliplab_core::arena::{ExactScore, Standing};
use fliplab_core::disk;
use fliplab_core::stats::{self, Estimate};
use fliplab_learn::score::{self, BaselineTest, Metric, SeedScores, Verdict};
use indexmap::{IndexMap, IndexSet};

use super::job::{Job, JobScores};
use super::results::{Comparison, Entry, Summary, UnseenScore, Winner};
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
type Seeds<'a, 'b> = Vec<&'a FinishedJob<'b>>;

fn scores<'a>(seeds: &[&'a FinishedJob]) -> SeedScores<'a> {
    let tests = seeds.iter().map(|done| (done.entry.seed, &done.scores.test));
    SeedScores { overlap: seeds[0].job.experiment.overlap(seeds.len()), seeds: tests.collect() }
}

/// Gives each entry its interval and its verdict. `done` are the models of one experiment and seed.
pub(super) fn add_verdicts(done: &mut [FinishedJob]) {
    let scores = Vec::from_iter(done.iter().map(|done| scores(&[done])));
    let intervals = Vec::from_iter(scores.iter().map(SeedScores::interval));
    let tests = score::against_baseline(&scores).into_iter().zip(intervals);
    for (FinishedJob { entry, job, scores }, (test, interval)) in done.iter_mut().zip(tests) {
        let BaselineTest { verdict, p_value, detectable, .. } = test;
        (entry.verdict, entry.p_value, entry.detectable) = (verdict, p_value, detectable);
        (entry.test_low, entry.test_high) = interval.unzip();

        let unseen = &scores.unseen;
        let seeds = vec![(entry.seed, unseen)];
        let interval = SeedScores { overlap: job.experiment.overlap(1), seeds }.interval();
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

pub(super) fn summarise(done: &[FinishedJob]) -> (Vec<Summary>, Vec<Comparison>, Vec<Winner>) {
    let mut experiments = IndexMap::<&str, IndexMap<&str, Seeds>>::new();
    for done in done {
        let models = experiments.entry(&done.entry.experiment).or_default();
        models.entry(&done.entry.model).or_default().push(done);
    }

    let (mut summaries, mut comparisons, mut all_learned) = (Vec::new(), Vec::new(), Vec::new());
    let mut leak_free = Vec::new();
    for models in experiments.into_values() {
        let by_model = Vec::from_iter(models.values().map(|seeds| scores(seeds)));
        for (seeds, test) in models.values().zip(score::against_baseline(&by_model)) {
            summaries.push(summary(seeds, test, models[0][0].entry.test));
            let first = &seeds[0].entry;
            leak_free.extend(first.leaks.is_empty().then_some((first, test)));
        }

        // The first is the baseline.
        let learned = models.into_values().skip(1);
        let learned = Vec::from_iter(learned.filter(|seeds| scores(seeds).is_testable()));
        comparisons.extend(compare(&learned));
        all_learned.extend(learned);
    }

    comparisons.extend(comparable_fits(all_learned).iter().flat_map(|family| compare(family)));
    (summaries, comparisons, winners(leak_free))
}

fn winners(leak_free: Vec<(&Entry, BaselineTest)>) -> Vec<Winner> {
    let (entries, tests): (Vec<_>, Vec<_>) = leak_free.into_iter().unzip();
    let winning = entries.into_iter().zip(score::winners(&tests)).filter(|(_, wins)| *wins);
    let winner = |(entry, _): (&Entry, _)| Winner {
        experiment: entry.experiment.clone(),
        model: entry.model.clone(),
    };
    winning.map(winner).collect()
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
    let BaselineTest { verdict, p_value, detectable, .. } = baseline_test;
    let (first, scores) = (&seeds[0].entry, scores(seeds));
    let mean = |of: fn(&Entry) -> Option<f64>| {
        let all: Option<Vec<f64>> = seeds.iter().map(|done| of(&done.entry)).collect();
        all.map(|all| stats::mean(&all))
    };
    let (train, test) = (mean(|entry| entry.train), mean(|entry| entry.test));
    let (test_low, test_high) = scores.interval().unzip();
    let overfits = |(train, test): (f64, f64)| match first.metric {
        Metric::Mae => test - train > OVERFIT * baseline.unwrap_or(f64::MAX),
        _ => train - test > OVERFIT,
    };

    Summary {
        experiment: first.experiment.clone(),
        model: first.model.clone(),
        seeds: seeds.len(),
        seeds_above: seeds.iter().filter(|done| done.entry.verdict == Some(Verdict::Above)).count(),
        metric: first.metric,
        train,
        test,
        test_low,
        test_high,
        verdict,
        p_value,
        detectable,
        leaks: first.leaks.clone(),
        overfits: seeds[0].job.spec.kind.needs.learns_from_data()
            && train.zip(test).is_some_and(overfits),
        rmse: mean(|entry| entry.rmse),
        r2: mean(|entry| entry.r2),
        top3: mean(|entry| entry.top3),
        log_loss: mean(|entry| entry.log_loss),
        brier: mean(|entry| entry.brier),
        play: mean_strengths(seeds),
        exact: worst_exact(seeds),
        published: seeds[0].job.experiment.config().published.get(&first.model).copied(),
    }
}

fn mean_strengths(seeds: &Seeds) -> Vec<Strength> {
    let over_seeds = |(nth, strength): (usize, &Strength)| {
        let standings = seeds.iter().filter_map(|done| Some(&done.entry.play.get(nth)?.standing));
        Strength { standing: Standing::over_seeds(&Vec::from_iter(standings)), ..strength.clone() }
    };
    seeds[0].entry.play.iter().enumerate().map(over_seeds).collect()
}

/// The most lines lost by any seed, and the mean score.
fn worst_exact(seeds: &Seeds) -> Option<ExactScore> {
    let all: Vec<&ExactScore> =
        seeds.iter().map(|done| done.entry.exact.as_ref()).collect::<Option<_>>()?;
    let scores = Vec::from_iter(all.iter().map(|exact| exact.score_against_random));
    Some(ExactScore {
        lost_lines_first: all.iter().map(|exact| exact.lost_lines_first).max()?,
        lost_lines_second: all.iter().map(|exact| exact.lost_lines_second).max()?,
        lost_line: all.iter().find_map(|exact| exact.lost_line.clone()),
        score_against_random: stats::mean(&scores),
    })
}
