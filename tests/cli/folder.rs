//! An empty folder to run fliplab in, and ways to read its answers.

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

pub(crate) const PROGRAM: &str = env!("CARGO_BIN_EXE_fliplab");
pub(crate) const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

/// One variant of the flip study, without its matches and its ceiling.
pub(crate) const SMALL: &str =
    "flip-study --only turn-and-discs --set play=false --set ceiling=false";

/// The player that [`Folder::engine`] writes the script of.
pub(crate) const ENGINE: &str = if cfg!(unix) { "gtp:sh engine" } else { "gtp:cmd /c engine.cmd" };

pub(crate) struct Folder(tempfile::TempDir);

impl Folder {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// One with the inputs of `tests/faults` that are of this `kind`.
    pub(crate) fn with_faults(kind: &str) -> Self {
        let folder = Self::new();
        folder.copy(&Path::new(PROJECT).join("tests/faults").join(kind), "");
        folder
    }

    pub(crate) fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    /// Copies a file, or a folder with all that it holds.
    pub(crate) fn copy(&self, from: &Path, to: &str) -> &Self {
        if from.is_file() {
            return self.write(to, std::fs::read(from).unwrap());
        }
        for entry in std::fs::read_dir(from).unwrap().map(Result::unwrap) {
            self.copy(&entry.path(), &Path::new(to).join(entry.file_name()).to_string_lossy());
        }
        self
    }

    /// Makes [`ENGINE`] run a `command`, which Unix's shell and that of Windows must both understand.
    pub(crate) fn engine(&self, command: &str) -> &Self {
        self.write("engine", command).write("engine.cmd", format!("@{command}"))
    }

    /// Copies a program, and returns the path of the copy.
    pub(crate) fn copy_program(&self, program: &Path, name: &str) -> PathBuf {
        let copy = self.path(name).with_extension(std::env::consts::EXE_EXTENSION);
        std::fs::create_dir_all(copy.parent().unwrap()).unwrap();
        if cfg!(unix) {
            // A file that this process has written could still be busy in another test's fork.
            printed(Command::new("cp").args([program, &copy]).output().unwrap());
        } else {
            // `fs::copy` would keep the file's date on Windows, which a new build does not.
            std::fs::write(&copy, std::fs::read(program).unwrap()).unwrap();
        }
        copy
    }

    pub(crate) fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The rows of a CSV file, each by the names in its header.
    pub(crate) fn table(&self, name: &str) -> Vec<HashMap<String, String>> {
        csv::Reader::from_path(self.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
    }

    /// The files that match a glob.
    pub(crate) fn find(&self, pattern: &str) -> Vec<PathBuf> {
        glob::glob(&self.path(pattern).to_string_lossy()).unwrap().flatten().collect()
    }

    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(PROGRAM);
        command.args(shlex::split(arguments).unwrap()).current_dir(&self.0);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub(crate) fn output(&self, arguments: &str, input: &str) -> Output {
        let mut child = self.command(arguments).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        child.wait_with_output().unwrap()
    }

    #[track_caller]
    pub(crate) fn text(&self, arguments: &str) -> String {
        printed(self.output(arguments, ""))
    }

    #[track_caller]
    pub(crate) fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{arguments} --json"))).unwrap()
    }

    /// What a command prints, with its lines joined so that a sentence can be looked for.
    #[track_caller]
    pub(crate) fn prose(&self, arguments: &str) -> String {
        self.text(arguments).replace('\n', " ")
    }

    /// What a command that succeeds writes to standard error.
    #[track_caller]
    pub(crate) fn warnings(&self, arguments: &str) -> String {
        let output = self.output(arguments, "");
        let warnings = String::from_utf8_lossy(&output.stderr).into_owned();
        assert!(output.status.success(), "{warnings}");
        warnings
    }

    /// The entries of a run.
    #[track_caller]
    pub(crate) fn run(&self, arguments: &str) -> Vec<Value> {
        items(&self.json(&format!("run {arguments}"))["results"]).to_vec()
    }

    /// Checks that a command fails, and that its message has each of the `expected` parts.
    #[track_caller]
    pub(crate) fn fails(&self, arguments: &str, expected: &[&str]) {
        refused(&self.output(arguments, ""), expected);
    }

    /// Starts a command, and kills it once so many files match the glob.
    pub(crate) fn kill_at(&self, arguments: &str, pattern: &str, files: usize) {
        let (mut child, started) = (self.command(arguments).spawn().unwrap(), Instant::now());
        while self.find(pattern).len() < files {
            assert!(child.try_wait().unwrap().is_none(), "it ended before {pattern} came");
            assert!(started.elapsed() < Duration::from_secs(600), "{pattern} never came");
            std::thread::sleep(Duration::from_millis(1));
        }
        child.kill().unwrap();
        assert!(!child.wait().unwrap().success(), "it had finished already");
    }
}

#[track_caller]
pub(crate) fn printed(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
pub(crate) fn refused(output: &Output, expected: &[&str]) {
    let message = with_slashes(&String::from_utf8_lossy(&output.stderr));
    assert!(
        expected.iter().all(|part| message.contains(&with_slashes(part))),
        "expected {expected:?} in: {message}"
    );

    assert!(
        output.status.code() == Some(1) && !message.contains("a bug in fliplab"),
        "{}: {message}",
        output.status
    );
}

/// A text whose paths are written as on Unix.
pub(crate) fn with_slashes(text: &str) -> String {
    if cfg!(windows) { text.replace('\\', "/") } else { text.to_owned() }
}

pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

#[track_caller]
pub(crate) fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[track_caller]
pub(crate) fn word(value: &Value) -> &str {
    value.as_str().unwrap()
}

#[track_caller]
pub(crate) fn entry<'a>(entries: &'a [Value], experiment: &str, model: &str) -> &'a Value {
    entries
        .iter()
        .find(|entry| entry["experiment"] == experiment && entry["model"] == model)
        .unwrap()
}

#[track_caller]
pub(crate) fn assert_near(found: &Value, expected: f64, tolerance: f64, what: &str) {
    assert!(
        (number(found) - expected).abs() <= tolerance,
        "{what}: {found} is not within {tolerance} of {expected}"
    );
}

/// A line for each square. Typing them all plays the first legal one.
pub(crate) fn every_square() -> String {
    (0..64).map(|at| format!("{}{}\n", (b'a' + at % 8) as char, at / 8 + 1)).collect()
}
