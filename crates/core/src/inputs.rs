//! The external inputs that settings refer to: files, registered players and engines. One visitor
//! serves to list, locate and hash them.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::disk;
use crate::error::{Result, ResultExt};

/// How many folders have their subfolders searched by [`find`]: the current one, a report's,
/// `reports` and the lab's.
const SEARCHED_FOLDERS: usize = 4;

/// The path of a file that is read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct InputFile(pub PathBuf);

impl std::ops::Deref for InputFile {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.0
    }
}

impl AsRef<Path> for InputFile {
    fn as_ref(&self) -> &Path {
        &self.0
    }
}

pub enum Input<'a> {
    File(&'a mut InputFile),
    /// A registered player. Once it has been looked up, `identity` represents it in hashes.
    Player {
        name: &'a str,
        identity: &'a mut Option<String>,
    },
    /// An outside engine, whose `identity` has the same role.
    Program {
        command: &'a str,
        dir: Option<&'a Path>,
        identity: &'a mut Option<String>,
    },
}

/// Settings that may refer to inputs.
pub trait Inputs {
    /// Passes each field that can hold an input to `visitor`.
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()>;
}

/// Receives an input and its key path.
type InputCallback<'a> = &'a mut dyn FnMut(Input, &[String]) -> Result<()>;

pub struct Visitor<'a> {
    keys: Vec<String>,
    take: InputCallback<'a>,
}

impl Visitor<'_> {
    pub fn field(&mut self, key: impl Display, value: &mut impl Inputs) -> Result<()> {
        self.keys.push(key.to_string());
        let visited = value.visit(self);
        self.keys.pop();
        visited.key(key)
    }

    pub(crate) fn input(&mut self, input: Input) -> Result<()> {
        (self.take)(input, &self.keys)
    }
}

impl Inputs for InputFile {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        visitor.input(Input::File(self))
    }
}

impl<T: Inputs> Inputs for Option<T> {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        self.as_mut().map_or(Ok(()), |value| value.visit(visitor))
    }
}

impl<T: Inputs> Inputs for Box<T> {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        T::visit(self, visitor)
    }
}

impl<T: Inputs> Inputs for Vec<T> {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        self.iter_mut().enumerate().try_for_each(|(index, item)| visitor.field(index, item))
    }
}

/// Passes each input of `settings` to `take`. An error is filed under the input's key.
pub fn each(settings: &mut impl Inputs, take: InputCallback) -> Result<()> {
    settings.visit(&mut Visitor { keys: Vec::new(), take })
}

/// Replaces each path in `settings` with `change(path, key path)`.
pub fn rewrite(
    settings: &mut impl Inputs,
    mut change: impl FnMut(&Path, &[String]) -> Result<PathBuf>,
) -> Result<()> {
    each(settings, &mut |input, keys| {
        if let Input::File(file) = input {
            file.0 = change(file, keys)?;
        }
        Ok(())
    })
}

/// The files that `settings` refer to.
pub fn files(settings: &(impl Inputs + Clone)) -> Vec<PathBuf> {
    let mut found = Vec::new();
    // Listing cannot fail.
    let _ = rewrite(&mut settings.clone(), |path, _| {
        found.push(path.to_owned());
        Ok(PathBuf::new())
    });
    found
}

/// The hash of each file that `settings` refer to, by path.
pub fn hashes(settings: &(impl Inputs + Clone)) -> Result<BTreeMap<String, String>> {
    let hash = |path: &PathBuf| Ok((path.display().to_string(), disk::digest_file(path)?));
    files(settings).iter().map(hash).collect()
}

/// `settings` ready for hashing: each path is replaced with the hash of the file's content.
pub fn by_content<T: Inputs + Clone>(settings: &T) -> Result<T> {
    let mut settings = settings.clone();
    rewrite(&mut settings, |path, _| Ok(disk::digest_file(path)?.into()))?;
    Ok(settings)
}

/// Locates a file with this `hash` that was at `old`, perhaps on another machine. Tries each suffix
/// of the old path in the current folder and the ancestors of `near`, and then the file's name in
/// their subfolders.
pub fn find(old: &Path, hash: &str, near: &Path) -> Option<PathBuf> {
    let (written, near) = (old.to_string_lossy(), std::path::absolute(near).ok()?);
    let steps = Vec::from_iter(written.split(['/', '\\']).filter(|step| !step.is_empty()));
    let folders = || [Path::new(".")].into_iter().chain(near.ancestors());

    let suffixes = || (0..steps.len()).map(|first| PathBuf::from_iter(&steps[first..]));
    let by_suffix = folders().flat_map(|folder| suffixes().map(|suffix| folder.join(suffix)));

    let name = steps.last()?;
    let subfolders = folders().take(SEARCHED_FOLDERS).flat_map(disk::entries);
    let subfolders = subfolders.flat_map(|sub| [disk::entries(&sub), vec![sub]].concat());

    let has_hash = |path: &PathBuf| disk::digest_file(path).is_ok_and(|found| found == hash);
    let mut places =
        [old.to_owned()].into_iter().chain(by_suffix).chain(subfolders.map(|sub| sub.join(name)));
    disk::real_path(&places.find(has_hash)?).ok()
}
