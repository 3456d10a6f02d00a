//! Completes a config: every default filled in, and every path absolute and known to exist.

use std::path::{Path, PathBuf};

use super::config::Config;
use crate::error::{Error, Result, ResultExt, bail};
use crate::feature::Label;
use crate::game::Rules;
use crate::learn::Registry;
use crate::typed::typed;
use crate::{dataset, disk};

/// `anchor` says what a path is relative to.
pub(super) fn resolve(mut config: Config, registry: &Registry, anchor: &dyn Fn(&str) -> PathBuf) -> Result<Config> {
    for (name, settings) in &mut config.models {
        *settings = registry.spec(name, settings).key(name).key("models")?.settings();
    }
    config.split.check().key("split")?;
    match (&mut config.games, &config.table) {
        (Some(_), Some(_)) => {
            return Err(Error::new("an experiment has `[games]` or a `[table]`, not both").key("table"));
        }
        (None, None) => {
            return Err(Error::new("the experiment has neither `[games]` nor a `[table]`")
                .help("`fliplab new NAME` writes a config to start from"));
        }
        (None, Some(_)) if config.rows.label.is_empty() => {
            return Err(Error::new("`rows.label` must name a column of the table").key("rows"));
        }
        (None, Some(table)) => table.check().key("table")?,
        (Some(games), None) => {
            games.settle().key("games")?;
            if config.rows.label.is_empty() {
                config.rows.label =
                    if games.rules()? == Rules::Othello { Label::Rank } else { Label::Move }.name().into();
            }
        }
    }
    locate_files(&config, anchor)
}

fn locate_files(config: &Config, anchor: &dyn Fn(&str) -> PathBuf) -> Result<Config> {
    let mut absolute = |path: &str| {
        if path == "-" || path.is_empty() {
            bail!("a config needs a file here, whose content it can hash");
        }
        let path = std::path::absolute(anchor(path))?;
        Ok(path.canonicalize().unwrap_or(path).to_string_lossy().into_owned())
    };
    let mut settings = disk::json(config);
    crate::paths::rewrite(&mut settings, &mut absolute)?;
    let mut config: Config = typed(&settings)?;
    config.split.test_files = dataset::expand(&config.split.test_files).key("test_files").key("split")?;
    let files = config.games.as_ref().map_or(&[][..], |games| &games.files);
    if files.is_empty() && !config.split.test_files.is_empty() {
        return Err(Error::new("`test_files` needs `games.files` to train on").under(["split", "test_files"]));
    }
    if let Some(games) = config.games.as_mut().filter(|games| !games.files.is_empty()) {
        let held_out: Vec<PathBuf> =
            config.split.test_files.iter().filter_map(|file| file.canonicalize().ok()).collect();
        games.files = dataset::expand(&games.files).key("files").key("games")?;
        games.files.retain(|file| !file.canonicalize().is_ok_and(|file| held_out.contains(&file)));
        if games.files.is_empty() {
            let error = Error::new("every file is held out, so the training set is empty");
            return Err(error.under(["split", "test_files"]));
        }
    }
    crate::paths::rewrite(&mut disk::json(&config), &mut |path| {
        if Path::new(path).exists() { Ok(String::new()) } else { Err(Error::no_file(Path::new(path))) }
    })?;
    Ok(config)
}
