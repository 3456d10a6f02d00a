//! Player features, which are derived from a player's move values.

use std::sync::Arc;

use self::PlayerMeasure::{Best, Buckets, Loss, Rank, Value};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::decision::Decision;
use super::label::Label;
use super::measure::{Feature, Measure, Reads, Scope};
use super::patterns::sparse;
use crate::error::Result;
use crate::inputs::{Inputs, Visitor};
use crate::player::PlayerSpec;

/// The buckets' upper bounds, for a move's loss and for a value. They are chosen for discs.
const LOSS_BUCKETS: [f32; 15] =
    [0.0, 0.25, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0, 10.0, 14.0, 20.0, 28.0];
const VALUE_BUCKETS: [f32; 8] = [-24.0, -12.0, -5.0, -1.0, 1.0, 5.0, 12.0, 24.0];

/// What a player thinks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PlayerFeature {
    /// Who is asked.
    pub(crate) player: PlayerSpec,
    /// What is taken of its values.
    #[serde(default)]
    of: PlayerMeasure,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum PlayerMeasure {
    /// How much worse the move is than the best.
    #[default]
    Loss,
    /// The move's value.
    Value,
    /// How many moves are better.
    Rank,
    /// The value of the best move, and so of the position.
    Best,
    /// Sparse: the loss in buckets, that by who is ahead, the rank, and what the move does to the
    /// lead.
    Buckets,
}

impl Inputs for PlayerFeature {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        visitor.field("player", &mut self.player)
    }
}

/// How a move compares with the other legal moves.
struct MoveStanding {
    value: f32,
    best: f32,
    rank: usize,
}

impl PlayerFeature {
    /// Whether the feature would leak a `label` that came from its player.
    pub(super) fn reveals(&self, label: Label) -> bool {
        match label {
            Label::Move | Label::Rank | Label::Square => self.of != Best,
            Label::Value => matches!(self.of, Best | Value | Buckets),
            Label::Outcome | Label::Margin => false,
        }
    }

    pub(super) fn feature(&self, name: &str) -> Feature {
        let number = |reads, of: fn(&Self, &Decision) -> Option<f32>| {
            let this = self.clone();
            let measure = move |decision: &Decision| of(&this, decision).map(f64::from);
            Feature::new(name, "", reads, Measure::Number(Arc::new(measure)))
        };

        let feature = match self.of {
            Loss => number(Reads::Move, |this, d| this.standing(d).map(|it| it.best - it.value)),
            Value => number(Reads::Move, |this, d| Some(this.standing(d)?.value)),
            Rank => number(Reads::Move, |this, d| Some(this.standing(d)?.rank as f32)),
            Best => number(Reads::State, Self::best),
            Buckets => {
                let size = (LOSS_BUCKETS.len() + 1) * (VALUE_BUCKETS.len() + 1);
                let this = self.clone();
                sparse(name, "", Reads::Move, size, move |d| Some(this.standing(d)?.buckets()))
            }
        };
        Feature { scope: Scope::Any, ..feature }
    }

    fn best(&self, decision: &Decision) -> Option<f32> {
        decision.context.values(&self.player, decision.history)?.into_iter().reduce(f32::max)
    }

    fn standing(&self, decision: &Decision) -> Option<MoveStanding> {
        let (mv, _) = decision.played?;
        let values = decision.context.values(&self.player, decision.history)?;
        let value = values[decision.history.position().legal.count_below(mv)];

        let better = || values.iter().copied().filter(|&other| other > value);
        Some(MoveStanding { value, best: better().fold(value, f32::max), rank: better().count() })
    }
}

impl MoveStanding {
    fn buckets(&self) -> [usize; 4] {
        let bucket = |ends: &[f32], value: f32| ends.iter().filter(|&&end| value > end).count();
        let loss = bucket(&LOSS_BUCKETS, self.best - self.value);
        let [before, after] = [self.best, self.value].map(|value| bucket(&VALUE_BUCKETS, value));

        let stride = VALUE_BUCKETS.len() + 1;
        [loss, loss * stride + before, self.rank.min(15), after * stride + before]
    }
}
