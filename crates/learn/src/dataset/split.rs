//! Which rows train a model, and which test it.

use std::collections::HashSet;
use std::ops::Range;

use fliplab_core::error::{Error, ErrorKind, Result, bail, check_range};
use fliplab_core::feature::Target;
use fliplab_core::inputs::{InputFile, Inputs, Visitor};
use fliplab_core::rng::{self, Rng};
use fliplab_core::text::count;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::data::{Data, DataSource};
use super::example::Example;
use super::extract::WHOLE_GAME;
use super::interner::{count_distinct, number_groups};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SplitBy {
    /// A game's rows stay together, and so do games that are equal under symmetry.
    #[default]
    Game,
    /// Exactly as scikit-learn's `train_test_split`.
    Row,
}

/// How the rows are divided into training and test rows.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SplitSpec {
    /// The unit that is drawn.
    pub by: SplitBy,
    /// The share that is held out; 0 trains on everything.
    pub test: f64,
    /// By default it follows from the top-level seed.
    pub seed: Option<u32>,
    /// Cross-validates by game over this many folds, in place of `test`.
    pub folds: Option<usize>,
    /// Holds out the games or positions of these files, in place of `test`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub test_files: Vec<InputFile>,
}

impl Default for SplitSpec {
    fn default() -> Self {
        Self { by: SplitBy::Game, test: 0.3, seed: None, folds: None, test_files: Vec::new() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Train,
    Test,
    /// A copy of a test game or row, a game beyond a learning curve's point, or a test game while a
    /// model is tuned.
    Unused,
}

impl Role {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Train => "train",
            Self::Test => "test",
            Self::Unused => "unused",
        }
    }
}

#[derive(Clone)]
pub struct Split {
    /// The role of each game, or of each decision in a split by row.
    roles: Vec<Role>,
    /// In a split by row, the number of each game's first decision.
    firsts: Option<Vec<usize>>,
}

impl Split {
    /// Gives all `games` games the same role.
    pub fn uniform(games: usize, role: Role) -> Self {
        Self { roles: vec![role; games], firsts: None }
    }

    /// The role of a game's `nth` decision.
    pub fn role(&self, game: usize, nth: usize) -> Role {
        self.roles[self.firsts.as_ref().map_or(game, |firsts| firsts[game] + nth)]
    }

    pub(crate) fn is_by_row(&self) -> bool {
        self.firsts.is_some()
    }

    /// The indices of a game's roles. In a split by game there is only one.
    fn roles_of(&self, game: usize) -> Range<usize> {
        let Some(firsts) = &self.firsts else { return game..game + 1 };
        firsts[game]..firsts.get(game + 1).copied().unwrap_or(self.roles.len())
    }

    /// The games that have decisions in this role.
    pub fn games(&self, role: Role) -> impl Iterator<Item = usize> {
        let count = self.firsts.as_ref().map_or(self.roles.len(), Vec::len);
        (0..count).filter(move |&game| self.roles[self.roles_of(game)].contains(&role))
    }

    /// Walks the decisions of `games` that have this role.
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

    /// A split of `games` games, which trains on all that are not tested.
    pub fn testing(games: usize, is_tested: impl Fn(usize) -> bool) -> Self {
        let role = |game| if is_tested(game) { Role::Test } else { Role::Train };
        Self { roles: (0..games).map(role).collect(), firsts: None }
    }

    /// Removes the copies of test games from training. Copies have the same number in `copies`.
    fn without_copies(mut self, copies: Option<&[u32]>) -> Self {
        let Some(copies) = copies else { return self };
        let tested: HashSet<u32> = self.games(Role::Test).map(|game| copies[game]).collect();
        for game in (0..copies.len()).filter(|&game| tested.contains(&copies[game])) {
            let roles = self.roles_of(game);
            if !self.roles[roles.clone()].contains(&Role::Test) {
                self.roles[roles].fill(Role::Unused);
            }
        }
        self
    }

    /// Keeps the test rows, and only the first training games: as many as there would be if `data`
    /// had `count` games.
    pub fn limit_training_games(mut self, count: usize, data: &Data) -> Self {
        let trained = Vec::from_iter(self.games(Role::Train));
        let games = data.first_test_game.unwrap_or(data.len()).max(1);
        let kept = (trained.len() * count).div_ceil(games);
        for &game in trained.iter().skip(kept) {
            let roles = self.roles_of(game);
            let trained = self.roles[roles].iter_mut().filter(|role| **role == Role::Train);
            trained.for_each(|role| *role = Role::Unused);
        }
        self
    }

    /// Splits the training games again, keeping groups together. The test rows become unused.
    pub fn inner_splits(&self, data: &Data, holdout: Holdout, seed: u64) -> Result<Vec<Self>> {
        let games = Vec::from_iter(self.games(Role::Train));
        let groups = number_groups(games.iter().map(|&game| data.groups()[game]));
        let count = count_distinct(&groups);
        holdout.ensure_enough(count, data)?;

        let mut places = Rng::new(seed, 0).permutation(count);
        if data.is_table()
            && let (Holdout::Folds(_), Target::Class(_)) = (holdout, data.target())
        {
            let mut classes = vec![0; count];
            let mut groups = groups.iter();
            self.walk(data, Role::Train, games.iter().copied(), |example| {
                classes[*groups.next().unwrap_or(&0) as usize] = example.answer.label(0) as usize;
                Ok(())
            })?;
            stratify(&mut places, &classes);
        }

        let split = |is_tested: &dyn Fn(usize) -> bool| {
            let mut roles = vec![Role::Unused; self.roles.len()];
            for (&game, &group) in games.iter().zip(&groups) {
                let role = if is_tested(places[group as usize]) { Role::Test } else { Role::Train };
                let trained = self.roles_of(game).filter(|&at| self.roles[at] == Role::Train);
                trained.for_each(|at| roles[at] = role);
            }
            Self { roles, firsts: self.firsts.clone() }.without_copies(data.copies())
        };
        Ok(match holdout {
            Holdout::Folds(folds) => {
                (0..folds).map(|fold| split(&|place| place % folds == fold)).collect()
            }
            Holdout::Share(share) => vec![split(&|place| place < held_out(share, count))],
        })
    }
}

/// Renumbers the groups' `places` class by class, so that dealing them out in turn gives each fold
/// its share of each class.
fn stratify(places: &mut [usize], classes: &[usize]) {
    let mut order = Vec::from_iter(0..places.len());
    order.sort_unstable_by_key(|&group| (classes[group], places[group]));
    order.into_iter().enumerate().for_each(|(place, group)| places[group] = place);
}

fn held_out(share: f64, of: usize) -> usize {
    (share * of as f64).ceil() as usize
}

/// How test games are held out.
#[derive(Clone, Copy, Serialize)]
pub enum Holdout {
    Share(f64),
    /// The number of folds, each of which is held out in turn.
    Folds(usize),
}

impl Holdout {
    /// The fewest groups that leave one on each side of every split.
    fn min_groups(self) -> usize {
        match self {
            Self::Folds(folds) => folds,
            Self::Share(0.0) => 0,
            Self::Share(share) => (2..).find(|&count| held_out(share, count) < count).unwrap_or(2),
        }
    }

    fn ensure_enough(self, groups: usize, data: &Data) -> Result<()> {
        if groups >= self.min_groups() {
            return Ok(());
        }
        let (unit, help) = match &data.source {
            DataSource::Table(_) => {
                ("rows or groups", "use more rows, or more values of `table.group`")
            }
            DataSource::Positions(_) => ("positions", "use more of them"),
            _ => ("games", "use more games, or vary the players with `epsilon=0.1`"),
        };
        let (what, kind) = match self {
            Self::Folds(folds) => (format!("{folds} folds need"), ErrorKind::Invalid),
            Self::Share(_) if groups < 2 => ("a split needs".to_owned(), ErrorKind::Invalid),
            Self::Share(share) => (
                format!("the training set is empty, for holding out {share} needs"),
                ErrorKind::Fit,
            ),
        };

        let (needed, groups) = (self.min_groups(), count(groups));
        let cause = format!("too few different {unit}: {what} at least {needed}, not {groups}");
        Err(Error::of(kind, cause).help(help))
    }
}

impl Inputs for SplitSpec {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        visitor.field("test_files", &mut self.test_files)
    }
}

impl SplitSpec {
    pub fn check(&self) -> Result<()> {
        check_range("test", self.test, 0.0..=0.99)?;
        check_range("folds", self.folds.unwrap_or(2), 2..=100)?;
        let ways = [self.by == SplitBy::Row, self.folds.is_some(), !self.test_files.is_empty()];
        if ways.into_iter().filter(|&given| given).count() > 1 {
            bail!("`by = \"row\"`, `folds` and `test_files` are three ways to split; choose one");
        }
        Ok(())
    }

    /// The split, or one for each fold.
    pub fn splits(&self, data: &Data, seed: u64) -> Result<Vec<Split>> {
        let seed = self.seed.unwrap_or(rng::derive(seed, "split") as u32);
        if self.by == SplitBy::Row {
            return Ok(vec![self.by_row(data, seed)?.without_copies(data.copies())]);
        }
        if let Some(first) = data.first_test_game {
            let split = Split::testing(data.len(), |game| game >= first);
            return Ok(vec![split.without_copies(data.copies())]);
        }

        let holdout = self.folds.map_or(Holdout::Share(self.test), Holdout::Folds);
        Split::uniform(data.len(), Role::Train).inner_splits(data, holdout, seed.into())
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
        for &row in &sklearn_permutation(total, seed)[..held_out(self.test, total)] {
            roles[row as usize] = Role::Test;
        }
        Ok(Split { roles, firsts: Some(firsts) })
    }
}

/// NumPy's legacy shuffle, which scikit-learn uses.
fn sklearn_permutation(n: usize, seed: u32) -> Vec<u32> {
    let mut twister = rand_mt::Mt::new(seed);
    let mut order: Vec<u32> = (0..n as u32).collect();
    for i in (1..n as u32).rev() {
        let mask = u32::MAX >> i.leading_zeros();
        let mut draws = std::iter::repeat_with(|| twister.next_u32() & mask);
        let other = draws.find(|&other| other <= i).unwrap_or(i);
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

    /// Sixty rows, of which every third is of class 1.
    fn table() -> Data {
        Data::of_rows(&Vec::from_iter((0..60).map(|row| [row.into(), f64::from(row % 3 == 0)])))
    }

    #[test]
    fn folds_test_each_row_once_and_have_equal_shares_of_each_class() {
        let folds =
            SplitSpec { folds: Some(4), ..SplitSpec::default() }.splits(&table(), 1).unwrap();
        for row in 0..60 {
            assert_eq!(folds.iter().filter(|fold| fold.role(row, 0) == Role::Test).count(), 1);
        }
        for fold in folds {
            assert_eq!(fold.games(Role::Test).filter(|row| row % 3 == 0).count(), 5);
        }
    }

    #[test]
    fn inner_splits_deal_out_the_training_rows_and_no_others() {
        for by in [SplitBy::Game, SplitBy::Row] {
            let outer =
                SplitSpec { by, ..SplitSpec::default() }.splits(&table(), 1).unwrap().remove(0);
            let folds = outer.inner_splits(&table(), Holdout::Folds(3), 2).unwrap();

            let mut tested = Vec::from_iter(folds.iter().flat_map(|fold| fold.games(Role::Test)));
            tested.sort_unstable();
            assert_eq!(tested, Vec::from_iter(outer.games(Role::Train)));
            assert!(folds.iter().all(|fold| fold.games(Role::Unused).eq(outer.games(Role::Test))));
        }
    }

    #[test]
    fn a_copy_of_a_held_out_game_is_not_trained_on() {
        let split = Split::testing(4, |game| game >= 2).without_copies(Some(&[0, 1, 1, 2]));
        assert_eq!(split.roles, [Role::Train, Role::Unused, Role::Test, Role::Test]);
    }
}
