//! Warnings about a run's settings, each with its remedy.

use fliplab_core::feature::Label;
use fliplab_core::text::{count, plural};
use fliplab_learn::model::Needs;
use fliplab_learn::score::Verdict;
use indexmap::IndexSet;

use super::strength::Strength;
use super::summary::FinishedJob;

pub(super) fn warnings(done: &[FinishedJob]) -> Vec<String> {
    let has_several = done.iter().any(|other| other.entry.experiment != done[0].entry.experiment);
    let mut warnings = IndexSet::new();
    for done in done {
        let name = match has_several {
            true => format!("`{}` in `{}`", done.entry.model, done.entry.experiment),
            false => format!("`{}`", done.entry.model),
        };
        warnings.extend(done.scores.notices.iter().cloned());
        warnings.extend(about_data(done).map(str::to_owned));
        warnings.extend(about_self_play(done, &name));
        warnings.extend(about_tuning(done, &name));
        warnings.extend(about_matches(done));
        let misfit = done.entry.rating.as_ref().and_then(|rating| rating.misfit());
        warnings.extend(misfit.map(|misfit| format!("{name} {misfit}")));
    }

    let has_tuning = done.iter().any(|done| done.job.experiment.config().tuning.is_some());
    if has_tuning && done.iter().all(|done| done.entry.tuned.is_none()) {
        warnings.insert("`[tuning]` did nothing, because no model has a `tune`".into());
    }
    warnings.into_iter().collect()
}

fn about_data(FinishedJob { job, .. }: &FinishedJob) -> Option<&'static str> {
    let encoder = &job.experiment.extraction()?.1.encoder;
    let reads_features = matches!(job.spec.kind.needs, Needs::Rows | Needs::Stream);
    (reads_features && encoder.label == Label::Move && !encoder.sees_move()).then_some(
        "where no feature sees the move, all moves of a decision look alike and a model can only \
         guess; add one that ends in `_after`",
    )
}

fn about_self_play(FinishedJob { job, entry, .. }: &FinishedJob, name: &str) -> Option<String> {
    let is_worse = job.spec.kind.needs == Needs::Patterns && entry.verdict == Some(Verdict::Below);
    is_worse.then(|| {
        format!(
            "{name} values a position by good play, which the test games may not have; judge it by \
             its score in play, or give `[games]` stronger players"
        )
    })
}

fn about_tuning(FinishedJob { scores, .. }: &FinishedJob, name: &str) -> Vec<String> {
    let Some(tuned) = &scores.tuned else { return Vec::new() };
    let at_edge = |key: &String| {
        let value = &tuned.parameters[key];
        format!("{name} is best with {key} = {value}, at the edge of its grid; try values beyond")
    };

    let failures = Vec::from_iter(tuned.trials.iter().filter_map(|trial| trial.failure.as_ref()));
    let failed = failures.first().map(|why| {
        let (failed, all) = (count(failures.len()), plural(tuned.trials.len(), "trial"));
        format!("for {name}, {failed} of {all} failed and had no part in the choice: {why}")
    });
    tuned.edges.iter().map(at_edge).chain(failed).collect()
}

fn about_matches(FinishedJob { job, entry, .. }: &FinishedJob) -> Vec<String> {
    let repeating =
        entry.play.iter().filter(|play| play.standing.mostly_repeats(job.experiment.task.game));
    let warning = |Strength { opponent, .. }: &Strength| {
        format!(
            "games against {opponent} mostly repeat each other, so the interval rests on the few \
             that differ; give `[play]` more `openings` or `random_plies`"
        )
    };
    repeating.map(warning).collect()
}
