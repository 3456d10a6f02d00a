//! Runs the lab's work on a thread pool, while the calling thread waits without the GIL. That
//! thread shows progress, handles Ctrl-C and runs all of the user's code, which therefore keeps its
//! thread-local settings and can be interrupted as usual.

use std::cell::OnceCell;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use fliplab::{Cancel, Error, Event};
use pyo3::prelude::*;

use crate::values::{Refusal, exception};

const POLL: Duration = Duration::from_millis(50);

/// How long to wait for cancelled work. After that it is left to end by itself.
const CANCEL_TIMEOUT: Duration = Duration::from_secs(1);

thread_local! {
    /// On a thread of the pool: the link to the calling thread.
    static CALLER: OnceCell<Caller> = const { OnceCell::new() };
}

/// The link to the thread that waits in `serve`, for the threads that the server starts itself.
static SERVING: Mutex<Option<Caller>> = Mutex::new(None);

#[derive(Clone)]
struct Caller {
    messages: Sender<Message>,
    cancel: Cancel,
}

enum Message {
    Call(Box<dyn FnOnce(Python) -> PyResult<()> + Send>),
    Event(Event),
    Done,
}

/// A stage's finished steps and latest detail. They change too often to be sent as messages.
type Gauge = Arc<Mutex<(u64, String)>>;

/// How a call from Python is carried out.
#[derive(Default)]
pub(crate) struct Driver {
    /// 0 for all cores.
    pub(crate) threads: usize,
    /// An object with the methods of `_progress.Watcher`.
    pub(crate) watcher: Option<Py<PyAny>>,
    /// Cancelled when Python raises an exception, as on Ctrl-C.
    pub(crate) cancel: Cancel,
}

/// Runs `call` on the calling thread. A [`Refusal`] becomes an error for the lab; any other
/// exception cancels the work and is raised in Python.
pub(crate) fn in_python<T: Send + 'static>(
    call: impl FnOnce(Python) -> PyResult<T> + Send + 'static,
) -> fliplab::Result<T> {
    let stopped = || Error::new("the call from Python has ended");
    let caller = CALLER.with(|cell| cell.get().cloned()).or_else(|| serving().clone());
    let Caller { messages, cancel } = caller.ok_or_else(stopped)?;

    let (reply, answer) = mpsc::channel();
    let call = move |py: Python| {
        let outcome = match call(py) {
            Ok(value) => Ok(value),
            Err(why) if why.is_instance_of::<Refusal>(py) => Err(Error::new(why.value(py))),
            Err(raised) => {
                // Cancel before the lab sees the failure, so that it stores nothing of it.
                cancel.cancel();
                return Err(raised);
            }
        };
        let _ = reply.send(outcome);
        Ok(())
    };
    messages.send(Message::Call(Box::new(call))).map_err(|_| stopped())?;
    answer.recv().map_err(|_| stopped())?
}

fn serving() -> MutexGuard<'static, Option<Caller>> {
    SERVING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs a server, whose threads may then call [`in_python`] as those of the pool do.
pub(crate) fn with_server_threads(
    serve: impl FnOnce() -> fliplab::Result<()>,
) -> fliplab::Result<()> {
    match &mut *serving() {
        Some(_) => return Err(Error::new("this process is serving a lab already")),
        idle => *idle = CALLER.with(|cell| cell.get().cloned()),
    }
    let served = fliplab::panic_as_error(serve);
    *serving() = None;
    served
}

impl Driver {
    /// Runs `work` on a new pool, and serves its calls into Python until it ends.
    pub(crate) fn drive<T: Send + 'static>(
        &self,
        py: Python,
        lab: &fliplab::Lab,
        work: impl FnOnce(fliplab::Lab) -> fliplab::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let ((messages, mut inbox), (report, mut outcome)) = (mpsc::channel(), mpsc::channel());
        let (caller, gauge) = (Caller { messages, cancel: self.cancel.clone() }, Gauge::default());
        let lab = lab.clone().with_cancel(caller.cancel.clone());
        let lab = lab.on_event(listener(caller.messages.clone(), gauge.clone()));

        let (pool, messages) = (self.pool(caller.clone())?, caller.messages.clone());
        pool.spawn(move || {
            let _ = report.send(fliplab::panic_as_error(|| work(lab)));
            let _ = messages.send(Message::Done);
        });

        let served = self.serve(py, &mut inbox, &gauge);
        if served.is_err() {
            caller.cancel.cancel();
        }
        drop(inbox);

        let outcome = &mut outcome;
        let outcome = py.detach(move || outcome.recv_timeout(CANCEL_TIMEOUT));
        served?;
        outcome.map_err(Error::new).flatten().map_err(exception)
    }

    fn pool(&self, caller: Caller) -> PyResult<rayon::ThreadPool> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads).stack_size(16 << 20);
        let pool = pool.start_handler(move |_| CALLER.with(|cell| _ = cell.set(caller.clone())));
        let failed = |why| exception(Error::new(format!("cannot start the threads: {why}")));
        pool.build().map_err(failed)
    }

    /// Handles the work's messages, until it is done or Python raises an exception.
    fn serve(&self, py: Python, inbox: &mut Receiver<Message>, gauge: &Gauge) -> PyResult<()> {
        let mut shown = Instant::now();
        loop {
            let inbox = &mut *inbox;
            match py.detach(move || inbox.recv_timeout(POLL)) {
                Ok(Message::Call(call)) => call(py)?,
                Ok(Message::Event(event)) => self.forward(py, event)?,
                Ok(Message::Done) => return Ok(()),
                Err(_) => {}
            }

            py.check_signals()?;
            if let Some(watcher) = self.watcher.as_ref().filter(|_| shown.elapsed() >= POLL) {
                let state = gauge.lock().unwrap_or_else(PoisonError::into_inner).clone();
                watcher.call_method1(py, "advance", state)?;
                shown = Instant::now();
            }
        }
    }

    fn forward(&self, py: Python, event: Event) -> PyResult<()> {
        let Some(watcher) = &self.watcher else { return Ok(()) };
        match event {
            Event::Stage(name, steps) => watcher.call_method1(py, "begin", (name, steps)).map(drop),
            Event::Warning(text) => watcher.call_method1(py, "warn", (text,)).map(drop),
            Event::Failure(text) => watcher.call_method1(py, "fail", (text,)).map(drop),
            _ => Ok(()),
        }
    }
}

fn listener(messages: Sender<Message>, gauge: Gauge) -> impl Fn(Event) + Send + Sync {
    move |event| {
        let mut gauge = gauge.lock().unwrap_or_else(PoisonError::into_inner);
        match event {
            Event::Advance(steps) => gauge.0 += steps,
            Event::Detail(text) => gauge.1 = text,
            event => {
                if let Event::Stage(..) = event {
                    *gauge = Default::default();
                }
                let _ = messages.send(Message::Event(event));
            }
        }
    }
}
