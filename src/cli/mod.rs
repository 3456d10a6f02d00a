//! The command line. Each command is one file: it parses, calls the lab, and prints.

mod analyse;
mod clean;
mod compare;
mod confirm;
mod console;
mod convert;
mod evaluate;
mod export;
mod generate;
mod gtp;
mod inspect;
mod list;
mod matches;
mod new;
mod options;
mod play;
mod program;
mod rate;
mod rows;
mod run;
mod serve;
mod solve;
mod values;
mod verify;

pub(crate) use program::main;
