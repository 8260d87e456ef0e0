//! What every piece of the report is drawn from.

use std::rc::Rc;

use yew::prelude::*;

use crate::comparison::Answer;
use crate::host::Host;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Semantic,
    Normalised,
    Raw,
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub host: Host,
    pub answer: Rc<Answer>,
    pub mode: Mode,
    pub hidden_open: bool,
    pub on_settings: Callback<()>,
}
