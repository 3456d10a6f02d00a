//! The lab in a browser: pages and JSON over a [`Lab`](crate::Lab), on this machine only.

mod assets;
mod board;
mod comparison;
mod editor;
mod experiment;
mod failure;
mod guard;
mod history;
mod job;
mod layout;
mod offer;
mod players;
mod report;
mod server;
mod site;
mod token;

pub(crate) use server::Server;
