//! Atomic writes: a temporary file is renamed into place, so a reader sees all of it or none.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use serde::Serialize;
use tempfile::NamedTempFile;

use super::folders::{entries, folder_of, name_of};
use crate::error::{Error, Result, ResultExt, bail};
use crate::progress::Progress;

const TEMP_PREFIX: &str = ".unfinished-fliplab-";

static OPEN_TEMP_FILES: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn open_temp_files() -> MutexGuard<'static, Vec<PathBuf>> {
    OPEN_TEMP_FILES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For a program that is about to exit without unwinding.
pub fn remove_open_temp_files() {
    open_temp_files().drain(..).for_each(|temp_file| drop(fs::remove_file(temp_file)));
}

/// Whether a file is one of our temporary files. The prefix proves that in any folder.
pub fn is_temp_file(file: &Path) -> bool {
    name_of(file).starts_with(TEMP_PREFIX)
}

/// Removes the temporary files that killed programs left in `folder`. Files in use are locked.
pub fn remove_stale_temp_files(folder: &Path) {
    for temp_file in entries(folder).iter().filter(|path| is_temp_file(path)) {
        if let Ok(file) = File::options().write(true).open(temp_file)
            && file.try_lock().is_ok()
        {
            let _ = fs::remove_file(temp_file);
        }
    }
}

fn new_temp_file(folder: &Path) -> io::Result<NamedTempFile> {
    // Opened by hand, because `tempfile` would make it private, and datasets are shared.
    tempfile::Builder::new().prefix(TEMP_PREFIX).make_in(folder, |path| {
        let file = create_in_use(path)?;
        // A clean-up may have removed it before it was marked. `tempfile` then tries again.
        if path.exists() { Ok(file) } else { Err(ErrorKind::AlreadyExists.into()) }
    })
}

/// Creates a file that [`remove_stale_temp_files`] leaves alone while it is open.
#[cfg(not(windows))]
fn create_in_use(path: &Path) -> io::Result<File> {
    let file = File::create_new(path)?;
    // Not every shared file system has locks.
    let _ = file.lock();
    Ok(file)
}

/// A lock on Windows would also stop readers once the file is renamed, so only writers are barred.
#[cfg(windows)]
fn create_in_use(path: &Path) -> io::Result<File> {
    use std::os::windows::fs::OpenOptionsExt;
    const SHARE_READ_AND_DELETE: u32 = 1 | 4;
    File::options().write(true).create_new(true).share_mode(SHARE_READ_AND_DELETE).open(path)
}

/// Replaces the file with what `fill` writes, or leaves it as it was if that fails.
pub fn write_with<T>(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    write_via(folder_of(path), path, fill)
}

/// Like [`write_with`], with the temporary file in an outer `folder`, where readers do not look.
pub fn write_via<T>(
    folder: &Path,
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    fs::create_dir_all(folder_of(path)).cannot("create the folder", folder_of(path))?;
    let mut temp_file = new_temp_file(folder).cannot("write", path)?;
    if let Some(old) = path.symlink_metadata().ok().filter(fs::Metadata::is_file) {
        let _ = temp_file.as_file().set_permissions(old.permissions());
    }

    open_temp_files().push(temp_file.path().to_owned());
    let filled = fill_and_sync(temp_file.as_file(), path, fill);
    open_temp_files().retain(|open| open != temp_file.path());

    let value = filled?;
    rename(temp_file.path(), path).cannot("write", path)?;
    temp_file.disable_cleanup(true);
    Ok(value)
}

/// Unlike `tempfile`'s `persist`, `fs::rename` replaces a file that is open on Windows, but not on
/// every file system. So there a reader, or another writer of the file, gets two seconds to finish.
fn rename(from: &Path, to: &Path) -> io::Result<()> {
    let mut pauses = (0..11).map(|doublings| Duration::from_millis(1 << doublings));
    loop {
        let outcome = fs::rename(from, to);
        let is_denied = matches!(&outcome, Err(why) if why.kind() == ErrorKind::PermissionDenied);
        match pauses.next() {
            Some(pause) if cfg!(windows) && is_denied => thread::sleep(pause),
            _ => return outcome,
        }
    }
}

fn fill_and_sync<T>(
    temp_file: &File,
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    let mut out =
        ErrorRecorder { out: BufWriter::with_capacity(1 << 16, temp_file), failure: None };
    let filled = fill(&mut out);

    out.failure.take().map_or(Ok(()), Err).cannot("write", path)?;
    let value = filled?;
    out.out.flush().and_then(|()| temp_file.sync_data()).cannot("write", path)?;
    Ok(value)
}

/// Keeps the error of a failed write, so that a full disk is reported with the system's message
/// however the caller wraps it.
struct ErrorRecorder<W> {
    out: W,
    failure: Option<io::Error>,
}

impl<W: Write> Write for ErrorRecorder<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write_all(bytes).map_err(|error| self.failure.insert(error).kind())?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush().map_err(|error| self.failure.insert(error).kind().into())
    }
}

pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    write_with(path, |out| Ok(out.write_all(content.as_ref())?))
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    write(path, serde_json::to_string_pretty(value).map_err(Error::new)? + "\n")
}

/// Checks an output path that the user has named. Refuses to overwrite one of the `inputs`, and
/// warns before any other file is replaced.
pub fn prepare_output(
    output: &Path,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
    progress: &Progress,
) -> Result<()> {
    remove_stale_temp_files(folder_of(output));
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
    progress.warn(format!("{} exists already, and will be replaced", output.display()));
    Ok(())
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
    fn a_file_that_a_reader_has_open_for_a_moment_is_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        write(&path, "old").unwrap();

        let reader = File::open(&path).unwrap();
        let close_soon = |out: &mut dyn Write| {
            thread::spawn(|| {
                thread::sleep(Duration::from_millis(200));
                drop(reader);
            });
            Ok(out.write_all(b"new")?)
        };
        write_with(&path, close_soon).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "new");
    }

    #[test]
    fn a_clean_up_removes_an_abandoned_temporary_file_and_not_one_that_is_being_written() {
        let folder = tempfile::tempdir().unwrap();
        let (path, notes) = (folder.path().join("file"), folder.path().join(".unfinished-notes"));
        fs::write(folder.path().join(format!("{TEMP_PREFIX}killed")), "half").unwrap();
        fs::write(&notes, "mine").unwrap();

        let clean_up_meanwhile = |_: &mut dyn Write| {
            remove_stale_temp_files(folder.path());
            Ok(())
        };
        write_with(&path, clean_up_meanwhile).unwrap();
        assert_eq!(entries(folder.path()), [notes, path]);
    }
}
