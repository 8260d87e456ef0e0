//! Decides one request against one policy, plainly. It shares no matching code with the search,
//! so that replaying an example here is a check on it.

use policy_diff_core::principal::{self, EVERYONE, Identity};
use policy_diff_core::template::{Segment, segments};
use policy_diff_core::unknown::has_symbol;
use policy_diff_core::{Applicability, Clause, Effect, OperatorFamily, Quantifier, Statement, Target, Test, scalar};
use policy_diff_report::{Caller, CallerKind, ContextValue, Level, Request};

use crate::settings::key_of;

/// The request's level, and the statement that decided it. Symbols are ordinary text here, and
/// the statements must hold nothing else unknown. `account` is the resource's own, if known.
pub fn decide<'a>(
    statements: &'a [Statement],
    request: &Request,
    account: Option<&str>,
) -> (Level, Option<&'a Statement>) {
    let asked = Asked::new(request);
    let mut best = (Level::None, None);
    for statement in statements {
        let level = asked.level(statement, account);
        if level == Level::Deny {
            return (level, Some(statement));
        }
        if level > best.0 && statement.cap.is_none() {
            best = (level, Some(statement));
        }
    }
    if asked.closed_cap(statements).is_some() { (Level::None, None) } else { best }
}

/// Both sides have the same caps, and a statement in each.
pub(crate) fn count_caps<'a>(statements: impl IntoIterator<Item = &'a Statement>) -> u8 {
    statements.into_iter().filter_map(|statement| statement.cap).max().map_or(0, |last| last + 1)
}

/// A request, ready to be tested.
pub struct Asked<'a> {
    request: &'a Request,
    action: String,
    /// Keys in lower case, sorted.
    context: Vec<(String, &'a ContextValue)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Symbol {
    Char(char),
    One,
    Run,
}

impl<'a> Asked<'a> {
    pub fn new(request: &'a Request) -> Self {
        let mut context: Vec<_> =
            request.context.iter().map(|(key, value)| (key.to_ascii_lowercase(), value)).collect();
        tiny_sort::stable::sort_by(&mut context, |a, b| a.0.cmp(&b.0));
        Self { request, action: request.action.to_ascii_lowercase(), context }
    }

    /// The first cap that has no Allow for the request.
    pub(crate) fn closed_cap(&self, statements: &[Statement]) -> Option<u8> {
        let lets_through = |cap, own: &Statement| own.cap == Some(cap) && self.level(own, None) > Level::None;
        (0..count_caps(statements)).find(|cap| !statements.iter().any(|own| lets_through(*cap, own)))
    }

    /// What this statement alone gives.
    pub(crate) fn level(&self, statement: &Statement, account: Option<&str>) -> Level {
        let exists = statement.clauses.last().is_none_or(|last| last.as_guard().is_none() || self.holds(last));
        if exists { self.level_if_it_exists(statement, account) } else { Level::None }
    }

    pub(crate) fn level_if_it_exists(&self, statement: &Statement, account: Option<&str>) -> Level {
        if !self.matches(statement) {
            return Level::None;
        }
        match statement.clause(&Target::Principal) {
            _ if statement.effect == Effect::Deny => Level::Deny,
            Some(clause) if !clause.negated => {
                let mut direct = clause.set.iter().filter(|name| !principal::delegates(name, account));
                if direct.any(|name| self.value_matches(clause, name)) { Level::Allow } else { Level::Delegated }
            }
            _ => Level::Allow,
        }
    }

    fn matches(&self, statement: &Statement) -> bool {
        // Actions rule out most statements, and cheaply.
        let (is_action, holds) =
            (|clause: &&Clause| clause.target == Target::Action, |clause: &Clause| self.holds(clause));
        statement.applicability != Applicability::Inert
            && statement.clauses.iter().filter(is_action).all(holds)
            && statement.clauses.iter().filter(|clause| !is_action(clause) && clause.as_guard().is_none()).all(holds)
    }

    /// Whether the request passes the clause.
    pub fn holds(&self, clause: &Clause) -> bool {
        match (&clause.target, &self.request.principal) {
            (Target::Condition(test), _) => self.condition_holds(test, clause),
            (Target::When(when), _) => when.guard.holds(&|predicate| self.lookup(&key_of(predicate)).is_some()),
            (Target::Principal, Some(caller)) if clause.negated && !clause.contains(EVERYONE) => {
                !Rank::of(caller).into_iter().all(|rank| clause.set.iter().any(|name| rank.is_named_by(name, caller)))
            }
            _ => clause.set.iter().any(|value| self.value_matches(clause, value)) != clause.negated,
        }
    }

    /// Whether one of the clause's normal values matches the request, whatever the clause's negation.
    pub fn value_matches(&self, clause: &Clause, value: &str) -> bool {
        match &clause.target {
            Target::Action => {
                shares_head(value, &self.action) && glob(&symbols(value, true).collect::<Vec<_>>(), &self.action)
            }
            Target::Resource if self.request.resource == "*" => value == "*",
            Target::Resource => self.text_matches(&OperatorFamily::Arn, value, &self.request.resource),
            Target::Principal if value == EVERYONE => true,
            Target::Principal => self
                .request
                .principal
                .as_ref()
                .is_some_and(|caller| Rank::of(caller).iter().any(|rank| rank.is_named_by(value, caller))),
            Target::Condition(test) => {
                self.values(&test.key).iter().any(|actual| self.compares(&test.operator.family, value, actual))
            }
            Target::Members(_) | Target::Tests(_) | Target::When(_) => false,
        }
    }

    fn lookup(&self, key: &str) -> Option<&'a ContextValue> {
        self.context.binary_search_by(|(name, _)| name.as_str().cmp(key)).ok().map(|index| self.context[index].1)
    }

    fn values(&self, key: &str) -> &'a [String] {
        match self.lookup(key) {
            None => &[],
            Some(ContextValue::One(value)) => std::slice::from_ref(value),
            Some(ContextValue::Many(values)) => values,
        }
    }

    fn condition_holds(&self, test: &Test, clause: &Clause) -> bool {
        let (operator, values) = (&test.operator, self.values(&test.key));
        let passes = |actual: &String| {
            clause.set.iter().any(|wanted| self.compares(&operator.family, wanted, actual)) != operator.negated
        };
        match (operator.quantifier, values) {
            (Some(quantifier), []) => quantifier == Quantifier::All,
            _ if operator.family == OperatorFamily::Null => {
                clause.contains(if values.is_empty() { "true" } else { "false" })
            }
            (None, []) => operator.if_exists || operator.negated,
            (None, [only]) => passes(only),
            (None, _) => false,
            (Some(Quantifier::All), _) => values.iter().all(passes),
            (Some(Quantifier::Any), _) => values.iter().any(passes),
        }
    }

    fn compares(&self, family: &OperatorFamily, wanted: &str, actual: &str) -> bool {
        let ordered =
            |read: fn(&str) -> Option<scalar::Decimal>| read(actual).zip(read(wanted)).map(|(a, b)| a.cmp(&b));
        match family {
            OperatorFamily::StringEquals
            | OperatorFamily::StringIgnoreCase
            | OperatorFamily::StringLike
            | OperatorFamily::Arn => self.text_matches(family, wanted, actual),
            _ if has_symbol(wanted) => wanted.eq_ignore_ascii_case(actual),
            OperatorFamily::Numeric(order) => ordered(scalar::number).is_some_and(|ordering| order.holds(ordering)),
            OperatorFamily::Date(order) => ordered(scalar::instant).is_some_and(|ordering| order.holds(ordering)),
            OperatorFamily::Address => scalar::network(wanted)
                .zip(scalar::address(actual))
                .is_some_and(|(block, address)| block.contains(&address)),
            OperatorFamily::Bool => matches!(wanted, "true" | "false") && wanted.eq_ignore_ascii_case(actual),
            OperatorFamily::Binary => scalar::canonical_base64(actual).is_some_and(|bytes| bytes == wanted),
            OperatorFamily::Null | OperatorFamily::Unknown(_) => false,
        }
    }

    fn text_matches(&self, family: &OperatorFamily, wanted: &str, actual: &str) -> bool {
        if *family != OperatorFamily::StringIgnoreCase && !shares_head(wanted, actual) {
            return false;
        }
        let Some(mut pattern) = self.expand(wanted, matches!(family, OperatorFamily::StringLike | OperatorFamily::Arn))
        else {
            return false;
        };
        match family {
            OperatorFamily::Arn => {
                let fields: Vec<&[Symbol]> = pattern.splitn(6, |symbol| *symbol == Symbol::Char(':')).collect();
                let parts: Vec<&str> = actual.splitn(fields.len(), ':').collect();
                parts.len() == fields.len() && fields.into_iter().zip(parts).all(|(field, part)| glob(field, part))
            }
            OperatorFamily::StringIgnoreCase => {
                for symbol in &mut pattern {
                    if let Symbol::Char(c) = symbol {
                        c.make_ascii_lowercase();
                    }
                }
                glob(&pattern, &actual.to_ascii_lowercase())
            }
            _ => glob(&pattern, actual),
        }
    }

    /// `None` when a variable has no single value.
    fn expand(&self, wanted: &str, wildcards: bool) -> Option<Vec<Symbol>> {
        let mut pattern = Vec::with_capacity(wanted.len());
        for piece in segments(wanted) {
            match piece {
                Segment::Text(text) => pattern.extend(symbols(text, wildcards)),
                Segment::Escaped(c) => pattern.push(Symbol::Char(c)),
                Segment::Variable { key, fallback } => match self.lookup(key) {
                    Some(ContextValue::One(value)) => pattern.extend(symbols(value, false)),
                    Some(ContextValue::Many(values)) if !values.is_empty() => return None,
                    _ => pattern.extend(symbols(fallback?, false)),
                },
            }
        }
        Some(pattern)
    }
}

/// False as soon as the text before any wildcard or variable differs.
fn shares_head(pattern: &str, text: &str) -> bool {
    let mut pairs = pattern.as_bytes().iter().zip(text.as_bytes());
    pairs
        .find(|(own, other)| own != other || matches!(own, b'*' | b'?' | b'$'))
        .is_none_or(|(own, _)| matches!(own, b'*' | b'?' | b'$'))
}

fn symbols(text: &str, wildcards: bool) -> impl Iterator<Item = Symbol> {
    text.chars().map(move |c| match c {
        '*' if wildcards => Symbol::Run,
        '?' if wildcards => Symbol::One,
        c => Symbol::Char(c),
    })
}

/// The pieces between stars: the first at the start, the last at the end, the others as early as they fit.
fn glob(pattern: &[Symbol], text: &str) -> bool {
    let text: Vec<char> = text.chars().collect();
    let fits = |piece: &[Symbol], at: usize| {
        text.get(at..at + piece.len()).is_some_and(|run| {
            piece.iter().zip(run).all(|(symbol, c)| *symbol == Symbol::One || *symbol == Symbol::Char(*c))
        })
    };
    let mut between = pattern.split(|symbol| *symbol == Symbol::Run);
    let first = between.next().unwrap_or_default();
    let Some(last) = between.next_back() else { return first.len() == text.len() && fits(first, 0) };
    let Some(end) = text.len().checked_sub(last.len()).filter(|end| fits(first, 0) && fits(last, *end)) else {
        return false;
    };
    let passed = between
        .try_fold(first.len(), |from, piece| (from..=end).find(|at| fits(piece, *at)).map(|at| at + piece.len()));
    passed.is_some_and(|passed| passed <= end)
}

/// One of the names that a caller answers to.
enum Rank<'a> {
    Account(Identity<'a>),
    Role(Identity<'a>),
    Itself,
}

impl<'a> Rank<'a> {
    fn of(caller: &'a Caller) -> Vec<Self> {
        match Identity::parse(&caller.id).filter(|_| caller.kind == CallerKind::Aws) {
            Some(who) if who.name == "root" => vec![Self::Account(who)],
            Some(who) if who.session_role().is_some() => vec![Self::Account(who), Self::Role(who), Self::Itself],
            Some(who) => vec![Self::Account(who), Self::Itself],
            None => vec![Self::Itself],
        }
    }

    fn is_named_by(&self, name: &str, caller: &Caller) -> bool {
        let Some((_, id)) = principal::split(name).filter(|(kind, _)| *kind == caller.kind) else { return false };
        let in_account_of = |who: &Identity| {
            Identity::parse(id).filter(|named| (named.partition, named.account) == (who.partition, who.account))
        };
        id == EVERYONE
            || match self {
                Self::Account(who) => in_account_of(who).is_some_and(|named| named.is_root()),
                Self::Role(who) => in_account_of(who).is_some_and(|named| named.role() == who.session_role()),
                Self::Itself if principal::is_account_id(&caller.id) => {
                    Identity::parse(id).is_some_and(|named| named.is_root() && named.account == caller.id)
                }
                Self::Itself => id == caller.id,
            }
    }
}
