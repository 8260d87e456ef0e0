//! Sets of principals, with the account, role and session hierarchy.

use policy_diff_core::principal::{EVERYONE, Identity};
use policy_diff_source::Text;

use crate::budget::StepBudget;

/// A caller is spelled like a principal's normal form: its type, a colon and its id.
pub const ANONYMOUS: &str = "Anonymous:";

#[derive(Debug)]
pub struct Callers {
    pub everyone: bool,
    pub every_level: bool,
    /// Sorted.
    pub names: Vec<Text>,
    /// The types listed as `*`, each with its colon.
    whole_types: Vec<String>,
    /// Account, partition and role name, the last empty for the account itself. Sorted.
    parents: Vec<[Box<str>; 3]>,
}

impl Callers {
    pub fn new(names: Vec<Text>, every_level: bool) -> Self {
        let parent = |who: Identity| {
            let role = if who.is_root() { "" } else { who.role().filter(|role| !role.is_empty())? };
            Some([who.account, who.partition, role].map(Box::from))
        };
        let mut parents: Vec<_> = names.iter().filter_map(|name| parent(Identity::of_principal(name)?)).collect();
        tiny_sort::stable::sort(&mut parents);
        let whole_type =
            |name: &Text| name.split_once(':').filter(|(_, id)| *id == EVERYONE).map(|(kind, _)| format!("{kind}:"));
        let whole_types = names.iter().filter_map(whole_type).collect();
        Self { everyone: names.iter().any(|name| &**name == EVERYONE), every_level, names, whole_types, parents }
    }

    pub fn lists(&self, name: &str) -> bool {
        self.names.binary_search_by(|listed| (**listed).cmp(name)).is_ok()
    }

    pub fn has_wildcard(&self) -> bool {
        self.everyone || !self.whole_types.is_empty()
    }

    fn lists_parent(&self, who: Identity, role: &str) -> bool {
        let wanted = [who.account, who.partition, role];
        self.parents.binary_search_by(|parent| parent.each_ref().map(|field| &**field).cmp(&wanted)).is_ok()
    }

    pub fn contains(&self, caller: &str, budget: &StepBudget) -> bool {
        budget.spend(30 + 4 * (self.names.len() + 1).ilog2() as usize);
        if self.everyone || self.whole_types.iter().any(|kind| caller.starts_with(kind)) {
            return true;
        }
        let Some(who) = Identity::of_principal(caller) else { return self.lists(caller) };
        let levels = [
            Some(self.lists_parent(who, "")),
            who.session_role().map(|role| !role.is_empty() && self.lists_parent(who, role)),
            (who.name != "root").then(|| self.lists(caller)),
        ];
        let mut levels = levels.into_iter().flatten();
        if self.every_level { levels.all(|listed| listed) } else { levels.any(|listed| listed) }
    }
}
