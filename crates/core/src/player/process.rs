//! Runs an outside engine as a child process, with line-based requests that time out.

use std::env;
use std::fs::Metadata;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{self, Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::disk;
use crate::error::{Error, ErrorKind, Result, bail, excerpt, truncated};
use crate::game::{History, Move};
use crate::progress::Cancel;

const MAX_LINE_BYTES: u64 = 1 << 16;

/// How often a pending request checks for cancellation.
const CANCEL_POLL: Duration = Duration::from_millis(50);

/// The process ids of the engines that are running.
static RUNNING: Mutex<Vec<u32>> = Mutex::new(Vec::new());

pub(super) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Kills every engine, for a program that is about to exit without unwinding.
pub fn stop_engines() {
    locked(&RUNNING).drain(..).for_each(stop_group);
}

/// An engine leads a process group, so that the children of a wrapper script end with it.
fn stop_group(_leader: u32) {
    #[cfg(unix)]
    if let Some(group) = rustix::process::Pid::from_raw(_leader as i32) {
        let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
    }
}

/// How to start an engine.
#[derive(Clone)]
pub(super) struct EngineCommand {
    /// `gtp` or `nboard`, for error messages.
    pub(super) protocol: &'static str,
    pub(super) command: String,
    pub(super) dir: Option<PathBuf>,
    pub(super) timeout: Duration,
    pub(super) cancel: Cancel,
}

impl EngineCommand {
    pub(super) fn start(&self) -> Result<EngineProcess> {
        let mut child = self.spawn()?;
        locked(&RUNNING).push(child.id());

        let (commands, to_write) = mpsc::channel::<String>();
        let (sender, lines) = mpsc::sync_channel(16);
        let (error_sender, last_error) = mpsc::channel();

        // Threads do the I/O, because pipes have no timeout.
        if let (Some(mut input), Some(output), Some(errors)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        {
            std::thread::spawn(move || {
                to_write.iter().try_for_each(|line| input.write_all(line.as_bytes()))
            });
            std::thread::spawn(move || lines_of(output).try_for_each(|line| sender.send(line)));
            std::thread::spawn(move || {
                error_sender.send(lines_of(errors).filter(|line| !line.is_empty()).last())
            });
        }

        Ok(EngineProcess { child, commands, lines, last_error, program: self.clone() })
    }

    fn spawn(&self) -> Result<Child> {
        let words = words(&self.command, cfg!(windows));
        let Some((program, arguments)) = words.split_first() else {
            bail!("the command is empty, or a quote is never closed")
        };

        let mut command = Command::new(program_path(program, self.dir.as_deref())?);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        match &self.dir {
            Some(dir) if !dir.is_dir() => bail!("its `dir`, {}, is not a folder", dir.display()),
            Some(dir) => _ = command.current_dir(dir),
            None => {}
        }

        command.spawn().map_err(|error| Error::from(error).context("it cannot be started"))
    }

    /// Attributes `error` to the engine, and names the position that it was given.
    pub(super) fn engine_error(&self, error: Error, history: History) -> Error {
        if error.kind() == ErrorKind::Cancelled {
            return error;
        }
        let place = history.place();
        error.with_kind(ErrorKind::Engine).at(place).context(format!("engine `{}`", self.command))
    }
}

/// A program such as `./ntest` is in `dir`. Unix would look for it there, but Windows would not.
fn program_path(program: &str, dir: Option<&Path>) -> io::Result<PathBuf> {
    match dir {
        Some(dir) if program.contains(path::is_separator) => path::absolute(dir.join(program)),
        _ => Ok(program.into()),
    }
}

/// Identifies the engine that `command` starts in `dir`, by a hash of the size and modification
/// time of the program and of each argument that is a file.
pub fn program_identity(command: &str, dir: Option<&Path>) -> String {
    let words = words(command, cfg!(windows));
    // On Windows, `ntest` starts `ntest.exe`.
    let find = |folder: &Path, word: &String| {
        let names = [word.clone(), format!("{word}{}", env::consts::EXE_SUFFIX)];
        names.iter().find_map(|name| folder.join(name).metadata().ok().filter(Metadata::is_file))
    };
    let here = words.iter().filter_map(|word| find(dir.unwrap_or(Path::new("")), word));
    let folders = env::var_os("PATH").unwrap_or_default();
    let on_path = env::split_paths(&folders).find_map(|folder| find(&folder, words.first()?));

    let files = here.chain(on_path);
    let stamps = Vec::from_iter(files.map(|file| (file.len(), file.modified().ok())));
    disk::digest(&format!("{stamps:?}"))
}

/// Parses an engine's move, and checks that it is legal.
pub(super) fn legal_move(name: &str, history: History) -> Result<Move> {
    let position = history.position();
    history.rules.parse_move(name).filter(|&mv| position.legal.contains(mv)).ok_or_else(|| {
        Error::new(format!("it played `{}`, which is illegal for {}", excerpt(name), position.side))
    })
}

pub(super) struct EngineProcess {
    child: Child,
    commands: mpsc::Sender<String>,
    lines: Receiver<String>,
    /// The last line of standard error, sent when that pipe closes.
    last_error: Receiver<Option<String>>,
    program: EngineCommand,
}

impl EngineProcess {
    /// Sends a command that has no reply. If the engine has exited, the next request reports it.
    pub(super) fn send(&self, command: &str) {
        let _ = self.commands.send(format!("{command}\n"));
    }

    /// Sends a command, and skips lines of output until `answer` accepts one.
    pub(super) fn request<T>(
        &self,
        command: &str,
        mut answer: impl FnMut(&str) -> Option<T>,
    ) -> Result<T> {
        self.send(command);
        let deadline = Instant::now() + self.program.timeout;
        while let Some(left) = deadline.checked_duration_since(Instant::now()) {
            self.program.cancel.check()?;
            match self.lines.recv_timeout(left.min(CANCEL_POLL)).map(|line| answer(&line)) {
                Ok(Some(answer)) => return Ok(answer),
                Err(RecvTimeoutError::Disconnected) => return Err(self.died(command)),
                Ok(None) | Err(RecvTimeoutError::Timeout) => {}
            }
        }

        let (seconds, kind) = (self.program.timeout.as_secs_f64(), self.program.protocol);
        Err(Error::new(format!("it did not answer `{command}` within {seconds} s")).help(format!(
            "for a slow engine, write `{{ kind = \"{kind}\", command = \"…\", timeout = SECONDS }}`"
        )))
    }

    fn died(&self, command: &str) -> Error {
        let line = self.last_error.recv_timeout(Duration::from_millis(200)).ok().flatten();
        let detail =
            line.map_or(String::new(), |line| format!(", saying: {}", truncated(&line, 200)));
        Error::new(format!("it ended before it answered `{command}`{detail}"))
    }
}

impl Drop for EngineProcess {
    fn drop(&mut self) {
        locked(&RUNNING).retain(|&id| id != self.child.id());
        stop_group(self.child.id());
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn lines_of(pipe: impl Read) -> impl Iterator<Item = String> {
    let mut pipe = BufReader::new(pipe);
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        let length = pipe.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).ok()?;
        (length > 0).then(|| String::from_utf8_lossy(&line).trim().to_owned())
    })
}

/// Splits a command as a shell does; empty if a quote is never closed. On Windows a backslash is a
/// path separator, not an escape.
fn words(command: &str, is_windows: bool) -> Vec<String> {
    // No command contains NUL, so NUL can hide the backslashes from `shlex`.
    let hidden = if is_windows { command.replace('\\', "\0") } else { command.to_owned() };
    shlex::split(&hidden).iter().flatten().map(|word| word.replace('\0', "\\")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_keeps_its_backslashes_on_windows() {
        let command = r#"C:\Tools\edax.exe -book "\\nas\My books\" -l 2"#;
        let expected = [r"C:\Tools\edax.exe", "-book", r"\\nas\My books\", "-l", "2"];
        assert_eq!(words(command, true), expected);
        assert_eq!(words(r"./my\ engine -l", false), ["./my engine", "-l"]);
    }
}
