//! What settings refer to outside themselves: files, and players that a program has registered.
//! One walk serves to find them, list them, and hash them by what they are.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::disk;
use crate::error::{Result, ResultExt};

/// [`find`] searches the subfolders of so many folders: the current one, a report's, `reports` and
/// the lab's.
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
    /// A registered player, and what stands for it in a hash once it has been looked up.
    Player {
        name: &'a str,
        identity: &'a mut Option<String>,
    },
    /// An outside engine, with the same.
    Program {
        command: &'a str,
        dir: Option<&'a Path>,
        identity: &'a mut Option<String>,
    },
}

/// Settings that may refer to inputs.
pub trait Inputs {
    /// Shows `visitor` each field that can hold one.
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()>;
}

/// Takes an input, and the keys that lead to it.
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

impl<T: Inputs> Inputs for Vec<T> {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        self.iter_mut().enumerate().try_for_each(|(index, item)| visitor.field(index, item))
    }
}

/// Passes each input of `settings` to `take`. An error is filed under the input's key.
pub fn each(settings: &mut impl Inputs, take: InputCallback) -> Result<()> {
    settings.visit(&mut Visitor { keys: Vec::new(), take })
}

/// Replaces each path in `settings` with what `change` makes of it and of its keys.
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

/// The hash of each of those, by path.
pub fn hashes(settings: &(impl Inputs + Clone)) -> Result<BTreeMap<String, String>> {
    let hash = |path: &PathBuf| Ok((path.display().to_string(), disk::digest_file(path)?));
    files(settings).iter().map(hash).collect()
}

/// `settings` as they are hashed: each file counts by its content, and not by its place.
pub fn by_content<T: Inputs + Clone>(settings: &T) -> Result<T> {
    let mut settings = settings.clone();
    rewrite(&mut settings, |path, _| Ok(disk::digest_file(path)?.into()))?;
    Ok(settings)
}

/// Where the file is that was at `old`, on this machine or another, and had this `hash`. It is
/// looked for under each end of its old path, in the current folder and in those around `near`, and
/// then by its name in their subfolders.
pub fn find(old: &Path, hash: &str, near: &Path) -> Option<PathBuf> {
    let (written, near) = (old.to_string_lossy(), std::path::absolute(near).ok()?);
    let steps = Vec::from_iter(written.split(['/', '\\']).filter(|step| !step.is_empty()));
    let folders = || [Path::new(".")].into_iter().chain(near.ancestors());

    let endings = || (0..steps.len()).map(|first| PathBuf::from_iter(&steps[first..]));
    let beside = folders().flat_map(|folder| endings().map(|ending| folder.join(ending)));

    let name = steps.last()?;
    let subfolders = folders().take(SEARCHED_FOLDERS).flat_map(disk::entries);
    let subfolders = subfolders.flat_map(|sub| [disk::entries(&sub), vec![sub]].concat());

    let is_it = |path: &PathBuf| disk::digest_file(path).is_ok_and(|now| now == hash);
    let mut places =
        [old.to_owned()].into_iter().chain(beside).chain(subfolders.map(|sub| sub.join(name)));
    places.find(is_it)?.canonicalize().ok()
}
