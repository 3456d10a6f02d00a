//! Adds to a config in an editor, without ever breaking one that works.

use fliplab_core::error::{Error, Result, bail};
use indexmap::IndexMap;

use super::state::Lab;
use crate::config::{Addition, ConfigDocument, Request};
use crate::experiment::Plan;

/// A config after an addition. A config without variants is one variant, named `None`.
pub struct Edited {
    pub text: String,
    /// The variants that have gained it. If there is none, it was there already.
    pub gained: Vec<Option<String>>,
    /// The variants that cannot use it, and are left as they were.
    pub refused: Vec<(Option<String>, Error)>,
}

impl Lab {
    /// Adds something to one variant of a config's `text`, or else to all that can use it.
    pub fn add_to_config(
        &self,
        text: &str,
        addition: &Addition,
        variant: Option<&str>,
    ) -> Result<Edited> {
        let mut document = ConfigDocument::parse(text)?;
        let mut chosen = Vec::from_iter(document.variants().into_iter().map(Some));
        match variant {
            Some(name) if !chosen.iter().flatten().any(|known| known == name) => {
                return Err(Error::unknown("variant", name, chosen.iter().flatten()));
            }
            Some(name) => chosen = vec![Some(name.to_owned())],
            None if chosen.is_empty() => chosen.push(None),
            None => {}
        }

        let mut to_all = document.clone();
        match variant {
            Some(_) => to_all.add(variant, addition),
            None => to_all.add_everywhere(addition),
        }

        // A config that does not plan yet may need this very addition, or several.
        let Ok(before) = self.plan_of(&document, None).map(|plan| uses(&plan, addition)) else {
            chosen.retain(|_| to_all.text() != document.text());
            return Ok(Edited { text: to_all.text(), gained: chosen, refused: Vec::new() });
        };

        let all = chosen.len();
        chosen.retain(|variant| before.get(variant) != Some(&true));
        if chosen.len() == all && self.ensure_used(&to_all, addition, variant).is_ok() {
            return Ok(Edited { text: to_all.text(), gained: chosen, refused: Vec::new() });
        }

        let (mut gained, mut refused) = (Vec::new(), Vec::new());
        for variant in chosen {
            let mut changed = document.clone();
            changed.add(variant.as_deref(), addition);
            match self.ensure_used(&changed, addition, variant.as_deref()) {
                Ok(()) => {
                    document = changed;
                    gained.push(variant);
                }
                Err(error) => refused.push((variant, error)),
            }
        }
        let text = if gained.is_empty() { text.to_owned() } else { document.text() };
        Ok(Edited { text, gained, refused })
    }

    /// The plan of one variant, or of all.
    fn plan_of(&self, document: &ConfigDocument, variant: Option<&str>) -> Result<Plan> {
        let request = Request::from_toml("the config", document.text());
        self.plan(&variant.into_iter().fold(request, Request::only))
    }

    fn ensure_used(
        &self,
        document: &ConfigDocument,
        addition: &Addition,
        variant: Option<&str>,
    ) -> Result<()> {
        let plan = self.plan_of(document, variant)?;
        if !uses(&plan, addition).values().all(|&is_used| is_used) {
            bail!("another key of the config would override it");
        }

        // Only a table itself can tell whether it has a feature's columns.
        let variants = plan.experiments.chunk_by(|a, b| a.point.variant == b.point.variant);
        for experiment in variants.map(|experiments| &experiments[0]) {
            if matches!(addition, Addition::Feature(_)) && experiment.config().table.is_some() {
                experiment.load(self.environment(), false)?;
            }
        }
        Ok(())
    }
}

/// For each variant, whether every point of its sweep uses the `addition`.
fn uses(plan: &Plan, addition: &Addition) -> IndexMap<Option<String>, bool> {
    let mut uses = IndexMap::new();
    for experiment in &plan.experiments {
        let variant = experiment.point.variant.clone();
        *uses.entry(variant).or_insert(true) &= addition.is_in(experiment.config());
    }
    uses
}
