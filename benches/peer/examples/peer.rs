//! Random games with the crate `othello`, the fastest peer. Prints the games a second.

use std::hint::black_box;
use std::time::Instant;

const GAMES: u32 = 100_000;

fn main() {
    let (started, mut state) = (Instant::now(), 1u64);
    for _ in 0..GAMES {
        let (mut game, mut moves, mut length, mut passes) =
            (othello::Game::default(), [0; 60], 0, 0);
        while passes < 2 && length < 60 {
            let mut legal = game.available_moves();
            if legal == 0 {
                game.pass_move();
                passes += 1;
                continue;
            }
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            for _ in 0..((state >> 32) * u64::from(legal.count_ones())) >> 32 {
                legal &= legal - 1;
            }
            moves[length] = legal.trailing_zeros() as u8;
            game = game.make_move(moves[length].into()).expect("the move is legal");
            (length, passes) = (length + 1, 0);
        }
        black_box((moves, game));
    }
    println!("{}", f64::from(GAMES) / started.elapsed().as_secs_f64());
}
