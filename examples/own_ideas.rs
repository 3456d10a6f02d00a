//! fliplab as a library, with a feature and a learner of your own:
//! `cargo run --release --example own_ideas`. With arguments it is the whole command line.

use std::process::ExitCode;

use fliplab::{Feature, Lab, Learner, Predictor, Request, Result, Samples};
use serde::{Deserialize, Serialize};

const CONFIG: &str = r#"
about = "Do discs on the edges tell who wins?"
games = { count = 2000 }
rows = { label = "outcome", features = ["edge_lead_after"] }
models = { centroid = { sharpness = 0.5 }, logistic = {} }
play = { opponents = ["random"] }
"#;

/// Votes for the class whose mean row is nearest. The fields are its keys under `[models]`.
#[derive(Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Centroid {
    sharpness: f64,
}

impl Default for Centroid {
    fn default() -> Self {
        Self { sharpness: 1.0 }
    }
}

#[derive(Serialize, Deserialize)]
struct Means {
    by_class: Vec<Vec<f64>>,
    sharpness: f64,
}

impl Learner for Centroid {
    const KIND: &'static str = "centroid";
    const ABOUT: &'static str = "The class whose mean row is nearest.";
    type Model = Means;

    fn fit(&self, samples: &Samples, _seed: u64) -> Result<Means> {
        let mean = |class: usize| {
            let rows = || samples.rows().filter(|&(_, other, _)| other == class);
            let total = rows().map(|(_, _, count)| count).sum::<usize>().max(1) as f64;
            let of_column = |at: usize| {
                rows().map(|(values, _, count)| values[at] * count as f64 / total).sum()
            };
            (0..samples.columns()).map(of_column).collect()
        };

        Ok(Means {
            by_class: (0..samples.classes()).map(mean).collect(),
            sharpness: self.sharpness,
        })
    }
}

impl Predictor for Means {
    fn predict(&self, row: &[f64], probabilities: &mut [f64]) {
        for (probability, mean) in probabilities.iter_mut().zip(&self.by_class) {
            let squared: f64 = row.iter().zip(mean).map(|(a, b)| (a - b).powi(2)).sum();
            *probability = (-0.01 * self.sharpness * squared).exp();
        }
    }
}

fn main() -> Result<ExitCode> {
    const EDGES: u64 = 0xff81_8181_8181_81ff;
    let edge_lead =
        Feature::of_position("edge_lead", "Own edge discs minus the opponent's.", |decision| {
            f64::from((decision.own() & EDGES).count_ones())
                - f64::from((decision.opp() & EDGES).count_ones())
        });

    let lab = Lab::new().with_feature(edge_lead).with_learner::<Centroid>();
    if std::env::args().len() > 1 {
        return Ok(lab.main());
    }
    let folder = tempfile::tempdir()?;
    for entry in lab.in_dir(folder.path()).run(&Request::from_toml("edges", CONFIG))?.results {
        println!("{:10} {:.3} {:?}", entry.model, entry.test.unwrap_or(f64::NAN), entry.verdict);
    }
    Ok(ExitCode::SUCCESS)
}
