//! Writes a model's weights for someone else's engine. `docs/engine.md` has the two forms.

use std::path::{Path, PathBuf};

use fliplab_core::disk;
use fliplab_core::error::{Error, Result, ResultExt, bail};
use fliplab_core::feature::{Catalog, Label, Reads};
use fliplab_core::game::{Grid, NTuple, Rules, Term};
use fliplab_core::player::{PatternWeights, SquareWeights};
use fliplab_learn::model::FittedModel;
use serde::Serialize;

use super::state::Lab;

#[derive(Serialize)]
pub struct Exported {
    pub file: PathBuf,
    pub form: &'static str,
    pub weights: usize,
}

#[derive(Serialize)]
struct PatternFile<'a> {
    format: u32,
    label: &'static str,
    /// Whether the weights apply after a move, from the side that made it.
    after: bool,
    phase_of_turn: Vec<usize>,
    terms: Vec<TermEntry>,
    phases: Vec<PhaseEntry<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum TermEntry {
    Pattern { images: Vec<Vec<String>> },
    Mobilities,
    DiscCounts,
}

#[derive(Serialize)]
struct PhaseEntry<'a> {
    intercept: f32,
    /// For each term.
    weights: Vec<&'a [f32]>,
}

impl Lab {
    /// The extension of `to` decides the form.
    pub fn export(&self, model: &Path, to: &Path) -> Result<Exported> {
        let spec = self.registry.player_spec(model)?;
        let fitted = match spec.model_file() {
            Some(file) => Some(self.registry.load(file)?),
            None if spec.is_bundled_engine() => None,
            None => bail!("`{spec}` has no weights; name a model's file, or `engine`"),
        };
        let model = spec.model_file().unwrap_or(model);

        let ending = to.extension().unwrap_or_default().to_ascii_lowercase();
        let (form, written) = match (ending.to_str(), fitted) {
            (Some("wpc"), Some(fitted)) => ("squares", fitted.square_weights().map(squares)),
            (Some("wpc"), None) => {
                bail!("`engine` has no square weights; NAME.json takes its patterns")
            }
            (Some("json"), Some(fitted)) => ("patterns", patterns(&fitted, &self.registry.catalog)),
            (Some("json"), None) => {
                ("patterns", pattern_file(&PatternWeights::bundled()?, Label::Margin, false))
            }
            _ => {
                let error = Error::new("that is not a form that can be written").at(to.display());
                return Err(error.help("NAME.wpc takes square weights, and NAME.json patterns"));
            }
        };

        let (text, weights) = written.in_file(model)?;
        disk::prepare_output(to, [model], &self.progress)?;
        disk::write(to, text)?;
        Ok(Exported { file: to.to_owned(), form, weights })
    }
}

/// A line for each row of the board, and the number of weights.
fn squares(SquareWeights(weights): SquareWeights) -> (String, usize) {
    let line = |row: &[f64]| Vec::from_iter(row.iter().map(f64::to_string)).join(" ") + "\n";
    (weights.chunks(weights.len().isqrt()).map(line).collect(), weights.len())
}

fn patterns(fitted: &FittedModel, catalog: &Catalog) -> Result<(String, usize)> {
    let encoder = fitted.task.encoder(catalog, Rules::Othello)?;
    let after = encoder.sees_move();
    let is_of_one_board =
        encoder.features.iter().all(|feature| (feature.reads == Reads::Move) == after)
            && !matches!(encoder.label, Label::Rank | Label::Square);
    let Some(weights) = fitted.pattern_weights(&encoder).filter(|_| is_of_one_board) else {
        return Err(Error::new("this model has no pattern weights").help(
            "a `td` has, and so has an `sgd` of only patterns, `mobilities` and `disc_counts`, all \
             or none of them `_after`; NAME.wpc takes square weights",
        ));
    };

    pattern_file(&weights, encoder.label, after)
}

fn pattern_file(weights: &PatternWeights, label: Label, after: bool) -> Result<(String, usize)> {
    let file = PatternFile {
        format: 1,
        label: label.name(),
        after,
        phase_of_turn: (0..=60).map(|turn| weights.phase_of(turn)).collect(),
        terms: weights.terms.iter().map(TermEntry::from).collect(),
        phases: weights.phases.iter().map(|phase| PhaseEntry::new(phase, weights)).collect(),
    };
    let text = serde_json::to_string(&file).map_err(Error::new)?;
    Ok((text + "\n", weights.phases.iter().map(Vec::len).sum()))
}

impl From<&Term> for TermEntry {
    fn from(term: &Term) -> Self {
        let names =
            |NTuple(squares)| squares.iter().map(|&mv| Rules::Othello.move_name(mv)).collect();
        match term {
            Term::Pattern(tuple) => Self::Pattern {
                images: tuple.symmetries(Grid::OTHELLO).into_iter().map(names).collect(),
            },
            Term::Mobilities => Self::Mobilities,
            Term::DiscCounts => Self::DiscCounts,
        }
    }
}

impl<'a> PhaseEntry<'a> {
    fn new(phase: &'a [f32], all: &PatternWeights) -> Self {
        let mut rest = &phase[1..];
        let of_term = |term: &Term| rest.split_off(..term.size()).unwrap_or_default();
        Self { intercept: phase[0], weights: all.terms.iter().map(of_term).collect() }
    }
}
