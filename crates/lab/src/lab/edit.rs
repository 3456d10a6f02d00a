//! Adds to a config in an editor, but only where the result can run and uses it.

use fliplab_core::error::{Error, Result, bail};
use indexmap::IndexMap;

use super::state::Lab;
use crate::config::{Addition, ConfigDocument, Request};
use crate::experiment::{Experiment, Plan};

/// A config after an addition. A config without variants is one variant, named `None`.
pub struct Edited {
    pub text: String,
    /// The variants that got the addition. Those that already had it are in neither list.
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

        // An invalid config is no error here, because the addition may be what it lacks.
        let before = self.plan_of(&document, None).map(|plan| usage(&plan, addition));
        let before = before.unwrap_or_default();
        let check = |changed: &ConfigDocument, variant: Option<&str>| {
            self.ensure_used(&self.plan_of(changed, variant)?, addition, &before)
        };

        let all = chosen.len();
        chosen.retain(|variant| before.get(variant).is_none_or(|usage| !usage.is_everywhere()));
        let is_changed = to_all.text() != document.text();
        if chosen.len() == all && is_changed && check(&to_all, variant).is_ok() {
            return Ok(Edited { text: to_all.text(), gained: chosen, refused: Vec::new() });
        }

        let (mut gained, mut refused) = (Vec::new(), Vec::new());
        for variant in chosen {
            let mut changed = document.clone();
            changed.add(variant.as_deref(), addition);
            match check(&changed, variant.as_deref()) {
                Ok(()) if changed.text() == document.text() => {}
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

    fn ensure_used(&self, plan: &Plan, addition: &Addition, before: &Usages) -> Result<()> {
        for (variant, usage) in usage(plan, addition) {
            if !usage.is_everywhere() {
                bail!("another key of the config would override it");
            }
            if before.get(&variant).is_some_and(|old| old.experiments > usage.experiments) {
                bail!("two lists of the sweep would become the same");
            }
        }

        let variants = plan.experiments.chunk_by(|a, b| a.point.variant == b.point.variant);
        let mut firsts = variants.map(|experiments| &experiments[0]);
        match addition {
            Addition::Model(_) => Ok(()),
            Addition::Feature(_) => firsts.try_for_each(|first| self.ensure_features(first)),
            Addition::Player(_) => {
                let players =
                    firsts.map(|first| first.ensure_a_model_plays(&self.registry.catalog));
                let any = players.reduce(Result::or).unwrap_or(Ok(()));
                any.map_err(|why| why.context("no model can play"))
            }
        }
    }

    /// Checks what a run would find out only from its data.
    fn ensure_features(&self, experiment: &Experiment) -> Result<()> {
        if experiment.config().table.is_some() {
            experiment.load(self.environment(), false)?;
        }
        if experiment.reads_tags_of_self_play() {
            bail!("only games from files have tags");
        }
        Ok(())
    }
}

/// How many experiments a variant has, and how many of them use an addition.
#[derive(Default)]
struct Usage {
    experiments: usize,
    users: usize,
}

type Usages = IndexMap<Option<String>, Usage>;

impl Usage {
    fn is_everywhere(&self) -> bool {
        self.users == self.experiments
    }
}

fn usage(plan: &Plan, addition: &Addition) -> Usages {
    let mut usages = Usages::new();
    for experiment in &plan.experiments {
        let usage = usages.entry(experiment.point.variant.clone()).or_default();
        usage.experiments += 1;
        usage.users += usize::from(addition.is_in(experiment.config()));
    }
    usages
}
