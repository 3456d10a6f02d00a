//! Which tags a collection of games has, and how often each has which value.

use std::borrow::Cow;
use std::collections::HashMap;

use indexmap::IndexMap;
use serde::Serialize;

use crate::error::{Error, ErrorKind, excerpt, quoted};
use crate::text::count;

/// Tags beyond these limits are not counted, and neither are further values of a tag.
const MAX_TAGS: usize = 100;
const MAX_VALUES: usize = 100_000;

/// The values that a message lists.
const MAX_LISTED: usize = 8;

#[derive(Default)]
pub struct TagCounts(IndexMap<String, Counts>);

#[derive(Default)]
struct Counts {
    games: usize,
    by_value: HashMap<String, usize, foldhash::fast::FixedState>,
}

/// One tag of a collection.
#[derive(Serialize)]
pub struct TagSummary {
    pub tag: String,
    /// The games that have it.
    pub games: usize,
    /// The number of its different values, up to 100,000.
    pub values: usize,
    pub commonest: String,
}

impl TagCounts {
    /// Counts the named `tags` of one game.
    pub fn add(&mut self, tags: &[(Cow<str>, Cow<str>)]) {
        for (name, value) in tags {
            if self.0.len() < MAX_TAGS && !self.0.contains_key(&**name) {
                self.0.insert(name.to_string(), Counts::default());
            }
            let Some(Counts { games, by_value }) = self.0.get_mut(&**name) else { continue };
            *games += 1;
            if let Some(games) = by_value.get_mut(&**value) {
                *games += 1;
            } else if by_value.len() < MAX_VALUES {
                by_value.insert(value.to_string(), 1);
            }
        }
    }

    /// The values of any of these `tags` with their games, from the commonest.
    pub(super) fn values(&self, tags: &[String]) -> Vec<(&str, usize)> {
        let mut all = IndexMap::<&str, usize>::new();
        for (value, games) in
            tags.iter().filter_map(|tag| self.0.get(tag)).flat_map(|tag| &tag.by_value)
        {
            *all.entry(value).or_default() += games;
        }
        let mut all = Vec::from_iter(all);
        all.sort_by_key(|&(value, games)| (std::cmp::Reverse(games), value));
        all
    }

    /// Such as "`Open` (12), `Cup` (3)".
    pub(super) fn list(values: &[(&str, usize)]) -> String {
        let item =
            |&(value, games): &(&str, usize)| format!("`{}` ({})", excerpt(value), count(games));
        Vec::from_iter(values.iter().take(MAX_LISTED).map(item)).join(", ")
    }

    pub(super) fn unknown(&self, tag: &str) -> Error {
        unknown_tag(tag, self.0.keys())
    }

    pub fn summary(&self) -> Vec<TagSummary> {
        let summary = |(tag, counts): (&String, &Counts)| TagSummary {
            tag: tag.clone(),
            games: counts.games,
            values: counts.by_value.len(),
            commonest: self.values(std::slice::from_ref(tag))[0].0.to_owned(),
        };
        self.0.iter().map(summary).collect()
    }
}

/// The error for a `tag` that no game has. It lists the `known` ones.
pub fn unknown_tag(tag: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> Error {
    let known = Vec::from_iter(known.into_iter().take(30).map(|tag| excerpt(tag.as_ref())));
    let help = match known.is_empty() {
        true => "these games have no tags at all".to_owned(),
        false => format!("their tags are {}", quoted(&known)),
    };
    Error::of(ErrorKind::UnknownName, format!("no game has the tag `{}`", excerpt(tag))).help(help)
}
