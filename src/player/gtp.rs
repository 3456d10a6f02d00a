//! Plays through an outside engine that speaks the Go Text Protocol.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::choice::{Choice, Player};
use crate::error::{Error, ErrorKind, Result, bail, excerpt, shortened};
use crate::game::{History, Move, Moves};

const LONGEST_LINE: u64 = 1 << 16;

/// The process ids of the engines that are running.
static RUNNING: Mutex<Vec<u32>> = Mutex::new(Vec::new());

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Ends every engine, for a program that is about to exit without unwinding.
pub(crate) fn stop_engines() {
    locked(&RUNNING).drain(..).for_each(stop_group);
}

/// An engine leads a process group, so that the children of a wrapper script end with it.
fn stop_group(_leader: u32) {
    #[cfg(unix)]
    if let Some(group) = rustix::process::Pid::from_raw(_leader as i32) {
        let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
    }
}

/// Starts as many copies of an engine as there are games at once.
pub(super) struct Gtp {
    command: String,
    timeout: Duration,
    idle: Mutex<Vec<Engine>>,
}

impl Gtp {
    pub(super) fn new(command: &str, seconds: f64) -> Self {
        Self {
            command: command.to_owned(),
            timeout: Duration::from_secs_f64(seconds),
            idle: Mutex::default(),
        }
    }

    /// Its move; none if it resigns.
    fn ask(&self, history: History) -> Result<Option<Move>> {
        let mut idle = locked(&self.idle);
        let in_step = (0..idle.len()).max_by_key(|&i| {
            history.moves.starts_with(&idle[i].moves).then_some(idle[i].moves.len())
        });
        let engine = in_step.map(|i| idle.swap_remove(i));
        drop(idle);
        let mut engine = engine.map_or_else(|| Engine::start(&self.command, self.timeout), Ok)?;

        let mv = engine.next_move(history)?;
        locked(&self.idle).push(engine);
        Ok(mv)
    }
}

impl Player for Gtp {
    fn choose(&self, history: History, allowed: Moves) -> Result<Choice> {
        let blame = |error: Error| {
            let so_far =
                if history.turn() == 0 { "no move yet".to_owned() } else { history.transcript() };
            error
                .at(format!("the game so far: {so_far}"))
                .during(format!("engine `{}`", self.command))
        };
        let answer =
            self.ask(history).map_err(|error| blame(error.with_kind(ErrorKind::Engine)))?;
        let mv = answer.ok_or_else(|| blame(Error::of(ErrorKind::Resigned, "it resigned")))?;

        // An engine cannot be told to keep to some of its moves.
        Ok(Choice::wanting(mv, allowed))
    }
}

struct Engine {
    child: Child,
    lines: Receiver<String>,
    /// The last line of its standard error, once that has ended.
    last_words: Receiver<Option<String>>,
    timeout: Duration,
    /// The game on the engine's board.
    moves: Vec<Move>,
}

fn lines_of(pipe: impl Read) -> impl Iterator<Item = String> {
    let mut pipe = BufReader::new(pipe);
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        let length = pipe.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line).ok()?;
        (length > 0).then(|| String::from_utf8_lossy(&line).trim().to_owned())
    })
}

/// A command's words as a shell has them; none if a quote is never closed. On Windows a backslash
/// parts a path, and escapes nothing.
fn words(command: &str, is_windows: bool) -> Vec<String> {
    // No command holds a zero, so it can stand in for them.
    let hidden = if is_windows { command.replace('\\', "\0") } else { command.to_owned() };
    shlex::split(&hidden).iter().flatten().map(|word| word.replace('\0', "\\")).collect()
}

impl Engine {
    fn start(command: &str, timeout: Duration) -> Result<Self> {
        let words = words(command, cfg!(windows));
        let Some((program, arguments)) = words.split_first() else {
            bail!("the command is empty, or a quote is never closed")
        };
        let mut command = Command::new(program);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);

        let mut child =
            command.spawn().map_err(|error| Error::from(error).during("it cannot be started"))?;
        locked(&RUNNING).push(child.id());
        let (sender, lines) = mpsc::sync_channel(16);
        let (last_sender, last_words) = mpsc::channel();

        if let (Some(output), Some(errors)) = (child.stdout.take(), child.stderr.take()) {
            // Threads read, because a pipe cannot be read with a deadline.
            std::thread::spawn(move || lines_of(output).try_for_each(|line| sender.send(line)));
            std::thread::spawn(move || {
                last_sender.send(lines_of(errors).filter(|line| !line.is_empty()).last())
            });
        }

        let mut engine = Self { child, lines, last_words, timeout, moves: Vec::new() };
        engine.send("boardsize 8")?;
        engine.send("clear_board")?;
        Ok(engine)
    }

    fn next_move(&mut self, history: History) -> Result<Option<Move>> {
        if !history.moves.starts_with(&self.moves) {
            self.send("clear_board")?;
            self.moves.clear();
        }

        let colour = |turn: usize| history.positions[turn].side.to_string().to_lowercase();
        // Passes are left out: engines infer them, and some refuse to be told.
        for turn in self.moves.len()..history.turn() {
            self.send(&format!(
                "play {} {}",
                colour(turn),
                history.rules.move_name(history.moves[turn])
            ))?;
        }

        let reply = self.send(&format!("genmove {}", colour(history.turn())))?;
        self.moves = history.moves.to_vec();
        if reply.eq_ignore_ascii_case("resign") {
            return Ok(None);
        }

        let Some(mv) =
            history.rules.parse_move(&reply).filter(|&mv| history.position().legal.contains(mv))
        else {
            bail!(
                "it played `{}`, which is illegal for {}",
                excerpt(&reply),
                history.position().side
            );
        };

        self.moves.push(mv);
        Ok(Some(mv))
    }

    fn died(&self, command: &str) -> Error {
        let said = self.last_words.recv_timeout(Duration::from_millis(200)).ok().flatten();
        let said =
            said.map(|line| format!(", saying: {}", shortened(&line, 200))).unwrap_or_default();
        Error::new(format!("it ended before it answered `{command}`{said}"))
    }

    /// Returns the first line of the reply. Blank lines and chatter are passed over.
    fn send(&mut self, command: &str) -> Result<String> {
        if self
            .child
            .stdin
            .as_mut()
            .is_none_or(|input| input.write_all(format!("{command}\n").as_bytes()).is_err())
        {
            return Err(self.died(command));
        }

        let deadline = Instant::now() + self.timeout;
        while let Some(left) = deadline.checked_duration_since(Instant::now()) {
            match self.lines.recv_timeout(left) {
                Ok(line) if line.starts_with('=') => return Ok(line[1..].trim().to_owned()),
                Ok(line) if line.starts_with('?') => {
                    bail!("it refused `{command}`: {}", excerpt(line[1..].trim()))
                }
                Err(RecvTimeoutError::Disconnected) => return Err(self.died(command)),
                Ok(_) | Err(RecvTimeoutError::Timeout) => {}
            }
        }

        let error = Error::new(format!(
            "it did not answer `{command}` within {} s",
            self.timeout.as_secs_f64()
        ));

        Err(error.help(
            "for a slow engine, write `{ kind = \"gtp\", command = \"…\", timeout = SECONDS }`",
        ))
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        locked(&RUNNING).retain(|&id| id != self.child.id());
        stop_group(self.child.id());
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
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
