//! Refuses work that would not fit in memory, before it starts.

use std::sync::LazyLock;

use crate::error::{Error, ErrorKind, Result};
use crate::text::bytes;

/// The bytes that were free for this process when it first asked.
static AVAILABLE: LazyLock<f64> = LazyLock::new(|| {
    let stated = std::env::var("FLIPLAB_MEMORY_MB").ok().and_then(|text| text.parse::<f64>().ok());
    stated.map_or_else(|| measured() as f64, |megabytes| megabytes * 1e6)
});

fn measured() -> u64 {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    #[cfg(unix)]
    let address_space = rustix::process::getrlimit(rustix::process::Resource::As).current;
    #[cfg(not(unix))]
    let address_space = None;

    let limits = [
        Some(system.available_memory()),
        system.cgroup_limits().map(|limits| limits.total_memory),
        address_space,
    ];
    limits.into_iter().flatten().filter(|&limit| limit > 0).min().unwrap_or(u64::MAX)
}

/// Checks that `what` has room for `needed` bytes.
pub(crate) fn ensure(needed: f64, what: &str) -> Result<()> {
    if needed <= *AVAILABLE {
        return Ok(());
    }
    let cause = format!(
        "{what} would need about {} of memory, and {} is available",
        bytes(needed),
        bytes(*AVAILABLE)
    );

    let remedy = "use fewer games or features, or the `sgd` model, which streams; \
                  FLIPLAB_MEMORY_MB overrides the measured limit";
    Err(Error::of(ErrorKind::OutOfMemory, cause).help(remedy))
}
