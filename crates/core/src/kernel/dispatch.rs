//! Chooses the kernel at run time: the widest that this processor supports.

use super::playout::{BATCH, GameBatch};
use super::replay::{REPLAY_LANES, ReplayBatch};
use crate::error::{Error, Result};

/// The environment variable that forces a kernel.
const VARIABLE: &str = "FLIPLAB_KERNEL";

const PORTABLE: Kernel = Kernel {
    name: "portable",
    lanes: 1,
    play: super::playout::play::<u64, BATCH>,
    replay: super::replay::replay::<u64, REPLAY_LANES>,
};

/// A kernel that this processor is known to support.
#[derive(Clone, Copy)]
pub(crate) struct Kernel {
    pub(super) name: &'static str,
    /// The number of boards in a vector.
    pub(crate) lanes: usize,
    pub(crate) play: fn(&mut GameBatch),
    pub(crate) replay: fn(&mut ReplayBatch),
}

impl Kernel {
    /// The supported kernels, widest first.
    pub(crate) fn available() -> Vec<Self> {
        let mut kernels = Vec::new();
        #[cfg(target_arch = "x86_64")]
        kernels.extend(super::x86::available());
        #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
        kernels.extend([super::neon::KERNEL]);
        kernels.push(PORTABLE);
        kernels
    }

    pub(crate) fn chosen() -> Result<Self> {
        let kernels = Self::available();
        let wanted = std::env::var(VARIABLE).unwrap_or_default();
        let is_wanted =
            |kernel: &&Self| wanted.is_empty() || kernel.name.eq_ignore_ascii_case(&wanted);

        kernels.iter().find(is_wanted).copied().ok_or_else(|| {
            let names: Vec<&str> = kernels.iter().map(|kernel| kernel.name).collect();
            Error::new(format!("this processor has no path `{wanted}`"))
                .at(format!("in the variable {VARIABLE}"))
                .help(format!("it has {}", crate::error::quoted(&names)))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arena::play_out;
    use crate::game::{Line, Rules};
    use crate::player::SimplePlayer::{Random, Top};
    use crate::record::GameRecord;
    use crate::rng::Rng;

    #[test]
    #[cfg(target_arch = "aarch64")]
    fn an_arm_processor_prefers_neon() {
        let names = Vec::from_iter(Kernel::available().iter().map(|kernel| kernel.name));
        assert_eq!(names, ["neon", "portable"]);
    }

    #[test]
    fn every_path_plays_the_games_of_the_ordinary_players() {
        let (mut short, mut with_pass) = (0, 0);
        for players in [[Random, Random], [Top(3), Top(3)], [Top(1), Random], [Top(64), Top(2)]] {
            for first in (0..100).map(|n| (7 << 40) + n * BATCH as u64) {
                let mut ordinary = |attempt| {
                    let mut line = Line::new(Rules::Othello);
                    let (rng, progress) = (&mut Rng::new(5, attempt), &Default::default());
                    play_out(&mut line, [&players[0], &players[1]], rng, progress).unwrap();
                    let game = line.history();
                    short += usize::from(game.turn() < 60);
                    with_pass += (0..game.turn()).filter(|&at| game.at(at).follows_pass()).count();
                    GameRecord::from(game)
                };
                let expected: Vec<GameRecord> = (first..).take(BATCH).map(&mut ordinary).collect();
                for kernel in Kernel::available() {
                    let mut batch = GameBatch::new(players, &Rules::Othello.start(), 5, first);
                    (kernel.play)(&mut batch);
                    for (lane, game) in expected.iter().enumerate() {
                        assert_eq!(batch.record(lane), *game, "{} with {players:?}", kernel.name);
                        assert_eq!(batch.end(lane), (game.result.unwrap(), game.moves.len()));
                    }
                }
            }
        }
        assert!(short > 50 && with_pass > 1000, "the games must have early ends and passes");
    }
}
