//! Modules and nested stacks, whose policies are made out of sight from the arguments that they are given.

use crate::value::Member;
use policy_diff_report::PolicyKind;
use rustc_hash::FxHashSet;

use super::{MODULE, Resource, documents_slot};
use crate::snapshot::{Holder, unnamed};
use crate::tree::{as_opaque, describe, find, is_named, is_unset, members_of, text_at, unknown};

const ACCESS_WORDS: [&str; 7] = ["polic", "role", "iam", "principal", "trust", "permission", "boundar"];

impl Resource<'_> {
    /// Each argument that is about access and is not already read as a policy, and where the code comes from, is an unknown.
    pub(super) fn read_arguments(&self, holder: &mut Holder) {
        let is_about_access = |name: &str| {
            let name = name.to_ascii_lowercase();
            ACCESS_WORDS.iter().any(|word| name.contains(word))
        };
        let is_module = self.resource_type == MODULE;
        let given = if is_module { None } else { find(self.attributes, &["parameters"]) };
        let arguments = if is_module { self.attributes.members() } else { members_of(given.map(|given| &given.node)) };
        let shows_policy = !is_module && !holder.slots.is_empty();
        let makes_identities = shows_policy
            || text_at(self.attributes, "source").is_some_and(|source| source.contains("iam"))
            || find(self.attributes, &["capabilities"]).is_some_and(|given| describe(&given.node).contains("IAM"));
        let read: FxHashSet<_> = holder.slots.iter().map(|slot| slot.name.rsplit("arameters.").next()).collect();
        let attributes: FxHashSet<_> = holder.slots.iter().map(|slot| &slot.attribute).collect();
        let counts = |argument: &&Member| {
            (is_about_access(&argument.key) || (makes_identities && !is_named(&argument.key, &["tags"])))
                && !is_unset(&argument.node)
                && !read.contains(&Some(&argument.key))
                && !attributes.contains(&argument.key)
        };
        let mut slot = documents_slot("arguments about access", PolicyKind::Unstated);
        // Other code may make other policies from the same arguments.
        let code =
            find(self.attributes, &["source", "templateurl", "location"]).filter(|code| !is_module || !counts(code));
        for Member { key, node, .. } in arguments.iter().filter(counts).chain(code) {
            let is_withheld = as_opaque(node).is_some() && !self.authored;
            let root =
                if is_withheld { node.clone() } else { unknown(&format!("{key} = {}", describe(node)), node.at) };
            slot.documents.push(unnamed(root, self.side));
        }
        slot.attribute = given.map(|given| given.key.clone()).unwrap_or_default();
        holder.slots.extend((!slot.is_empty()).then_some(slot));
    }
}
