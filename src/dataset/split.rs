//! Which rows train a model, and which test it.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::data::Data;
use super::example::Example;
use super::extract::WHOLE_GAME;
use crate::error::{Error, Result, within};
use crate::inputs::{InputFile, Inputs, Visitor};
use crate::rng::{self, Rng};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum By {
    /// A game's rows stay together, and so do games that are equal under symmetry.
    #[default]
    Game,
    /// Exactly as scikit-learn's `train_test_split`.
    Row,
}

/// How the rows are divided into training and test rows.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SplitSpec {
    /// The unit that is drawn.
    pub(crate) by: By,
    /// The share that is held out; 0 trains on everything.
    pub(crate) test: f64,
    /// By default it follows from the top-level seed.
    pub(crate) seed: Option<u32>,
    /// Cross-validates by game over this many folds, in place of `test`.
    pub(crate) folds: Option<usize>,
    /// Holds out the games of these files, in place of `test`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) test_files: Vec<InputFile>,
}

impl Default for SplitSpec {
    fn default() -> Self {
        Self { by: By::Game, test: 0.3, seed: None, folds: None, test_files: Vec::new() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    Train,
    Test,
    /// A training game that a held-out file has too.
    Neither,
}

#[derive(Clone)]
pub(crate) struct Split {
    /// By game, or by decision.
    roles: Vec<Role>,
    /// In a split by row, the number of each game's first decision.
    firsts: Option<Vec<usize>>,
}

impl Split {
    /// Gives every one of `games` the same role.
    pub(crate) fn whole(games: usize, role: Role) -> Self {
        Self { roles: vec![role; games], firsts: None }
    }

    /// The role of a game's `nth` decision.
    pub(crate) fn role(&self, game: usize, nth: usize) -> Role {
        self.roles[self.firsts.as_ref().map_or(game, |firsts| firsts[game] + nth)]
    }

    pub(crate) fn is_by_row(&self) -> bool {
        self.firsts.is_some()
    }

    /// The games that can have decisions in this role.
    pub(crate) fn games(&self, role: Role) -> impl Iterator<Item = usize> {
        let count = self.firsts.as_ref().map_or(self.roles.len(), Vec::len);
        (0..count).filter(move |&game| self.is_by_row() || self.roles[game] == role)
    }

    /// Walks those decisions of some `games` that have this role.
    pub(crate) fn walk(
        &self,
        data: &Data,
        role: Role,
        games: impl IntoIterator<Item = usize>,
        mut visit: impl FnMut(&Example) -> Result<()>,
    ) -> Result<()> {
        let visit = |example: &Example| {
            if self.role(example.game, example.nth) == role { visit(example) } else { Ok(()) }
        };
        data.walk(games, WHOLE_GAME, visit).map(drop)
    }

    /// Gives each game a role by its number and its group.
    fn by_game(groups: &[u32], role: impl Fn(usize, usize) -> Role) -> Self {
        let roles = groups.iter().enumerate().map(|(game, &group)| role(game, group as usize));
        Self { roles: roles.collect(), firsts: None }
    }

    /// Tests the games from `first` on, and trains on those before that no test game repeats.
    fn from_game(first: usize, groups: &[u32]) -> Self {
        let tested: HashSet<usize> = groups[first..].iter().map(|&group| group as usize).collect();
        Self::by_game(groups, |game, group| match game >= first {
            true => Role::Test,
            false if tested.contains(&group) => Role::Neither,
            false => Role::Train,
        })
    }
}

impl Inputs for SplitSpec {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        visitor.field("test_files", &mut self.test_files)
    }
}

impl SplitSpec {
    pub(crate) fn check(&self) -> Result<()> {
        within("test", self.test, 0.0..=0.99)?;
        within("folds", self.folds.unwrap_or(2), 2..=100)?;
        let ways = [self.by == By::Row, self.folds.is_some(), !self.test_files.is_empty()];
        if ways.into_iter().filter(|&given| given).count() > 1 {
            return Err(Error::new(
                "`by = \"row\"`, `folds` and `test_files` are three ways to split; choose one",
            ));
        }
        Ok(())
    }

    /// The split, or one for each fold.
    pub(crate) fn splits(&self, data: &Data, seed: u64) -> Result<Vec<Split>> {
        let seed = self.seed.unwrap_or(rng::derive(seed, "split") as u32);
        if self.by == By::Row {
            return Ok(vec![self.by_row(data, seed)?]);
        }
        if let Some(first) = data.first_test_game() {
            return Ok(vec![Split::from_game(first, data.groups())]);
        }

        let groups = data.group_count();
        if groups < self.folds.unwrap_or(if self.test > 0.0 { 2 } else { 0 }) {
            let error = Error::new(format!("too few different games or groups to split: {groups}"));
            return Err(error.help(match data {
                Data::Table(_) => {
                    "a table needs several rows, with several values of any `table.group`"
                }
                _ => "use more games, or vary the players with `epsilon=0.1`",
            }));
        }
        Ok(self.by_group(data.groups(), groups, seed))
    }

    fn by_group(&self, groups: &[u32], count: usize, seed: u32) -> Vec<Split> {
        let places = Rng::new(seed.into(), 0).permutation(count);
        let split = |is_tested: &dyn Fn(usize) -> bool| {
            Split::by_game(
                groups,
                |_, group| if is_tested(places[group]) { Role::Test } else { Role::Train },
            )
        };

        match self.folds {
            Some(folds) => (0..folds).map(|fold| split(&|place| place % folds == fold)).collect(),
            None => vec![split(&|place| place < self.held_out(count))],
        }
    }

    fn by_row(&self, data: &Data, seed: u32) -> Result<Split> {
        let (mut firsts, mut total) = (Vec::new(), 0);
        data.walk(0..data.len(), WHOLE_GAME, |example| {
            firsts.resize(example.game + 1, total);
            total += 1;
            Ok(())
        })?;
        firsts.resize(data.len(), total);

        let mut roles = vec![Role::Train; total];
        for &row in &sklearn_permutation(total, seed)[..self.held_out(total)] {
            roles[row as usize] = Role::Test;
        }
        Ok(Split { roles, firsts: Some(firsts) })
    }

    fn held_out(&self, of: usize) -> usize {
        (self.test * of as f64).ceil() as usize
    }
}

/// NumPy's legacy shuffle, which scikit-learn uses.
fn sklearn_permutation(n: usize, seed: u32) -> Vec<u32> {
    let mut twister = rand_mt::Mt::new(seed);
    let mut order: Vec<u32> = (0..n as u32).collect();
    for i in (1..n as u32).rev() {
        let mask = u32::MAX >> i.leading_zeros();
        let other = std::iter::repeat_with(|| twister.next_u32() & mask)
            .find(|&other| other <= i)
            .unwrap_or(i);
        order.swap(i as usize, other as usize);
    }
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shuffle_is_scikit_learns() {
        assert_eq!(sklearn_permutation(10, 0), [2, 8, 4, 9, 1, 6, 7, 3, 0, 5]);
    }

    #[test]
    fn folds_test_each_game_once_and_keep_groups_together() {
        let groups: Vec<u32> = (0..60).map(|game| game % 20).collect();
        let folds = SplitSpec { folds: Some(4), ..SplitSpec::default() }.by_group(&groups, 20, 1);
        for game in 0..40 {
            assert_eq!(folds.iter().filter(|fold| fold.role(game, 0) == Role::Test).count(), 1);
            assert!(folds.iter().all(|fold| fold.role(game, 0) == fold.role(game + 20, 0)));
        }
    }

    #[test]
    fn a_copy_of_a_held_out_game_is_not_trained_on() {
        let split = Split::from_game(2, &[0, 1, 1, 2]);
        assert_eq!(split.roles, [Role::Train, Role::Neither, Role::Test, Role::Test]);
    }
}
