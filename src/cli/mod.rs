//! The command line. Each command is one file: it parses, calls the library, and prints.

mod board;
mod clean;
mod compare;
mod console;
mod convert;
mod evaluate;
mod generate;
mod gtp;
mod inspect;
mod list;
mod matches;
mod new;
mod options;
mod play;
mod run;
mod verify;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use self::console::Console;
use crate::error::{Error, Result, caught};
use crate::experiment::{self, Workspace};

/// A lab for machine learning on Othello.
#[derive(Parser)]
#[command(name = "fliplab", version, max_term_width = 100, after_help = "Example:\n  fliplab run flip-study")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten, next_help_heading = "Options of every command")]
    global: Global,
}

#[derive(clap::Args)]
struct Global {
    /// Print the result alone, as JSON
    #[arg(long, global = true)]
    json: bool,
    /// Use this many threads [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Show no progress and no warnings
    #[arg(long, short, global = true)]
    quiet: bool,
    /// Put datasets/ and reports/ in this folder [default: .]
    #[arg(long, global = true)]
    dir: Option<PathBuf>,
    /// Let a config or a model file start the engines that it names
    #[arg(long, global = true)]
    allow_exec: bool,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Args),
    Generate(generate::Args),
    Verify(verify::Args),
    Compare(compare::Args),
    Match(matches::Args),
    Play(play::Args),
    Gtp(gtp::Args),
    Inspect(inspect::Args),
    Convert(convert::Args),
    Evaluate(evaluate::Args),
    List(list::Args),
    New(new::Args),
    Clean(clean::Args),
    /// Print the JSON schema of a config
    #[command(after_help = "Example:\n  fliplab schema > fliplab.schema.json")]
    Schema,
    /// Print a script that completes commands in a shell
    #[command(after_help = "Example:\n  source <(fliplab completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

pub(crate) fn main(mut workspace: Workspace) -> ExitCode {
    let Cli { command, global } = Cli::parse();
    let console = Console::new(global.json, global.quiet);
    workspace.dir = global.dir.unwrap_or(workspace.dir);
    workspace.allow_exec |= global.allow_exec;
    workspace.progress.listener = Some(console.listener());
    // Files are whole or absent at any moment, so only engines need stopping.
    let _ = ctrlc::set_handler(|| {
        crate::player::stop_engines();
        std::process::exit(130);
    });
    std::panic::set_hook(Box::new(|_| {}));
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(global.threads.unwrap_or(0).into()).stack_size(16 << 20).build();
    let work = || {
        caught(|| dispatch(command, &workspace, &console))
            .unwrap_or_else(|why| Err(Error::new(format!("this is a bug in fliplab: {why}"))))
    };
    match pool.map_err(Error::new).and_then(|pool| pool.install(work)) {
        Err(error) if !console.is_closed() => {
            console.error(&error.to_string());
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

fn dispatch(command: Command, workspace: &Workspace, console: &Console) -> Result<()> {
    match command {
        Command::Run(args) => args.run(workspace, console),
        Command::Generate(args) => args.run(workspace, console),
        Command::Verify(args) => args.run(workspace, console),
        Command::Compare(args) => args.run(workspace, console),
        Command::Match(args) => args.run(workspace, console),
        Command::Play(args) => args.run(workspace, console),
        Command::Gtp(args) => args.run(workspace, console),
        Command::Inspect(args) => args.run(workspace, console),
        Command::Convert(args) => args.run(workspace, console),
        Command::Evaluate(args) => args.run(workspace, console),
        Command::List(args) => args.run(workspace, console),
        Command::New(args) => args.run(workspace, console),
        Command::Clean(args) => args.run(workspace, console),
        Command::Schema => console.print(&format!("{:#}\n", experiment::schema(&workspace.registry))),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "fliplab", &mut script);
            console.print(&String::from_utf8_lossy(&script))
        }
    }
}
