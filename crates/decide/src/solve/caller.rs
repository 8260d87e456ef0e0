//! Finds a caller inside some sets of principals and outside others.
//!
//! Principals have no patterns, so a few callers stand for all: each one that a wanted set names, an
//! unnamed one in each such account and role, and strangers.

use policy_diff_core::principal::{EVERYONE, Identity};
use policy_diff_source::Text;

use crate::budget::StepBudget;
use crate::sets::{ANONYMOUS, Callers};

pub fn find(mut inside: Vec<&Callers>, outside: &[&Callers], budget: &StepBudget) -> Option<Text> {
    if outside.iter().any(|set| set.everyone) {
        return None;
    }
    inside.retain(|set| !set.everyone);
    tiny_sort::stable::sort_by_key(&mut inside, |set| (set.has_wildcard(), set.names.len()));
    let is_excluded =
        |name: &Text| budget.spend(20 * outside.len()) && outside.iter().any(|set| !set.every_level && set.lists(name));
    if inside.first().is_some_and(|set| set.names.iter().all(is_excluded)) {
        return None;
    }
    let accepts = |caller: &Text| {
        !outside.iter().any(|set| set.contains(caller, budget)) && inside.iter().all(|set| set.contains(caller, budget))
    };
    let unnamed = |spell: &dyn Fn(&str) -> String| -> Option<Text> {
        let suffixes = [String::new()].into_iter().chain((2..).map(|n: u64| n.to_string()));
        let mut names = suffixes.map(|suffix| spell(&format!("example{suffix}"))).take_while(|_| budget.spend(60));
        names.find(|name| !inside.iter().chain(outside).any(|set| set.lists(name))).map(Text::from)
    };
    let relative = |name: &Text| {
        let who @ Identity { partition, account, .. } = Identity::of_principal(name)?;
        match who.role() {
            Some(role) => {
                unnamed(&|session| format!("AWS:arn:{partition}:sts::{account}:assumed-role/{role}/{session}"))
            }
            None if who.is_root() => unnamed(&|user| format!("AWS:arn:{partition}:iam::{account}:user/{user}")),
            None => None,
        }
    };
    let names = inside
        .iter()
        .flat_map(|set| &set.names)
        .filter(|name| name.split_once(':').is_some_and(|(_, id)| id != EVERYONE));
    for name in names.take_while(|_| !budget.is_spent()) {
        if let Some(caller) = Some(name.clone()).filter(accepts).or_else(|| relative(name).filter(accepts)) {
            return Some(caller);
        }
    }
    // No set holds an anonymous caller but everyone's, so it stands for every stranger of no wanted type.
    let strangers = [
        Some(ANONYMOUS.into()),
        unnamed(&|name| format!("Service:{name}.amazonaws.com")),
        unnamed(&|name| format!("Federated:{name}.example.com")),
        unnamed(&|name| format!("CanonicalUser:{name}")),
    ];
    strangers.into_iter().flatten().find(accepts)
}
