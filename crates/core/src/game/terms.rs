//! The terms of a pattern evaluation. A position activates a few of each term's *cells*, and a
//! model has a weight for every cell.

use super::grid::Grid;
use super::othello::bits;
use super::position::Move;

/// The feature `patterns`: lines, diagonals and corner blocks.
const STANDARD: [&str; 9] = [
    "b2a1b1c1d1e1f1g1h1g2",
    "a2b2c2d2e2f2g2h2",
    "a3b3c3d3e3f3g3h3",
    "a4b4c4d4e4f4g4h4",
    "a1b2c3d4e5f6g7h8",
    "b1c2d3e4f5g6h7",
    "c1d2e3f4g5h6",
    "a1b1c1a2b2c2a3b3c3",
    "a1b1c1d1e1a2b2c2d2e2",
];

/// Mobilities and disc counts are capped at one less than this.
pub const COUNT_BUCKETS: usize = 16;

/// The number of n-tuples that are indexed at once, in a few SIMD vectors.
const BLOCK: usize = 72;

#[derive(Clone, Debug)]
pub enum Term {
    /// A cell for each state of an n-tuple, shared by all its symmetries.
    Pattern(NTuple),
    /// A cell for each pair of the two sides' numbers of legal moves.
    Mobilities,
    /// A cell for each number of the mover's discs, and one for each of the opponent's.
    DiscCounts,
}

impl Term {
    pub(crate) fn standard_patterns() -> Vec<Self> {
        STANDARD.into_iter().filter_map(Self::pattern).collect()
    }

    /// The pattern of some squares of Othello, written as `a1b1c1`.
    pub(crate) fn pattern(squares: &str) -> Option<Self> {
        let squares = squares.as_bytes().chunks(2).map(|name| Grid::OTHELLO.parse(name));
        Some(Self::Pattern(NTuple(squares.collect::<Option<_>>()?)))
    }

    /// The number of its cells.
    pub fn size(&self) -> usize {
        match self {
            Self::Pattern(tuple) => 3usize.pow(tuple.0.len() as u32),
            Self::Mobilities => COUNT_BUCKETS * COUNT_BUCKETS,
            Self::DiscCounts => 2 * COUNT_BUCKETS,
        }
    }
}

/// The number of `squares`, capped to fit [`COUNT_BUCKETS`].
#[inline(always)]
pub fn count_bucket(squares: u64) -> usize {
    (squares.count_ones() as usize).min(COUNT_BUCKETS - 1)
}

/// Up to ten squares. Its *state* is a number in base 3 whose lowest digit is the first square's:
/// 0 if it is empty, 1 for the mover's disc and 2 for the opponent's.
#[derive(Clone, Debug, PartialEq)]
pub struct NTuple(pub Vec<Move>);

impl NTuple {
    /// The distinct symmetries of the tuple, itself first. The order of the squares matters.
    pub fn symmetries(&self, grid: Grid) -> Vec<Self> {
        let mut distinct = Vec::new();
        for symmetry in 0..8 {
            let tuple = Self(self.0.iter().map(|&at| grid.transform(at, symmetry)).collect());
            if !distinct.contains(&tuple) {
                distinct.push(tuple);
            }
        }
        distinct
    }
}

/// Computes the states of up to `N` tuples at once, from a table of what each row of discs
/// contributes to each state.
pub struct TupleIndexer<const N: usize>(Vec<[[u16; N]; 256]>);

impl<const N: usize> TupleIndexer<N> {
    pub(crate) fn new(tuples: &[NTuple]) -> Self {
        let mut rows = vec![[[0; N]; 256]; 8];
        for (lane, tuple) in tuples.iter().enumerate() {
            for (place, square) in (0..).zip(&tuple.0) {
                for (discs, contributions) in rows[square.index() / 8].iter_mut().enumerate() {
                    contributions[lane] += (discs >> (square.0 % 8) & 1) as u16 * 3u16.pow(place);
                }
            }
        }
        Self(rows)
    }

    #[inline(always)]
    pub(crate) fn states(&self, own: u64, opp: u64) -> [u16; N] {
        let mut states = [0; N];
        for (nth, row) in self.0[..8].iter().enumerate() {
            let ones = &row[usize::from((own >> (8 * nth)) as u8)];
            let twos = &row[usize::from((opp >> (8 * nth)) as u8)];
            for lane in 0..N {
                states[lane] += ones[lane] + 2 * twos[lane];
            }
        }
        states
    }
}

/// Finds the active cells of some terms. Cells are numbered consecutively across the terms.
pub struct TermIndexer {
    blocks: Vec<TupleIndexer<BLOCK>>,
    /// For each symmetry of each pattern, the pattern's first cell.
    starts: Vec<u32>,
    /// The other terms, each with its first cell.
    counts: Vec<(Term, usize)>,
}

impl TermIndexer {
    pub fn new(grid: Grid, terms: &[Term]) -> Self {
        let (mut tuples, mut starts, mut counts) = (Vec::new(), Vec::new(), Vec::new());
        let mut start = 0;
        for term in terms {
            if let Term::Pattern(tuple) = term {
                tuples.extend(tuple.symmetries(grid));
                starts.resize(tuples.len(), start as u32);
            } else {
                counts.push((term.clone(), start));
            }
            start += term.size();
        }
        Self { blocks: tuples.chunks(BLOCK).map(TupleIndexer::new).collect(), starts, counts }
    }

    /// How many cells of these `terms` are active in any position.
    pub fn active(grid: Grid, terms: &[Term]) -> usize {
        let of_term = |term: &Term| match term {
            Term::Pattern(tuple) => tuple.symmetries(grid).len(),
            Term::Mobilities => 1,
            Term::DiscCounts => 2,
        };
        terms.iter().map(of_term).sum()
    }

    /// Appends the active cells of a position to `out`.
    pub fn find(&self, own: u64, opp: u64, out: &mut Vec<u32>) {
        for (block, starts) in self.blocks.iter().zip(self.starts.chunks(BLOCK)) {
            let states = block.states(own, opp);
            out.extend(starts.iter().zip(states).map(|(start, state)| start + u32::from(state)));
        }

        for (term, start) in &self.counts {
            if let Term::Mobilities = term {
                let pair = count_bucket(bits::legal(own, opp)) * COUNT_BUCKETS
                    + count_bucket(bits::legal(opp, own));
                out.push((start + pair) as u32);
            } else {
                let cells = [count_bucket(own), COUNT_BUCKETS + count_bucket(opp)];
                out.extend(cells.map(|cell| (start + cell) as u32));
            }
        }
    }
}
