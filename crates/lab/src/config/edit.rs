//! Adds a feature, a model or an opponent to a config's text. Comments and layout stay as they are.

use fliplab_core::error::{Error, Result};
use fliplab_core::player::PlayerSpec;
use serde::Deserialize;
use toml_edit::{Array, DocumentMut, InlineTable, Item, RawString, Table, Value};

use super::keys::{Config, PlaySpec};

/// Something that a config can name.
#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "kind", content = "name", rename_all = "lowercase")]
pub enum Addition {
    Feature(String),
    /// By its kind.
    Model(String),
    /// An opponent in `[play]`.
    Player(String),
}

impl Addition {
    pub fn name(&self) -> &str {
        let (Self::Feature(name) | Self::Model(name) | Self::Player(name)) = self;
        name
    }

    pub(crate) fn is_in(&self, config: &Config) -> bool {
        match self {
            Self::Feature(name) => config.rows.features.contains(name),
            Self::Model(kind) => config.models.values().any(|it| it.kind.as_ref() == Some(kind)),
            Self::Player(name) => PlayerSpec::parse(name).is_ok_and(|player| {
                config.play.iter().any(|play| play.opponents.contains(&player))
            }),
        }
    }
}

/// The keys from the top of the document to a value.
type KeyPath = Vec<String>;

/// A config as it is written. Where a method takes a variant, `None` is the top level.
#[derive(Clone)]
pub struct ConfigDocument(DocumentMut);

impl ConfigDocument {
    pub fn parse(text: &str) -> Result<Self> {
        text.parse().map(Self).map_err(|_| Error::new("the text is not valid TOML"))
    }

    pub fn text(&self) -> String {
        self.0.to_string()
    }

    /// The names of the variants that are not set to `false`.
    pub fn variants(&self) -> Vec<String> {
        let all = self.0.get("variants").and_then(Item::as_table_like).into_iter();
        let variants = all.flat_map(|all| all.iter()).filter(|(_, item)| item.is_table_like());
        variants.map(|(name, _)| name.to_owned()).collect()
    }

    /// Removes the top-level `name`.
    pub fn remove_name(&mut self) {
        // The comments above the key go to the next one.
        let Some((name, _)) = self.0.remove_entry("name") else { return };
        let comments = raw(name.leaf_decor().prefix()).to_owned();
        let first = self.0.iter_mut().find(|(_, item)| item.is_value());
        if let Some((mut key, _)) = first.filter(|_| !comments.is_empty()) {
            let own = raw(key.leaf_decor().prefix()).to_owned();
            key.leaf_decor_mut().set_prefix(comments + &own);
        }
    }

    /// Makes the addition at the top level, and in each variant that overrides the top level.
    pub(crate) fn add_everywhere(&mut self, addition: &Addition) {
        let variants = self.variants();
        let mut targets = Vec::from_iter(variants.iter().map(|name| Some(name.as_str())));
        targets.retain(|&variant| self.overrides(variant, addition));
        if targets.len() < variants.len() || variants.is_empty() {
            targets.insert(0, None);
        }
        targets.into_iter().for_each(|variant| self.add(variant, addition));
    }

    /// Makes the addition in one variant. A list that the variant inherits is copied into it first.
    pub(crate) fn add(&mut self, variant: Option<&str>, addition: &Addition) {
        let Some(key) = list_key(addition) else {
            let path = path_in(variant, &["models", addition.name()]);
            if !self.get(&path).is_some_and(Item::is_table_like) {
                self.set(&path, InlineTable::new().into());
            }
            return;
        };

        let (keys, mut list) = match self.list_in_effect(variant, key) {
            Some((_, keys, list)) => (keys, list.clone()),
            None => (key.map(str::to_owned).into(), self.default_list(variant, addition)),
        };
        if keys[0] == "sweep" {
            let lists = list.iter_mut().filter_map(Value::as_array_mut);
            lists.for_each(|list| append(list, addition.name()));
        } else {
            append(&mut list, addition.name());
        }
        self.set(&path_in(variant, &keys), list.into());
    }

    /// Whether a variant would ignore what is added at the top level.
    fn overrides(&self, variant: Option<&str>, addition: &Addition) -> bool {
        let is_off = |keys: &[&str]| self.is_off(&path_in(variant, keys));
        let Some(key) = list_key(addition) else {
            return is_off(&["models"]) || is_off(&["models", addition.name()]);
        };
        let [own, top] = [variant, None].map(|variant| self.list_in_effect(variant, key));
        let [own, top] = [own, top].map(|list| list.map(|(owner, keys, _)| (owner, keys)));
        own != top || is_off(&key[..1])
    }

    /// The list that decides `key` for a variant, with the variant that has it and its keys there.
    /// A swept key has a list of lists, which takes precedence over the plain key.
    fn list_in_effect<'a>(
        &self,
        variant: Option<&'a str>,
        key: [&str; 2],
    ) -> Option<(Option<&'a str>, KeyPath, &Array)> {
        let dotted = key.join(".");
        let (swept, plain) = ([&["sweep", &dotted][..], &["sweep", key[0], key[1]]], [&key[..]]);

        let among = |spellings: &[&[&str]]| {
            for owner in [variant, None] {
                for keys in spellings {
                    let path = path_in(owner, keys);
                    if self.is_off(&path_in(owner, &keys[..1])) || self.is_off(&path) {
                        return None;
                    }
                    if let Some(list) = self.get(&path).and_then(Item::as_array) {
                        return Some((owner, path_in(None, keys), list));
                    }
                }
            }
            None
        };
        among(&swept).or_else(|| among(&plain))
    }

    /// The list to start from. A `[play]` without `opponents` has default ones, which must stay.
    fn default_list(&self, variant: Option<&str>, addition: &Addition) -> Array {
        let play = [variant, None].into_iter().find_map(|it| self.get(&path_in(it, &["play"])));
        match addition {
            Addition::Player(_) if play.is_some_and(Item::is_table_like) => {
                PlaySpec::default().opponents.iter().map(ToString::to_string).collect()
            }
            _ => Array::new(),
        }
    }

    fn get(&self, path: &[String]) -> Option<&Item> {
        path.iter().try_fold(self.0.as_item(), |item, key| item.get(key))
    }

    fn is_off(&self, path: &[String]) -> bool {
        self.get(path).and_then(Item::as_bool) == Some(false)
    }

    /// Sets a value, and makes the tables on its path in the style of their surroundings. A value
    /// of the wrong kind on that path is for its author to mend, and nothing is set.
    fn set(&mut self, path: &[String], mut value: Value) {
        let is_replaceable = |depth: usize| {
            self.get(&path[..depth]).is_none_or(|item| {
                item.is_bool()
                    || if depth < path.len() { item.is_table_like() } else { item.is_array() }
            })
        };
        let all_replaceable = (1..=path.len()).all(is_replaceable);
        let Some((last, tables)) = path.split_last().filter(|_| all_replaceable) else { return };

        let mut item = self.0.as_item_mut();
        for (depth, key) in tables.iter().enumerate() {
            if !item.get(key).is_some_and(Item::is_table_like) {
                let mut table = Table::new();
                table.set_dotted(depth > 0);
                insert(item, key, Item::Table(table));
            }
            item = &mut item[key];
        }

        match item.get_mut(last).and_then(Item::as_value_mut) {
            Some(old) => {
                *value.decor_mut() = old.decor().clone();
                *old = value;
            }
            None => {
                value.decor_mut().clear();
                insert(item, last, Item::Value(value));
            }
        }
    }
}

/// The key of the list that it goes into. A model goes into a table instead.
fn list_key(addition: &Addition) -> Option<[&'static str; 2]> {
    match addition {
        Addition::Feature(_) => Some(["rows", "features"]),
        Addition::Player(_) => Some(["play", "opponents"]),
        Addition::Model(_) => None,
    }
}

fn path_in(variant: Option<&str>, keys: &[impl AsRef<str>]) -> KeyPath {
    let prefix = variant.into_iter().flat_map(|name| ["variants", name]);
    prefix.chain(keys.iter().map(AsRef::as_ref)).map(str::to_owned).collect()
}

fn raw(text: Option<&RawString>) -> &str {
    text.and_then(RawString::as_str).unwrap_or_default()
}

fn insert(parent: &mut Item, key: &str, item: Item) {
    match parent {
        Item::Value(Value::InlineTable(table)) => {
            let Ok(value) = item.into_value() else { return };
            table.insert(key, value);
            // Spaces are set anew, unless there are lines and so perhaps comments.
            if !table.to_string().trim().contains('\n') {
                table.set_trailing("");
                table.fmt();
            }
        }
        // Beside `[models.tree]` a new model gets a header too.
        Item::Table(table)
            if table.is_implicit() && !table.is_dotted() && item.is_inline_table() =>
        {
            table.insert(key, Item::Table(Table::new()));
        }
        Item::Table(table) => _ = table.insert(key, item),
        _ => {}
    }
}

/// Appends a name that the list lacks: on a line of its own, if the list's `]` has one.
fn append(list: &mut Array, name: &str) {
    if list.iter().any(|item| item.as_str() == Some(name)) {
        return;
    }
    // What stands between the last item and the bracket: spaces, comments and line breaks.
    let mut tail = String::new();
    if let Some(last) = list.iter_mut().last() {
        tail += raw(last.decor().suffix());
        last.decor_mut().set_suffix("");
    }
    tail += raw(Some(list.trailing()));

    let (prefix, trailing) = match tail.rsplit_once('\n') {
        Some((comments, before_bracket)) => {
            let mut prefixes = list.iter().map(|item| raw(item.decor().prefix()));
            let indent = prefixes.find_map(|prefix| Some(prefix.rsplit_once('\n')?.1));
            (format!("{comments}\n{}", indent.unwrap_or("    ")), format!("\n{before_bracket}"))
        }
        None => (if list.is_empty() { "" } else { " " }.to_owned(), tail),
    };
    list.push_formatted(Value::from(name).decorated(prefix, ""));
    list.set_trailing(trailing);
}

#[cfg(test)]
mod tests {
    use super::Addition::{Feature, Model, Player};
    use super::*;

    fn check(addition: &Addition, variant: Option<&str>, before: &str, after: &str) {
        let mut document = ConfigDocument::parse(before).unwrap();
        match variant {
            Some(_) => document.add(variant, addition),
            None => document.add_everywhere(addition),
        }
        assert_eq!(document.text().trim(), after);
    }

    #[test]
    fn a_feature_joins_the_list_that_is_in_effect() {
        for (before, after) in [
            ("seed = 1", "seed = 1\n\n[rows]\nfeatures = [\"x\"]"),
            ("rows.label = 'move'", "rows.label = 'move'\nrows.features = [\"x\"]"),
            ("rows = { label = 'move' } # a", "rows = { label = 'move', features = [\"x\"] } # a"),
            ("rows.features = [ 'a' ] # b", "rows.features = [ 'a', \"x\" ] # b"),
            ("rows.features = ['x']", "rows.features = ['x']"),
            ("rows.features = 'a'", "rows.features = 'a'"),
            ("rows.features = [\n  'a' # ]\n]", "rows.features = [\n  'a', # ]\n  \"x\"\n]"),
            ("rows.features = [\n  'a', # b\n]", "rows.features = [\n  'a', # b\n  \"x\",\n]"),
            (
                "rows.features = ['a']\nsweep.'rows.features' = [['b'], ['x']]",
                "rows.features = ['a']\nsweep.'rows.features' = [['b', \"x\"], ['x']]",
            ),
            (
                "[variants.a]\nrows.features = ['a']\n[variants.b]\nrows.features = []",
                "[variants.a]\nrows.features = ['a', \"x\"]\n[variants.b]\nrows.features = [\"x\"]",
            ),
        ] {
            check(&Feature("x".into()), None, before, after);
        }
    }

    #[test]
    fn one_variant_gets_its_own_copy_of_a_shared_list() {
        let before = "rows.features = ['a'] # all\n[variants.one]\n[variants.two]";
        let after = before.replace("one]", "one]\nrows.features = ['a', \"x\"]");
        check(&Feature("x".into()), Some("one"), before, &after);
    }

    #[test]
    fn a_model_is_written_like_its_neighbours() {
        for (before, after) in [
            ("models = { tree = {} }", "models = { tree = {}, knn = {} }"),
            ("models.tree = {}", "models.tree = {}\nmodels.knn = {}"),
            ("[models]\ntree = {} # a\n\n[play]", "[models]\ntree = {} # a\nknn = {}\n\n[play]"),
            ("[models.tree]\n\n[play]", "[models.tree]\n\n[models.knn]\n\n[play]"),
            ("models.knn = false # off", "models.knn = {} # off"),
            ("models.knn.k = 3", "models.knn.k = 3"),
        ] {
            check(&Model("knn".into()), None, before, after);
        }
    }

    #[test]
    fn an_opponent_does_not_displace_the_default_one() {
        let top3 = Player("top3".into());
        check(&top3, None, "[play]", "[play]\nopponents = [\"random\", \"top3\"]");
        check(&top3, None, "", "[play]\nopponents = [\"top3\"]");
    }

    #[test]
    fn the_name_goes_and_the_comment_above_it_stays() {
        let mut document = ConfigDocument::parse("# why\nname = 'a'\nseed = 1\n").unwrap();
        document.remove_name();
        assert_eq!(document.text(), "# why\nseed = 1\n");
    }
}
