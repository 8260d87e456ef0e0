//! Runs the rules of `rules.yaml`. A rule is a list of steps, and a step does these in the order that it lists them.
//!
//! | Key | Does |
//! |---|---|
//! | `each` | Repeats the step with `it` bound to each item at a path |
//! | `if` | Goes on only if the value at each path is `set`, `unset`, or one of those given |
//! | `let` | Binds names, until the event or the resource is done |
//! | `do` | Runs other rules. One that does not exist, such as `unknown`, makes the attempt unsure |
//! | `make` | Adds resources |
//! | `define` | Adds conditions |
//! | `set` | Sets properties of the resource in hand |
//! | `keep` | Keeps values as its arguments |
//! | `policy`, `allow` | Adds a policy to its role, or one statement that allows |
//! | `end` | Ends the rule |

use policy_diff_source::{Member, Node, Value};

use super::{Expander, is_opaque, single};

impl Expander<'_> {
    pub(super) fn run_rule(&mut self, name: &str) {
        match self.rules.get(name) {
            Some(steps) => self.run(steps),
            None => self.is_unsure = true,
        }
    }

    pub(super) fn run(&mut self, steps: &Node) {
        for step in steps.items() {
            let Some(path) = step.text_at("each") else {
                if self.step(step) && step.has("end") {
                    return;
                }
                continue;
            };
            let (list, depth) = (self.look_up(path), self.scope.len());
            for item in list.as_ref().map_or(&[][..], Node::items) {
                self.bind("it", item.clone());
                self.step(step);
                self.scope.truncate(depth);
            }
        }
    }

    /// Returns whether its tests hold.
    fn step(&mut self, step: &Node) -> bool {
        if !step.members_at("if").iter().all(|test| self.holds(test)) {
            return false;
        }
        for action in step.members().iter().filter(|action| !matches!(action.name(), "each" | "if" | "end")) {
            let Some(filled) = self.fill(&action.node) else { continue };
            match action.name() {
                "let" => {
                    // A name whose value is missing is bound to null, which hides its earlier value.
                    for name in action.node.members().iter().map(Member::name) {
                        self.bind(name, filled.get(name).cloned().unwrap_or(Node::null(self.span)));
                    }
                }
                "do" => filled.items().iter().for_each(|name| self.run_rule(name.as_str().unwrap_or_default())),
                "make" => filled.members().iter().for_each(|resource| self.make(resource)),
                "define" => self.conditions.extend_from_slice(filled.members()),
                "set" => self.properties.extend_from_slice(filled.members()),
                "keep" => self.kept.extend_from_slice(filled.members()),
                "allow" => {
                    let statement = filled.with_member("Effect", Node::text("Allow", self.span));
                    self.policies.push(single("Statement", statement));
                }
                _ => self.policies.push(filled),
            }
        }
        true
    }

    fn holds(&mut self, test: &Member) -> bool {
        let value = self.look_up(test.name()).unwrap_or(Node::null(self.span));
        match test.node.as_str() {
            Some("set") => is_set(&value),
            Some("unset") => !is_set(&value),
            _ => {
                self.is_unsure |= is_opaque(&value);
                test.node.items().contains(&value)
            }
        }
    }

    fn make(&mut self, resource: &Member) {
        let mut members = resource.node.members().to_vec();
        members.extend(self.inherited.iter().filter(|member| !resource.node.has(member.name())).cloned());
        let key = Node::new(resource.key.value.clone(), self.span);
        self.add(Member { key, node: Node::object(members, self.span) }, true);
    }
}

/// Whether SAM treats the value as set. Any function counts as set.
pub fn is_set(value: &Node) -> bool {
    !value.is_unset() && value.value != Value::Bool(false)
}
