//! Findings about an identity's own policies: what its holder can newly do.

use policy_diff_core::{Clause, Target};
use policy_diff_decide::Answer;
use policy_diff_report::{Request, Side};

use super::rules::{ANY_ROLE, Call, ROLE};
use super::wording::{Grant, listed};
use super::{Evidence, Inquiry, region};

/// Only `*`, or a `NotAction`, matches an action of a service that no policy can know of.
pub const UNNAMED: Call = Call("future-service:AnyAction", "future-service:*:*:anything");
const CONTROL_OF_IAM: [&str; 3] = ["iam:AttachRolePolicy", "iam:PutRolePolicy", "iam:CreateRole"];

impl Inquiry<'_, '_> {
    pub(super) fn every_service(&mut self, with_iam: bool) -> Option<Evidence> {
        // Adding IAM to everything else makes an administrator too.
        let iam: &[&str] = if with_iam { &CONTROL_OF_IAM } else { &[] };
        let request = [UNNAMED.0].iter().chain(iam).find_map(|name| {
            let request = self.newly(Call(name, UNNAMED.1))?;
            let allows = |action: &&str| {
                let probe = Request { action: (*action).into(), ..request.clone() };
                self.comparison.surely_allows_now(&probe)
            };
            [UNNAMED.0].iter().chain(iam).all(allows).then_some(request)
        })?;
        let unnamed = Request { action: UNNAMED.0.into(), ..request.clone() };
        let grant = Grant::of(self.after, &unnamed);
        let real = if with_iam { self.newly(Call(CONTROL_OF_IAM[0], ROLE)) } else { None };
        let call = if with_iam { format!("any action{}", grant.scope()) } else { grant.call() };
        Some(Evidence { detail: call, request: real.or(Some(request)), is_limited: !grant.is_broad })
    }

    pub(super) fn calls(&mut self, calls: &[Call]) -> Option<Evidence> {
        let requests: Vec<_> = calls.iter().filter_map(|call| self.newly(*call).map(|found| (call.0, found))).collect();
        let mut grants: Vec<_> =
            requests.into_iter().map(|(name, request)| (name, Grant::of(self.after, &request), request)).collect();
        tiny_sort::stable::sort_by_key(&mut grants, |(_, grant, _)| !grant.is_broad);
        let (_, widest, request) = grants.first()?;
        let (alike, others): (Vec<_>, Vec<_>) =
            grants.iter().partition(|(_, grant, _)| grant.scope() == widest.scope());
        let names = |grants: Vec<&(&str, _, _)>| listed(&grants.iter().map(|(name, ..)| *name).collect::<Vec<_>>());
        let rest = if others.is_empty() { String::new() } else { format!("; also {}", names(others)) };
        let detail = format!("{}{}{rest}", names(alike), widest.scope());
        Some(Evidence { detail, request: Some(request.clone()), is_limited: !widest.is_broad })
    }

    pub(super) fn pass_role(&mut self, launchers: &[(&str, Call)]) -> Option<Evidence> {
        // The call that takes the role may be granted where the input does not show it.
        let alone = |inquiry: &mut Self| inquiry.calls(&[Call("iam:PassRole", ANY_ROLE)]);
        self.pass_and_launch(launchers).or_else(|| Some(Evidence { is_limited: true, ..alone(self)? }))
    }

    /// Fires when the pair is newly complete, or when more roles can be passed than before.
    fn pass_and_launch(&mut self, launchers: &[(&str, Call)]) -> Option<Evidence> {
        let pass = Call("iam:PassRole", ROLE);
        let passing_grew = self.may_gain(pass.0);
        let mut found = Vec::new();
        for (service, launch) in launchers {
            if !(passing_grew || self.may_gain(launch.0)) {
                continue;
            }
            let launching = self.region_of(*launch);
            let Some(launched) = self.allowed(Side::After, &launching).found() else { continue };
            let mut passing = self.region_of(pass);
            passing.push(region::condition(
                "StringEquals",
                "iam:PassedToService",
                &[&format!("{service}.amazonaws.com")],
            ));
            found.extend(match self.gained(&passing) {
                Answer::Found(passed) => Some((launch.0, passed.request.clone(), passed.request)),
                _ if self.is_new(&launching) => {
                    self.allowed(Side::After, &passing).found().map(|passed| (launch.0, passed, launched))
                }
                _ => None,
            });
        }
        let mut found: Vec<_> =
            found.into_iter().map(|(name, passed, shown)| (name, Grant::of(self.after, &passed), shown)).collect();
        tiny_sort::stable::sort_by_key(&mut found, |(_, grant, _)| !grant.is_broad);
        let (_, grant, request) = found.first()?;
        let names: Vec<_> =
            found.iter().filter(|other| other.1.scope() == grant.scope()).map(|other| other.0).collect();
        let detail = format!("iam:PassRole{}, together with {}", grant.scope(), listed(&names));
        Some(Evidence { detail, request: Some(request.clone()), is_limited: !grant.is_broad })
    }

    /// For a region with an allowed request: none was allowed before or, where that is undecided, one surely was not.
    fn is_new(&mut self, region: &[Clause]) -> bool {
        match self.allowed(Side::Before, region) {
            Answer::Impossible => true,
            Answer::Undecided => self.gained(region).found().is_some(),
            Answer::Found(_) => false,
        }
    }

    /// A newly allowed request for the call, on every resource of its type if there is one.
    fn newly(&mut self, call: Call) -> Option<Request> {
        if !self.may_gain(call.0) {
            return None;
        }
        let region = self.region_of(call);
        let any = self.gained(&region).found()?;
        // No pattern narrower than the whole type matches a name that its author never saw.
        let unnamed = call
            .1
            .strip_suffix('*')
            .map(|kind| format!("arn:{}:{}example", self.partition, kind.trim_end_matches('?')));
        let broad = unnamed.and_then(|arn| {
            let arn = Clause::of(Target::Resource, [arn.as_str()]);
            self.gained(&[region, vec![arn]].concat()).found()
        });
        Some(Request { action: call.0.into(), ..broad.unwrap_or(any).request })
    }

    fn region_of(&self, call: Call) -> Vec<Clause> {
        region::call(call, self.partition)
    }
}
