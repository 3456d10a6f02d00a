//! From a config's text and the command line to typed settings, and from an error back to its line.

mod expand;
mod ignored;
mod input_hashes;
mod keys;
mod layered;
mod overrides;
mod published;
mod registry;
mod request;
mod rerun;
mod resolve;
mod schema;
mod source;
mod study;
mod sweep;

pub(crate) use expand::expand;
pub(crate) use keys::{Config, PlaySpec, Published, RoundsSpec, TuningGoal, TuningSpec};
pub(crate) use registry::Registry;
pub use request::Request;
pub(crate) use resolve::Settings;
pub(crate) use schema::schema;
pub(crate) use source::STARTER;
pub(crate) use study::{Study, SweepPoint};
pub(crate) use sweep::CURVE;
