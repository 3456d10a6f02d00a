//! Flags that several commands share.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use fliplab_core::error::{Result, bail};
use fliplab_core::game::GameName;
use fliplab_lab::config::Request;
use fliplab_lab::lab::{GameChoice, GameFiles};

/// Changes to a config.
#[derive(clap::Args)]
pub(super) struct Changes {
    /// Take only these variants
    #[arg(long, value_name = "VARIANT", value_delimiter = ',')]
    only: Vec<String>,
    /// Change a key; `false` removes a table
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    set: Vec<String>,
    /// Try each value of a key; several sweeps make a grid
    #[arg(long, value_name = "KEY=A,B,C", value_parser = assignment)]
    sweep: Vec<String>,
    /// Use this seed
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i64).range(0..))]
    seed: Option<i64>,
    /// Use this many seeds, counting up
    #[arg(long, value_name = "N")]
    seeds: Option<u32>,
    /// Go on without the invalid games of a file
    #[arg(long)]
    skip_invalid: bool,
    /// Reuse nothing
    #[arg(long)]
    force: bool,
}

fn assignment(text: &str) -> Result<String, &'static str> {
    if text.contains('=') {
        Ok(text.to_owned())
    } else {
        Err("expected a key, `=` and a value, such as games.count=5000")
    }
}

impl Changes {
    pub(super) fn request(&self, experiment: &str) -> Request {
        let mut sets = self.set.clone();
        sets.extend(self.seed.map(|seed| format!("seed={seed}")));
        sets.extend(self.seeds.map(|seeds| format!("seeds={seeds}")));
        sets.extend(self.skip_invalid.then(|| "games.skip_invalid=true".to_owned()));

        let request = self.only.iter().fold(Request::new(experiment), Request::only);
        let request = sets.into_iter().fold(request, Request::set);
        let request = self.sweep.iter().fold(request, Request::sweep);
        if self.force { request.force() } else { request }
    }
}

/// Files of games.
#[derive(clap::Args)]
pub(super) struct FileFlags {
    /// Files, folders, globs or datasets; `-` is standard input
    #[arg(value_name = "FILE", default_value = "-")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    reading: ReadFlags,
}

impl FileFlags {
    pub(super) fn files(self) -> Result<GameFiles> {
        self.reading.of(self.files)
    }
}

/// How files of games are read.
#[derive(clap::Args)]
pub(super) struct ReadFlags {
    /// Read files in this format, whatever their content suggests
    #[arg(long)]
    format: Option<String>,
    /// Go on without invalid games
    #[arg(long)]
    skip_invalid: bool,
}

impl ReadFlags {
    pub(super) fn of(self, patterns: Vec<PathBuf>) -> Result<GameFiles> {
        if patterns.iter().any(|file| file == Path::new("-")) && std::io::stdin().is_terminal() {
            bail!("name a file, or pipe one in");
        }
        Ok(GameFiles { patterns, format: self.format, skip_invalid: self.skip_invalid })
    }
}

/// The game to play.
#[derive(clap::Args)]
pub(super) struct GameFlags {
    /// The game [default: that of a model among the players, else othello]
    #[arg(long, value_name = "NAME", value_parser = one_of(&GameName::ALL))]
    game: Option<GameName>,
    /// The stones in the pile [default: 21]
    #[arg(long, value_name = "N")]
    pile: Option<usize>,
    /// The most stones that a turn takes [default: 3]
    #[arg(long, value_name = "N")]
    take: Option<usize>,
}

impl GameFlags {
    pub(super) fn choice(&self) -> GameChoice {
        GameChoice { name: self.game, pile: self.pile, take: self.take }
    }
}

/// Parses a flag whose value is one of the names in `choices`.
pub(super) fn one_of<T: Copy + Send + Sync + 'static>(
    choices: &'static [(&'static str, T)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|&(name, _)| name)).try_map(|chosen| {
        let found = choices.iter().find(|(name, _)| *name == chosen);
        found.map(|&(_, value)| value).ok_or("no such value")
    })
}
