//! The program: its commands, the flags that they all take, and its exit status.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use fliplab_core::error::{Result, panic_as_error};
use fliplab_core::game::BoardText;
use fliplab_lab::lab::{Lab, thread_pool};

use super::console::Console;
use super::{
    analyse, clean, compare, confirm, convert, evaluate, export, generate, gtp, inspect, list,
    matches, new, play, rate, rows, run, serve, solve, verify,
};

/// A lab for machine learning on Othello.
#[derive(Parser)]
#[command(
    name = "fliplab",
    version,
    max_term_width = 100,
    after_help = "Example:\n  fliplab run flip-study"
)]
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
    #[arg(long, global = true, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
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
    Serve(serve::Args),
    Generate(generate::Args),
    Rows(rows::Args),
    Verify(verify::Args),
    Compare(compare::Args),
    Confirm(confirm::Args),
    Match(matches::Args),
    Rate(rate::Args),
    Play(play::Args),
    Analyse(analyse::Args),
    Solve(solve::Args),
    Gtp(gtp::Args),
    Inspect(inspect::Args),
    Convert(convert::Args),
    Evaluate(evaluate::Args),
    Export(export::Args),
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

/// Runs the command that the `arguments` name.
pub(crate) fn main(lab: Lab, arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let Cli { command, global } = Cli::parse_from(arguments.into_iter().map(as_value));
    let console = Console::new(global.json, global.quiet);

    let mut lab = lab.on_event(console.listener());
    if let Some(dir) = global.dir {
        lab = lab.in_dir(dir);
    }
    lab.allow_exec |= global.allow_exec;

    // Files are written atomically, so only engines and temporary files need cleaning up.
    let _ = ctrlc::set_handler(|| {
        fliplab_core::player::stop_engines();
        fliplab_core::disk::remove_open_temp_files();
        std::process::exit(130);
    });
    std::panic::set_hook(Box::new(|_| {}));

    let pool = thread_pool(global.threads.unwrap_or(0).into());
    let work = || panic_as_error(|| dispatch(command, &lab, &console));
    match pool.and_then(|pool| pool.install(work)) {
        Err(error) if !console.is_closed() => {
            console.error(&error.to_string());
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

/// A board whose first square is empty would pass for a flag. A blank before it prevents that.
fn as_value(argument: OsString) -> OsString {
    let is_board = |text: &&str| {
        let first_word = text.split_whitespace().next().unwrap_or_default();
        let is_flag = first_word.contains(|c: char| c.is_alphabetic() && !"xobwXOBW".contains(c));
        text.starts_with('-') && !is_flag && BoardText::resembles(text)
    };
    argument.to_str().filter(is_board).map_or(argument.clone(), |board| format!(" {board}").into())
}

fn dispatch(command: Command, lab: &Lab, console: &Console) -> Result<()> {
    match command {
        Command::Run(args) => args.run(lab, console),
        Command::Serve(args) => args.run(lab, console),
        Command::Generate(args) => args.run(lab, console),
        Command::Rows(args) => args.run(lab, console),
        Command::Verify(args) => args.run(lab, console),
        Command::Compare(args) => args.run(lab, console),
        Command::Confirm(args) => args.run(lab, console),
        Command::Match(args) => args.run(lab, console),
        Command::Rate(args) => args.run(lab, console),
        Command::Play(args) => args.run(lab, console),
        Command::Analyse(args) => args.run(lab, console),
        Command::Solve(args) => args.run(lab, console),
        Command::Gtp(args) => args.run(lab, console),
        Command::Inspect(args) => args.run(lab, console),
        Command::Convert(args) => args.run(lab, console),
        Command::Evaluate(args) => args.run(lab, console),
        Command::Export(args) => args.run(lab, console),
        Command::List(args) => args.run(lab, console),
        Command::New(args) => args.run(lab, console),
        Command::Clean(args) => args.run(lab, console),
        Command::Schema => console.print(&format!("{:#}\n", lab.schema())),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "fliplab", &mut script);
            console.print(&String::from_utf8_lossy(&script))
        }
    }
}
