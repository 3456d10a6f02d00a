//! Names for classes. Results number the classes of games, as datasets do.

use fliplab_core::feature::LabelSpec;
use fliplab_learn::model::Plot;

use crate::experiment::ExperimentInfo;

pub(super) fn names(ExperimentInfo { settings, classes, .. }: &ExperimentInfo) -> Vec<String> {
    match settings.rows.label {
        LabelSpec::Known(label) if settings.table.is_none() => label.class_words(classes),
        _ => classes.clone(),
    }
}

/// Replaces class numbers by names, in a table of coefficients or in the leaves of a tree.
pub(super) fn with_names(mut plot: Plot, experiment: &ExperimentInfo) -> Plot {
    for (number, name) in experiment.classes.iter().zip(names(experiment)) {
        match &mut plot {
            Plot::Table { header, .. } => {
                let heads = header.iter_mut().filter(|head| **head == format!("for {number}"));
                heads.for_each(|head| *head = format!("for {name}"));
            }
            Plot::Outline { lines, .. } => {
                let [old, new] = [number, &name].map(|class| format!(": {class} ("));
                lines.iter_mut().for_each(|line| *line = line.replace(&old, &new));
            }
            Plot::Curve { .. } | Plot::Board { .. } => {}
        }
    }
    plot
}
