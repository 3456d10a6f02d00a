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
use crate::model::Kind;

pub(crate) fn built_in() -> Vec<Kind> {
    vec![
        Kind::of::<Majority>(),
        Kind::of::<Logistic>(),
        Kind::of::<TreeParams>(),
        Kind::of::<ForestParams>(),
        Kind::of::<Knn>(),
        Kind::of::<LeastSquares>(),
        Kind::of::<Ridge>(),
        Kind::of::<Svc>(),
        Kind::of::<Mlp>(),
        Kind::of::<Sgd>(),
        Kind::of::<TrieParams>(),
        Kind::of::<Ga>(),
        Kind::of::<Td>(),
    ]
}
