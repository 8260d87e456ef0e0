//! The Terraform root modules of a tree.

use policy_diff_source::files::FileSet;
use policy_diff_source::{Diagnostic, Parsed, Span};
use policy_diff_terraform::Configuration;

use super::Surveyor;

impl Surveyor<'_> {
    pub(super) fn root_modules(&mut self) {}
}

pub fn all_in<'a>(_files: &'a FileSet) -> Vec<&'a str> {
    Vec::new()
}

pub fn open(_files: &FileSet, _folder: &str) -> Parsed<Configuration> {
    Err(Diagnostic::at(Span::BUILT_IN, "Folders of Terraform are not read."))
}
