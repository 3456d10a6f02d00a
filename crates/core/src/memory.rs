//! Refuses work that would not fit in memory, before it starts.

use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::error::{Error, ErrorKind, Result};
use crate::text::bytes;

/// The memory that any work takes besides its data: paged-in code, and the allocator's free blocks.
const OVERHEAD: f64 = 50e6;
/// Sizes are only estimates, so they are multiplied by this.
const SLACK: f64 = 1.25;
/// More address space is reserved than is used: a fixed amount for the heaps of libraries' threads,
/// and a factor for the spare capacity of vectors.
const RESERVED_BY_THREADS: f64 = 140e6;
const RESERVED_BY_BYTE: f64 = 1.1;
/// Less than this is not worth a measurement, which reads a dozen of the system's files.
const NEGLIGIBLE: f64 = 100e3;

/// The memory of this process at one moment, in bytes.
#[derive(Clone, Copy)]
pub struct MemoryBudget {
    used: f64,
    free: f64,
}

impl MemoryBudget {
    /// Takes the tightest limit: the machine's, the cgroup's, or that on the address space.
    pub fn measure() -> Self {
        let (mut system, pid) = (System::new(), sysinfo::get_current_pid().ok());
        system.refresh_memory();
        system.refresh_processes_specifics(
            ProcessesToUpdate::Some(pid.as_slice()),
            false,
            ProcessRefreshKind::nothing().with_memory().without_tasks(),
        );
        let process = pid.and_then(|pid| system.process(pid));
        let used = process.map_or(0, Process::memory) as f64;
        let reserved = process.map_or(0, Process::virtual_memory) as f64;

        let stated = std::env::var("FLIPLAB_MEMORY_MB").unwrap_or_default();
        if let Ok(megabytes) = stated.parse::<f64>() {
            return Self { used, free: megabytes * 1e6 - used };
        }

        // In a container the process's cgroup may not be visible; the root cgroup applies then.
        let cgroup = process.and_then(Process::cgroup_limits).or_else(|| system.cgroup_limits());
        let unreserved = |limit: u64| limit as f64 - reserved - RESERVED_BY_THREADS;
        let limits = [
            Some(system.available_memory() as f64).filter(|&free| free > 0.0),
            cgroup.map(|cgroup| cgroup.total_memory as f64 - cgroup.rss as f64),
            address_space().map(|limit| unreserved(limit) / RESERVED_BY_BYTE),
        ];
        Self { used, free: limits.into_iter().flatten().fold(f64::INFINITY, f64::min) }
    }

    /// The estimated peak memory of the process, if it allocates `more` bytes.
    pub fn peak(self, more: f64) -> f64 {
        self.used + OVERHEAD + SLACK * more
    }

    pub fn fits(self, more: f64) -> bool {
        self.peak(more) <= self.used + self.free
    }

    /// Checks that `what`, which allocates `more` bytes, fits the budget.
    pub fn ensure(self, more: f64, what: &str) -> Result<()> {
        if self.fits(more) {
            return Ok(());
        }
        let (needed, available) = (bytes(self.peak(more)), bytes((self.used + self.free).max(0.0)));
        let cause =
            format!("{what} would need about {needed} of memory, and {available} is available");
        let remedy = "use fewer games, features or threads, a smaller model, or `sgd`, which \
                      streams; FLIPLAB_MEMORY_MB overrides the measured limit";
        Err(Error::of(ErrorKind::OutOfMemory, cause).help(remedy))
    }
}

#[cfg(unix)]
fn address_space() -> Option<u64> {
    rustix::process::getrlimit(rustix::process::Resource::As).current
}

#[cfg(not(unix))]
fn address_space() -> Option<u64> {
    None
}

/// Checks that `what`, which allocates `more` bytes, fits in the memory that is free now.
pub fn ensure(more: f64, what: &str) -> Result<()> {
    if more < NEGLIGIBLE { Ok(()) } else { MemoryBudget::measure().ensure(more, what) }
}

/// The worst combined peak of some tasks, when each thread runs one at a time.
pub fn concurrent_peak(peaks: impl IntoIterator<Item = f64>) -> f64 {
    let mut peaks = Vec::from_iter(peaks);
    peaks.sort_unstable_by(|a, b| b.total_cmp(a));
    peaks.iter().take(rayon::current_num_threads()).sum()
}
