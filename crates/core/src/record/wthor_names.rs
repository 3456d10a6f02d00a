//! The names of WTHOR's players and events, which lie in two files beside the games.

use std::path::{Path, PathBuf};

use encoding_rs::WINDOWS_1252;

use crate::disk;
use crate::error::{Error, ErrorKind, Result, ResultExt};
use crate::text::{count, plural};

/// Files of games and files of names both begin with a header of this size.
pub(super) const HEADER_BYTES: usize = 16;

/// The ending of a file of names, and the bytes that each name has in it.
type NameFileKind = (&'static str, usize);
pub(super) const PLAYERS: NameFileKind = ("jou", 20);
pub(super) const EVENTS: NameFileKind = ("trn", 26);

/// Whether a file has the extension of WTHOR's lists of players or of events.
pub fn is_wthor_name_file(file: &Path) -> bool {
    let ending = file.extension().unwrap_or_default();
    [PLAYERS, EVENTS].iter().any(|&(known, _)| ending.eq_ignore_ascii_case(known))
}

/// The files of names that go with a file of games; none unless that is a `.wtb`.
pub fn wthor_name_files(games: &Path) -> Vec<PathBuf> {
    let is_wthor = games.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("wtb"));
    [PLAYERS, EVENTS]
        .into_iter()
        .filter(|_| is_wthor)
        .filter_map(|kind| find(games, kind))
        .collect()
}

fn find(games: &Path, (ending, _): NameFileKind) -> Option<PathBuf> {
    let names = [format!("wth.{ending}"), format!("wthor.{ending}")];
    disk::entries(disk::folder_of(games))
        .into_iter()
        .rfind(|file| names.contains(&disk::name_of(file).to_lowercase()))
}

/// One file of names, or none.
#[derive(Default)]
pub(super) struct NameList {
    pub(super) file: Option<PathBuf>,
    bytes: Vec<u8>,
    width: usize,
}

impl NameList {
    /// The list of this `kind` beside a file of `games`.
    pub(super) fn beside(games: Option<&Path>, kind @ (_, width): NameFileKind) -> Result<Self> {
        let Some(file) = games.and_then(|games| find(games, kind)) else {
            return Ok(Self::default());
        };
        let damaged = |cause: String| {
            Error::of(ErrorKind::Damaged, format!("this file of names is damaged: {cause}"))
                .at(file.display())
                .help("download it again, or move it away to go on with numbers for names")
        };

        let size = file.metadata().cannot("read", &file)?.len();
        let has_room = size <= (HEADER_BYTES + width * usize::from(u16::MAX)) as u64;
        let bytes = if has_room { std::fs::read(&file).cannot("read", &file)? } else { Vec::new() };
        let Some((header, names)) = bytes.split_first_chunk::<HEADER_BYTES>() else {
            return Err(damaged(format!("no such file has {}", plural(size, "byte"))));
        };

        let promised = usize::from(u16::from_le_bytes([header[8], header[9]]));
        if names.len() != promised * width {
            let (names, expected) =
                (plural(promised, "name"), count(HEADER_BYTES + promised * width));
            let size = count(size);
            return Err(damaged(format!(
                "it promises {names}, but has {size} bytes instead of {expected}"
            )));
        }
        let is_text =
            |name: &[u8]| name.iter().take_while(|&&byte| byte != 0).all(|&byte| byte >= b' ');
        if let Some(number) =
            names.chunks(width).position(|name| !name.contains(&0) || !is_text(name))
        {
            return Err(damaged(format!("name {} is not text", count(number + 1))));
        }
        Ok(Self { bytes: names.to_vec(), file: Some(file), width })
    }

    /// The name with this number, if the list has it.
    pub(super) fn name(&self, number: u16) -> Option<String> {
        let slot = self.bytes.get(usize::from(number) * self.width..)?.get(..self.width)?;
        let name = &slot[..slot.iter().position(|&byte| byte == 0)?];
        Some(WINDOWS_1252.decode_without_bom_handling(name).0.trim().to_owned())
    }
}
