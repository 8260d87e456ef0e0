//! Sets of requests to ask the decision engine about, written as the clauses of a statement.

use policy_diff_core::{Clause, Statement, Target, Test};

use super::rules::{BUCKET, Call, NOTHING, OTHER_USER};

pub fn clauses<'a>(statements: &'a [Statement], target: &'a Target) -> impl Iterator<Item = &'a Clause> {
    statements.iter().filter_map(|statement| statement.clause(target))
}

pub fn tests(statement: &Statement) -> impl Iterator<Item = (&Test, &Clause)> {
    statement.clauses.iter().filter_map(|clause| match &clause.target {
        Target::Condition(test) => Some((test, clause)),
        _ => None,
    })
}

pub fn action(name: &str) -> Clause {
    Clause::of(Target::Action, [name])
}

pub fn condition(operator: &str, key: &str, values: &[&str]) -> Clause {
    Clause::of(Target::Condition(Test::of(operator, key)), values.iter().copied())
}

pub fn not(clause: Clause) -> Clause {
    Clause { negated: true, ..clause }
}

/// The partition that the statements are written for. Left open, it would make `*` more than `arn:aws:…`.
pub fn partition(statements: &[Statement]) -> &str {
    let arns = clauses(statements, &Target::Resource).flat_map(|clause| &clause.set);
    let mut named = arns.filter_map(|arn| arn.strip_prefix("arn:")?.split(':').next());
    named.find(|partition| !partition.contains(['*', '?']) && !partition.contains("${")).unwrap_or("aws")
}

/// A call on a resource that it really acts on.
pub fn call(Call(name, resource): Call, partition: &str) -> Vec<Clause> {
    let arn = |rest: &str| Clause::of(Target::Resource, [format!("arn:{partition}:{rest}").as_str()]);
    let mut region = vec![action(name)];
    match resource {
        NOTHING => region.push(not(Clause::of(Target::Resource, ["arn:*"]))),
        BUCKET => region.extend([arn(BUCKET), not(arn("s3:::*/*"))]),
        OTHER_USER => region.extend([arn(resource), condition("Null", "aws:username", &["true"])]),
        _ => region.push(arn(resource)),
    }
    region
}
