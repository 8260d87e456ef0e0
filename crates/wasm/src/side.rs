//! One side, as `web/js/engine.js` encodes it.

use std::collections::BTreeMap;

use policy_diff::{Contents, Folder, MAX_INPUT_BYTES};

use crate::arguments::Read;

/// Neither byte is in any UTF-8 text. This one comes before a folder's texts, and again before its stamps.
const FOLDER_MARK: u8 = 0xFF;
/// This one ends each path, text and stamp of a folder. It also stands on both sides of a single file's name.
const END_MARK: u8 = 0xFE;

pub enum Input<'a> {
    Plain(Contents<'a>),
    Folder(Files),
}

/// Both by path.
pub struct Files {
    texts: BTreeMap<String, String>,
    /// The stamp of each file that the browser could not read as text.
    unread: BTreeMap<String, String>,
}

impl<'a> Input<'a> {
    pub fn read(side: &'a Option<Vec<u8>>) -> Read<Self> {
        Ok(match side.as_deref() {
            None => Self::Plain(Contents::NoPolicy),
            Some([FOLDER_MARK, folder @ ..]) => {
                let mut tables = folder.split(|&byte| byte == FOLDER_MARK);
                let mut next = || by_path(tables.next().unwrap_or_default());
                Self::Folder(Files { texts: next()?, unread: next()? })
            }
            Some([END_MARK, named @ ..]) => {
                let mut pieces = named.splitn(2, |&byte| byte == END_MARK);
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

fn text(bytes: &[u8]) -> Read<&str> {
    str::from_utf8(bytes).map_err(|error| error.to_string())
}

fn by_path(bytes: &[u8]) -> Read<BTreeMap<String, String>> {
    let (mut pieces, mut table) = (bytes.split(|&byte| byte == END_MARK), BTreeMap::new());
    while let Some((path, value)) = pieces.next().zip(pieces.next()) {
        table.insert(text(path)?.to_owned(), text(value)?.to_owned());
    }
    Ok(table)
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
