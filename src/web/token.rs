//! The token that keeps the machine's other users out. The printed address carries it, and the
//! browser then keeps it as a cookie, so that no other address needs it.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use axum::http::{HeaderMap, Uri, header};
use blake3::Hash;
use fliplab_core::error::{Error, Result, ResultExt, bail};
use tempfile::NamedTempFile;

const KEY: &str = "token";

/// In seconds: 30 days.
const COOKIE_AGE: u32 = 30 * 24 * 3600;

#[derive(Clone, Copy)]
pub(super) struct Token {
    /// A `Hash` is compared in constant time.
    value: Hash,
    /// A browser sends a host's cookies to all of its ports, so each server names its own.
    port: u16,
}

/// Known only to this user, and the same after a restart.
pub(super) struct Secret([u8; 32]);

impl Secret {
    pub(super) fn random() -> Result<Self> {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes).map_err(Error::new)?;
        Ok(Self(bytes))
    }

    /// Reads the secret from the user's own data folder, or creates it there.
    pub(super) fn stored() -> Result<Self> {
        let read = |file: &Path| Hash::from_hex(fs::read(file).ok()?).ok();
        if let Some(known) = read(&private_folder()?.join("secret")) {
            return Ok(Self(known.into()));
        }
        let secret = Self::random()?;
        write_private("secret", &Hash::from(secret.0).to_hex())?;
        Ok(secret)
    }
}

impl Token {
    /// Each lab folder gets a different token.
    pub(super) fn new(secret: &Secret, lab: &Path, port: u16) -> Self {
        Self { value: blake3::keyed_hash(&secret.0, lab.as_os_str().as_encoded_bytes()), port }
    }

    pub(super) fn address(self) -> String {
        format!("http://127.0.0.1:{}/?{KEY}={}", self.port, self.value)
    }

    /// A private page that redirects to the address, as all users can see a browser's arguments.
    pub(super) fn entry_page(self) -> Result<PathBuf> {
        let page = format!("<meta http-equiv=\"refresh\" content=\"0; url={}\">", self.address());
        write_private(&format!("open-{}.html", self.port), &page)
    }

    /// With `SameSite=Lax`, a link from another site carries the cookie, but no other request does.
    pub(super) fn cookie(self) -> String {
        let Self { value, port } = self;
        format!("fliplab-{port}={value}; Path=/; Max-Age={COOKIE_AGE}; HttpOnly; SameSite=Lax")
    }

    pub(super) fn is_in_cookies(self, headers: &HeaderMap) -> bool {
        let name = format!("fliplab-{}", self.port);
        let lists = headers.get_all(header::COOKIE).iter().map(|list| list.as_bytes());
        let mut cookies = lists.flat_map(|list| list.split(|&byte| byte == b';'));
        cookies.any(|cookie| self.is_value_of(&name, String::from_utf8_lossy(cookie).trim()))
    }

    /// The address without the token, if it has the token.
    pub(super) fn taken_from(self, address: &Uri) -> Option<String> {
        let pairs = address.query()?.split('&');
        let (tokens, rest): (Vec<_>, Vec<_>) = pairs.partition(|pair| self.is_value_of(KEY, pair));
        let query = if rest.is_empty() { String::new() } else { format!("?{}", rest.join("&")) };
        (!tokens.is_empty()).then(|| format!("/{}{query}", address.path().trim_start_matches('/')))
    }

    fn is_value_of(self, name: &str, pair: &str) -> bool {
        let is_token = |value| Hash::from_hex(value).is_ok_and(|value| value == self.value);
        pair.split_once('=').is_some_and(|(key, value)| key == name && is_token(value))
    }
}

fn private_folder() -> Result<PathBuf> {
    let Some(folder) = dirs::data_local_dir() else { bail!("this user has no home folder") };
    Ok(folder.join("fliplab"))
}

/// A temporary file can be read by its owner alone, and stays so under its new name.
fn write_private(name: &str, content: &str) -> Result<PathBuf> {
    let folder = private_folder()?;
    let path = folder.join(name);
    let write = || {
        fs::create_dir_all(&folder)?;
        let mut file = NamedTempFile::new_in(&folder)?;
        file.write_all(content.as_bytes())?;
        file.persist(&path).map_err(std::io::Error::from)
    };
    write().cannot("write", &path)?;
    Ok(path)
}
