//! What an unknown value is worked out from, as far as that decides what a proof may assume of it.

use policy_diff_source::{Node, Origin, Text, Unknown};
use rustc_hash::FxHashSet;

/// The data sources that say where a user deploys.
const PLACES: [&str; 3] = ["data.aws_caller_identity.", "data.aws_partition.", "data.aws_region."];

pub struct Origins<'a> {
    /// Set if the value is an input, or a part of one that is picked by known keys.
    path: Option<Vec<&'a str>>,
    /// By name, since an input that was redefined is still the same to its user.
    inputs: Vec<Text>,
    /// It rests on no input, or also on a value that exists and is not shown.
    pub is_hidden: bool,
}

/// An account, a region or a partition, which is one field of an ARN.
pub fn is_place(unknown: &Unknown) -> bool {
    match unknown.origin() {
        Origin::Attribute { address, name } => {
            PLACES.iter().any(|place| address.contains(place)) && !name.ends_with("arn") && !name.ends_with("user_id")
        }
        Origin::Input => {
            matches!(&**unknown.name(), "AWS::AccountId" | "AWS::Partition" | "AWS::Region" | "AWS::URLSuffix")
        }
        _ => false,
    }
}

impl<'a> Origins<'a> {
    pub fn of(unknowns: impl IntoIterator<Item = &'a Unknown>) -> Self {
        let mut waiting: Vec<_> = unknowns.into_iter().map(|unknown| (unknown, true)).collect();
        let path = if let [(only, _)] = waiting[..] { path(only) } else { None };
        let (mut inputs, mut is_hidden, mut entered) = (Vec::new(), false, FxHashSet::default());
        while let Some((unknown, is_operand)) = waiting.pop() {
            if !entered.insert((unknown.digest(), is_operand)) {
                continue;
            }
            let is_input = *unknown.origin() == Origin::Input || is_place(unknown);
            inputs.extend(is_input.then(|| unknown.name().clone()));
            is_hidden |= is_operand && !is_input && (unknown.operands().is_empty() || !unknown.is_expression());
            for (values, is_operand) in [(unknown.operands(), is_operand), (unknown.dependencies(), false)] {
                let mut enter = |node: &'a Node| waiting.extend(node.unknowns().map(|own| (own, is_operand)));
                values.iter().filter(|_| !is_input).for_each(|value| value.for_each(&mut enter));
            }
        }
        Self { path, is_hidden: is_hidden || inputs.is_empty(), inputs }
    }

    /// The one value may decide the other, in a way that is not modelled.
    pub fn shares_input_with(&self, other: &Self) -> bool {
        let are_apart = |(own, theirs): (&Vec<_>, &Vec<_>)| own.iter().zip(theirs).any(|(own, theirs)| own != theirs);
        !self.path.as_ref().zip(other.path.as_ref()).is_some_and(are_apart)
            && self.inputs.iter().any(|input| other.inputs.contains(input))
    }
}

fn path(unknown: &Unknown) -> Option<Vec<&str>> {
    match (unknown.origin(), unknown.operands()) {
        (Origin::Call(function), [whole, key]) if &**function == "[]" => {
            Some([path(whole.as_unknown()?)?, vec![key.as_scalar()?]].concat())
        }
        (origin, _) => (*origin == Origin::Input).then(|| vec![&**unknown.name()]),
    }
}
