//! Atsushi Kitamoto's genetic algorithm. It sees no data, and learns by playing.
//!
//! In the stone game a genome says what to take for each count already taken. On a board it has a
//! weight for each class of square.

use std::sync::Arc;

use fliplab_core::arena::play_out;
use fliplab_core::error::{Error, Result, ResultExt, check_range};
use fliplab_core::feature::Label;
use fliplab_core::game::othello::FlipRanking;
use fliplab_core::game::{History, Line, Moves, Rules};
use fliplab_core::inputs::Visitor;
use fliplab_core::player::{
    Choice, Context, MoveValues, Player, PlayerSpec, SimplePlayer, SquareWeights, WeightsPlayer,
};
use fliplab_core::progress::Progress;
use fliplab_core::record::GameRecord;
use fliplab_core::rng::Rng;
use fliplab_core::stats::mean;
use fliplab_core::text::csv_line;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::dataset::Size;
use crate::model::{
    FLIPLAB, Learned, Needs, Output, Plot, Policy, Recommendation, Series, Task, Trained, Trainer,
    Training,
};

/// In the final round each elite plays this many times more games, so that luck does not decide.
const FINAL_ROUND_FACTOR: usize = 20;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Ga {
    /// The individuals in a generation.
    population: usize,
    /// How many of the best survive unchanged.
    elites: usize,
    /// The chance of drawing a parent from each tenth of the ranking, best first.
    bands: Vec<f64>,
    /// The games that measure an individual's fitness.
    games: usize,
    /// The number of generations.
    generations: usize,
    /// The chance that a gene mutates: by default 0.03 for a take, 0.2 for a weight.
    mutation: Option<f64>,
    /// By default a fresh random table in the stone game, else `random`.
    opponent: Option<PlayerSpec>,
}

impl Default for Ga {
    fn default() -> Self {
        Self {
            population: 100,
            elites: 10,
            bands: vec![40.0, 20.0, 15.0, 10.0, 8.0, 4.0, 2.0, 1.0],
            games: 100,
            generations: 50,
            mutation: None,
            opponent: None,
        }
    }
}

type Genome = Vec<f64>;

/// The length of a genome.
fn genes(game: Rules) -> usize {
    game.grid().map_or(game.max_moves(), |grid| grid.classes())
}

/// How a genome plays.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct GenomeLayout {
    game: Rules,
    /// The number of candidates to choose among, for the `rank` label.
    candidates: Option<usize>,
}

struct Individual {
    layout: GenomeLayout,
    player: Box<dyn Player>,
}

struct TakeTable(Genome);

impl Player for TakeTable {
    fn choose(&self, history: History, allowed: Moves) -> Result<Choice> {
        let wanted = self.0[history.position().own as usize];
        Ok(allowed.best_by(|take| -(take.index() as f64 - wanted).abs()).into())
    }
}

impl Player for Individual {
    fn choose(&self, history: History, allowed: Moves) -> Result<Choice> {
        let candidates = |n| FlipRanking::among(history.position(), allowed).top(n);
        self.player.choose(history, self.layout.candidates.map_or(allowed, candidates))
    }
}

impl GenomeLayout {
    fn individual(self, genome: &Genome) -> Individual {
        let player: Box<dyn Player> = match self.game.grid() {
            Some(grid) => Box::new(WeightsPlayer(SquareWeights::by_class(grid, genome))),
            None => Box::new(TakeTable(genome.clone())),
        };
        Individual { layout: self, player }
    }

    /// A new gene, or a mutation of an `old` one.
    fn gene(self, old: Option<f64>, rng: &mut Rng) -> f64 {
        if let Rules::Stones(stones) = self.game {
            return 1.0 + rng.below(stones.take.into()) as f64;
        }
        let fresh = rng.unit() * 2.0 - 1.0;
        let weight = old.map_or(fresh, |old| old + (0.05 + 0.3 * old.abs()) * rng.normal());
        // Three decimals keep the log of generations short.
        (weight.clamp(-1e6, 1e6) * 1e3).round() / 1e3
    }

    fn random(self, rng: &mut Rng) -> Genome {
        (0..genes(self.game)).map(|_| self.gene(None, rng)).collect()
    }
}

impl Trainer for Ga {
    const KIND: &'static str = "ga";
    const ABOUT: &'static str =
        "A genetic algorithm that learns by playing: square weights, or a table of takes.";
    const NEEDS: Needs = Needs::Rules;
    const OUTPUT: Output = Output::Margins;
    type Model = Evolved;

    fn check(&self, context: Context) -> Result<()> {
        check_range("population", self.population, 4..=10_000)?;
        check_range("elites", self.elites, 0..=self.population.saturating_sub(1))?;
        check_range("games", self.games, 1..=1_000_000)?;
        check_range("generations", self.generations, 1..=10_000_000 / self.population)?;
        check_range("mutation", self.mutation.unwrap_or(0.0), 0.0..=1.0)?;

        if !(1..=10).contains(&self.bands.len())
            || self.bands.iter().any(|chance| !(0.0..1e9).contains(chance))
            || self.bands[0] == 0.0
        {
            let cause = "`bands` are 1 to 10 chances, none negative and the first above 0";
            return Err(Error::new(cause).key("bands"));
        }

        if let Some(opponent) = &self.opponent {
            opponent.build(context).key("opponent")?;
        }
        Ok(())
    }

    fn inputs(&mut self, visitor: &mut Visitor) -> Result<()> {
        visitor.field("opponent", &mut self.opponent)
    }

    fn bytes(&self, size: Size) -> f64 {
        // Every individual is kept, and is written to the file and to the log.
        (self.population * self.generations * (30 * genes(size.rules) + 140)) as f64
    }

    fn fit(&self, training: &Training) -> Result<Trained<Evolved>> {
        let (task, progress) = (training.task, training.context.progress);
        let candidates = (task.label() == Some(Label::Rank)).then_some(task.rows.candidates);
        let layout = GenomeLayout { game: task.game, candidates };

        let opponent = match &self.opponent {
            Some(opponent) => Some(opponent.build(training.context)?),
            None => task.game.grid().map(|_| Arc::new(SimplePlayer::Random) as Arc<dyn Player>),
        };
        let opponent = opponent.as_deref();

        let mut rng = Rng::new(training.seed, 0);
        let mut genomes = Vec::from_iter((0..self.population).map(|_| layout.random(&mut rng)));
        let mut generations = Vec::new();
        for generation in 1..=self.generations {
            training.report(format!("ga generation {generation} of {}", self.generations))?;
            let ranked = rank(layout, genomes, opponent, self.games, rng.draw(), progress)?;
            genomes = ranked[..self.elites].iter().map(|(genome, _)| genome.clone()).collect();
            genomes.resize_with(self.population, || self.child(layout, &ranked, &mut rng));
            generations.push(ranked);
        }

        let finalists = generations.last().into_iter().flatten().take(self.elites.max(1));
        let finalists = finalists.map(|(genome, _)| genome.clone()).collect();
        let games = FINAL_ROUND_FACTOR * self.games;
        let (genome, _) =
            rank(layout, finalists, opponent, games, rng.draw(), progress)?.swap_remove(0);
        Ok(Trained::by(FLIPLAB, Evolved { layout, genome, games: self.games, generations }))
    }
}

/// The genomes with their wins, best first.
fn rank(
    layout: GenomeLayout,
    genomes: Vec<Genome>,
    opponent: Option<&dyn Player>,
    games: usize,
    seed: u64,
    progress: &Progress,
) -> Result<Vec<(Genome, usize)>> {
    let wins = |(index, genome): (usize, Genome)| {
        let individual = layout.individual(&genome);
        let mut rng = Rng::new(seed, index as u64);
        let (mut line, mut wins) = (Line::new(layout.game), 0);
        for game in 0..games {
            let table =
                TakeTable(if opponent.is_none() { layout.random(&mut rng) } else { Vec::new() });
            let mut players = [&individual as &dyn Player, opponent.unwrap_or(&table)];
            players.rotate_left(game % 2);
            line.rewind(0);
            let result = play_out(&mut line, players, &mut rng, progress)?.result;
            wins += usize::from(result.map(i8::signum) == Some([1, -1][game % 2]));
        }
        Ok((genome, wins))
    };
    let mut ranked: Vec<_> =
        genomes.into_par_iter().enumerate().map(wins).collect::<Result<_>>()?;

    ranked.sort_by_key(|(_, wins)| std::cmp::Reverse(*wins));
    Ok(ranked)
}

impl Ga {
    /// Uniform crossover of two different parents, then mutation.
    fn child(&self, layout: GenomeLayout, ranked: &[(Genome, usize)], rng: &mut Rng) -> Genome {
        let mut parent = || {
            let draw = rng.unit() * self.bands.iter().sum::<f64>();
            let is_reached = |&band: &usize| draw < self.bands[..=band].iter().sum();
            let band = (0..self.bands.len()).find(is_reached).unwrap_or(0);
            ((band as f64 + rng.unit()) * ranked.len() as f64 / 10.0) as usize % ranked.len()
        };
        let mother = parent();
        let father = std::iter::repeat_with(parent).take(100).find(|&father| father != mother);
        let father = father.unwrap_or((mother + 1) % ranked.len());

        let mutation =
            self.mutation.unwrap_or(if layout.game.grid().is_some() { 0.2 } else { 0.03 });
        let gene = |at: usize| {
            let gene = ranked[[mother, father][rng.below(2)]].0[at];
            if rng.unit() < mutation { layout.gene(Some(gene), rng) } else { gene }
        };
        (0..ranked[0].0.len()).map(gene).collect()
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Evolved {
    #[serde(rename = "species")]
    layout: GenomeLayout,
    genome: Genome,
    games: usize,
    /// Every generation's genomes with their wins, best first.
    generations: Vec<Vec<(Genome, usize)>>,
}

impl From<Evolved> for Learned {
    fn from(evolved: Evolved) -> Self {
        let player = evolved.layout.individual(&evolved.genome).player;
        Self::Policy(Box::new(EvolvedPolicy { player, evolved }))
    }
}

#[derive(Serialize)]
#[serde(transparent)]
struct EvolvedPolicy {
    #[serde(skip)]
    player: Box<dyn Player>,
    evolved: Evolved,
}

impl Policy for EvolvedPolicy {
    fn recommend(&self, history: History, allowed: Moves) -> Result<Recommendation> {
        // The caller has already narrowed `allowed` to the candidates.
        Ok(Recommendation::Play(self.player.choose(history, allowed)?.best))
    }

    fn move_values(&self, history: History) -> Result<MoveValues> {
        let Evolved { layout, genome, .. } = &self.evolved;
        match layout.candidates {
            Some(_) => layout.individual(genome).move_values(history),
            None => self.player.move_values(history),
        }
    }

    fn square_weights(&self) -> Option<SquareWeights> {
        let Evolved { layout, genome, .. } = &self.evolved;
        Some(SquareWeights::by_class(layout.game.grid()?, genome))
    }

    fn explain(&self, _: &Task, _: &[&GameRecord]) -> Vec<Plot> {
        let Evolved { layout, genome, games, generations } = &self.evolved;
        let shares = |ranked: &Vec<(Genome, usize)>| {
            ranked.iter().map(|(_, wins)| *wins as f64 / *games as f64).collect::<Vec<_>>()
        };
        let series = |name, summary: fn(&[f64]) -> f64| {
            Series::counted(name, generations.iter().map(|ranked| summary(&shares(ranked))))
        };

        let curves = vec![series("best", |shares| shares[0]), series("mean", mean)];
        let fitness = Plot::curve("Fitness", "generation", "share of games won", curves);

        let genome = match layout.game {
            Rules::Stones(stones) => {
                let row = |taken: u8| {
                    let rule = stones.winning_take(taken).map_or(json!("none wins"), Into::into);
                    let take = (genome[usize::from(taken)] as u8).min(stones.pile - taken);
                    vec![json!(taken), json!(take), rule]
                };
                let header = ["taken", "genome takes", "rule takes"];
                let rows = (0..stones.pile).map(row).collect();
                Plot::table("The genome beside the winning rule", &header, rows)
            }
            _ => Plot::Board {
                title: "The evolved weights".into(),
                values: self.square_weights().map(|weights| weights.0).unwrap_or_default(),
            },
        };
        vec![fitness, genome]
    }

    fn log(&self) -> Option<String> {
        let genes = (0..self.evolved.genome.len()).map(|gene| format!("gene{gene}"));
        let mut csv =
            csv_line(["generation", "rank", "wins"].map(String::from).into_iter().chain(genes));
        for (generation, ranked) in (1..).zip(&self.evolved.generations) {
            for (rank, (genome, wins)) in (1..).zip(ranked) {
                let counts = [generation, rank, *wins].map(|n| n.to_string());
                csv += &csv_line(counts.into_iter().chain(genome.iter().map(f64::to_string)));
            }
        }
        Some(csv)
    }
}
