//! Every built-in learner. A new one is one file and one line here.

use super::ga::Ga;
use super::linear::{LeastSquares, Logistic, Ridge, Svc};
use super::majority::Majority;
use super::mlp::Mlp;
use super::neighbours::Knn;
use super::sgd::Sgd;
use super::td::Td;
use super::trees::{ForestParams, TreeParams};
use super::trie::TrieParams;
use crate::model::ModelKind;

pub fn built_in() -> Vec<ModelKind> {
    vec![
        ModelKind::of::<Majority>(),
        ModelKind::of::<Logistic>(),
        ModelKind::of::<TreeParams>(),
        ModelKind::of::<ForestParams>(),
        ModelKind::of::<Knn>(),
        ModelKind::of::<LeastSquares>(),
        ModelKind::of::<Ridge>(),
        ModelKind::of::<Svc>(),
        ModelKind::of::<Mlp>(),
        ModelKind::of::<Sgd>(),
        ModelKind::of::<TrieParams>(),
        ModelKind::of::<Ga>(),
        ModelKind::of::<Td>(),
    ]
}
