//! A program's learners, features and players that have no identity. A change to one cannot be
//! detected, so all work that involves it goes to a scratch folder, which lasts for one run.

use std::path::Path;

use fliplab_core::error::Result;
use fliplab_core::feature::Encoder;
use fliplab_core::inputs::{self, Input, Inputs};
use tempfile::TempDir;

pub(super) struct Unidentified {
    names: Vec<String>,
    /// `None` if there are no names.
    scratch: Option<TempDir>,
}

impl Unidentified {
    pub(super) fn new(names: &[String]) -> Result<Self> {
        let scratch = (!names.is_empty()).then(|| TempDir::with_prefix("fliplab-")).transpose()?;
        Ok(Self { names: names.to_vec(), scratch })
    }

    /// The scratch folder, if it `is_needed` because the work involves one of the names.
    pub(super) fn scratch(&self, is_needed: bool) -> Option<&Path> {
        self.scratch.as_ref().filter(|_| is_needed).map(TempDir::path)
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.names.iter().any(|known| known == name)
    }

    pub(super) fn is_feature_of(&self, encoder: &Encoder) -> bool {
        encoder.custom_features.iter().any(|feature| self.has(feature))
    }

    pub(super) fn plays_in(&self, settings: &(impl Inputs + Clone)) -> bool {
        let mut plays = false;
        // The callback never fails.
        let _ = inputs::each(&mut settings.clone(), &mut |input, _| {
            plays |= matches!(input, Input::Player { name, .. } if self.has(name));
            Ok(())
        });
        plays
    }
}
