//! The lab in a browser: pages and JSON over a [`Lab`](crate::Lab), on this machine only.

mod assets;
mod board;
mod experiment;
mod failure;
mod guard;
mod job;
mod layout;
mod players;
mod runs;
mod server;
mod site;
mod token;

pub(crate) use server::Server;
