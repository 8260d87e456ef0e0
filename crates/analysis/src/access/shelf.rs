//! The statements of a directory's documents, each loaded once and when first needed.

use std::cell::OnceCell;

use policy_diff_core::{Clause, Effect, Statement, Target, UnknownText, Version};
use policy_diff_inventory::{Document, Secrets};
use policy_diff_source::Unknown;

use crate::directory::{Directory, Held};
use crate::load::Loader;
use crate::sensitive::holds_secret;

pub struct Shelf<'a> {
    pub directory: &'a Directory,
    loader: Loader<'a>,
    secrets: &'a Secrets,
    loaded: Vec<OnceCell<Shelved>>,
}

pub struct Shelved {
    pub statements: Vec<Statement>,
    /// Set for an AWS-managed policy.
    pub managed_date: Option<String>,
    wants_managed_policies: bool,
    holds_secret: bool,
}

impl<'a> Shelf<'a> {
    pub fn new(directory: &'a Directory, loader: Loader<'a>, secrets: &'a Secrets) -> Self {
        Self { directory, loader, secrets, loaded: directory.documents.iter().map(|_| OnceCell::new()).collect() }
    }

    pub fn get(&self, document: usize) -> &Shelved {
        self.loaded[document].get_or_init(|| self.load(&self.directory.documents[document]))
    }

    pub fn is_sensitive(&self, held: &Held) -> bool {
        held.is_marked || self.get(held.document).holds_secret
    }

    pub fn wants_managed_policies(&self) -> bool {
        self.loaded.iter().filter_map(OnceCell::get).any(|own| own.wants_managed_policies)
    }

    fn load(&self, document: &Document) -> Shelved {
        let unreadable = || UnknownText::whole(&Unknown::unreadable(document.root.clone()));
        let anything = || Statement::unknown(unreadable(), document.root.span).guarded_by(document.guard.clone());
        let loaded = self.loader.document(document).ok();
        let loaded =
            loaded.filter(|own| !own.policies.after.iter().any(|own| matches!(own.version, Version::Other(_))));
        let is_readable = loaded.is_some();
        let loaded = loaded.unwrap_or_default();
        let mut statements = if is_readable { loaded.statements.after } else { vec![anything()] };
        // A function may still add statements to a foreseen document.
        let more = || Statement::new(Effect::Allow, vec![Clause::of(Target::Members(unreadable()), [])]);
        statements.extend(document.is_foreseen().then(more));
        Shelved {
            statements,
            managed_date: loaded.managed_date,
            wants_managed_policies: loaded.wants_managed_policies,
            holds_secret: holds_secret(document, self.secrets),
        }
    }
}
