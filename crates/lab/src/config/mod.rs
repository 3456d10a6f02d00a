//! From a config's text and the command line to typed settings, and from an error back to its line.

mod edit;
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
mod syntax;

pub use edit::{Addition, ConfigDocument};
pub(crate) use expand::expand;
pub(crate) use keys::{Config, Headline, PlaySpec, Published, RoundsSpec, TuningGoal, TuningSpec};
pub use registry::Registry;
pub use request::Request;
pub(crate) use resolve::Settings;
pub use schema::schema;
pub use source::STARTER;
pub(crate) use study::{Study, SweepPoint};
pub(crate) use sweep::CURVE_KEY;
