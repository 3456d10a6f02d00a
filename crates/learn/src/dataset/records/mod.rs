//! Reads games and positions from files of any format. Those with named columns go through polars,
//! and the others straight to the core's readers.

use std::path::{Path, PathBuf};

use fliplab_core::error::{Error, ErrorKind, Result, ResultExt};
use fliplab_core::game::Rules;
use fliplab_core::memory;
use fliplab_core::record::{
    GameCallback, GameFile, GameReader, GameRecord, NamedRows, Place, RawGame, RecordSink,
    TaggedGame, csv_layout, is_rows_export, read_transcripts,
};
use fliplab_core::text::LineReader;

use super::columns::{self, Batch};
use super::manifest::{Manifest, PartFile};
use super::parquet::{self, ParquetFile};
use super::{part, tags};

/// The number of games is estimated from the heads of a few files.
const SAMPLED_FILES: usize = 8;

/// The memory that one game takes while it is collected and scored.
const COLLECTED_GAME_BYTES: f64 = 320.0;

/// The memory that a cell of Parquet takes once it is read, and that the game of a row does.
const CELL_BYTES: f64 = 16.0;
const ROW_BYTES: f64 = 250.0;

/// Passes each Othello game of `files` to `take`. The `reader` collects any positions.
pub fn read_games(
    reader: &mut GameReader,
    files: &[impl AsRef<Path>],
    take: GameCallback,
) -> Result<()> {
    for path in files.iter().map(AsRef::as_ref) {
        if !parquet::is_parquet(path) {
            read_file(reader, GameFile::open(path)?, take)?;
            continue;
        }

        let mut sink = RecordSink::new(reader, &path.display().to_string(), take);
        let file = ParquetFile::open(path)?;
        let is_empty = file.shape().0 == 0;
        let outcome = read_parquet(file, &mut sink);
        sink.finish(outcome, is_empty)?;
    }
    Ok(())
}

/// Like [`read_games`], for one file of text or of WTHOR.
pub fn read_file(reader: &mut GameReader, file: GameFile, take: GameCallback) -> Result<()> {
    let format = reader.format_of(&file);
    if format.name != "csv" {
        return reader.read_as(format, file, take);
    }
    let no_header =
        || Error::new("found no header above a column of games or boards").at(&file.name);
    let layout = csv_layout(&file.lines).ok_or_else(no_header)?;

    let mut sink = RecordSink::new(reader, &file.name, take);
    sink.notices = layout.notices(&file.lines, &file.name);
    let notice = NamedRows::read(&mut sink, |rows| {
        columns::delimited(file.text(), &layout, |batch| batch.push_to(rows))
    });
    let outcome = notice.map(|notice| sink.notices.extend(notice));
    sink.finish(outcome, false)
}

fn read_parquet(file: ParquetFile, sink: &mut RecordSink) -> Result<()> {
    let path = file.path;
    if is_dataset_part(path) {
        for TaggedGame { record, tags } in read_part(path, Rules::Othello)? {
            let plies = record.moves.into_iter().map(Some).collect();
            let game = RawGame { plies, stated_result: record.result, tags, ..RawGame::default() };
            sink.game(Ok(game), Place::WholeFile)?;
        }
        return Ok(());
    }

    let (rows, columns) = file.shape();
    memory::ensure(rows as f64 * (CELL_BYTES * columns as f64 + ROW_BYTES), "reading this file")?;
    let is_partition =
        |folder: &Path| folder.file_name().is_some_and(|name| name.to_string_lossy().contains('='));
    let table = path.ancestors().skip(1).find(|folder| !is_partition(folder));
    let folders = path.parent().zip(table).and_then(|(all, table)| all.strip_prefix(table).ok());

    let batch = Batch::of_parquet(file, folders.unwrap_or(Path::new("")))?;
    NamedRows::read(sink, |rows| batch.push_to(rows))
}

fn is_dataset_part(path: &Path) -> bool {
    PartFile(path.to_owned()).info().is_some()
}

/// The games in one part of a dataset.
fn read_part(file: &Path, rules: Rules) -> Result<Vec<TaggedGame>> {
    let manifest =
        file.parent().and_then(Path::parent).and_then(|folder| Manifest::read(folder).ok());
    if let Some(held) = manifest.and_then(|manifest| manifest.settings.games.rules().ok())
        && held != rules
    {
        return Err(Error::new(format!("this dataset holds games of {held}, not of {rules}"))
            .at(file.display()));
    }

    let frame = ParquetFile::open(file)?.read()?;
    let records = part::games(&frame, rules).in_file(file)?.into_iter();
    let tags = tags::of_each_game(&frame).in_file(file)?;
    Ok(records.zip(tags).map(|(record, tags)| TaggedGame { record, tags }).collect())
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
        if parquet::is_parquet(file) {
            games.extend(read_part(file, rules)?.into_iter().map(|game| game.record));
        } else {
            games.extend(read_transcripts(LineReader::open(file)?, rules)?);
        }
    }
    Ok(games)
}

/// A sample of Othello games from the beginnings of `files`, and an estimate of the total count.
pub(super) fn sample_files(files: &[impl AsRef<Path>]) -> (Vec<TaggedGame>, f64) {
    let size = |file: &Path| file.metadata().map_or(0, |metadata| metadata.len());
    let (mut games, mut read) = (Vec::new(), 0.0);
    let step = files.len().div_ceil(SAMPLED_FILES).max(1);

    for file in files.iter().map(AsRef::as_ref).step_by(step).filter(|file| file.is_file()) {
        let (mut reader, before) =
            (GameReader { skip_invalid: true, ..GameReader::default() }, games.len());
        let mut take = |game| {
            games.push(game);
            if games.len() - before < part::GAMES_PER_PART {
                Ok(())
            } else {
                Err(Error::new("enough"))
            }
        };

        // Reading may fail where the sample ends.
        if parquet::is_parquet(file) {
            let _ = read_games(&mut reader, &[file], &mut take);
            let rows = ParquetFile::open(file).map_or(0, |file| file.shape().0);
            read += size(file) as f64 * (games.len() - before) as f64 / rows.max(1) as f64;
        } else {
            let head = GameFile::open(file).map(GameFile::head_only);
            let _ = head.and_then(|head| read_file(&mut reader, head, &mut take));
            read += size(file).min(GameFile::HEAD_BYTES) as f64;
        }
    }

    let all: u64 = files.iter().map(|file| size(file.as_ref())).sum();
    let count = games.len() as f64 * all as f64 / read.max(1.0);
    (games, count)
}

/// Whether a file is in no format of games or positions. It is read only up to its first game.
pub(super) fn is_unknown_format(path: &Path) -> bool {
    let stop = &mut |_| Err(Error::new("it has a game"));
    let first = read_games(&mut GameReader::default(), &[path], stop);
    first.is_err_and(|error| error.kind() == ErrorKind::UnknownFormat)
}

/// Whether `fliplab rows` wrote a file. It is then a table first, and a file of positions second.
pub fn is_rows_export_file(path: &Path) -> bool {
    let names = match parquet::is_parquet(path) {
        true => ParquetFile::open(path).ok().map(|file| file.names()),
        false if path.is_file() => {
            GameFile::open(path).ok().and_then(|file| Some(csv_layout(&file.lines)?.names))
        }
        false => None,
    };
    names.is_some_and(|names| is_rows_export(&names))
}

#[cfg(test)]
mod tests;
