//! Turns a [`PlayerSpec`] into a player.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::alphabeta::{AlphaBeta, Heuristic};
use super::evaluator::{Evaluator, GuideRole};
use super::gtp::GtpPlayer;
use super::interface::Player;
use super::mcts::{Guide, Mcts, Playouts};
use super::mixed::epsilon_greedy;
use super::nboard::NboardPlayer;
use super::perfect::Perfect;
use super::process::EngineCommand;
use super::search::{Engine, EvalTables};
use super::simple::WeightsPlayer;
use super::spec::{
    DEFAULT_DEPTH, DEFAULT_EXACT, DEFAULT_SIMULATIONS, DEFAULT_TIMEOUT, NamedWeights, PlayerKind,
    PlayerSpec,
};
use super::weights::SquareWeights;
use crate::error::{Error, ErrorKind, Result, ResultExt, bail};
use crate::game::{Grid, Rules};
use crate::inputs::{self, InputFile};
use crate::kernel::SimplePlayer;
use crate::progress::Progress;

/// The environment of players and learners: rules, permissions, registry and progress.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub rules: Rules,
    /// Whether a player may start a program.
    pub allow_exec: bool,
    pub registry: &'a dyn PlayerRegistry,
    pub progress: &'a Progress,
}

impl Context<'_> {
    /// Whether `build` uses an outside engine at any depth. Such work is not reproducible, and the
    /// engine can change while its command stays the same.
    pub fn needs_engine<T>(self, build: impl FnOnce(Self) -> Result<T>) -> bool {
        let without_exec = || build(Self { allow_exec: false, ..self });
        self.allow_exec && without_exec().is_err_and(|error| error.kind() == ErrorKind::NotAllowed)
    }
}

/// Supplies saved models and the players that a program has registered. By default there are none.
pub trait PlayerRegistry: Sync {
    /// Fails if players may not read `file`.
    fn check_file(&self, _file: &Path) -> Result<()> {
        Ok(())
    }

    fn model_player(&self, file: &Path, _context: Context) -> Result<Arc<dyn Player>> {
        Err(needs_lab(file))
    }

    fn model_evaluator(&self, file: &Path, _context: Context) -> Result<Arc<dyn Evaluator>> {
        Err(needs_lab(file))
    }

    /// The model's compiled tables, if it is a pattern evaluation of a numeric label.
    fn model_tables(&self, _file: &Path) -> Result<Option<Arc<EvalTables>>> {
        Ok(None)
    }

    fn registered(&self, name: &str) -> Result<&CustomPlayer> {
        Err(Error::unknown("player", name, PlayerSpec::kinds()))
    }
}

/// A registry with only the built-in players.
pub struct BuiltIn;

impl PlayerRegistry for BuiltIn {}

fn needs_lab(file: &Path) -> Error {
    Error::new("a saved model needs the crate `fliplab`").at(file.display())
}

#[derive(Clone)]
pub struct CustomPlayer {
    /// Identifies the player's behaviour in the hashes of datasets and matches.
    pub identity: String,
    pub definition: PlayerDefinition,
    /// The only game that the player can play, if it is limited to one.
    pub rules: Option<Rules>,
}

#[derive(Clone)]
pub enum PlayerDefinition {
    Built(Arc<dyn Player>),
    /// Another name for a player, which must not refer to an alias in turn.
    Alias(PlayerSpec),
}

impl PlayerSpec {
    /// Whether it is an outside engine, or a model that falls back on one.
    pub fn needs_engine(&self, context: Context) -> bool {
        self.is_external() || context.needs_engine(|context| self.build(context))
    }

    fn check_files(&self, context: Context) -> Result<()> {
        inputs::files(self).iter().try_for_each(|file| context.registry.check_file(file))
    }

    pub fn build(&self, context: Context) -> Result<Arc<dyn Player>> {
        self.build_with(0.0, context)
    }

    /// Builds the player for self-play, where a tree search explores unless it is told not to.
    /// Otherwise it would play one game over and over.
    pub fn build_for_self_play(&self, context: Context) -> Result<Arc<dyn Player>> {
        self.build_with(1.0, context)
    }

    fn build_with(&self, default_temperature: f64, context: Context) -> Result<Arc<dyn Player>> {
        self.check_files(context)?;
        let rules = context.rules;
        let player: Arc<dyn Player> = match &self.kind {
            PlayerKind::Random {} => Arc::new(SimplePlayer::Random),
            PlayerKind::Model { file } => context.registry.model_player(file, context)?,
            PlayerKind::Registered { name, identity, has_options } => {
                let known = context.registry.registered(name)?;
                if *has_options {
                    bail!("`{name}` takes no argument, and no key but `epsilon`");
                }
                if identity.as_ref().is_some_and(|saved| *saved != known.identity) {
                    bail!("the player `{name}` has changed its identity since this was made");
                }
                if let Some(supported) = known.rules.filter(|&supported| supported != rules) {
                    bail!("`{name}` plays {supported}, not {rules}");
                }
                match &known.definition {
                    PlayerDefinition::Built(player) => player.clone(),
                    PlayerDefinition::Alias(spec) => {
                        spec.build_with(default_temperature, context)?
                    }
                }
            }
            PlayerKind::Mcts { simulations, temperature, eval, prior } => {
                let guide = guide(eval.as_deref(), prior.as_deref(), context)?;
                let simulations = simulations.unwrap_or(DEFAULT_SIMULATIONS);
                let temperature = temperature.unwrap_or(default_temperature);
                let cancel = context.progress.cancel.clone();
                Arc::new(Mcts::new(rules, guide, simulations, temperature, cancel)?)
            }
            PlayerKind::Perfect {} if rules == Rules::Othello => {
                bail!("Othello is too large for `perfect`; try `engine:6`")
            }
            PlayerKind::Perfect {} => Arc::new(Perfect::new(rules)),

            _ if rules != Rules::Othello => bail!("`{self}` plays Othello, not {rules}"),
            PlayerKind::Top { n } => Arc::new(SimplePlayer::Top(*n)),
            PlayerKind::Weights { name, file } => weights_player(*name, file, context)?,
            PlayerKind::Gtp { command, timeout, .. } => {
                Arc::new(GtpPlayer::new(program("gtp", command, None, *timeout, context)?))
            }
            PlayerKind::Search { .. } | PlayerKind::Engine { .. } | PlayerKind::Nboard { .. } => {
                self.searching_player(context)?.ok_or_else(|| Error::new("it does not search"))?
            }
        };
        Ok(epsilon_greedy(player, self.epsilon))
    }

    /// Builds the player as an evaluator, whose values must have the range of a final margin.
    pub fn build_evaluator(&self, context: Context) -> Result<Arc<dyn Evaluator>> {
        self.check_files(context)?;
        let Context { rules, registry, .. } = context;
        let evaluator: Option<Arc<dyn Evaluator>> = match &self.kind {
            PlayerKind::Model { file } => Some(registry.model_evaluator(file, context)?),
            _ if rules == Rules::Othello => {
                self.searching_player(context)?.map(|player| player as _)
            }
            PlayerKind::Perfect {} => Some(Arc::new(Perfect::new(rules))),
            _ => None,
        };

        evaluator.filter(|evaluator| evaluator.scale().is_some()).ok_or_else(|| {
            let cause =
                format!("`{self}` cannot say how many discs a position of {rules} is worth");
            Error::new(cause).help(
                "`engine:N`, `search:N` and `nboard:` can, as can a model of `margin` or `value`, \
                 and `perfect` in the small games",
            )
        })
    }

    /// Builds the player as the `eval` or the `prior` of a search, where its epsilon plays no part.
    fn build_guide(&self, role: GuideRole, context: Context) -> Result<Arc<dyn Evaluator>> {
        if let (Some(file), GuideRole::Eval) = (self.model_file(), role) {
            return context.registry.model_evaluator(file, context);
        }
        let player = Self { epsilon: 0.0, ..self.clone() }.build(context)?;
        player
            .into_evaluator(role)
            .map_err(|error| error.context(format!("`{self}` cannot guide a search")))
    }

    /// Builds the player if it searches Othello, and so is both a player and an evaluator.
    fn searching_player(&self, context: Context) -> Result<Option<Arc<dyn SearchingPlayer>>> {
        Ok(Some(match &self.kind {
            PlayerKind::Search { depth, exact, eval }
            | PlayerKind::Engine { depth, exact, eval } => {
                let depth = depth.unwrap_or(DEFAULT_DEPTH);
                let exact = exact.unwrap_or(DEFAULT_EXACT);
                let (eval, cancel) = (eval.as_deref(), context.progress.cancel.clone());
                if let PlayerKind::Engine { .. } = self.kind
                    && let Some(tables) = tables(eval, context).key("eval")?
                {
                    Arc::new(Engine { tables, depth, exact, cancel })
                } else {
                    let evaluator = match eval {
                        Some(eval) => eval.build_guide(GuideRole::Eval, context).key("eval")?,
                        None => Arc::new(Heuristic::default()),
                    };
                    Arc::new(AlphaBeta { depth, exact, evaluator, cancel })
                }
            }
            PlayerKind::Nboard { command, depth, dir, timeout, .. } => {
                let program = program("nboard", command, dir.clone(), *timeout, context)?;
                Arc::new(NboardPlayer::new(program, depth.unwrap_or(DEFAULT_DEPTH)))
            }
            _ => return Ok(None),
        }))
    }
}

trait SearchingPlayer: Player + Evaluator {}

impl<T: Player + Evaluator> SearchingPlayer for T {}

fn program(
    protocol: &'static str,
    command: &str,
    dir: Option<PathBuf>,
    seconds: Option<f64>,
    context: Context,
) -> Result<EngineCommand> {
    if !context.allow_exec {
        let cause = format!("this would run the program `{command}`");
        let error = Error::of(ErrorKind::NotAllowed, cause);
        return Err(error.help("if you trust it, start fliplab with --allow-exec"));
    }
    let timeout = Duration::from_secs_f64(seconds.unwrap_or(DEFAULT_TIMEOUT));
    let cancel = context.progress.cancel.clone();
    Ok(EngineCommand { protocol, command: command.to_owned(), dir, timeout, cancel })
}

/// None if `eval` cannot be compiled into tables; [`AlphaBeta`] then searches it, more slowly.
fn tables(eval: Option<&PlayerSpec>, context: Context) -> Result<Option<Arc<EvalTables>>> {
    match eval.map(PlayerSpec::model_file) {
        None => EvalTables::bundled().map(Some),
        Some(Some(file)) => context.registry.model_tables(file),
        Some(None) => Ok(None),
    }
}

fn guide(eval: Option<&PlayerSpec>, prior: Option<&PlayerSpec>, context: Context) -> Result<Guide> {
    let eval = match eval {
        Some(eval) => eval.build_guide(GuideRole::Eval, context).key("eval")?,
        None => Arc::new(Playouts::new()?),
    };
    let prior = prior.map(|prior| prior.build_guide(GuideRole::Prior, context));
    Ok(Guide { eval, prior: prior.transpose().key("prior")? })
}

fn weights_player(
    name: Option<NamedWeights>,
    file: &Option<InputFile>,
    context: Context,
) -> Result<Arc<WeightsPlayer>> {
    Ok(Arc::new(WeightsPlayer(match (file, name) {
        (Some(file), _) => SquareWeights::read(Grid::OTHELLO, file, context.progress)?,
        (_, Some(NamedWeights::Custom)) => SquareWeights::custom(),
        _ => SquareWeights::standard(),
    })))
}
