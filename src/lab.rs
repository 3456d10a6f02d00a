//! The public face of a lab. The work is done in `fliplab_lab`, which cannot hold [`Lab::main`]
//! because it knows no command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use fliplab_lab::lab as inner;
use fliplab_learn::model::ModelKind;

use crate::experiments::BUNDLED;
use crate::web::Server;
use crate::{
    Analysis, AnalysisRequest, Board, Cancel, Dataset, Estimator, Event, Feature, ForeignLearner,
    Game, GameFiles, Games, Learner, Model, Move, PastRun, Player, RatingRequest, Ratings, Request,
    Result, Results, Session, SessionOptions, Solutions, Standings, Tensor, Tournament, View, cli,
};

/// The features, learners and players that configs can name, and the folder that results go to.
///
/// Everything starts here; the [guide](crate) shows how. Long work runs on rayon's current
/// thread pool. A clone is cheap, and may have its own folder, listener and [`Cancel`].
#[derive(Clone)]
pub struct Lab(inner::Lab);

impl Default for Lab {
    fn default() -> Self {
        Self::new()
    }
}

impl Lab {
    /// A lab with everything built in, which works in the current folder and reports no progress.
    pub fn new() -> Self {
        let mut lab = inner::Lab::default();
        lab.registry.experiments = BUNDLED;
        Self(lab)
    }

    /// Puts `datasets` and `reports` in this folder.
    #[must_use]
    pub fn in_dir(self, dir: impl Into<PathBuf>) -> Self {
        Self(self.0.in_dir(dir))
    }

    /// Adds a feature, replacing any of the same name.
    #[must_use]
    pub fn with_feature(mut self, feature: Feature) -> Self {
        self.0.registry.catalog.add(feature);
        self
    }

    /// Adds a kind of model, replacing any of the same name.
    #[must_use]
    pub fn with_learner<L: Learner>(mut self) -> Self {
        self.0.registry.add_kind(ModelKind::of_learner::<L>());
        self
    }

    /// Adds a kind of model that is defined at run time. `about` is its line in `fliplab list`.
    #[must_use]
    pub fn with_estimator(mut self, name: &str, about: &str, estimator: impl Estimator) -> Self {
        self.0.registry.add_kind(ModelKind::of_estimator(name, about, estimator));
        self
    }

    /// Adds a learner written in another language, which takes its rows in batches.
    #[must_use]
    #[doc(hidden)]
    pub fn with_foreign(mut self, name: &str, about: &str, learner: impl ForeignLearner) -> Self {
        self.0.registry.add_kind(ModelKind::of_foreign(name, about, learner));
        self
    }

    /// Adds a player, which configs and matches can then name like any other. A built-in player's
    /// name keeps its meaning.
    ///
    /// `best_moves` gets a position and the moves to choose among, and returns the best of them.
    /// The lab breaks ties by the seed, so the function must be deterministic.
    ///
    /// `identity` represents the player in the hashes of datasets, fits and matches. These are
    /// reused only under the same identity, so it must change whenever the player's moves do.
    #[must_use]
    pub fn with_player(
        self,
        name: &str,
        identity: &str,
        best_moves: impl Fn(&Board, &[Move]) -> Result<Vec<Move>> + Send + Sync + 'static,
    ) -> Self {
        Self(self.0.with_player(name, identity, best_moves))
    }

    /// Adds an existing [`Player`], such as a [model's](crate::Model::player), in the way of
    /// [`with_player`](Self::with_player).
    #[must_use]
    pub fn with_named_player(self, name: &str, identity: &str, player: Player) -> Self {
        Self(self.0.with_named_player(name, identity, player))
    }

    /// Adds a policy and value network, in the way of [`with_player`](Self::with_player). Alone it
    /// plays its likeliest legal move, and `mcts:64,eval=NAME` searches with it.
    ///
    /// `predict` gets N × 3 × 8 × 8 numbers: the mover's discs, the opponent's and the legal moves.
    /// It returns N × 64 logits, and N values from -1 to 1 for the side to move.
    #[must_use]
    pub fn with_network(
        self,
        name: &str,
        identity: &str,
        predict: impl Fn(Tensor) -> Result<(Tensor, Tensor)> + Send + Sync + 'static,
    ) -> Self {
        Self(self.0.with_network(name, identity, predict))
    }

    /// The lab behind this one, for the Python package.
    #[doc(hidden)]
    pub fn inner(&self) -> &inner::Lab {
        &self.0
    }

    /// Gives a `player`, as that is written, another name.
    #[doc(hidden)]
    pub fn with_alias(self, name: &str, identity: &str, player: &str) -> Result<Self> {
        self.0.with_alias(name, identity, player).map(Self)
    }

    /// Lets configs, model files and matches start the programs that they name as players.
    #[must_use]
    pub fn allow_exec(mut self) -> Self {
        self.0.allow_exec = true;
        self
    }

    /// Calls `listener`, from any thread, as the work goes on.
    #[must_use]
    pub fn on_event(self, listener: impl Fn(Event) + Send + Sync + 'static) -> Self {
        Self(self.0.on_event(listener))
    }

    /// Stops whatever this lab is doing once `cancel` is triggered.
    #[must_use]
    pub fn with_cancel(self, cancel: Cancel) -> Self {
        Self(self.0.with_cancel(cancel))
    }

    /// Runs an experiment on rayon's current thread pool, and writes its report.
    ///
    /// A fit that fails while others succeed is no error: it is listed in [`Results::failures`].
    pub fn run(&self, request: &Request) -> Result<Results> {
        self.0.run(request)
    }

    /// Makes or reads the rows of a request, without fitting anything. The request must expand to
    /// one experiment with one seed, and have no sparse feature.
    pub fn dataset(&self, request: &Request) -> Result<Dataset> {
        self.0.dataset(request)
    }

    /// Opens a model file, such as an [`Entry::model_file`](crate::Entry::model_file). A relative
    /// path is looked for in the lab's folder, and then in the current one.
    pub fn model(&self, file: impl AsRef<Path>) -> Result<Model> {
        self.0.model(file)
    }

    /// The reports in the lab's folder, oldest first. One that cannot be read gets a warning.
    pub fn past_runs(&self) -> Result<Vec<PastRun>> {
        self.0.past_runs()
    }

    /// The results of a report, given its path, a path within the lab's folder, or its name. The
    /// name of a config stands for its latest report.
    pub fn open_run(&self, report: impl AsRef<Path>) -> Result<Results> {
        self.0.open_run(report)
    }

    /// Builds a player from a text such as `search:4`, or from the path of a model file.
    pub fn player(&self, game: Game, player: &str) -> Result<Player> {
        self.0.player(game, player)
    }

    /// Plays a match, or a round robin.
    pub fn tournament(&self, tournament: &Tournament) -> Result<Standings> {
        self.0.tournament(tournament)
    }

    /// Rates players of Othello on a fixed scale.
    pub fn rate(&self, request: &RatingRequest) -> Result<Ratings> {
        self.0.rate(request)
    }

    /// Sets up a game for a person to play.
    pub fn session(&self, options: &SessionOptions) -> Result<Session> {
        self.0.session(options)
    }

    /// Plays the `[games]` of a request, which must expand to one experiment with one seed. The
    /// games equal those of its dataset, but nothing is stored.
    pub fn selfplay(&self, request: &Request) -> Result<Games> {
        self.0.selfplay(request, false)
    }

    /// Reads and checks games of Othello.
    pub fn read_games(&self, input: &GameFiles) -> Result<Games> {
        self.0.read_games(input)
    }

    /// The [squares](crate::Board::squares) after each move. `moves` is laid out like
    /// [`Games::moves`], with `width` numbers for each game. Past a game's end all squares are 0.
    pub fn boards(&self, game: Game, moves: &[i8], width: usize, view: View) -> Result<Vec<i8>> {
        self.0.boards(game, moves, width, view)
    }

    /// Gives every move of some games or positions a value.
    pub fn analyse(&self, request: &AnalysisRequest) -> Result<Analysis> {
        self.0.analyse(request)
    }

    /// Solves positions, or the ends of games. Skips any with more than `up_to` empty squares.
    pub fn solve(&self, input: &GameFiles, up_to: Option<usize>) -> Result<Solutions> {
        self.0.solve(input, up_to)
    }

    /// Does what `fliplab serve` does, until the lab is cancelled. `greet` gets the text to print.
    #[doc(hidden)]
    pub fn serve(
        &self,
        port: Option<u16>,
        open: bool,
        greet: impl FnOnce(String) -> Result<()>,
    ) -> Result<()> {
        let server = Server::bind(&self.0, port)?;
        greet(server.greeting())?;
        if open {
            server.open(&self.0);
        }
        server.run()
    }

    /// Runs the whole `fliplab` command line, with this lab's features, learners and players.
    /// Unlike the rest of the library it prints, and it takes over Ctrl-C and the panic hook.
    pub fn main(self) -> ExitCode {
        // The shells of Windows leave patterns such as `reports/*` to the program.
        self.main_with(wild::args_os())
    }

    /// Like [`main`](Self::main), with these `arguments`. The first is the program's name.
    pub fn main_with(self, arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
        cli::main(self.0, arguments)
    }
}
