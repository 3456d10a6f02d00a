//! One entry of `[models]` with its `tune`: the points of a grid of parameters.

use std::collections::BTreeSet;

use fliplab_core::error::{Error, ErrorKind, Result, ResultExt};
use fliplab_core::inputs::{Inputs, Visitor};
use fliplab_core::rng::Rng;
use fliplab_core::text::count;
use serde_json::{Map, Value, json};

use super::kind::{ModelKind, ModelSettings};
use super::spec::ModelSpec;

/// The most points that are tried, and the most values of one parameter.
pub const MAX_TRIALS: usize = 1000;

/// A point of a grid: the index of a value on each axis.
pub type GridPoint = Vec<usize>;

/// A model's grid of parameters. Without `tune` it has one point.
#[derive(Clone)]
pub struct ModelGrid {
    /// The model at the first point.
    pub first: ModelSpec,
    axes: Vec<GridAxis>,
}

#[derive(Clone)]
struct GridAxis {
    /// The key as the user wrote it, which may be an alias.
    key: String,
    values: Vec<Value>,
}

impl GridAxis {
    fn new((key, values): (&String, &Value)) -> Result<Self> {
        let cause = match values.as_array() {
            _ if key == "kind" || key == "tune" => format!("`{key}` cannot be tuned"),
            Some(values) if values.len() > MAX_TRIALS => {
                format!("`{key}` has more values than the limit of {}", count(MAX_TRIALS))
            }
            Some(values) if !values.is_empty() => {
                return Ok(Self { key: key.clone(), values: values.clone() });
            }
            _ => "`tune` gives each of its keys a list of one or more values".to_owned(),
        };
        Err(Error::new(cause).key(key))
    }

    /// Visits the files and players among the values, each parsed as a model's only parameter.
    fn visit(&mut self, kind: &ModelKind, visitor: &mut Visitor) -> Result<()> {
        for value in self.values.iter_mut().filter(|value| value.is_string() || value.is_object()) {
            let Ok(mut alone) = (kind.parse)(&json!({ &self.key: value })) else { continue };
            let before = alone.json();
            alone.inputs(visitor)?;
            if alone.json() != before {
                *value = alone.json()[&self.key].take();
            }
        }
        Ok(())
    }
}

impl ModelGrid {
    pub fn new(name: &str, settings: &ModelSettings, kinds: &[ModelKind]) -> Result<Self> {
        let kind = match &settings.kind {
            Some(kind) => ModelKind::named(kind, kinds).key("kind")?,
            None => ModelKind::named(name, kinds)?,
        };
        let axes: Vec<GridAxis> =
            settings.tune.iter().map(GridAxis::new).collect::<Result<_>>().key("tune")?;

        let first = at_point(&axes, &vec![0; axes.len()], |values| {
            ModelSpec::new(name, &settings.with(values, kind)?, kind)
        })?;
        Ok(Self { first, axes })
    }

    pub fn is_tuned(&self) -> bool {
        !self.axes.is_empty()
    }

    /// The settings, with every default filled in.
    pub fn settings(&self) -> ModelSettings {
        let tune = self.axes.iter().map(|axis| (axis.key.clone(), axis.values.clone().into()));
        ModelSettings { tune: tune.collect(), ..self.fixed() }
    }

    /// The settings that are not tuned.
    fn fixed(&self) -> ModelSettings {
        let mut settings = self.first.settings();
        for axis in &self.axes {
            settings.parameters.shift_remove(self.first.kind.canonical_name(&axis.key));
        }
        settings
    }

    /// The points to try, in the grid's order: all of them, or a sample of size `trials`.
    pub fn points(&self, trials: Option<usize>, seed: u64) -> Result<Vec<GridPoint>> {
        let sizes = || self.axes.iter().map(|axis| axis.values.len());
        let size = sizes().fold(1, usize::saturating_mul);
        if size > MAX_TRIALS && trials.is_none() {
            let size = Vec::from_iter(sizes().map(count)).join(" × ");
            let cause =
                format!("the grid has {size} points, past the limit of {}", count(MAX_TRIALS));
            let help = "`tuning.trials = 50` tries a seeded sample of them";
            return Err(Error::new(cause).help(help).key("tune"));
        }

        // Drawing until enough points are distinct also serves for the whole grid.
        let (mut rng, mut points) = (Rng::new(seed, 0), BTreeSet::new());
        while points.len() < size.min(trials.unwrap_or(size)) {
            points.insert(Vec::from_iter(sizes().map(|values| rng.below(values))));
        }
        Ok(points.into_iter().collect())
    }

    /// The values of the tuned keys.
    pub fn values(&self, point: &GridPoint) -> Map<String, Value> {
        values_at(&self.axes, point)
    }

    pub fn model(&self, point: &GridPoint) -> Result<ModelSpec> {
        self.with(&self.values(point))
    }

    /// A tuned key that is not among the `values` has its default.
    fn with(&self, values: &Map<String, Value>) -> Result<ModelSpec> {
        let ModelSpec { name, kind, .. } = &self.first;
        ModelSpec::new(name, &self.fixed().with(values, kind)?, kind)
    }

    /// Runs `check` on one model for each value of each axis, and on the models at `points`.
    pub fn check(
        &self,
        points: &[GridPoint],
        check: impl Fn(&ModelSpec) -> Result<()>,
    ) -> Result<()> {
        let along_axis = |(nth, axis): (usize, &GridAxis)| {
            let at = move |place| {
                (0..self.axes.len()).map(|other| if other == nth { place } else { 0 }).collect()
            };
            (0..axis.values.len()).map(at)
        };

        let each_value = self.axes.iter().enumerate().flat_map(along_axis);
        let mut all = each_value.chain(points.iter().cloned());
        all.try_for_each(|point| at_point(&self.axes, &point, |values| check(&self.with(values)?)))
    }

    /// The keys whose value at `point` is at an end of its axis, if a value beyond passes `check`.
    pub fn keys_at_edge(
        &self,
        point: &GridPoint,
        check: impl Fn(&ModelSpec) -> Result<()>,
    ) -> Vec<String> {
        let Ok(model) = self.model(point) else { return Vec::new() };
        let is_open = |axis: &GridAxis, place: usize| {
            let numbers: Vec<f64> = axis.values.iter().map(Value::as_f64).collect::<Option<_>>()?;
            let chosen = numbers[place];
            let has_more = |sign: f64| numbers.iter().any(|other| (other - chosen) * sign > 0.0);
            let outward = match [-1.0, 1.0].map(has_more) {
                [false, true] => -1.0,
                [true, false] => 1.0,
                _ => return None,
            };

            let is_integer =
                model.settings().parameters.get(model.kind.canonical_name(&axis.key))?.is_u64();
            let beyond: Value = match is_integer {
                true => ((chosen + outward) as i64).into(),
                false => (chosen + outward * (0.01 * chosen.abs()).max(1e-9)).into(),
            };
            let mut values = self.values(point);
            values.insert(axis.key.clone(), beyond);
            check(&self.with(&values).ok()?).ok()
        };

        let open =
            self.axes.iter().zip(point).filter(|&(axis, &place)| is_open(axis, place).is_some());
        open.map(|(axis, _)| axis.key.clone()).collect()
    }
}

fn values_at(axes: &[GridAxis], point: &GridPoint) -> Map<String, Value> {
    axes.iter().zip(point).map(|(axis, &at)| (axis.key.clone(), axis.values[at].clone())).collect()
}

/// Calls `attempt` with the values at `point`. An error gets the key path of the value that causes
/// it, if leaving out one value makes that error go away.
fn at_point<T>(
    axes: &[GridAxis],
    point: &GridPoint,
    attempt: impl Fn(&Map<String, Value>) -> Result<T>,
) -> Result<T> {
    let values = values_at(axes, point);
    attempt(&values).map_err(|error| {
        let is_at_fault = |(axis, _): &(&GridAxis, _)| {
            let mut others = values.clone();
            others.shift_remove(&axis.key);
            let is_same =
                |other: Error| other.kind() == error.kind() && other.key_path() == error.key_path();
            !attempt(&others).is_err_and(is_same)
        };
        match axes.iter().zip(point).find(is_at_fault) {
            Some((axis, _)) if error.kind() == ErrorKind::UnknownKey => {
                error.with_key_path(["tune", &axis.key])
            }
            Some((axis, place)) => error.with_key_path(["tune", &axis.key, &place.to_string()]),
            None => error,
        }
    })
}

impl Inputs for ModelGrid {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        struct Tune<'a>(&'a mut [GridAxis], &'a ModelKind);
        impl Inputs for Tune<'_> {
            fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
                self.0.iter_mut().try_for_each(|axis| axis.visit(self.1, visitor))
            }
        }

        visitor.field("tune", &mut Tune(&mut self.axes, &self.first.kind))?;
        self.first.visit(visitor)
    }
}
