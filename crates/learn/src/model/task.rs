//! What a model was asked to learn. A saved model carries it, so it needs no config.

use fliplab_core::error::{Error, Result, ResultExt, bail, quoted};
use fliplab_core::feature::{
    Catalog, Classes, Definitions, Encoder, Formula, Label, LabelSpec, Target,
};
use fliplab_core::game::Rules;
use fliplab_core::inputs::InputFile;
use fliplab_core::text::same_name;

use crate::dataset::{Data, LabelKind, RowSpec, TableSpec};

#[derive(Clone, Debug)]
pub struct Task {
    pub game: Rules,
    pub rows: RowSpec,
    /// The user's own definitions.
    pub features: Definitions,
    /// How the table was laid out, for a model that was fitted on one.
    pub table: Option<TableSpec>,
    pub columns: Vec<String>,
    pub target: Target,
    /// The features that give the answer away.
    pub leaks: Vec<String>,
    /// The fingerprint of the user's own features: a hash of their values.
    pub(crate) fingerprint: Option<String>,
}

impl Task {
    pub fn of_games(encoder: &Encoder, rows: &RowSpec) -> Self {
        Self {
            game: encoder.rules,
            rows: rows.clone(),
            features: encoder.definitions.clone(),
            table: None,
            columns: encoder.column_names(),
            target: encoder.target(),
            leaks: encoder.leaks(),
            fingerprint: encoder.fingerprint.clone(),
        }
    }

    /// The columns and the target stay unknown until [`Self::with_data`].
    pub fn of_table(
        table: &TableSpec,
        rows: &RowSpec,
        own: &Definitions,
        catalog: &Catalog,
    ) -> Result<Self> {
        let (game, label) = (table.rules()?, &rows.label);
        // A column that is named after one of our features is taken to be that feature.
        let sees_answer = |column: &&str| {
            let feature = catalog.feature_of_column(column, game);
            let both = feature.zip(label.of_games().ok());
            !own.contains_key(*column) && both.is_some_and(|(feature, label)| feature.leaks(label))
        };

        let mut leaks = Vec::new();
        for (index, name) in rows.features.iter().enumerate() {
            let formula = Formula::resolve(name, own, &Formula::over_columns(own, |_| false));
            let formula = formula.key(name).key("features")?;
            if formula.names().iter().any(|part| same_name(part, label.name())) {
                let cause =
                    format!("`{}` is the label, so no feature can be made of it", label.name());
                return Err(Error::new(cause).key(index).under(["rows", "features"]));
            }
            leaks.extend(formula.names().iter().any(sees_answer).then(|| name.clone()));
        }

        Ok(Self {
            game,
            rows: rows.clone(),
            features: own.clone(),
            table: Some(TableSpec { file: InputFile::default(), ..table.clone() }),
            columns: Vec::new(),
            target: match rows.target {
                Some(LabelKind::Number) => Target::Number,
                _ => Target::Class(Classes::default()),
            },
            leaks,
            fingerprint: None,
        })
    }

    /// The task, with the columns and the target that `data` turned out to have.
    pub fn with_data(&self, data: &Data) -> Self {
        Self { columns: data.columns(), target: data.target(), ..self.clone() }
    }

    /// The task of a learner that uses no features.
    pub(super) fn without_features(&self) -> Self {
        Self {
            rows: self.rows.without_features(),
            features: self.rows.filter.as_ref().map(|_| self.features.clone()).unwrap_or_default(),
            columns: Vec::new(),
            leaks: Vec::new(),
            fingerprint: None,
            ..self.clone()
        }
    }

    /// A table's label is a plain column, whatever its name.
    pub fn label(&self) -> Option<Label> {
        match self.rows.label {
            LabelSpec::Known(label) if self.table.is_none() => Some(label),
            _ => None,
        }
    }

    /// How positions become this task's rows.
    pub fn encoder(&self, catalog: &Catalog, rules: Rules) -> Result<Encoder> {
        if self.game != rules {
            bail!("it was fitted on {}, not on {rules}", self.game);
        }

        let mismatch = |why: &str| {
            Error::new(format!("it was fitted on columns that no position has ({why})"))
        };
        let encoder = self.rows.encoder(catalog, rules, &self.features).map_err(|error| {
            let refusal = mismatch(error.cause());
            if self.fingerprint.is_none() {
                return refusal;
            }
            refusal.help("add your own features again: `with_feature`, or `features=` in Python")
        })?;
        if !self.columns.is_empty() && !self.matches(&encoder) {
            let label = self.rows.label.name();
            let why = format!("they, or the values of `{label}`, are not those of the game");
            return Err(mismatch(&why));
        }

        if encoder.fingerprint != self.fingerprint {
            bail!("a feature of the user's own has changed since it was fitted");
        }
        Ok(encoder)
    }

    /// Whether `encoder` gives the task's columns and classes. A table may lack the last classes.
    fn matches(&self, encoder: &Encoder) -> bool {
        let (ours, of_game) = (self.target.class_names(), encoder.target().class_names());
        let same_classes = ours.len() >= 2
            && (of_game.starts_with(&ours)
                || Classes::counted(of_game.len()).names.starts_with(&ours));
        let both_numbers = self.target == Target::Number && encoder.label.is_number();
        let same_columns = self.columns == encoder.column_names();
        let lacks_indicators = encoder.indicators > 0 && self.table.is_some();
        (same_classes || both_numbers) && same_columns && !lacks_indicators
    }

    pub fn ensure_no_leak(&self) -> Result<()> {
        if !self.leaks.is_empty() {
            let leaks = quoted(&self.leaks);
            bail!("it leaks: {leaks} would have to see the move before it is chosen");
        }
        Ok(())
    }

    /// The encoder with which the model plays, if it can.
    pub fn encoder_for_play(&self, catalog: &Catalog, rules: Rules) -> Result<Encoder> {
        self.ensure_no_leak()?;
        let encoder = self.encoder(catalog, rules)?;
        if let Some(feature) = encoder.tag_features.first() {
            bail!("it reads `{feature}`, which only a game from a file has");
        }
        if encoder.label == Label::Outcome && !encoder.sees_move() {
            bail!(
                "none of its features sees the move, so all moves look alike to it; add one that \
                 ends in `_after`"
            );
        }
        Ok(encoder)
    }
}
