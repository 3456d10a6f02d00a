//! Measures how often the intervals of ratings hold, and how often a match that stops early errs.
//! `cargo run --release --example strength [PLAYER…]` rates those players too.

use fliplab::{Lab, Pairing, RatingRequest, Result, Tournament};

const RATED: [&str; 3] = ["top1", "weights:swh", "engine:1,exact=0"];
const ROUND_ROBIN: [&str; 4] = ["random", "top3", "top1", "weights:swh"];

/// Two players that are about 100 Elo apart.
const UNEVEN: [&str; 2] = ["engine:2,exact=0,epsilon=0.35", "engine:2,exact=0,epsilon=0.45"];

const SEEDS: u64 = 400;

fn ratings(lab: &Lab, player: &str) -> Result<()> {
    let rate = |within, seed| {
        let request = RatingRequest::new([player]).within(within).seed(seed);
        Ok::<_, fliplab::Error>(lab.rate(&request)?.ratings.remove(0))
    };
    let long_runs: Vec<_> = (1..=4).map(|nth| rate(5.0, SEEDS + nth)).collect::<Result<_>>()?;
    let long_run = long_runs.iter().map(|long| long.rating).sum::<f64>() / 4.0;

    let all: Vec<_> = (1..=SEEDS).map(|seed| rate(30.0, seed)).collect::<Result<_>>()?;
    let holds = all.iter().map(|it| it.low <= Some(long_run) && Some(long_run) <= it.high);
    println!(
        "{player}, {long_run:.0} Elo: held by {} of the first 100 intervals and {} of {SEEDS}; \
         {} games on average, {} misfits",
        holds.clone().take(100).filter(|&holds| holds).count(),
        holds.filter(|&holds| holds).count(),
        all.iter().map(|rating| rating.games).sum::<u64>() / SEEDS,
        all.iter().filter_map(|rating| rating.misfit()).count(),
    );
    Ok(())
}

fn round_robins(lab: &Lab) -> Result<()> {
    let play = |games, seed| lab.tournament(&Tournament::new(ROUND_ROBIN).games(games).seed(seed));
    let (long_run, mut held) = (play(200_000, 0)?.ratings, 0);
    for seed in 1..=SEEDS {
        let table = play(200, seed)?;
        let intervals = table.ratings_low.iter().zip(&table.ratings_high).zip(&long_run);
        held += intervals.filter(|&((low, high), rating)| (low..=high).contains(&rating)).count();
    }
    println!("round robins: {held} of {} intervals hold", SEEDS as usize * ROUND_ROBIN.len());
    Ok(())
}

fn until_clear(lab: &Lab, players: [&str; 2], games: usize) -> Result<()> {
    let play = |tournament: Tournament| Ok(lab.tournament(&tournament)?.matches.remove(0));
    let gap = play(Tournament::new(players).games(50_000).seed(0))?.standing.elo;
    let stopped = |seed| play(Tournament::new(players).games(games).seed(seed).until_clear());
    let mut all: Vec<Pairing> = (1..=SEEDS).map(stopped).collect::<Result<_>>()?;

    all.sort_by_key(|played| played.standing.games);
    let games_at = |share: f64| all[(share * SEEDS as f64) as usize].standing.games;
    println!(
        "{players:?}, {gap:+.0} Elo, up to {games} games: the first wins {} and the second {} of \
         {SEEDS}; half stop by {} games, nine in ten by {}",
        all.iter().filter(|played| played.standing.low > 0.5).count(),
        all.iter().filter(|played| played.standing.high < 0.5).count(),
        games_at(0.5),
        games_at(0.9),
    );
    Ok(())
}

fn main() -> Result<()> {
    let lab = Lab::new();
    let players = RATED.map(String::from).into_iter().chain(std::env::args().skip(1));
    players.into_iter().try_for_each(|player| ratings(&lab, &player))?;
    round_robins(&lab)?;
    until_clear(&lab, ["top3", "top3"], 1000)?;
    until_clear(&lab, ["top3", "top3"], 10_000)?;
    until_clear(&lab, UNEVEN, 1000)
}
