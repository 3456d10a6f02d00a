//! The features that come with fliplab. A new one is one entry of [`all`].

use std::sync::Arc;

use super::decision::Decision;
use super::measure::{ColumnType, Feature, Measure, Reads, Scope};
use super::patterns;
use crate::game::othello::{CORNERS, FlipRanking, bits, flips, stable_discs};
use crate::game::{Grid, Move, Rules, Side};

/// The features that read the tags of a game from a file.
pub(super) const TAG_FEATURES: [&str; 3] = ["year", "own_rating", "opp_rating"];

pub(super) fn all() -> Vec<Feature> {
    let turn = |d: &Decision| Some(d.turn() as i32);
    let empties =
        |d: &Decision| Some(d.history.rules.action_count() as i32 - size(d.own() | d.opp()));
    let colour = |d: &Decision| d.has_colour.then(|| d.history.position().side.sign().into());

    let mut features = vec![
        integer("turn", "Moves made so far; passes do not count.", Reads::State, turn)
            .of(Scope::Any),
        integer("colour", "1 if the mover is Black, -1 if White.", Reads::State, colour)
            .of(Scope::Any),
        integer("empties", "Empty squares.", Reads::Position, empties).of(Scope::Boards),
        position("score", "Own discs minus the opponent's.", difference),
        candidate_score("best_score", "`score` after the move that flips most.", 0),
        candidate_score("second_score", "`score` after the second candidate.", 1),
        candidate_score("third_score", "`score` after the third candidate.", 2),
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
    features.extend(of_tags());
    features.extend(patterns::all());
    features
}

fn of_the_move() -> [Feature; 3] {
    let about = "The discs that the move flips.";
    let flips = of_move("flips", about, |d, mv| Some(size(flips(d.own(), d.opp(), mv))));

    let about = "The square played, from 0 for a1 to 63 for h8.";
    let square = of_move("move_square", about, |_, mv| Some(mv.0.into())).of(Scope::Boards);

    let about =
        "The class of the square played, from 0 to 9: a1, b1, c1, d1, b2, c2, d2, c3, d3, d4.";
    let class =
        of_move("move_class", about, |d, mv| Some(d.history.rules.grid()?.class(mv) as i32));
    [flips, Feature { symmetric: false, ..square }, class.of(Scope::Boards)]
}

fn of_tags() -> [Feature; 3] {
    let [year, own_rating, opp_rating] = TAG_FEATURES;
    let rating = |name, about, side: fn(Side) -> Side| {
        let of_side = move |d: &Decision| {
            d.context.numbers?.ratings[side(d.history.position().side) as usize]
        };
        Feature { symmetric: true, ..Feature::of_history(name, about, of_side) }
    };
    let of_game = |d: &Decision| d.context.numbers?.year.map(i32::from);
    [
        integer(year, "The year of the game, where its file says.", Reads::History, of_game).wide(),
        rating(own_rating, "The mover's rating, where the file has one.", |mover| mover),
        rating(opp_rating, "The opponent's rating, where the file has one.", Side::other),
    ]
}

/// One square by its name, such as `b2`.
pub(super) fn square(name: &str, rules: Rules) -> Option<Feature> {
    let bit = rules.grid()?.parse(name.as_bytes())?.bit();
    let feature = position(name, "", move |own, opp| difference(own & bit, opp & bit));
    Some(Feature { symmetric: false, ..feature }.of(Scope::Boards))
}

impl Feature {
    fn of(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    fn wide(self) -> Self {
        Self { column_type: ColumnType::Int16, ..self }
    }
}

fn integer(
    name: &str,
    about: &str,
    reads: Reads,
    measure: impl Fn(&Decision) -> Option<i32> + Send + Sync + 'static,
) -> Feature {
    let feature = Feature::of_history(name, about, move |d| measure(d).map(f64::from));
    Feature { reads, symmetric: true, column_type: ColumnType::Int8, ..feature }
}

fn of_move(name: &str, about: &str, measure: fn(&Decision, Move) -> Option<i32>) -> Feature {
    integer(name, about, Reads::Move, move |d| measure(d, d.played?.0))
}

fn position(
    name: &str,
    about: &str,
    measure: impl Fn(u64, u64) -> i32 + Send + Sync + 'static,
) -> Feature {
    integer(name, about, Reads::Position, move |d| Some(measure(d.own(), d.opp())))
}

fn both_sides(
    name: &str,
    about: &str,
    measure: impl Fn(u64, u64) -> i32 + Copy + Send + Sync + 'static,
) -> [Feature; 2] {
    let swapped = move |own, opp| measure(opp, own);
    [
        position(&format!("own_{name}"), &format!("{about} the mover."), measure),
        position(&format!("opp_{name}"), &format!("{about} the opponent."), swapped),
    ]
}

fn size(squares: u64) -> i32 {
    squares.count_ones() as i32
}

fn difference(own: u64, opp: u64) -> i32 {
    size(own) - size(opp)
}

fn weight(discs: u64) -> i32 {
    const DIAGONALS: u64 = 0x8142_2418_1824_4281;
    size(discs) + 4 * size(discs & DIAGONALS) + 5 * size(discs & CORNERS)
}

fn candidate_score(name: &str, about: &str, rank: usize) -> Feature {
    integer(name, about, Reads::State, move |decision| {
        let ranking = decision.ranking();
        let flips = ranking.flips(ranking.iter().nth(rank)?) as i32;
        Some(difference(decision.own(), decision.opp()) + 2 * flips + 1)
    })
}

fn score_lag(lag: usize) -> Feature {
    let about = format!("The `score` that the mover of {lag} back saw; 0 before the start.");
    integer(&format!("score_lag{lag}"), &about, Reads::History, move |decision| {
        Some(decision.earlier(lag).map_or(0, |then| difference(then.own(), then.opp())))
    })
}

fn rank_lag(lag: usize) -> Feature {
    let about = format!("The rank of the move {lag} back; missing where there were too few moves.");
    let feature = integer(&format!("rank_lag{lag}"), &about, Reads::History, move |decision| {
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
    let measure = Measure::Columns(Arc::new(names), Arc::new(fill));
    Feature { column_type: ColumnType::Int8, ..Feature::new(name, about, reads, measure) }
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

/// One square of each class that the board's symmetries make, and what players call that class.
const SQUARE_CLASSES: [(&str, &str); 10] = [
    ("a1", "a corner"),
    ("b1", "a C-square"),
    ("c1", "an A-square"),
    ("d1", "a B-square"),
    ("b2", "an X-square"),
    ("c2", "next to the edge"),
    ("d2", "next to the edge"),
    ("c3", "an inner square"),
    ("d3", "an inner square"),
    ("d4", "an inner square"),
];

/// What a column of `candidate_squares` is about: the candidate, from 0, and its class in words.
pub fn candidate_of_column(column: &str) -> Option<(usize, &'static str)> {
    let (rank, square) = column.strip_prefix("candidate")?.split_once('_')?;
    let (_, words) = SQUARE_CLASSES.iter().find(|(class, _)| *class == square)?;
    Some((rank.parse().ok()?, words))
}

fn candidate_squares() -> Feature {
    let names = |_, candidates| {
        let of_rank = |rank| SQUARE_CLASSES.map(|(class, _)| format!("candidate{rank}_{class}"));
        (0..candidates).flat_map(of_rank).collect()
    };
    let fill = |d: &Decision, out: &mut Vec<f64>| {
        for square in d.ranking().iter().take(d.candidates) {
            let class = Grid::OTHELLO.class(square);
            out.extend((0..SQUARE_CLASSES.len()).map(|other| f64::from(other == class)));
        }
    };

    let about = "Each candidate's class of square, of 10 under symmetry, one-hot.";
    columns("candidate_squares", about, Reads::State, names, fill)
}
