//! Entry points that need no lab.

use std::path::Path;
use std::sync::Arc;

use crate::error::{Result, bail};
use crate::game::{Line, Rules};
use crate::player::{
    Bitboards, BuiltIn, Context, EvalTables, MAX_EMPTIES, Player, PlayerSpec, Solution,
};
use crate::progress::{Cancel, Progress};
use crate::record::{GameFile, GameReader, TaggedGame};

/// A built-in player, such as `random`, `weights:swh` or `engine:6,epsilon=0.1`. `progress` can
/// cancel its searches. Saved models and outside engines need the crate `fliplab`.
pub fn player(rules: Rules, name: &str, progress: &Progress) -> Result<Arc<dyn Player>> {
    let context = Context { rules, allow_exec: false, registry: &BuiltIn, progress };
    PlayerSpec::parse(name)?.build(context)
}

/// Reads the games of Othello in a file, and validates each by replaying it. Skipped lines, such as
/// titles, are reported to `progress` as warnings. CSV and Parquet need the crate `fliplab`.
pub fn read_games(file: impl AsRef<Path>, progress: &Progress) -> Result<Vec<TaggedGame>> {
    let (mut reader, mut games) = (GameReader::default(), Vec::new());
    reader.read(GameFile::open(file.as_ref())?, &mut |game| {
        games.push(game);
        progress.check()
    })?;
    reader.skipped.warn(progress);
    Ok(games)
}

/// Solves the last position of a line of Othello exactly. Twenty empty squares take a fraction of a
/// second, and each further one more than doubles the time. More than 34 are refused.
pub fn solve(line: &Line, cancel: &Cancel) -> Result<Solution> {
    let board = Bitboards::from(line.position());
    let is_too_early = board.empties() > MAX_EMPTIES && !line.position().is_over();
    if line.history().rules != Rules::Othello || is_too_early {
        bail!("only Othello with at most {MAX_EMPTIES} empty squares can be solved");
    }
    crate::player::solve(board, &*EvalTables::bundled()?, cancel, &|_| {})
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arena::{Match, Openings};
    use crate::game::tests::line;

    #[test]
    fn the_shortest_game_is_solved_as_a_wipeout_and_the_start_is_refused() {
        let cancel = Cancel::new();
        let wipeout = line(Rules::Othello, "e6f4e3f6g5d6e7f5c5");
        assert_eq!(solve(&wipeout, &cancel).unwrap().score, -64);
        assert!(solve(&Line::new(Rules::Othello), &cancel).is_err());
        assert!(solve(&Line::new(Rules::Tictactoe), &cancel).is_err());
    }

    #[test]
    fn what_needs_a_lab_or_has_no_games_is_an_error() {
        let (rules, progress) = (Rules::Othello, &Progress::default());
        assert!(player(rules, "model:tree.json", progress).is_err());
        assert!(player(rules, "gtp:engine", progress).is_err());

        let random = player(rules, "random", progress).unwrap();
        for (games, openings) in [(0, Openings::Random(0)), (2, Openings::Listed(Vec::new()))] {
            let series = Match { rules, games, seed: 1, openings };
            assert!(series.play(&*random, &*random, progress).is_err());
        }
    }
}
