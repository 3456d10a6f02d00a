//! Where a tree search gets its policy and its value.

use std::sync::Arc;

use crate::error::Result;
use crate::game::History;
use crate::player::evaluator::{Evaluation, Evaluator};

/// The evaluators of a tree search.
pub(crate) struct Guide {
    pub(crate) eval: Arc<dyn Evaluator>,
    /// Without one, the policy is that of `eval`, if it has any.
    pub(crate) prior: Option<Arc<dyn Evaluator>>,
}

impl Guide {
    /// The values are expected results, from -1 to 1.
    pub(super) fn evaluate(&self, leaves: &[History]) -> Result<Vec<Evaluation>> {
        let mut evaluations = self.eval.evaluate(leaves)?;
        for evaluation in &mut evaluations {
            evaluation.value = self.eval.expected_result(evaluation.value);
        }
        if let Some(prior) = &self.prior {
            for (evaluation, policy) in evaluations.iter_mut().zip(prior.evaluate(leaves)?) {
                evaluation.logits = policy.logits;
            }
        }
        Ok(evaluations)
    }

    pub(super) fn is_slow_to_call(&self) -> bool {
        self.prior.iter().chain([&self.eval]).any(|evaluator| evaluator.is_slow_to_call())
    }
}
