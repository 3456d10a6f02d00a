//! What can be read off a linear model: its contributions and its weights.

use fliplab_core::error::{Error, Result, bail};
use fliplab_core::feature::{Catalog, Encoder, Label, Row};
use fliplab_core::game::{Grid, Rules, Term, TermIndexer};
use fliplab_core::player::{PatternWeights, SquareWeights};

use super::fitted::FittedModel;
use super::learned::Learned;

impl FittedModel {
    fn is_linear(&self) -> bool {
        matches!(&self.learned, Learned::Rows(model) if model.is_linear())
            && self.pair_encoding.is_none()
    }

    fn sums(&self, row: Row) -> Vec<f64> {
        let mut scores = vec![0.0; self.task.target.outputs()];
        self.score_row(row, &mut scores);
        scores
    }

    /// What each column, pattern and other sparse feature of `row` adds to the number that `read`
    /// makes of its scores, with the intercept last. `None` unless the model is linear.
    pub(super) fn contributions(
        &self,
        encoder: &Encoder,
        row: Row,
        read: impl Fn(&[f64]) -> f64,
    ) -> Option<Vec<(String, f64)>> {
        if !self.is_linear() {
            return None;
        }
        let mut values = vec![0.0; row.values.len()];
        let score = |values: &[f64], indicators: &[u32]| {
            read(&self.sums(Row { values, indicators, ..row }))
        };
        let (intercept, mut parts) = (score(&values, &[]), Vec::new());

        for (at, (name, _)) in encoder.columns.iter().enumerate() {
            values[at] = row.values[at];
            parts.push((name.clone(), score(&values, &[]) - intercept));
            values[at] = 0.0;
        }

        let mut indicators = row.indicators;
        for (name, count) in sparse_groups(encoder) {
            let active = indicators.split_off(..count).unwrap_or_default();
            parts.push((name, score(&values, active) - intercept));
        }
        parts.push(("(intercept)".to_owned(), intercept));
        Some(parts)
    }

    /// The weights, if all features are patterns and counts and the model predicts one number.
    pub fn pattern_weights(&self, encoder: &Encoder) -> Option<PatternWeights> {
        let Learned::Rows(model) = &self.learned else { return None };
        let (turns, phases) = model.phases()?;
        Some(PatternWeights { terms: encoder.terms()?, turns, phases })
    }

    /// The pattern weights, if they evaluate a position in discs.
    pub fn evaluation_weights(&self, catalog: &Catalog) -> Option<PatternWeights> {
        let encoder = self.task.encoder(catalog, Rules::Othello).ok()?;
        self.pattern_weights(&encoder).filter(|_| encoder.label.is_number() && !encoder.sees_move())
    }

    /// A weight for each square, with which `weights:FILE` plays as the model does.
    pub fn square_weights(&self) -> Result<SquareWeights> {
        if let Some(weights) = self.policy().and_then(|policy| policy.square_weights()) {
            return Ok(weights);
        }

        let features = Vec::from_iter(self.task.rows.features.iter().map(String::as_str));
        let evaluates_boards = match (&features[..], self.task.label()) {
            (["squares"], Some(label)) => !label.is_move(),
            (["squares_after"], Some(label)) => !matches!(label, Label::Rank | Label::Square),
            _ => false,
        };
        if !(evaluates_boards && self.is_linear()) {
            return Err(Error::new("this model has no square weights").help(
                "a `ga` has, and so has a linear model of the one feature `squares` or \
                 `squares_after`",
            ));
        }

        let first = self.weights_at(0);
        if (1..self.task.game.max_moves()).any(|turn| self.weights_at(turn) != first) {
            bail!("this model has other square weights in each phase; fit it with `phases = 1`");
        }
        Ok(SquareWeights(first))
    }

    /// The weight of each column at `turn`.
    fn weights_at(&self, turn: usize) -> Vec<f64> {
        let columns = self.task.columns.len();
        let score = |one: Option<usize>| {
            let values = Vec::from_iter((0..columns).map(|at| f64::from(Some(at) == one)));
            self.output().preference(&self.sums(Row { values: &values, indicators: &[], turn }))
        };
        let intercept = score(None);
        (0..columns).map(|at| score(Some(at)) - intercept).collect()
    }
}

/// The name and length of each group of a row's indicators.
fn sparse_groups(encoder: &Encoder) -> Vec<(String, usize)> {
    let (grid, mut groups) = (encoder.rules.grid().unwrap_or(Grid::OTHELLO), Vec::new());
    for (feature, span) in encoder.features.iter().zip(&encoder.spans) {
        if feature.terms.len() < 2 {
            let group = || (feature.name.clone(), span.indicators.len());
            groups.extend(feature.is_sparse().then(group));
            continue;
        }
        for term in &feature.terms {
            let Term::Pattern(tuple) = term else { continue };
            let name = format!("{} {}", feature.name, encoder.rules.transcript(&tuple.0));
            groups.push((name, TermIndexer::active(grid, std::slice::from_ref(term))));
        }
    }
    groups
}
