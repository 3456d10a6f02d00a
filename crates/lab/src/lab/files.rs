//! Inspects files of games or positions, and converts games to another format.

use std::path::{Path, PathBuf};

use fliplab_core::disk;
use fliplab_core::error::{Error, Result, bail, excerpt, quoted};
use fliplab_core::record::{
    AnnotatedPosition, Format, GameCounter, GameReader, GameStats, PositionStats, ScoredPosition,
    TagCounts, TagSummary, TaggedGame,
};
use fliplab_learn::dataset::read_games;
use indexmap::IndexSet;
use serde::Serialize;

use super::state::Lab;

/// The limit on the lost tags that a conversion lists.
const MAX_LOST_TAGS: usize = 30;

/// Files of games or positions, and how to read them.
#[derive(Clone, Debug)]
pub struct GameFiles {
    #[doc(hidden)]
    pub patterns: Vec<PathBuf>,
    #[doc(hidden)]
    pub format: Option<String>,
    #[doc(hidden)]
    pub skip_invalid: bool,
}

impl GameFiles {
    /// Files, folders, globs or datasets; `-` is standard input. For solving or analysis, a single
    /// transcript or board may be given instead.
    pub fn new(patterns: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        let patterns = patterns.into_iter().map(Into::into).collect();
        Self { patterns, format: None, skip_invalid: false }
    }

    /// Reads the files in this format, whatever their content suggests.
    #[must_use]
    pub fn format(self, name: impl Into<String>) -> Self {
        Self { format: Some(name.into()), ..self }
    }

    /// Skips invalid games, with a warning.
    #[must_use]
    pub fn skip_invalid(self) -> Self {
        Self { skip_invalid: true, ..self }
    }

    pub(super) fn reader(&self) -> Result<GameReader> {
        let format = self.format.as_deref().map(Format::named).transpose()?;
        Ok(GameReader { format, skip_invalid: self.skip_invalid, ..GameReader::default() })
    }

    pub(super) fn open(&self) -> Result<(GameReader, Vec<PathBuf>)> {
        Ok((self.reader()?, fliplab_learn::dataset::expand_paths(&self.patterns)?))
    }
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum FileContents {
    Games(GameStats),
    Positions(PositionStats),
}

#[derive(Serialize)]
pub struct Inspection {
    #[serde(flatten)]
    pub contents: FileContents,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tags: Option<Vec<TagSummary>>,
    pub(crate) skipped: usize,
    #[serde(skip)]
    pub files: usize,
}

#[derive(Serialize)]
pub struct Conversion {
    pub games: usize,
    skipped: usize,
    file: PathBuf,
    format: &'static str,
    /// The tags that the format cannot hold.
    lost: Vec<String>,
}

/// The positions that `reader` has read, if any. Fails if it has read games too.
pub(super) fn positions_alone(
    reader: &mut GameReader,
    games: usize,
) -> Result<Option<Vec<ScoredPosition>>> {
    let positions = reader.positions.take().filter(|positions| !positions.is_empty());
    if positions.is_some() && games > 0 {
        bail!("some of these files hold games and some positions; give one kind at a time");
    }
    Ok(positions)
}

/// Like [`positions_alone`], for a reader that keeps annotations.
pub(super) fn annotated_alone(
    reader: &mut GameReader,
    games: usize,
) -> Result<Option<Vec<AnnotatedPosition>>> {
    Ok(positions_alone(reader, games)?.and(reader.annotated.take()))
}

impl Lab {
    pub fn inspect(&self, input: &GameFiles, with_tags: bool) -> Result<Inspection> {
        let (mut reader, files) = input.open()?;
        reader.positions = Some(Vec::new());
        self.progress.stage("Reading", 0);

        let (mut counter, mut tags) = (GameCounter::default(), with_tags.then(TagCounts::default));
        read_games(&mut reader, &files, &mut |game| {
            counter.add(&game.record);
            tags.iter_mut().for_each(|tags| tags.add(&game.named_tags()));
            self.progress.check()
        })?;

        reader.skipped.warn(&self.progress);
        let games = counter.finish();
        let contents = match positions_alone(&mut reader, games.games)? {
            Some(positions) => FileContents::Positions(PositionStats::of(&positions)),
            None => FileContents::Games(games),
        };
        let tags = tags.as_ref().map(TagCounts::summary);
        Ok(Inspection { contents, tags, skipped: reader.skipped.games, files: files.len() })
    }

    /// The name of the `output` decides its format, unless `format` does.
    pub fn convert(
        &self,
        input: &GameFiles,
        output: &Path,
        format: Option<&str>,
    ) -> Result<Conversion> {
        let (mut reader, files) = input.open()?;
        let format = format.map(Format::named).transpose()?.or_else(|| Format::for_name(output));
        let Some(Format { name, writer: Some(writer), .. }) = format else {
            let help =
                "name the file NAME.txt, NAME.pgn, NAME.csv or osero.txt, or pass --to-format";
            return Err(Error::new("that is not a format that can be written").help(help));
        };
        disk::prepare_output(output, &files, &self.progress)?;
        self.progress.stage("Converting", 0);

        let (mut games, mut lost) = (0, IndexSet::new());
        disk::write_with(output, |out| {
            out.write_all(writer.header.as_bytes())?;
            read_games(&mut reader, &files, &mut |game: TaggedGame| {
                games += 1;
                let tags = game.tags.iter().map(|(tag, _)| tag);
                lost.extend(tags.filter(|tag| !(writer.supports_tag)(tag)).map(|tag| excerpt(tag)));
                lost.truncate(MAX_LOST_TAGS);
                out.write_all((writer.write)(&game).as_bytes())?;
                self.progress.check()
            })?;
            if games == 0 { bail!("there is no game to write") } else { Ok(()) }
        })?;

        let lost = Vec::from_iter(lost);
        reader.skipped.warn(&self.progress);
        if !lost.is_empty() {
            self.progress.warn(format!("the {name} format cannot hold {}", quoted(&lost)));
        }
        let skipped = reader.skipped.games;
        Ok(Conversion { games, skipped, file: output.to_owned(), format: name, lost })
    }
}
