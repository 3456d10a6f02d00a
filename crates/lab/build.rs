//! Hashes the code that shapes a fit, a score or a match, for the keys of the cache. Reports, pages
//! and the command line are left out, so an edit there discards no such work. The history's index
//! also depends on the code of the reports, which has a hash of its own.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{fs, io};

/// A published crate has no neighbours. It pins them to its own version, which is in the keys too.
const FOLDERS: [&str; 4] = ["../core/src", "../learn/src", "src/config", "src/experiment"];

fn main() -> io::Result<()> {
    export_hash("FLIPLAB_SOURCES", &FOLDERS)?;
    export_hash("FLIPLAB_REPORT_SOURCES", &["src/report"])
}

fn export_hash(variable: &str, folders: &[&str]) -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for folder in folders.iter().map(Path::new).filter(|folder| folder.is_dir()) {
        add(folder, &mut hasher)?;
        println!("cargo::rerun-if-changed={}", folder.display());
    }

    println!("cargo::rustc-env={variable}={:016x}", hasher.finish());
    Ok(())
}

fn add(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if !path.is_dir() {
        return fs::read(path).map(|content| content.hash(hasher));
    }

    let entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path()));
    let mut paths = entries.collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    paths.iter().try_for_each(|path| add(path, hasher))
}
