//! Flags that several commands share.

use std::path::{Path, PathBuf};

use crate::dataset;
use crate::error::{Result, bail};
use crate::experiment::{Request, Workspace};
use crate::game::{GameName, Rules, Stones};
use crate::learn::Fitted;
use crate::player::{Context, PlayerSpec};
use crate::record::{Format, Reader};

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
        Request {
            only: self.only.clone(),
            sets,
            sweeps: self.sweep.clone(),
            force: self.force,
            ..Request::new(experiment)
        }
    }
}

/// Files of games.
#[derive(clap::Args)]
pub(super) struct GameFiles {
    /// Files, folders, globs or datasets; `-` is standard input
    #[arg(value_name = "FILE", default_value = "-")]
    files: Vec<PathBuf>,
    /// Read them in this format, whatever their content suggests
    #[arg(long)]
    format: Option<String>,
    /// Go on without invalid games
    #[arg(long)]
    skip_invalid: bool,
}

impl GameFiles {
    pub(super) fn open(&self) -> Result<(Reader, Vec<PathBuf>)> {
        use std::io::IsTerminal;
        if self.files.iter().any(|file| file == Path::new("-")) && std::io::stdin().is_terminal() {
            bail!("name a file, or pipe one in");
        }
        let format = self.format.as_deref().map(Format::named).transpose()?;
        Ok((Reader { format, skip_invalid: self.skip_invalid, ..Reader::default() }, dataset::expand(&self.files)?))
    }
}

/// Refuses to write over a file that is being read.
pub(super) fn ensure_not_among<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    let Ok(target) = output.canonicalize() else { return Ok(()) };
    let real = |input: &Path| if input == Path::new("-") { Path::new("/dev/stdin") } else { input }.canonicalize();
    if inputs.into_iter().any(|input| real(input).is_ok_and(|input| input == target)) {
        bail!("{} is an input, and will not be overwritten", output.display());
    }
    if !target.is_file() {
        bail!("{} is not a regular file", output.display());
    }
    Ok(())
}

/// The game to play.
#[derive(clap::Args)]
pub(super) struct GameChoice {
    /// The game [default: that of a model among the players, else othello]
    #[arg(long, value_name = "NAME")]
    game: Option<GameName>,
    /// The stones in the pile [default: 21]
    #[arg(long, value_name = "N")]
    pile: Option<usize>,
    /// The most stones that a turn takes [default: 3]
    #[arg(long, value_name = "N")]
    take: Option<usize>,
}

impl GameChoice {
    pub(super) fn rules(&self, players: &[PlayerSpec], workspace: &Workspace) -> Result<Rules> {
        let model = players.iter().find_map(PlayerSpec::model_file);
        let fitted = model.map(|file| Fitted::load(file, &workspace.registry)).transpose()?;
        match (self.game, fitted.map(|fitted| fitted.task.game)) {
            (None | Some(GameName::Stones), Some(Rules::Stones(Stones { pile, take }))) => {
                Rules::new(GameName::Stones, self.pile.or(Some(pile.into())), self.take.or(Some(take.into())))
            }
            (None, Some(rules)) if self.pile.is_none() && self.take.is_none() => Ok(rules),
            (game, _) => Rules::new(game.unwrap_or_default(), self.pile, self.take),
        }
    }
}

/// Where a player from the command line plays. Typing an engine's command is permission to run it.
pub(super) fn context_for<'a>(player: &PlayerSpec, rules: Rules, workspace: &'a Workspace) -> Context<'a> {
    Context { allow_exec: workspace.allow_exec || player.is_engine(), ..workspace.context(rules) }
}

pub(super) fn player(text: &str) -> Result<PlayerSpec> {
    PlayerSpec::parse(text).map_err(|error| error.help("`fliplab list players` shows them all"))
}
