//! Sparse features. A pattern is an n-tuple of squares with one indicator for each of its states,
//! shared by the tuple's eight symmetries.

use std::sync::{Arc, LazyLock};

use super::decision::Decision;
use super::measure::{Feature, Measure, Reads};
use crate::error::{Result, bail, check_range};
use crate::game::othello::{self, bits};
use crate::game::{Diagram, Grid, Move, Moves, NTuple, Term, TermIndexer};

/// Ten squares have 3¹⁰ states, the most that 16 bits can number.
const MAX_SQUARES: usize = 10;
const MAX_TUPLES: usize = 256;

pub(super) fn all() -> Vec<Feature> {
    let about = "Sparse: the contents of lines, diagonals and corner blocks.";
    let patterns = of_terms("patterns", about, Grid::OTHELLO, Term::standard_patterns());

    let about = "Sparse: the whole position up to symmetry, hashed; an opening book.";
    let position = sparse("position", about, Reads::Position, 1 << 18, |d| {
        let board = Diagram { own: d.own(), opp: d.opp(), side: None };
        Some([(board.canonical_hash() >> (64 - 18)) as usize])
    });

    let about = "Sparse: both sides' numbers of legal moves, as a pair.";
    let mobilities = of_terms("mobilities", about, Grid::OTHELLO, vec![Term::Mobilities]);

    let about = "Sparse: each side's number of discs, up to 15.";
    let disc_counts = of_terms("disc_counts", about, Grid::OTHELLO, vec![Term::DiscCounts]);

    let about = "Sparse: the square played, with the last move and with the one before.";
    let pair = sparse("move_pair", about, Reads::Move, 65 * 64, |d| {
        let square = d.played?.0.index();
        Some([1, 2].map(|lag| d.earlier_move(lag).unwrap_or(64) * 64 + square))
    });

    let about = "Sparse: the square played, with its neighbours and with the ways it flips.";
    let shape = sparse("move_shape", about, Reads::Move, 10 * 6561, move_shape);

    vec![patterns, position, mobilities, disc_counts, Feature { looks_back: true, ..pair }, shape]
}

/// A sparse feature of `N` indicators, each out of its own `size`.
pub(super) fn sparse<const N: usize>(
    name: &str,
    about: &str,
    reads: Reads,
    size: usize,
    measure: impl Fn(&Decision) -> Option<[usize; N]> + Send + Sync + 'static,
) -> Feature {
    let fill = move |decision: &Decision, out: &mut Vec<u32>| {
        let indicators = measure(decision).into_iter().flatten().enumerate();
        out.extend(indicators.map(|(slot, indicator)| (slot * size + indicator) as u32));
    };
    let measure = Measure::Sparse { size: N * size, active: N, fill: Arc::new(fill) };
    Feature::new(name, about, reads, measure)
}

/// The move is mapped into the triangle a1–d1–d4, so that symmetric moves share their indicators.
fn move_shape(decision: &Decision) -> Option<[usize; 2]> {
    /// For each square, its neighbours in the order that they have after that mapping.
    static AROUND: LazyLock<Vec<[u64; 8]>> = LazyLock::new(|| {
        let grid = Grid::OTHELLO;
        let around = |square| {
            let symmetry =
                (0..8).min_by_key(|&symmetry| grid.transform(square, symmetry)).unwrap_or(0);
            let mut near: Vec<Move> = Moves(bits::neighbours(square.bit())).iter().collect();
            near.sort_by_key(|&other| grid.transform(other, symmetry));
            std::array::from_fn(|i| near.get(i).map_or(0, |other| other.bit()))
        };
        grid.squares().map(around).collect()
    });

    let (square, _) = decision.played?;
    let (own, opp) = (decision.own(), decision.opp());
    let flips = othello::flips(own, opp, square);
    let state = |ones: u64, twos: u64| {
        let digit = |bit: &u64| usize::from(ones & bit != 0) + 2 * usize::from(twos & bit != 0);
        let class = Grid::OTHELLO.class(square);
        AROUND[square.index()].iter().fold(class, |state, bit| 3 * state + digit(bit))
    };
    Some([state(own, opp), state(!(own | opp), flips)])
}

/// Patterns from a config.
pub(super) fn custom(name: &str, grid: Grid, tuples: &[Vec<String>]) -> Result<Feature> {
    check_range("the number of patterns", tuples.len(), 1..=MAX_TUPLES)?;
    let mut parsed = Vec::new();
    for names in tuples {
        check_range("the number of squares in a pattern", names.len(), 1..=MAX_SQUARES)?;
        let mut tuple = Vec::new();
        for name in names {
            let Some(square) = grid.parse(name.as_bytes()) else {
                bail!("`{name}` is not a square")
            };
            if tuple.contains(&square) {
                bail!("a pattern names `{name}` twice");
            }
            tuple.push(square);
        }
        parsed.push(Term::Pattern(NTuple(tuple)));
    }
    Ok(of_terms(name, "", grid, parsed))
}

fn of_terms(name: &str, about: &str, grid: Grid, terms: Vec<Term>) -> Feature {
    let (size, active) = (terms.iter().map(Term::size).sum(), TermIndexer::active(grid, &terms));
    let indexed = terms.clone();
    let indexer = LazyLock::new(move || TermIndexer::new(grid, &indexed));

    let fill = move |d: &Decision, out: &mut Vec<u32>| indexer.find(d.own(), d.opp(), out);
    let measure = Measure::Sparse { size, active, fill: Arc::new(fill) };
    Feature { terms, ..Feature::new(name, about, Reads::Position, measure) }
}
