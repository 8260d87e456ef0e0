//! One side, as `web/js/engine.js` encodes it.

use std::collections::BTreeMap;

use policy_diff::{Contents, Folder, MAX_INPUT_BYTES};

use crate::arguments::{self, Read};

/// Neither byte is in any UTF-8 text. This one starts the JSON of a folder.
const FOLDER_MARK: u8 = 0xFF;
/// This one stands on both sides of a file's name, ahead of its text.
const NAME_MARK: u8 = 0xFE;

pub enum Input<'a> {
    Plain(Contents<'a>),
    Folder(Files),
}

/// Both by path.
pub struct Files {
    pub texts: BTreeMap<String, String>,
    /// The stamp of each file that the browser could not read as text.
    pub unread: BTreeMap<String, String>,
}

impl<'a> Input<'a> {
    pub fn read(side: &'a Option<Vec<u8>>) -> Read<Self> {
        let text = |bytes| str::from_utf8(bytes).map_err(|error| error.to_string());
        Ok(match side.as_deref() {
            None => Self::Plain(Contents::NoPolicy),
            Some([FOLDER_MARK, folder @ ..]) => Self::Folder(arguments::files(text(folder)?)?),
            Some([NAME_MARK, named @ ..]) => {
                let mut pieces = named.splitn(2, |&byte| byte == NAME_MARK);
                let mut next = || text(pieces.next().unwrap_or_default());
                Self::Plain(Contents::File { name: next()?, text: next()? })
            }
            Some(bytes) => Self::Plain(Contents::Text(text(bytes)?)),
        })
    }

    pub fn contents(&self) -> Contents<'_> {
        match self {
            Self::Plain(contents) => *contents,
            Self::Folder(files) => Contents::Folder(files),
        }
    }
}

impl Folder for Files {
    fn paths(&self) -> Vec<String> {
        [self.texts.paths(), self.unread.paths()].concat()
    }

    fn read(&self, path: &str) -> Result<String, String> {
        if self.unread.contains_key(path) {
            return Err(format!("This is not UTF-8 or UTF-16 text of at most {} MiB.", MAX_INPUT_BYTES >> 20));
        }
        self.texts.read(path)
    }

    fn stamp(&self, path: &str) -> Option<String> {
        self.unread.get(path).cloned()
    }
}
