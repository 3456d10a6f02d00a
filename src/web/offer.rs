//! The players that the board offers as opponent and as judge.

use fliplab_core::game::Rules;
use fliplab_lab::lab::{Lab, default_analyst, default_opponent};
use fliplab_lab::report::Playable;
use serde::Serialize;

/// The built-in players of Othello, from the weakest, each with what `fliplab rate` gives for it.
/// The last has not been rated.
const OTHELLO: [(&str, Option<u32>); 10] = [
    ("random", Some(0)),
    ("top3", Some(38)),
    ("weights:swh", Some(287)),
    ("mcts:1000", Some(597)),
    ("search:2", Some(688)),
    ("search:4", Some(825)),
    ("engine:2", Some(1159)),
    ("engine:4", Some(1435)),
    ("engine:6", Some(1620)),
    ("engine:10", None),
];
const SMALL_GAMES: [(&str, Option<u32>); 3] =
    [("random", None), ("mcts:20", None), ("perfect", None)];

#[derive(Serialize)]
pub(super) struct Offer {
    /// A program's own players, and then the built-in ones.
    named: Vec<NamedPlayer>,
    runs: Vec<RunModels>,
    /// The default opponent.
    opponent: String,
    judge: String,
}

#[derive(Serialize)]
struct NamedPlayer {
    name: String,
    rating: Option<u32>,
}

#[derive(Serialize)]
struct RunModels {
    run: String,
    models: Vec<Playable>,
}

impl Offer {
    pub(super) fn new(lab: &Lab, rules: Rules) -> Self {
        let own = lab.registry.own_players(rules);
        // A network does not say which game it plays, and most play Othello.
        let favourite = own.first().copied().filter(|_| rules == Rules::Othello);

        let built_in = if rules == Rules::Othello { &OTHELLO[..] } else { &SMALL_GAMES };
        let named = own.iter().map(|&name| (name, None)).chain(built_in.iter().copied());
        let runs = lab.recent_models(rules).into_iter();
        Self {
            named: named.map(|(name, rating)| NamedPlayer { name: name.into(), rating }).collect(),
            runs: runs.map(|(run, models)| RunModels { run, models }).collect(),
            opponent: favourite.unwrap_or(default_opponent(rules)).into(),
            judge: favourite.unwrap_or(default_analyst(rules)).into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use fliplab_lab::lab::RatingRequest;

    use super::*;

    #[test]
    #[ignore = "slow"]
    fn each_rating_on_offer_is_the_one_that_is_measured() {
        // `random` has 0 by definition.
        for (player, rating) in OTHELLO[1..].iter().filter_map(|&(name, it)| Some((name, it?))) {
            let measured = Lab::default().rate(&RatingRequest::new([player])).unwrap();
            assert_eq!(measured.ratings[0].rating.round(), f64::from(rating), "{player}");
        }
    }
}
