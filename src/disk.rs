//! Stored files: whole or absent, versioned, and known by their content.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use polars::prelude::{CsvWriter, DataFrame, SerWriter};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::{Error, ErrorKind, Result, ResultExt, bail};

/// The version of manifests, results and model files.
pub(crate) const FORMAT: u32 = 1;

/// How the name of a file begins while it is being written.
pub(crate) const UNFINISHED: &str = ".unfinished-";

/// Writes beside `path`, syncs and renames, so that a reader sees all of the file or none.
pub(crate) fn write_with<T>(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder).cannot("create the folder", folder)?;

    // Opened by hand, because a temporary file is private and datasets are shared.
    let draft =
        tempfile::Builder::new().prefix(UNFINISHED).make_in(folder, |path| File::create_new(path));
    let draft = draft.cannot("write", path)?;
    let mut out =
        Watched { out: BufWriter::with_capacity(1 << 16, draft.as_file()), failure: None };
    let filled = fill(&mut out);

    out.failure.take().map_or(Ok(()), Err).cannot("write", path)?;
    let value = filled?;
    out.out.flush().and_then(|()| draft.as_file().sync_data()).cannot("write", path)?;
    drop(out);
    draft.persist(path).map_err(|error| error.error).cannot("write", path)?;
    Ok(value)
}

/// Keeps the error of a failed write, so that a full disk is reported as that and in the system's
/// words.
struct Watched<W> {
    out: W,
    failure: Option<io::Error>,
}

impl<W> Watched<W> {
    fn watch<T>(&mut self, result: io::Result<T>) -> io::Result<T> {
        result.map_err(|error| self.failure.insert(error).kind().into())
    }
}

impl<W: Write> Write for Watched<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.out.write_all(bytes);
        self.watch(written).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let flushed = self.out.flush();
        self.watch(flushed)
    }
}

pub(crate) fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    write_with(path, |out| Ok(out.write_all(content.as_ref())?))
}

pub(crate) fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    write(path, serde_json::to_string_pretty(value).map_err(Error::new)? + "\n")
}

/// Writes one table, which may come in several parts. Its users' text must be inert already.
pub(crate) fn write_csv(
    path: &Path,
    parts: impl IntoIterator<Item = Result<DataFrame>>,
) -> Result<()> {
    write_with(path, |out| {
        for (index, part) in parts.into_iter().enumerate() {
            let mut writer = CsvWriter::new(&mut *out).include_header(index == 0);
            writer.finish(&mut part?).map_err(Error::new)?;
        }
        Ok(())
    })
}

/// Refuses to write over a file that is being read.
pub(crate) fn ensure_not_among(
    output: &Path,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<()> {
    let Ok(target) = output.canonicalize() else { return Ok(()) };
    let real = |input: &Path| {
        if input == Path::new("-") { Path::new("/dev/stdin") } else { input }.canonicalize()
    };
    if inputs.into_iter().any(|input| real(input.as_ref()).is_ok_and(|input| input == target)) {
        bail!("{} is an input, and will not be overwritten", output.display());
    }

    if !target.is_file() {
        bail!("{} is not a regular file", output.display());
    }
    Ok(())
}

/// Reads a JSON file of ours, such as a "model file", after checking its `format`.
pub(crate) fn read_versioned<T: DeserializeOwned>(path: &Path, what: &str) -> Result<T> {
    #[derive(Deserialize)]
    struct Version {
        format: u64,
    }
    let bytes = fs::read(path).cannot("read", path)?;
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes);
    let damaged = |error| {
        let cause = format!("this is not a {what}, or it is damaged: {error}");
        Error::of(ErrorKind::Damaged, cause).at(path.display())
    };

    let Version { format } = serde_json::from_slice(bytes).map_err(damaged)?;
    if format > FORMAT.into() {
        let cause = format!(
            "this {what} has format {format}, newer than the format {FORMAT} that this fliplab \
             reads"
        );
        return Err(Error::of(ErrorKind::NewerFormat, cause)
            .at(path.display())
            .help("upgrade fliplab"));
    }
    serde_json::from_slice(bytes).map_err(damaged)
}

/// A value of ours as JSON.
pub(crate) fn json(value: &impl Serialize) -> serde_json::Value {
    serde_json::to_value(value).unwrap_or_default()
}

/// The hash of some settings, as hexadecimal digits.
pub(crate) fn digest(value: &impl Serialize) -> String {
    let mut value = json(value);
    value.sort_all_objects();
    blake3::hash(value.to_string().as_bytes()).to_hex()[..32].to_owned()
}

/// The Parquet files in a folder and below it, which make up one table. Hidden ones and those such
/// as `_metadata` are none of its parts.
pub(crate) fn parts(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_part = |file: &PathBuf| {
        let mut steps = file.strip_prefix(folder).into_iter().flatten();
        file.extension()
            .is_some_and(|ending| ["parquet", "parq", "pq"].iter().any(|e| ending == *e))
            && !steps.any(|step| step.to_string_lossy().starts_with(['.', '_']))
    };
    let parts = Vec::from_iter(entries(folder).iter().flat_map(|path| files(path)).filter(is_part));
    if parts.is_empty() {
        let cause = "it is a folder without Parquet files; name a file in it";
        return Err(Error::new(cause)).cannot("read", folder);
    }
    Ok(parts)
}

/// Everything under `path`, without following links.
pub(crate) fn files(path: &Path) -> Vec<PathBuf> {
    if path.is_dir() && !path.is_symlink() {
        entries(path).iter().flat_map(|entry| files(entry)).collect()
    } else {
        vec![path.to_owned()]
    }
}

/// The hash of a file's content, as `b3sum` prints it. That of a folder covers its [`parts`].
pub(crate) fn digest_file(path: &Path) -> Result<String> {
    if path.is_dir() {
        let hashes = parts(path)?.iter().map(|part| digest_file(part)).collect::<Result<Vec<_>>>();
        return Ok(digest(&hashes?));
    }
    if !fs::metadata(path).cannot("read", path)?.is_file() {
        return Err(Error::new("it is not a regular file")).cannot("read", path);
    }

    let mut hasher = blake3::Hasher::new();
    File::open(path)
        .and_then(|file| hasher.update_reader(file).map(|_| ()))
        .cannot("read", path)?;
    Ok(hasher.finalize().to_hex().to_string())
}

/// A user's name for something, made safe as a part of a file name.
pub(crate) fn slug(name: &str) -> String {
    let words = name
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty());
    let mut slug = words.collect::<Vec<_>>().join("-");
    slug.truncate(80);
    if slug.is_empty() { "unnamed".to_owned() } else { slug }
}

/// What a folder holds, in order; nothing if there is no such folder.
pub(crate) fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// The last part of a path, as text.
pub(crate) fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        write(&path, "old").unwrap();
        let failed: Result<()> = write_with(&path, |out| {
            out.write_all(b"half")?;
            Err(Error::new("stopped"))
        });

        assert!(failed.is_err());
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(entries(folder.path()), [path]);
    }

    #[test]
    fn a_slug_cannot_leave_its_folder() {
        assert_eq!(["../../etc/x", "C:\\a b", ".."].map(slug), ["etc-x", "C-a-b", "unnamed"]);
    }
}
