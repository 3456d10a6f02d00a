//! Finds and reads files of games, whether they are game records or fliplab's datasets.

use std::path::{Path, PathBuf};

use fliplab_core::error::{Error, Result, ResultExt};
use fliplab_core::game::Rules;
use fliplab_core::progress::Progress;
use fliplab_core::record::{Format, GameReader, GameRecord, RawGame, TaggedGame, read_transcripts};
use fliplab_core::text::LineReader;
use fliplab_core::{disk, memory};
use polars::prelude::DataFrame;

use super::manifest::{GameOrigin, Manifest};
use super::parquet::{self, ParquetFile};
use super::part::{self, GAMES_PER_PART};
use super::stored::Dataset;

/// Extensions of files that often lie beside games but hold none. JSON is judged by its content.
const COMPANIONS: [&str; 6] = ["jou", "trn", "md", "toml", "zip", "html"];

/// The number of games is estimated from the first bytes of a few files.
const SAMPLED_FILES: usize = 8;
const SAMPLED_BYTES: u64 = 1 << 16;

/// The memory that one game takes while it is collected and scored.
const COLLECTED_GAME_BYTES: f64 = 320.0;

/// The files that paths, folders and globs stand for, each once, in order.
pub fn expand_paths(patterns: &[impl AsRef<Path>]) -> Result<Vec<PathBuf>> {
    let mut files = indexmap::IndexSet::new();
    for (index, pattern) in patterns.iter().enumerate() {
        files.extend(matches(pattern.as_ref()).key(index)?);
    }
    Ok(files.into_iter().collect())
}

fn matches(pattern: &Path) -> Result<Vec<PathBuf>> {
    let found = if pattern.exists() || pattern == Path::new("-") {
        vec![pattern.to_owned()]
    } else {
        let options = glob::MatchOptions {
            case_sensitive: false,
            require_literal_separator: true,
            require_literal_leading_dot: true,
        };
        // Folders that exist are taken literally, even if their names contain wildcards.
        let base = pattern.ancestors().find(|folder| folder.is_dir()).unwrap_or(Path::new(""));
        let escaped = Path::new(&glob::Pattern::escape(&base.to_string_lossy()))
            .join(pattern.strip_prefix(base).unwrap_or(pattern));
        glob::glob_with(&escaped.to_string_lossy(), options)
            .map_err(Error::new)
            .cannot("search", pattern)?
            .flatten()
            .collect()
    };

    let files = contents_of_all(found)?;
    if files.is_empty() {
        return Err(Error::no_file(pattern));
    }
    Ok(files)
}

fn contents_of_all(paths: impl IntoIterator<Item = PathBuf>) -> Result<Vec<PathBuf>> {
    Ok(paths.into_iter().map(|path| contents(&path)).collect::<Result<Vec<_>>>()?.concat())
}

/// A file itself, the parts of a dataset's games, or the files of games within a folder.
fn contents(path: &Path) -> Result<Vec<PathBuf>> {
    let folder = if path.ends_with(Manifest::FILE) { path.parent().unwrap_or(path) } else { path };
    if folder.join(Manifest::FILE).is_file() {
        let manifest = Manifest::read(&folder.join(Manifest::FILE))?;
        if manifest.settings.rows.is_some() {
            return contents(&folder.join(".."));
        }
        return Ok(manifest.files(folder));
    }

    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let wanted = |path: &PathBuf| {
        let name = disk::name_of(path).to_lowercase();
        let is_companion = COMPANIONS.iter().any(|ending| name.ends_with(&format!(".{ending}")))
            || name.ends_with(".json") && GameReader::is_unknown_format(path);
        let is_ignored = [".", "readme", "licen"].iter().any(|start| name.starts_with(start));
        !(is_companion || is_ignored || path.is_dir() && path.is_symlink())
    };

    contents_of_all(disk::entries(path).into_iter().filter(wanted))
}

/// The games in one part of a dataset.
fn read_part(file: &Path, rules: Rules) -> Result<Vec<GameRecord>> {
    let manifest =
        file.parent().and_then(Path::parent).and_then(|folder| Manifest::read(folder).ok());
    if let Some(held) = manifest.and_then(|manifest| manifest.settings.games.rules().ok())
        && held != rules
    {
        return Err(Error::new(format!("this dataset holds games of {held}, not of {rules}"))
            .at(file.display()));
    }
    part::games(&ParquetFile::open(file)?.read()?, rules).in_file(file)
}

/// A sample of Othello games from the beginnings of `files`, and an estimate of the total count.
pub(super) fn sample_files(files: &[impl AsRef<Path>]) -> (Vec<GameRecord>, f64) {
    let size = |file: &Path| file.metadata().map_or(0, |metadata| metadata.len());
    let (mut games, mut read) = (Vec::new(), 0);
    let step = files.len().div_ceil(SAMPLED_FILES).max(1);
    for file in files.iter().map(AsRef::as_ref).step_by(step) {
        if parquet::is_parquet(file) {
            games.extend(read_part(file, Rules::Othello).unwrap_or_default());
            read += size(file);
        } else if file.is_file() {
            games.extend(GameReader::sample(file, SAMPLED_BYTES));
            read += size(file).min(SAMPLED_BYTES);
        }
    }

    let all: u64 = files.iter().map(|file| size(file.as_ref())).sum();
    let count = games.len() as f64 * all as f64 / read.max(1) as f64;
    (games, count)
}

/// All games of `files`, of any rules.
pub fn collect_games(
    reader: &mut GameReader,
    files: &[PathBuf],
    rules: Rules,
) -> Result<Vec<GameRecord>> {
    let mut games = Vec::new();
    if rules == Rules::Othello {
        memory::ensure(sample_files(files).1 * COLLECTED_GAME_BYTES, "the games of these files")?;
        read_games(reader, files, &mut |game| {
            games.push(game.record);
            Ok(())
        })?;
        return Ok(games);
    }

    for file in files {
        games.extend(match file {
            _ if parquet::is_parquet(file) => read_part(file, rules)?,
            _ => read_transcripts(LineReader::open(file)?, rules)?,
        });
    }
    Ok(games)
}

/// Passes each Othello game of `files` to `take`.
pub fn read_games(
    reader: &mut GameReader,
    files: &[impl AsRef<Path>],
    take: &mut dyn FnMut(TaggedGame) -> Result<()>,
) -> Result<()> {
    for file in files.iter().map(AsRef::as_ref) {
        if !parquet::is_parquet(file) {
            reader.read(file, take)?;
            continue;
        }
        for (number, game) in (1..).zip(read_part(file, Rules::Othello)?) {
            let raw_game = RawGame {
                plies: game.moves.into_iter().map(Some).collect(),
                stated_result: game.result,
                ..RawGame::default()
            };
            let place = || file.display().to_string();
            if let Some(game) = reader.accept(Ok(raw_game), number, &place)? {
                take(game)?;
            }
        }
    }
    Ok(())
}

impl Dataset {
    /// Reads the recipe's files, and passes each part to `take` as it fills.
    pub(super) fn import(
        &self,
        progress: &Progress,
        mut take: impl FnMut(DataFrame) -> Result<()>,
    ) -> Result<GameOrigin> {
        let (spec, test_files) = (&self.recipe.games, &self.recipe.test_files);
        let format = spec.format.as_deref().map(Format::named).transpose()?;
        let mut reader =
            GameReader { format, skip_invalid: spec.skip_invalid, ..GameReader::default() };

        let filter = spec.filter(self.rules);
        let (mut origin, mut kept) = (GameOrigin::default(), Vec::<GameRecord>::new());
        for (files, held_out) in [(&spec.files, false), (test_files, true)] {
            origin.first_test_game = (held_out && !files.is_empty()).then_some(origin.games);
            let limit = spec.count.filter(|_| !held_out).unwrap_or(usize::MAX);
            read_games(&mut reader, files, &mut |TaggedGame { record, .. }| {
                progress.check()?;
                origin.played += usize::from(origin.games < limit);
                if origin.games < limit && filter.accepts(record.result, record.moves.len()) {
                    origin.games += 1;
                    kept.push(record);
                }
                if kept.len() == GAMES_PER_PART {
                    let games = std::mem::take(&mut kept);
                    take(part::of_games(self.rules, origin.games - GAMES_PER_PART, &games)?)?;
                }
                Ok(())
            })?;
        }

        if origin.games == 0 {
            let cause =
                format!("none of the files' {} games meets `keep` and `full_board`", origin.played);
            return Err(Error::new(cause).key("games"));
        }

        if !kept.is_empty() {
            take(part::of_games(self.rules, origin.games - kept.len(), &kept)?)?;
        }
        Ok(GameOrigin { skipped: reader.skipped, reader: Some(GameReader::VERSION), ..origin })
    }
}
