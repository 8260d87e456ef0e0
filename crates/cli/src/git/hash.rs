//! The id that git would give a file, without asking git, which would run the file's filters.

use std::fs::File;
use std::io;
use std::path::Path;

use sha2::Digest;

#[derive(Clone, Copy)]
pub enum Hash {
    Sha1,
    Sha256,
}

impl Hash {
    /// The one that made this id.
    pub fn of_id(id: &str) -> Self {
        if id.len() == 40 { Self::Sha1 } else { Self::Sha256 }
    }

    pub fn of_file(self, path: &Path) -> io::Result<String> {
        match self {
            Self::Sha1 => blob_id::<sha1::Sha1>(path),
            Self::Sha256 => blob_id::<sha2::Sha256>(path),
        }
    }
}

fn blob_id<H: Digest + io::Write>(path: &Path) -> io::Result<String> {
    let mut file = File::open(path)?;
    let mut hasher = H::new_with_prefix(format!("blob {}\0", file.metadata()?.len()));
    io::copy(&mut file, &mut hasher)?;
    Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}
