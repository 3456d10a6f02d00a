//! Plays games in lockstep, without branching on any one game. A pass is a move of no squares.

use smallvec::SmallVec;

use super::vector::{PASS, Vector, flips};
use crate::game::othello::{bits, final_margin};
use crate::game::{Move, Position, Side};

use crate::record::GameRecord;
use crate::rng::Rng;

/// The number of games in a batch. Interleaving several vectors hides the latency of each.
pub(crate) const BATCH: usize = 32;

/// The players that the kernel implements.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SimplePlayer {
    /// Any legal move.
    Random,
    /// Any of the `n` moves that flip most.
    Top(usize),
}

/// Consecutive attempts of one seed. Each array has a word for each game.
pub(crate) struct GameBatch {
    /// That of the side to move, then the other.
    players: [SimplePlayer; 2],
    first_side: Side,
    rngs: [[u64; BATCH]; 2],
    /// The discs of those two sides: at the start, and once it has been played at the end.
    discs: [[u64; BATCH]; 2],
    /// The turns, a byte each and eight to a word. No game has more passes than moves.
    turns: [[u64; BATCH]; 16],
    /// The words of `turns` that are used.
    words: usize,
}

impl GameBatch {
    /// Games that go on from `start`. The `players` are Black's, then White's.
    pub(crate) fn new(players: [SimplePlayer; 2], start: &Position, seed: u64, first: u64) -> Self {
        let states: [_; BATCH] =
            std::array::from_fn(|lane| Rng::new(seed, first + lane as u64).state);
        Self {
            players: [start.side, start.side.other()].map(|side| players[side as usize]),
            first_side: start.side,
            rngs: [0, 1].map(|half| states.map(|state| state[half])),
            discs: [[start.own; BATCH], [start.opp; BATCH]],
            turns: [[0; BATCH]; 16],
            words: 0,
        }
    }

    /// Random games, each from a position and a stream of its own. Read them with [`Self::margin`].
    pub(crate) fn of_random_playouts(starts: [(&Position, Rng); BATCH]) -> Self {
        let starts = starts.each_ref();
        Self {
            players: [SimplePlayer::Random; 2],
            first_side: Side::Black,
            rngs: [0, 1].map(|half| starts.map(|(_, rng)| rng.state[half])),
            discs: [starts.map(|(start, _)| start.own), starts.map(|(start, _)| start.opp)],
            turns: [[0; BATCH]; 16],
            words: 0,
        }
    }

    /// A game's final margin, for the side that was to move at its start.
    pub(crate) fn margin(&self, lane: usize) -> i8 {
        final_margin(self.discs[0][lane], self.discs[1][lane])
    }

    /// A game's result for Black, and its number of moves.
    pub(crate) fn end(&self, lane: usize) -> (i8, usize) {
        let discs = self.discs[0][lane] | self.discs[1][lane];
        (self.first_side.sign() * self.margin(lane), discs.count_ones() as usize - 4)
    }

    /// The moves that were played in a lane, with the result.
    pub(crate) fn record(&self, lane: usize) -> GameRecord {
        let (mut moves, mut count) = ([Move(0); 72], 0);
        for turns in self.turns[..self.words].iter().map(|words| words[lane]) {
            if turns & u64::from_le_bytes([PASS; 8]) == 0 {
                moves[count..count + 8].copy_from_slice(&turns.to_le_bytes().map(Move));
                count += 8;
                continue;
            }
            for turn in turns.to_le_bytes() {
                moves[count] = Move(turn);
                count += usize::from(turn != PASS);
            }
        }

        let moves = SmallVec::from_buf_and_len(std::array::from_fn(|at| moves[at]), count);
        GameRecord { moves, result: Some(self.end(lane).0), numbers: None }
    }
}

/// Plays a batch as `N` vectors.
#[inline(always)]
#[allow(
    clippy::needless_range_loop,
    reason = "a closure would be compiled without the vector instructions"
)]
pub(super) fn play<V: Vector, const N: usize>(batch: &mut GameBatch) {
    let lanes = |vector: usize| vector * (BATCH / N)..(vector + 1) * (BATCH / N);
    let none = V::splat(0);
    let (mut discs, mut rngs) = ([[none; N]; 2], [[none; 2]; N]);
    for v in 0..N {
        for half in 0..2 {
            discs[half][v] = V::load(&batch.discs[half][lanes(v)]);
            rngs[v][half] = V::load(&batch.rngs[half][lanes(v)]);
        }
    }

    let (mut options, mut picks, mut turns, mut last) =
        ([none; N], [none; N], [none; N], [!none; N]);
    for turn in 0.. {
        let (own, opp) = (turn % 2, 1 - turn % 2);
        for v in 0..N {
            options[v] = candidates(batch.players[own], discs[own][v], discs[opp][v]);
        }
        for v in 0..N {
            picks[v] = pick(options[v], draw(&mut rngs[v]));
        }

        let mut going = none;
        for v in 0..N {
            let square = V::splat(1).shl_by(picks[v]);
            let flips = flips(discs[own][v], discs[opp][v], picks[v]);
            discs[own][v] = discs[own][v] | flips | square;
            discs[opp][v] = discs[opp][v] ^ flips;
            turns[v] = turns[v] >> 8 | picks[v] << 56;
            // A game goes on until its board is full or both sides have passed.
            going = going | (square | last[v]).if_zero(none, !(discs[0][v] | discs[1][v]));
            last[v] = square;
        }

        // A word of turns is stored once it is full, or filled up with passes at the end.
        let (over, unused) = (going.is_zero(), 7 - turn % 8);
        if over || unused == 0 {
            for v in 0..N {
                for _ in 0..unused {
                    turns[v] = turns[v] >> 8 | V::splat(PASS.into()) << 56;
                }
                turns[v].store(&mut batch.turns[turn / 8][lanes(v)]);
                discs[0][v].store(&mut batch.discs[0][lanes(v)]);
                discs[1][v].store(&mut batch.discs[1][lanes(v)]);
            }
        }
        if over {
            batch.words = turn / 8 + 1;
            return;
        }
    }
}

/// The moves that a player chooses among.
#[inline(always)]
fn candidates<V: Vector>(player: SimplePlayer, own: V, opp: V) -> V {
    let SimplePlayer::Top(n) = player else { return bits::legal(own, opp) };
    let counts = bits::flip_counts(own, opp);
    let legal = bits::legal_from_counts(counts, own, opp);
    let mut rest = legal;
    for _ in 0..n {
        rest = rest ^ bits::most_flips(&counts, rest);
    }
    legal ^ rest
}

/// [`Rng::draw`] in each lane.
#[inline(always)]
fn draw<V: Vector>(state: &mut [V; 2]) -> V {
    #[inline(always)]
    fn rotated<V: Vector>(word: V, by: u32) -> V {
        word << by | word >> (64 - by)
    }
    let [a, b] = *state;
    let c = a ^ b;
    *state = [rotated(a, 49) ^ c ^ c << 21, rotated(c, 28)];
    rotated(a.plus(b), 17).plus(a)
}

/// [`Choice::pick`](crate::player::Choice::pick) in each lane: the number of the square, or
/// [`PASS`].
#[inline(always)]
fn pick<V: Vector>(options: V, draw: V) -> V {
    // The number of options in each run of 2, 4 … 32 squares. Each wider sum leaves noise above its
    // field.
    let in2 = options.minus(options >> 1 & V::splat(0x5555_5555_5555_5555));
    let low_pairs = V::splat(0x3333_3333_3333_3333);
    let in4 = (in2 & low_pairs).plus(in2 >> 2 & low_pairs);
    let in8 = in4.plus(in4 >> 4) & V::splat(0x0f0f_0f0f_0f0f_0f0f);
    let in16 = in8.plus(in8 >> 8);
    let in32 = in16.plus(in16 >> 16);
    let count = in32.plus(in32 >> 32) & V::splat(0xff);

    // A binary search for the option that has `ahead` options before it.
    let (mut ahead, mut square) = ((draw >> 32).times(count) >> 32, V::splat(0));
    for (counts, width, field) in [
        (in32, 32, 0xff),
        (in16, 16, 0xff),
        (in8, 8, 0xff),
        (in4, 4, 15),
        (in2, 2, 3),
        (options, 1, 1),
    ] {
        let lower = counts.shr_by(square) & V::splat(field);
        square = ahead.if_below(lower, square, square.plus(V::splat(width)));
        ahead = ahead.if_below(lower, ahead, ahead.minus(lower));
    }
    options.if_zero(V::splat(PASS.into()), square)
}
