//! Which account a part is in, and so who can make a request under it.

use policy_diff_core::principal::Identity;
use policy_diff_core::{Clause, Statement, Target};
use policy_diff_report::PerSide;

use super::Enforcer;
use super::callers::{Callers, Region, is_about_units, is_for_other_organisations, named_by};

/// Stands for the own account where neither the input nor the rule names one.
const UNNAMED_ACCOUNT: &str = "000000000000";

/// The account that the part is in.
pub struct Home {
    pub root: String,
    /// The account is only a guess, taken from the rule.
    pub is_supposed: bool,
}

impl Enforcer<'_> {
    /// The accounts that the part may be in. If the input does not say, an account that the rule exempts is taken to be
    /// the team's. Failing that, any account that the rule names may be.
    pub(super) fn homes(&self, rule: &Statement) -> Vec<Home> {
        let root = |account: &str| format!("arn:aws:iam::{account}:root");
        let named = |excludes: bool| {
            let clauses = rule.clauses.iter().filter(move |own| own.excludes() == excludes);
            clauses.flat_map(named_by).filter_map(|arn| Identity::parse(&arn).map(|who| (who.root(), who.is_root())))
        };
        let partition_of = |own: String| {
            let mut roots = named(true).chain(named(false)).map(|(root, _)| root);
            roots.find(|root| root.split(':').nth(4) == own.split(':').nth(4)).unwrap_or(own)
        };
        let stated = self.circumstances.own_account.map(root).map(partition_of);
        if let Some(root) = stated.or_else(|| named(true).next().map(|(root, _)| root)) {
            return vec![Home { root, is_supposed: false }];
        }
        let mut homes: Vec<_> = named(false).map(|(root, is_supposed)| Home { root, is_supposed }).collect();
        homes.extend(homes.is_empty().then(|| Home { root: root(UNNAMED_ACCOUNT), is_supposed: false }));
        homes
    }

    /// Regions that cover everyone who may make a request under the part, each with whether its callers surely can.
    pub(super) fn callers(
        &self,
        rule: &Statement,
        sides: &PerSide<Vec<Statement>>,
        homes: &[Home],
    ) -> Vec<(Region, bool)> {
        let roots = homes.iter().map(|home| format!("AWS:{}", home.root)).collect::<Vec<_>>();
        let at_home = Clause::of(Target::Principal, roots.iter().map(String::as_str));
        let clauses = sides.iter().flatten().chain([rule]).flat_map(|statement| &statement.clauses);
        let callers = Callers::among(clauses.chain([&at_home]));
        let spares_home = rule.clauses.iter().any(is_for_other_organisations);
        if self.names(&Target::Principal) {
            let accounts = callers.accounts().into_iter();
            let accounts = accounts.filter(|root| !(spares_home && homes.iter().any(|home| home.root == *root)));
            let members: Vec<_> = accounts.flat_map(|root| callers.of_account(&root)).collect();
            return members.into_iter().chain(callers.outside()).map(|region| (region, true)).collect();
        }
        // The caller is whoever holds the policy.
        let holders = |home: &Home| {
            let regions = match self.circumstances.put_on {
                Some(name) => vec![callers.one(&format!("{}{name}", home.root.trim_end_matches("root")))],
                None => callers.of_account(&home.root),
            };
            regions
                .into_iter()
                .map(|region| (region, !home.is_supposed && !rule.clauses.iter().any(is_about_units)))
                .collect::<Vec<_>>()
        };
        homes.iter().filter(|_| !spares_home).flat_map(holders).collect()
    }
}
