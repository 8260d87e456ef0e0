//! What every piece of the report is drawn from.

use std::rc::Rc;

use policy_diff_report::{Edit, Location};
use yew::prelude::*;

use super::draft::Drafts;
use super::folds::Folds;
use crate::comparison::Answer;
use crate::focus::Opener;
use crate::host::Host;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Semantic,
    Who,
    Normalised,
    Raw,
}

/// What a report can do to the inputs.
#[derive(Clone, PartialEq)]
pub struct Actions {
    pub go_to: Callback<Location>,
    pub apply: Callback<Vec<Edit>>,
    pub open_settings: Callback<Opener>,
}

#[derive(Clone, Properties, PartialEq)]
pub struct Props {
    pub host: Host,
    pub answer: Rc<Answer>,
    pub mode: Mode,
    pub hidden_open: bool,
    /// None in a read-only widget, whose reader must not change what its host is told.
    pub actions: Option<Actions>,
    /// The location of the change that the reader has stepped to.
    pub visited: Option<Location>,
    /// The file of a folder that is on show.
    pub path: Rc<str>,
    pub folds: UseReducerHandle<Folds>,
    pub filter: UseStateHandle<String>,
    pub drafts: Drafts,
}
