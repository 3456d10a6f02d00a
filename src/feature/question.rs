//! What is asked of a decision: a label and the features to answer it from. Datasets and play
//! both get their rows from [`Question::pose`], so a model sees in play what it saw in training.

use super::batch::{Batch, Span};
use super::catalog::Catalog;
use super::decision::Decision;
use super::expression::Expression;
use super::formula::{Definition, Definitions, Formula};
use super::label::{Label, Skip};
use super::measure::{Feature, Measure, Reads, Storage};
use super::opinions::{Opinions, Panel};
use super::target::{Answer, Classes, Target, Ties};
use crate::error::{Error, Result, ResultExt, bail, within};
use crate::game::othello::Ranking;
use crate::game::{Diagram, Grid, History, Move, Moves, Position, Rules, Term};
use crate::player::Context;

pub(crate) const MOST_COLUMNS: usize = 2000;

#[derive(Clone)]
pub(crate) struct Question {
    pub(crate) rules: Rules,
    pub(crate) label: Label,
    pub(crate) candidates: usize,
    pub(crate) features: Vec<Feature>,
    /// `rows.where`.
    pub(crate) filter: Option<Feature>,
    pub(crate) spans: Vec<Span>,
    pub(crate) columns: Vec<(String, Storage)>,
    /// The number of sparse indicators.
    pub(crate) cells: usize,
    /// The definitions from the config that the features use.
    pub(crate) definitions: Definitions,
    /// Where it has features of a program's own, the hash of their values on some fixed games.
    pub(crate) probe: Option<String>,
}

impl Question {
    pub(crate) fn new(
        catalog: &Catalog,
        rules: Rules,
        label: Label,
        candidates: usize,
        names: &[String],
        filter: Option<&str>,
        own: &Definitions,
    ) -> Result<Self> {
        within("candidates", candidates, 2..=32)?;
        if label == Label::Rank && rules != Rules::Othello {
            return Err(Error::new("`rank` orders moves by discs flipped, which only Othello has")
                .help("use `move` or `square`")
                .key("label"));
        }

        let mut question = Self::bare(rules, label, candidates);
        let (is_given, mut is_added) = (catalog.is_given(own), false);
        let mut compile = |question: &mut Self, formula: Result<Formula>| {
            let formula = formula?;
            for name in formula.names() {
                question.definitions.extend(own.get(name).map(|text| (name.into(), text.clone())));
                is_added |= catalog.is_added(name);
                if name == "turn" && catalog.is_added(name) {
                    bail!("every dataset has a column `turn`, so your feature needs another name");
                }
            }
            catalog.compile(formula, own, rules)
        };

        for (index, name) in names.iter().enumerate() {
            let feature = compile(&mut question, Formula::resolve(name, own, &is_given));
            feature.and_then(|feature| question.add(feature)).key(index).key("features")?;
        }
        if let Some(text) = filter {
            let filter = compile(&mut question, Formula::of_filter(text, own, &is_given));
            question.filter = Some(filter.key("where")?);
        }

        question.probe = is_added.then(|| question.probe()).transpose()?;
        Ok(question)
    }

    /// The question of its teacher's lessons: the same decisions, without features.
    pub(crate) fn of_lessons(&self) -> Self {
        let bare = Self::bare(self.rules, self.label.of_lessons(), self.candidates);
        Self { filter: self.filter.clone(), ..bare }
    }

    /// The players that its features ask.
    pub(crate) fn panel(&self, context: Context) -> Result<Panel> {
        let mut panel = Panel::default();
        for (name, definition) in &self.definitions {
            if let Definition::Advice(advice) = definition {
                let seated = panel.seat(&advice.player, context);
                seated.map_err(|error| error.under(["features", name, "player"]))?;
            }
        }
        Ok(panel)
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
            cells: 0,
            definitions: Definitions::new(),
            probe: None,
        }
    }

    fn add(&mut self, feature: Feature) -> Result<()> {
        if self.features.iter().any(|other| other.name == feature.name) {
            bail!("feature `{}` is listed twice", feature.name);
        }
        let (values, cells) =
            self.spans.last().map_or((0, 0), |span| (span.values.end, span.cells.end));

        let (size, active) = if let Measure::Cells { size, active, .. } = feature.measure {
            (size, active)
        } else {
            (0, 0)
        };

        self.cells += size;
        for name in feature.columns(self.rules, self.candidates) {
            let is_ours = name == "game" || name == self.label.name();
            if is_ours || self.columns.iter().any(|(other, _)| *other == name) {
                bail!("the rows would have two columns named `{name}`");
            }
            self.columns.push((name, feature.storage));
        }

        if self.columns.len() > MOST_COLUMNS {
            bail!("the features are past the limit of {MOST_COLUMNS} columns");
        }
        self.spans.push(Span {
            name: feature.name.clone(),
            values: values..self.columns.len(),
            cells: cells..cells + active,
        });

        self.features.push(feature);
        Ok(())
    }

    pub(crate) fn target(&self) -> Target {
        match self.label {
            Label::Rank => Target::Class(Classes::counted(self.candidates)),
            Label::Outcome => Target::Class(Classes::counted(2)),
            Label::Square => Target::Class(Classes::moves_of(self.rules)),
            Label::Move => Target::Choice,
            Label::Margin | Label::Value => Target::Number,
        }
    }

    pub(crate) fn column_names(&self) -> Vec<String> {
        self.columns.iter().map(|(name, _)| name.clone()).collect()
    }

    pub(crate) fn sees_move(&self) -> bool {
        self.features.iter().any(|feature| feature.reads == Reads::Move)
    }

    /// The terms of all its features, if it has nothing else.
    pub(crate) fn terms(&self) -> Option<Vec<Term>> {
        let terms = Vec::from_iter(self.features.iter().map(|feature| &feature.terms[..]));
        let are_all = !terms.is_empty() && terms.iter().all(|own| !own.is_empty());
        (are_all && self.rules == Rules::Othello).then(|| terms.concat())
    }

    /// Whether the filter sees the move that the label names.
    pub(crate) fn filters_by_answer(&self) -> bool {
        self.label.is_move() && self.filter.as_ref().is_some_and(|own| own.reads == Reads::Move)
    }

    /// The features that give the answer away.
    pub(crate) fn leaks(&self) -> Vec<String> {
        self.features
            .iter()
            .filter(|feature| feature.leaks(self.label))
            .map(|feature| feature.name.clone())
            .collect()
    }

    /// The moves that an answer can name.
    pub(crate) fn options(&self, position: &Position, allowed: Moves) -> Moves {
        if self.label == Label::Rank {
            Ranking::among(position, allowed).top(self.candidates)
        } else {
            allowed
        }
    }

    /// A teacher's `best` moves, as answers.
    pub(crate) fn ties(&self, position: &Position, best: Moves) -> Ties {
        let bits = |moves: &mut dyn Iterator<Item = Move>| {
            (0..).zip(moves).fold(0, |bits, (nth, mv)| bits | u64::from(best.contains(mv)) << nth)
        };
        Ties(match self.label {
            Label::Rank => bits(&mut Ranking::of(position).iter()),
            Label::Move => bits(&mut position.legal.iter()),
            _ => best.0,
        })
    }

    /// Why the filter drops the decision at the end of `history`, if it does.
    #[inline]
    pub(crate) fn rejects(
        &self,
        history: History,
        opinions: &Opinions,
        played: (Move, Position),
    ) -> Result<Option<Skip>> {
        match &self.filter {
            None => Ok(None),
            Some(filter) => {
                rejection(filter, &Decision::new(history, opinions, self.candidates, Some(played)))
            }
        }
    }

    /// Adds one row to `batch`: the decision at the end of `history`, with a move and the position
    /// that it leads to. Where a feature is missing, it adds nothing and returns false.
    pub(crate) fn pose(
        &self,
        history: History,
        opinions: &Opinions,
        played: Option<(Move, Position)>,
        batch: &mut Batch,
    ) -> Result<bool> {
        self.measure(&Decision::new(history, opinions, self.candidates, played), batch)
    }

    #[inline(always)]
    fn measure(&self, decision: &Decision, batch: &mut Batch) -> Result<bool> {
        let (values, cells) = (batch.values.len(), batch.cells.len());
        let mut first_cell = 0;
        for (feature, span) in self.features.iter().zip(&self.spans) {
            match &feature.measure {
                Measure::Number(number) => match number(decision) {
                    // Adding 0 turns -0 into 0, so that equal rows have equal bits.
                    Some(value) if value.abs() <= 1e100 => batch.values.push(value + 0.0),
                    Some(_) => return Err(undefined(feature, decision.history)),
                    None => {}
                },
                Measure::Columns(_, fill) => fill(decision, &mut batch.values),
                Measure::Cells { size, fill, .. } => {
                    fill(decision, &mut batch.cells);
                    batch.cells[cells + span.cells.start..]
                        .iter_mut()
                        .for_each(|cell| *cell += first_cell);
                    first_cell += *size as u32;
                }
            }
            if (batch.values.len(), batch.cells.len())
                != (values + span.values.end, cells + span.cells.end)
            {
                batch.values.truncate(values);
                batch.cells.truncate(cells);
                return Ok(false);
            }
        }

        batch.rows += 1;
        Ok(true)
    }

    /// Fills `batch` with the rows of a decision whose answer is known, and returns that answer.
    /// `lead` is the result or the value that the label is made of, for the mover.
    #[inline(always)]
    pub(crate) fn ask(
        &self,
        history: History,
        opinions: &Opinions,
        ranking: Option<Ranking>,
        played: (Move, Position),
        lead: Option<f64>,
        batch: &mut Batch,
    ) -> Result<Result<Answer, Skip>> {
        batch.clear();
        let (position, mv) = (history.position(), played.0);
        let decision =
            Decision::new(history, opinions, self.candidates, Some(played)).ranked(ranking);

        let answer = match self.label {
            Label::Rank if position.legal.len() < self.candidates => {
                return Ok(Err(Skip::TooFewMoves));
            }
            Label::Rank => match decision.ranking().rank(mv) {
                class if class < self.candidates => Answer::Class { class, legal: None },
                _ => return Ok(Err(Skip::NotACandidate)),
            },
            Label::Outcome => match lead {
                None => return Ok(Err(Skip::NoResult)),
                Some(0.0) => return Ok(Err(Skip::Drawn)),
                Some(lead) => Answer::Class { class: (lead > 0.0).into(), legal: None },
            },
            Label::Margin | Label::Value => match lead {
                None => return Ok(Err(Skip::Unfinished)),
                Some(lead) => Answer::Number(lead + 0.0),
            },
            Label::Move => {
                let earlier = Moves(position.legal.0 & (mv.bit() - 1));
                Answer::Choice { played: earlier.len(), among: position.legal }
            }
            Label::Square => Answer::Class { class: mv.index(), legal: Some(position.legal) },
        };

        let whole = match answer {
            Answer::Choice { among, .. } => self.pose_each(history, opinions, among, batch)?,
            _ => self.measure(&decision, batch)?,
        };
        Ok(if whole { Ok(answer) } else { Err(Skip::MissingValue) })
    }

    /// Refuses what a position cannot tell without its game.
    pub(crate) fn ensure_no_history(&self) -> Result<()> {
        let check = |feature: &Feature| {
            let needs = match feature.reads {
                Reads::Position | Reads::Moment => return Ok(()),
                Reads::History => "the history of a game",
                Reads::Move => "the move that was played",
            };
            Err(Error::new(format!(
                "`{}` needs {needs}, and a file of positions has no history",
                feature.name
            ))
            .help("`fliplab list features` marks those that a position has"))
        };

        for (index, feature) in self.features.iter().enumerate() {
            check(feature).key(index).key("features")?;
        }
        self.filter.iter().try_for_each(check).key("where")
    }

    /// Fills `batch` with the row of a position from a file, or says why it has none.
    pub(crate) fn ask_of(
        &self,
        diagram: Diagram,
        opinions: &Opinions,
        batch: &mut Batch,
    ) -> Result<Option<Skip>> {
        let Some(position) = diagram.position() else { return Ok(Some(Skip::GameOver)) };
        let history = History { rules: self.rules, positions: &[position], moves: &[] };
        let mut decision = Decision::new(history, opinions, self.candidates, None);
        decision.has_colour = diagram.side.is_some();

        if let Some(filter) = &self.filter
            && let Some(why) = rejection(filter, &decision)?
        {
            return Ok(Some(why));
        }
        batch.clear();
        Ok((!self.measure(&decision, batch)?).then_some(Skip::MissingValue))
    }

    /// Adds a row for each of `moves`, and returns whether none was missing.
    pub(crate) fn pose_each(
        &self,
        history: History,
        opinions: &Opinions,
        moves: Moves,
        batch: &mut Batch,
    ) -> Result<bool> {
        if self.features.is_empty() {
            batch.rows += moves.len();
            return Ok(true);
        }

        for mv in moves.iter() {
            let played = Some((mv, self.rules.play(history.position(), mv)));
            if !self.pose(history, opinions, played, batch)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

fn rejection(filter: &Feature, decision: &Decision) -> Result<Option<Skip>> {
    let Measure::Number(number) = &filter.measure else { return Ok(None) };
    Ok(match number(decision) {
        None => Some(Skip::MissingValue),
        Some(value) if !value.is_finite() => return Err(undefined(filter, decision.history)),
        Some(value) => (value == 0.0).then_some(Skip::Filtered),
    })
}

#[cold]
fn undefined(feature: &Feature, history: History) -> Error {
    let place = match (history.turn(), history.age()) {
        (0, 0) => "at the start".to_owned(),
        (0, _) => {
            format!("in the position {}", Diagram::from(history.position()).cells(Grid::OTHELLO))
        }
        _ => format!("after the moves {}", history.transcript()),
    };
    Expression::undefined(&feature.name).at(place)
}
