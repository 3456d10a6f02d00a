//! One of several shares of some work, which separate processes can do at the same time.

/// Share number `index` of `count`, from 0.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// Whether a dataset's part belongs to this shard. Parts are dealt out in turn.
    pub(super) fn has_part(self, part: usize) -> bool {
        part % self.count == self.index
    }

    /// Whether the fit of a `model` in one of a run's `experiments` belongs to this shard.
    ///
    /// Whole experiments are dealt out in turn, so that only one shard loads each one's data. If
    /// there are more shards than experiments, those that share an experiment split its models.
    pub fn has_fit(self, experiment: usize, experiments: usize, model: usize) -> bool {
        let teams = self.count.min(experiments);
        let (team, member) = (self.index % teams, self.index / teams);
        let members = (self.count - team).div_ceil(teams);
        experiment % teams == team && model % members == member
    }
}

impl std::str::FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = |(index, count): (&str, &str)| {
            Some(Self { index: index.parse().ok()?, count: count.parse().ok()? })
        };
        let shard = text.split_once('/').and_then(parse).filter(|shard| shard.index < shard.count);
        shard.ok_or("a shard is I/N with I from 0 to N-1, such as 0/4")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The one shard of `count` that has each of four fits, for each experiment.
    fn owners(count: usize, experiments: usize) -> Vec<[usize; 4]> {
        let owner = |experiment, model| {
            let has_it =
                |&index: &usize| Shard { index, count }.has_fit(experiment, experiments, model);
            let [only] = Vec::from_iter((0..count).filter(has_it))[..] else {
                panic!("not one of {count} shards has fit {model} of {experiment} in {experiments}")
            };
            only
        };
        (0..experiments).map(|nth| [0, 1, 2, 3].map(|model| owner(nth, model))).collect()
    }

    #[test]
    fn each_fit_is_in_one_shard_and_experiments_are_split_only_among_spare_shards() {
        assert_eq!(owners(2, 3), [[0; 4], [1; 4], [0; 4]]);
        assert_eq!(owners(5, 2), [[0, 2, 4, 0], [1, 3, 1, 3]]);

        for (count, experiments) in (1..30).flat_map(|count| (1..12).map(move |n| (count, n))) {
            let busy =
                std::collections::HashSet::<_>::from_iter(owners(count, experiments).concat());
            assert_eq!(busy.len(), count.min(4 * experiments));
        }
    }
}
