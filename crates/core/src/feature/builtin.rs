//! The features that come with fliplab. A new one is one entry of [`all`].

use std::sync::Arc;

use super::decision::Decision;
use super::measure::{ColumnType, Feature, Measure, Reads, Scope};
use super::patterns;
use crate::game::othello::{CORNERS, FlipRanking, bits, flips, stable_discs};
use crate::game::{Grid, Move, Rules};

pub(super) fn all() -> Vec<Feature> {
    let empties =
        |d: &Decision| Some(d.history.rules.action_count() as i32 - size(d.own() | d.opp()));
    let colour = |d: &Decision| d.has_colour.then(|| d.history.position().side.sign().into());

    let mut features = vec![
        state("turn", "Moves made so far; passes do not count.", |d| Some(d.turn() as i32))
            .of(Scope::Any),
        state("colour", "1 if the mover is Black, -1 if White.", colour).of(Scope::Any),
        Feature { reads: Reads::Position, ..history("empties", "Empty squares.", empties) }
            .of(Scope::Boards),
        position("score", "Own discs minus the opponent's.", lead),
        state("best_score", "`score` after the move that flips most.", |d| candidate_score(d, 0)),
        state("second_score", "`score` after the second candidate.", |d| candidate_score(d, 1)),
        state("third_score", "`score` after the third candidate.", |d| candidate_score(d, 2)),
        position("custom_score", "`own_weight` minus `opp_weight`.", |own, opp| {
            weight(own) - weight(opp)
        })
        .wide(),
        position("parity", "1 if the number of empty squares is odd, else 0.", |own, opp| {
            size(!(own | opp)) % 2
        }),
        // The count is held as the discs of the side to move, which after a move is the opponent.
        position("taken", "Stones taken so far, in the stone game.", |own, opp| (own + opp) as i32)
            .of(Scope::Stones),
        squares(),
        candidate_squares(),
    ];

    let pairs = [
        both_sides("discs", "Discs of", |own, _| size(own)).map(|side| side.of(Scope::Boards)),
        both_sides("weight", "Corners count 10, diagonals 5, others 1, for", |own, _| weight(own))
            .map(Feature::wide),
        both_sides("mobility", "Legal moves of", |own, opp| size(bits::legal(own, opp))),
        both_sides("frontier", "Discs next to an empty square, of", |own, opp| {
            size(own & bits::neighbours(!(own | opp)))
        }),
        both_sides("corners", "Corners held by", |own, _| size(own & CORNERS)),
        both_sides("stable", "Discs that can never be flipped, of", |own, opp| {
            size(stable_discs(own, opp))
        }),
        both_sides(
            "potential_mobility",
            "Empty squares next to the other side's discs, for",
            |own, opp| size(bits::neighbours(opp) & !(own | opp)),
        ),
    ];

    features.extend(pairs.into_iter().flatten());
    features.extend([1, 2].map(score_lag));
    features.extend([1, 2, 3].map(rank_lag));
    features.extend(of_the_move());
    features.extend(patterns::all());
    features
}

fn of_the_move() -> [Feature; 3] {
    let square =
        of_move("move_square", "The square played, from 0 for a1 to 63 for h8.", |_, mv| {
            Some(mv.0.into())
        });
    [
        of_move("flips", "The discs that the move flips.", |d, mv| {
            Some(size(flips(d.own(), d.opp(), mv)))
        }),
        Feature { symmetric: false, ..square }.of(Scope::Boards),
        of_move(
            "move_class",
            "The class of the square played, from 0 to 9: a1, b1, c1, d1, b2, c2, d2, c3, d3, d4.",
            |d, mv| Some(d.history.rules.grid()?.class(mv) as i32),
        )
        .of(Scope::Boards),
    ]
}

/// One square by its name, such as `b2`.
pub(super) fn square(name: &str, rules: Rules) -> Option<Feature> {
    let bit = rules.grid()?.parse(name.as_bytes())?.bit();
    let feature = position(name, "", move |own, opp| lead(own & bit, opp & bit));
    Some(Feature { symmetric: false, ..feature }.of(Scope::Boards))
}

impl Feature {
    fn of(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    fn wide(self) -> Self {
        Self { storage: ColumnType::Int16, ..self }
    }
}

fn history(
    name: &str,
    about: &str,
    measure: impl Fn(&Decision) -> Option<i32> + Send + Sync + 'static,
) -> Feature {
    let feature =
        Feature::of_history(name, about, move |decision| measure(decision).map(f64::from));
    Feature { symmetric: true, storage: ColumnType::Int8, ..feature }
}

fn state(
    name: &str,
    about: &str,
    measure: impl Fn(&Decision) -> Option<i32> + Send + Sync + 'static,
) -> Feature {
    Feature { reads: Reads::State, ..history(name, about, measure) }
}

fn of_move(name: &str, about: &str, measure: fn(&Decision, Move) -> Option<i32>) -> Feature {
    Feature { reads: Reads::Move, ..history(name, about, move |d| measure(d, d.played?.0)) }
}

fn position(
    name: &str,
    about: &str,
    measure: impl Fn(u64, u64) -> i32 + Send + Sync + 'static,
) -> Feature {
    Feature {
        reads: Reads::Position,
        ..history(name, about, move |d| Some(measure(d.own(), d.opp())))
    }
}

fn both_sides(
    name: &str,
    about: &str,
    measure: impl Fn(u64, u64) -> i32 + Copy + Send + Sync + 'static,
) -> [Feature; 2] {
    [
        position(&format!("own_{name}"), &format!("{about} the mover."), measure),
        position(&format!("opp_{name}"), &format!("{about} the opponent."), move |own, opp| {
            measure(opp, own)
        }),
    ]
}

fn size(squares: u64) -> i32 {
    squares.count_ones() as i32
}

fn lead(own: u64, opp: u64) -> i32 {
    size(own) - size(opp)
}

fn weight(discs: u64) -> i32 {
    const DIAGONALS: u64 = 0x8142_2418_1824_4281;
    size(discs) + 4 * size(discs & DIAGONALS) + 5 * size(discs & CORNERS)
}

fn candidate_score(decision: &Decision, rank: usize) -> Option<i32> {
    let ranking = decision.ranking();
    let flips = ranking.flips(ranking.iter().nth(rank)?) as i32;
    Some(lead(decision.own(), decision.opp()) + 2 * flips + 1)
}

fn score_lag(lag: usize) -> Feature {
    let about = format!("The `score` that the mover of {lag} back saw; 0 before the start.");
    history(&format!("score_lag{lag}"), &about, move |decision| {
        Some(decision.earlier(lag).map_or(0, |then| lead(then.own(), then.opp())))
    })
}

fn rank_lag(lag: usize) -> Feature {
    let about = format!("The rank of the move {lag} back; missing where there were too few moves.");
    let feature = history(&format!("rank_lag{lag}"), &about, move |decision| {
        let turn = decision.history.turn().checked_sub(lag)?;
        let (then, mv) = (&decision.history.positions[turn], decision.history.moves[turn]);
        (then.legal.len() >= decision.candidates).then(|| FlipRanking::of(then).rank(mv) as i32)
    });
    Feature { symmetric: false, ..feature }
}

fn columns(
    name: &str,
    about: &str,
    reads: Reads,
    names: fn(Rules, usize) -> Vec<String>,
    fill: fn(&Decision, &mut Vec<f64>),
) -> Feature {
    Feature {
        storage: ColumnType::Int8,
        ..Feature::new(name, about, reads, Measure::Columns(Arc::new(names), Arc::new(fill)))
    }
}

fn squares() -> Feature {
    let names = |rules: Rules, _| {
        let squares = rules.grid().into_iter().flat_map(Grid::squares);
        squares.map(|square| rules.move_name(square)).collect()
    };
    let fill = |d: &Decision, out: &mut Vec<f64>| {
        let disc = |i| f64::from((d.own() >> i & 1) as i8 - (d.opp() >> i & 1) as i8);
        out.extend((0..d.history.rules.action_count()).map(disc));
    };

    let about = "One column a square: 1 own, -1 the opponent's, 0 empty.";
    columns("squares", about, Reads::Position, names, fill).of(Scope::Boards)
}

fn candidate_squares() -> Feature {
    const CLASSES: [&str; 10] = ["a1", "b1", "c1", "d1", "b2", "c2", "d2", "c3", "d3", "d4"];
    let names = |_, candidates| {
        (0..candidates)
            .flat_map(|rank| CLASSES.map(|class| format!("candidate{rank}_{class}")))
            .collect()
    };
    let fill = |d: &Decision, out: &mut Vec<f64>| {
        for square in d.ranking().iter().take(d.candidates) {
            let class = Grid::OTHELLO.class(square);
            out.extend((0..CLASSES.len()).map(|other| f64::from(other == class)));
        }
    };

    let about = "Each candidate's class of square, of 10 under symmetry, one-hot.";
    columns("candidate_squares", about, Reads::State, names, fill)
}
