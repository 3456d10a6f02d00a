//! The encoder: a label, the features to predict it from, and their layout in a row.

use super::catalog::Catalog;
use super::context::FeatureContext;
use super::formula::{Definition, Definitions, FILTER, Formula};
use super::label::Label;
use super::measure::{ColumnType, Feature, Measure, Reads};
use super::player_feature::PlayerFeature;
use super::row_buffer::FeatureSpan;
use super::syntax::MAX_CANDIDATES;
use super::target::{Classes, Target, Ties};
use crate::error::{Error, Result, ResultExt, bail, check_range};
use crate::game::othello::FlipRanking;
use crate::game::{Move, Moves, Position, Rules, Term};
use crate::player::{Context, PlayerSpec};

pub const MAX_COLUMNS: usize = 2000;

#[derive(Clone)]
pub struct Encoder {
    pub rules: Rules,
    pub label: Label,
    pub candidates: usize,
    pub features: Vec<Feature>,
    /// `rows.where`.
    pub filter: Option<Feature>,
    pub spans: Vec<FeatureSpan>,
    pub columns: Vec<(String, ColumnType)>,
    /// The number of sparse indicators.
    pub indicators: usize,
    /// The definitions from the config that the features use.
    pub definitions: Definitions,
    /// The names of the features in use that a program has registered.
    pub custom_features: Vec<String>,
    /// The features of a game's tags that the row reads, and those that the filter does.
    pub tag_features: Vec<String>,
    pub filter_tag_features: Vec<String>,
    /// Unless `custom_features` is empty, the hash of the features' values on fixed games.
    pub fingerprint: Option<String>,
}

impl Encoder {
    pub fn new(
        catalog: &Catalog,
        rules: Rules,
        label: Label,
        candidates: usize,
        names: &[String],
        filter: Option<&str>,
        own: &Definitions,
    ) -> Result<Self> {
        check_range("candidates", candidates, 2..=MAX_CANDIDATES)?;
        if label == Label::Rank && rules != Rules::Othello {
            return Err(Error::new("`rank` orders moves by discs flipped, which only Othello has")
                .help("use `move` or `square`")
                .key("label"));
        }

        let mut encoder = Self::bare(rules, label, candidates);
        let is_leaf = catalog.is_leaf(own);
        let compile = |encoder: &mut Self, formula: Result<Formula>| {
            let formula = formula?;
            for name in formula.names() {
                encoder.definitions.extend(own.get(name).map(|text| (name.into(), text.clone())));
                encoder.custom_features.extend(catalog.is_custom(name).then(|| name.to_owned()));
                if name == "turn" && catalog.is_custom(name) {
                    bail!("every dataset has a column `turn`, so your feature needs another name");
                }
            }
            let Self { tag_features, filter_tag_features, .. } = encoder;
            let list = if formula.name == FILTER { filter_tag_features } else { tag_features };
            list.extend(catalog.tag_features(&formula, own));
            catalog.compile(formula, own, rules)
        };

        for (index, name) in names.iter().enumerate() {
            let feature = compile(&mut encoder, Formula::resolve(name, own, &is_leaf));
            feature.and_then(|feature| encoder.add(feature)).key(index).key("features")?;
        }
        if let Some(text) = filter {
            let filter = compile(&mut encoder, Formula::of_filter(text, own, &is_leaf));
            encoder.filter = Some(filter.key("where")?);
        }

        encoder.fingerprint =
            (!encoder.custom_features.is_empty()).then(|| encoder.fingerprint()).transpose()?;
        Ok(encoder)
    }

    /// The encoder of the teacher labels: the same decisions, without features.
    pub fn for_teacher_labels(&self) -> Self {
        let bare = Self::bare(self.rules, self.label.for_teacher_labels(), self.candidates);
        Self { filter: self.filter.clone(), ..bare }
    }

    /// Builds the players that the features use.
    pub fn feature_context(&self, context: Context) -> Result<FeatureContext> {
        let mut feature_context = FeatureContext::default();
        for (name, definition) in &self.definitions {
            if let Definition::Player(feature) = definition {
                let added = feature_context.add_player(&feature.player, context);
                added.map_err(|error| error.under(["features", name, "player"]))?;
            }
        }
        Ok(feature_context)
    }

    fn bare(rules: Rules, label: Label, candidates: usize) -> Self {
        Self {
            rules,
            label,
            candidates,
            features: Vec::new(),
            filter: None,
            spans: Vec::new(),
            columns: Vec::new(),
            indicators: 0,
            definitions: Definitions::new(),
            custom_features: Vec::new(),
            tag_features: Vec::new(),
            filter_tag_features: Vec::new(),
            fingerprint: None,
        }
    }

    fn add(&mut self, feature: Feature) -> Result<()> {
        if self.features.iter().any(|other| other.name == feature.name) {
            bail!("feature `{}` is listed twice", feature.name);
        }

        let (values, indicators) =
            self.spans.last().map_or((0, 0), |span| (span.values.end, span.indicators.end));
        for name in feature.columns(self.rules, self.candidates) {
            let is_reserved = name == "game" || name == self.label.name();
            if is_reserved || self.columns.iter().any(|(other, _)| *other == name) {
                bail!("the rows would have two columns named `{name}`");
            }
            self.columns.push((name, feature.column_type));
        }
        if self.columns.len() > MAX_COLUMNS {
            bail!("the features are past the limit of {MAX_COLUMNS} columns");
        }

        let (size, active) = match feature.measure {
            Measure::Sparse { size, active, .. } => (size, active),
            _ => (0, 0),
        };
        self.indicators += size;
        self.spans.push(FeatureSpan {
            name: feature.name.clone(),
            values: values..self.columns.len(),
            indicators: indicators..indicators + active,
        });
        self.features.push(feature);
        Ok(())
    }

    pub fn target(&self) -> Target {
        match self.label {
            Label::Rank => Target::Class(Classes::counted(self.candidates)),
            Label::Outcome => Target::Class(Classes::counted(2)),
            Label::Square => Target::Class(Classes::moves_of(self.rules)),
            Label::Move => Target::Choice,
            Label::Margin | Label::Value => Target::Number,
        }
    }

    pub fn column_names(&self) -> Vec<String> {
        self.columns.iter().map(|(name, _)| name.clone()).collect()
    }

    /// Whether the rows depend on the tags of their games.
    pub fn reads_tags(&self) -> bool {
        !self.tag_features.is_empty() || !self.filter_tag_features.is_empty()
    }

    /// Whether its rows have columns, and no sparse indicators.
    pub fn is_dense(&self) -> bool {
        self.indicators == 0 && !self.columns.is_empty()
    }

    pub fn sees_move(&self) -> bool {
        self.features.iter().any(|feature| feature.reads == Reads::Move)
    }

    /// The terms of all the features, if every feature consists of terms.
    pub fn terms(&self) -> Option<Vec<Term>> {
        let terms = Vec::from_iter(self.features.iter().map(|feature| &feature.terms[..]));
        let all_have_terms = !terms.is_empty() && terms.iter().all(|terms| !terms.is_empty());
        (all_have_terms && self.rules == Rules::Othello).then(|| terms.concat())
    }

    /// Whether the label is a move, and the filter sees the move of the game.
    pub fn filters_by_move(&self) -> bool {
        self.label.is_move()
            && self.filter.as_ref().is_some_and(|filter| filter.reads == Reads::Move)
    }

    /// The features that leak the label.
    pub fn leaks(&self) -> Vec<String> {
        let leaks = self.features.iter().filter(|feature| feature.leaks(self.label));
        leaks.map(|feature| feature.name.clone()).collect()
    }

    /// The features that would leak the label if `player` were its source, beyond
    /// [`Self::leaks`].
    pub fn features_revealing(&self, player: &PlayerSpec) -> Vec<String> {
        let is_leaf = |name: &str| !self.definitions.contains_key(name);
        let is_source =
            |feature: &PlayerFeature| feature.player == *player && feature.reveals(self.label);
        let reveals = |name: &&String| {
            let formula = Formula::resolve(name, &self.definitions, &is_leaf);
            formula.is_ok_and(|formula| formula.reads_player(&is_source))
        };
        let unmarked = self.features.iter().filter(|feature| !feature.leaks(self.label));
        unmarked.map(|feature| &feature.name).filter(reveals).cloned().collect()
    }

    /// The moves that an answer can name.
    pub fn options(&self, position: &Position, allowed: Moves) -> Moves {
        if self.label == Label::Rank {
            FlipRanking::among(position, allowed).top(self.candidates)
        } else {
            allowed
        }
    }

    /// A teacher's `best` moves, as answers.
    pub fn ties(&self, position: &Position, best: Moves) -> Ties {
        let bits = |moves: &mut dyn Iterator<Item = Move>| {
            (0..).zip(moves).fold(0, |bits, (nth, mv)| bits | u64::from(best.contains(mv)) << nth)
        };
        Ties(match self.label {
            Label::Rank => bits(&mut FlipRanking::of(position).iter()),
            Label::Move => bits(&mut position.legal.iter()),
            _ => best.0,
        })
    }

    /// Fails if a feature or the filter needs more than a bare position.
    pub fn ensure_no_history(&self) -> Result<()> {
        let check = |feature: &Feature| {
            let needs = match feature.reads {
                Reads::Position | Reads::State => return Ok(()),
                Reads::History => "the history of a game",
                Reads::Move => "the move that was played",
            };
            let name = &feature.name;
            let cause = format!("`{name}` needs {needs}, and a file of positions has no history");
            Err(Error::new(cause)
                .cli_help("`fliplab list features` marks those that a position has"))
        };

        for (index, feature) in self.features.iter().enumerate() {
            check(feature).key(index).key("features")?;
        }
        self.filter.iter().try_for_each(check).key("where")
    }
}
