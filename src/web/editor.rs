//! What the editor asks of the lab: a config to start from, a check, an addition, and a run.

use axum::Json;
use axum::extract::{Query, State};
use fliplab_core::error::{Error, Result, quoted};
use fliplab_core::text;
use fliplab_lab::config::{Addition, ConfigDocument, Request, STARTER};
use fliplab_lab::lab::{Edited, Lab};
use serde::{Deserialize, Serialize};

use super::failure::{Failure, JsonResult};
use super::job::JobSpec;
use super::site::Shared;

/// A config in the editor.
#[derive(Serialize, Deserialize)]
pub(super) struct Draft {
    name: String,
    text: String,
}

impl Draft {
    fn request(&self) -> Result<Request> {
        if self.name.trim().is_empty() {
            return Err(Error::new("the experiment needs a name"));
        }
        Ok(Request::from_toml(self.name.trim(), &self.text))
    }

    /// A past run's config. Its `name` is taken out, because the editor has a field for that.
    fn of_run(lab: &Lab, run: &str) -> Result<Self> {
        let text = text::read_small(&lab.report_file(run, "config.toml")?)?;
        let mut document = ConfigDocument::parse(&text)?;
        document.remove_name();
        Ok(Self { name: lab.open_report(run)?.name, text: document.text() })
    }
}

/// A past run, a bundled config, or else the starter.
#[derive(Deserialize)]
pub(super) struct ConfigQuery {
    run: Option<String>,
    from: Option<String>,
}

pub(super) async fn config(
    State(site): Shared,
    Query(origin): Query<ConfigQuery>,
) -> JsonResult<Draft> {
    let draft = site.blocking(|site| match origin {
        ConfigQuery { run: Some(run), .. } => Draft::of_run(&site.lab, &run),
        ConfigQuery { from: Some(name), .. } if name != "starter" => {
            Ok(Draft { text: site.lab.registry.experiment(&name)?.into(), name })
        }
        _ => Ok(Draft { name: "my-idea".into(), text: STARTER.into() }),
    });
    draft.await.map(Json)
}

/// An invalid config is normal while someone types, so it is a result and not a failed request.
#[derive(Serialize)]
pub(super) struct Check {
    /// `None` if the text is not TOML.
    variants: Option<Vec<String>>,
    #[serde(flatten)]
    verdict: PlanCheck,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum PlanCheck {
    Fits { all: usize, cached: usize, name: String, plan: String },
    Failure(Failure),
}

pub(super) async fn check(State(site): Shared, Json(draft): Json<Draft>) -> JsonResult<Check> {
    let checked = site.throttled(move |site| {
        let verdict = match draft.request().and_then(|request| site.lab.plan(&request)) {
            Err(error) => PlanCheck::Failure(error.into()),
            Ok(plan) => {
                let fits = site.lab.dry_run(&plan, None);
                let cached = fits.iter().filter(|fit| fit.cached).count();
                PlanCheck::Fits {
                    all: fits.len(),
                    cached,
                    name: plan.name().into(),
                    plan: plan.id(),
                }
            }
        };
        let variants = ConfigDocument::parse(&draft.text).ok().map(|it| it.variants());
        Ok(Check { variants, verdict })
    });
    checked.await.map(Json)
}

#[derive(Deserialize)]
pub(super) struct AddRequest {
    text: String,
    addition: Addition,
    /// `None` for all of them.
    variant: Option<String>,
}

#[derive(Serialize)]
pub(super) struct AddResponse {
    text: String,
    message: String,
}

pub(super) async fn add(
    State(site): Shared,
    Json(click): Json<AddRequest>,
) -> JsonResult<AddResponse> {
    let clicked = site.throttled(move |site| {
        let AddRequest { text, addition, variant } = click;
        let name = addition.name();
        Ok(match site.lab.add_to_config(&text, &addition, variant.as_deref()) {
            Ok(edited) => AddResponse { message: describe(&edited, name), text: edited.text },
            Err(why) => AddResponse { message: not_added(name, why.cause()), text },
        })
    });
    clicked.await.map(Json)
}

fn describe(Edited { gained, refused, .. }: &Edited, name: &str) -> String {
    let to = |variants: Vec<&String>| match &variants[..] {
        [] => String::new(),
        [one] => format!(" to the variant `{one}`"),
        many => format!(" to the variants {}", quoted(many)),
    };
    let gainers = to(gained.iter().flatten().collect());
    let refusers = to(refused.iter().filter_map(|(variant, _)| variant.as_ref()).collect());

    match (gained.is_empty(), refused.first().map(|(_, why)| why.cause())) {
        (true, None) => format!("`{name}` is already there."),
        (true, Some(why)) => not_added(name, why),
        (false, None) => format!("Added `{name}`{gainers}."),
        (false, Some(why)) => format!("Added `{name}`{gainers}, but not{refusers}: {why}."),
    }
}

fn not_added(name: &str, why: &str) -> String {
    format!("`{name}` was not added: {why}.")
}

pub(super) async fn run(State(site): Shared, Json(draft): Json<Draft>) -> JsonResult<()> {
    let request = draft.request()?;
    site.jobs.start(&site.lab, request.experiment.clone(), JobSpec::Run(request)).map(Json)
}
