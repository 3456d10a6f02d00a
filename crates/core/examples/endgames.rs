//! Solves each game of a file at 14 empty squares, and sets that beside the game's result:
//! `cargo run --release --example endgames -- games.pgn`.

use fliplab_core::{Error, Line, Progress, Result, Rules, read_games, solve};

/// The moves that leave 14 squares empty.
const TURN: usize = 46;

fn main() -> Result<()> {
    let file = std::env::args_os().nth(1).ok_or_else(|| Error::new("name a file of games"))?;
    let progress = Progress::default();

    for (number, game) in (1..).zip(read_games(file, &progress)?) {
        let (Some(moves), Some(result)) = (game.record.moves.get(..TURN), game.record.result)
        else {
            continue;
        };
        let line = Line::replay(Rules::Othello, moves)?;
        let for_mover = solve(&line, &progress.cancel)?.score;
        let perfect = for_mover * line.position().side.sign();
        println!("game {number}: Black could force {perfect:+}, and got {result:+}");
    }
    Ok(())
}
