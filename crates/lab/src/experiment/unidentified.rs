//! A program's learners, features and players that have no identity. Nothing tells whether one is
//! what it was, so all that it has a part in is made in a folder of this run's own, and not kept.

use std::path::Path;

use fliplab_core::error::Result;
use fliplab_core::feature::Encoder;
use fliplab_core::inputs::{self, Input, Inputs};
use tempfile::TempDir;

pub(super) struct Unidentified {
    names: Vec<String>,
    /// None where there are no names.
    scratch: Option<TempDir>,
}

impl Unidentified {
    pub(super) fn new(names: &[String]) -> Result<Self> {
        let scratch = (!names.is_empty()).then(|| TempDir::with_prefix("fliplab-")).transpose()?;
        Ok(Self { names: names.to_vec(), scratch })
    }

    /// That folder, if one of them has a part in the work.
    pub(super) fn scratch(&self, has_part: bool) -> Option<&Path> {
        self.scratch.as_ref().filter(|_| has_part).map(TempDir::path)
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.names.iter().any(|known| known == name)
    }

    pub(super) fn is_feature_of(&self, encoder: &Encoder) -> bool {
        encoder.added.iter().any(|feature| self.has(feature))
    }

    pub(super) fn plays_in(&self, settings: &(impl Inputs + Clone)) -> bool {
        let mut plays = false;
        // Looking cannot fail.
        let _ = inputs::each(&mut settings.clone(), &mut |input, _| {
            plays |= matches!(input, Input::Player { name, .. } if self.has(name));
            Ok(())
        });
        plays
    }
}
