//! Two policies compiled to rules over one set of atoms.

use policy_diff_core::principal::delegates;
use policy_diff_core::scalar::canonical_base64;
use policy_diff_core::unknown::has_symbol;
use policy_diff_core::{Applicability, Clause, Effect, OperatorFamily, Quantifier, Statement, Target, Test, TextSet};
use policy_diff_report::{Caller, CallerKind, ContextValue, PerSide, Request, Side};
use policy_diff_source::Text;
use policy_diff_source::sorting::Inserted;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::answer::Answer;
use crate::atoms::{Atom, Atoms, Count, Literal, kind_of};
use crate::budget::StepBudget;
use crate::demands::Demands;
use crate::evaluate::count_caps;
use crate::fields::{ACTION, FIRST_KEY, FieldId, PRINCIPAL, RESOURCE};
use crate::formula::Ruling;
use crate::search::{Assignment, Backtracker, Conjunction};
use crate::sets::{SetKind, WordSyntax};
use crate::settings::Settings;

/// Merging pays only when many rules may differ in one list alone.
const MERGE_FROM_RULES: usize = 24;
const MERGE_UP_TO_LITERALS: usize = 12;
const REMEMBER_FROM_VALUES: usize = 8;

/// What a clause comes to.
#[derive(Clone, Copy)]
pub enum Truth {
    Always(bool),
    When(Literal),
}

/// Statements by what they do, or one statement alone. An Allow is `direct` for the callers that it
/// names other than through their account.
#[derive(Clone, Default)]
pub struct ByRuling {
    pub deny: Vec<Conjunction>,
    pub allow: Vec<Conjunction>,
    pub direct: Vec<Conjunction>,
    /// The Allows of each cap.
    pub caps: Vec<Vec<Conjunction>>,
}

pub struct Space {
    pub atoms: Atoms,
    pub search: Backtracker,
    pub settings: Settings,
    pub rules: PerSide<ByRuling>,
    /// In the statements' order.
    pub statements: PerSide<Vec<ByRuling>>,
    /// Cases that hold of no request at all. One that asks for more needs no search.
    pub ruled_out: Vec<Demands>,
    /// The long clauses of formulas, which are asked about once for each of their values.
    compiled: FxHashMap<(Target, bool, TextSet), Truth>,
    /// Some Allow is not wholly direct.
    pub has_strengths: bool,
    pub caps: u8,
    has_principals: bool,
    account: Option<String>,
}

impl std::ops::Not for Truth {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Always(truth) => Self::Always(!truth),
            Self::When(literal) => Self::When(!literal),
        }
    }
}

/// `None` when they cannot all hold.
pub fn conjunction(truths: impl IntoIterator<Item = Truth>) -> Option<Vec<Literal>> {
    let mut literals = Vec::new();
    for truth in truths {
        match truth {
            Truth::Always(true) => {}
            Truth::Always(false) => return None,
            Truth::When(literal) => literals.push(literal),
        }
    }
    Some(literals)
}

impl Space {
    /// With `is_free`, whatever the input does not show may be anything. Without, the statements
    /// must hold nothing unknown but expressions, whose symbols are read as ordinary text.
    pub fn new(sides: PerSide<&[Statement]>, account: Option<&str>, is_free: bool, budget: StepBudget) -> Self {
        let mut atoms = Atoms::new(is_free, budget);
        let clauses = || sides.into_iter().flatten().flat_map(|statement| &statement.clauses);
        clauses().for_each(|clause| atoms.survey(clause));
        let mut space = Self {
            atoms,
            search: Backtracker::default(),
            settings: Settings::default(),
            rules: Default::default(),
            statements: Default::default(),
            ruled_out: Vec::new(),
            compiled: FxHashMap::default(),
            has_strengths: false,
            caps: count_caps(sides.into_iter().flatten()),
            has_principals: clauses().any(|clause| clause.target == Target::Principal),
            account: account.map(String::from),
        };
        space.statements =
            sides.map(|statements| statements.iter().map(|statement| space.statement(statement)).collect());
        for side in Side::BOTH {
            let mut pooled =
                |ruling| merged(&mut space.atoms, space.statements[side].iter().flat_map(|rules| rules.group(ruling)));
            let direct = if space.has_strengths { pooled(Ruling::AllowsDirectly) } else { Vec::new() };
            let (deny, allow) = (pooled(Ruling::Denies), pooled(Ruling::Allows));
            let caps = (0..space.caps).map(|cap| pooled(Ruling::LetsThrough(cap))).collect();
            space.rules[side] = ByRuling { deny, allow, direct, caps };
        }
        space
    }

    fn statement(&mut self, statement: &Statement) -> ByRuling {
        let applicability = match statement.applicability {
            Applicability::Applies => Truth::Always(true),
            Applicability::Inert => Truth::Always(false),
            Applicability::Unknown => Truth::When(self.atoms.free("applies without a resource")),
        };
        let truths: Vec<Truth> = statement.clauses.iter().map(|clause| self.clause(clause)).collect();
        let Some(matches) = conjunction(truths.into_iter().chain([applicability])) else { return ByRuling::default() };
        let denies = match &statement.effect {
            Effect::Allow => Truth::Always(false),
            Effect::Deny => Truth::Always(true),
            Effect::Unknown(unknown) => Truth::When(self.atoms.free(&format!("denies {}", unknown.symbolic))),
        };
        let grants = statement.effect != Effect::Deny && statement.cap.is_none();
        let is_direct = if grants { self.directness(statement) } else { Truth::Always(true) };
        self.has_strengths |= !matches!(is_direct, Truth::Always(true));
        let rule = |more: &[Truth]| -> Vec<Conjunction> {
            let Some(mut literals) = conjunction(more.iter().copied()) else { return Vec::new() };
            literals.extend(&matches);
            tiny_sort::stable::sort_by_key(&mut literals, |literal| (self.atoms.field_of(*literal), *literal));
            literals.dedup();
            vec![Conjunction::new(literals)]
        };
        let (deny, allow) = (rule(&[denies]), rule(&[!denies]));
        let Some(cap) = statement.cap else {
            return ByRuling { deny, allow, direct: rule(&[!denies, is_direct]), caps: Vec::new() };
        };
        let mut caps = vec![Vec::new(); cap.into()];
        caps.push(allow);
        ByRuling { deny, caps, ..ByRuling::default() }
    }

    /// Given that the Allow matches: whether it names the caller other than through the account.
    fn directness(&mut self, statement: &Statement) -> Truth {
        let Some(clause) = statement.clause(&Target::Principal) else {
            let names = statement.clauses.iter().filter_map(|clause| match &clause.target {
                Target::Members(unknown) => Some(&*unknown.symbolic),
                _ => None,
            });
            let names: String = names.collect();
            return if names.is_empty() {
                Truth::Always(true)
            } else {
                Truth::When(self.atoms.free(&format!("direct {names}")))
            };
        };
        let is_free = self.atoms.symbols.is_free;
        let as_direct = |name: &Text| match name {
            // An unknown principal may be an account, so naming the caller directly is an unknown of its own.
            _ if is_free && has_symbol(name) => Some(format!("{name} direct").into()),
            _ => (!delegates(name, self.account.as_deref())).then(|| name.clone()),
        };
        let direct: TextSet = clause.set.iter().filter_map(as_direct).collect();
        match direct {
            _ if clause.negated || direct == clause.set => Truth::Always(true),
            _ if direct.is_empty() => Truth::Always(false),
            _ => Truth::When(self.atoms.any_of(PRINCIPAL, SetKind::Callers { every_level: false }, direct)),
        }
    }

    pub fn clause(&mut self, clause: &Clause) -> Truth {
        let (field, kind) = match &clause.target {
            Target::Members(unknown) | Target::Tests(unknown) => {
                return Truth::When(self.atoms.free(&unknown.symbolic));
            }
            Target::Condition(test)
                if clause.is_opaque()
                    || (test.operator.family == OperatorFamily::Null && clause.set.iter().any(|v| has_symbol(v))) =>
            {
                return Truth::When(
                    self.atoms.free(&format!("{:?}", (test.operator.name(), &test.key, &clause.set[..]))),
                );
            }
            Target::When(when) => return self.settings.truth(&when.guard, &mut self.atoms),
            Target::Condition(test) => return self.condition(test, &clause.set),
            Target::Action => (ACTION, SetKind::Words(WordSyntax::Action)),
            Target::Resource => (RESOURCE, SetKind::Words(WordSyntax::Arn)),
            Target::Principal => (PRINCIPAL, SetKind::Callers { every_level: clause.negated }),
        };
        let matches = match clause.contains("*") {
            true => Truth::Always(true),
            false => Truth::When(self.atoms.any_of(field, kind, clause.set.clone())),
        };
        if clause.negated { !matches } else { matches }
    }

    /// Like [`Space::clause`], at no cost for a clause that was asked about before.
    pub fn asked_clause(&mut self, clause: &Clause) -> Truth {
        if clause.set.len() < REMEMBER_FROM_VALUES {
            return self.clause(clause);
        }
        let key = (clause.target.clone(), clause.negated, clause.set.clone());
        let truth = self.compiled.get(&key).copied().unwrap_or_else(|| self.clause(clause));
        *self.compiled.entry(key).or_insert(truth)
    }

    /// Whether one of a clause's values, alone, matches the request.
    pub fn names(&mut self, clause: &Clause, value: &Text) -> Truth {
        let values = TextSet::from_iter([value.clone()]);
        match &clause.target {
            Target::Condition(test) if !clause.is_opaque() && test.operator.family != OperatorFamily::Null => {
                let field = self.atoms.symbols.key(&test.key, &test.written_key);
                Truth::When(self.atoms.any_of(field, kind_of(test, &values), readable(test, &values)))
            }
            Target::Action | Target::Resource | Target::Principal => self.clause(&Clause {
                target: clause.target.clone(),
                negated: false,
                entries: Vec::new(),
                set: values,
                lists: 0,
                strictest: None,
                span: clause.span,
            }),
            _ => Truth::Always(true),
        }
    }

    fn condition(&mut self, test: &Test, values: &TextSet) -> Truth {
        let (operator, field) = (&test.operator, self.atoms.symbols.key(&test.key, &test.written_key));
        if operator.family == OperatorFamily::Null {
            let lists = |word: &str| values.iter().any(|value| **value == *word);
            let when_absent = operator.quantifier.map_or(lists("true"), |quantifier| quantifier == Quantifier::All);
            let present = Truth::When(self.atoms.present(field));
            return match (when_absent, lists("false")) {
                (false, true) => present,
                (true, false) => !present,
                (same, _) => Truth::Always(same),
            };
        }
        let set = self.atoms.set(kind_of(test, values), readable(test, values));
        let is_multi = self.atoms.symbols.fields[field].is_multi;
        let mut atom = |count, outside| Truth::When(self.atoms.literal(Atom { field, count, set, outside }));
        match (operator.quantifier, operator.if_exists || operator.negated) {
            (Some(Quantifier::Any), _) => atom(Count::Some, operator.negated),
            (None, true) if is_multi => atom(Count::NoneOrOnly, operator.negated),
            (None, false) if is_multi => atom(Count::Only, false),
            (Some(Quantifier::All), _) | (None, true) => !atom(Count::Some, !operator.negated),
            (None, false) => atom(Count::Some, false),
        }
    }

    fn request(atoms: &Atoms, has_principals: bool, model: &Assignment) -> Request {
        let only = |field: FieldId| model[field].first().map_or("", |member| &member.text);
        let (kind, id) = policy_diff_core::principal::split(only(PRINCIPAL)).unwrap_or((CallerKind::Anonymous, ""));
        let keys = model.iter().zip(&atoms.symbols.fields).skip(FIRST_KEY).filter(|(members, _)| !members.is_empty());
        let context = keys.map(|(members, field)| {
            let mut texts: Vec<String> = members.iter().map(|member| member.text.to_string()).collect();
            let is_one_value =
                !field.is_multi || (field.as_variable && matches!(&members[..], [only] if !only.is_listed));
            let value = if is_one_value { ContextValue::One(texts.swap_remove(0)) } else { ContextValue::Many(texts) };
            (field.name.to_string(), value)
        });
        Request {
            action: only(ACTION).into(),
            resource: only(RESOURCE).into(),
            principal: has_principals.then(|| Caller { kind, id: id.into() }),
            context: context.inserted(),
        }
    }

    /// A request that satisfies the goal, and matches none of these rules nor any that the demands oppose.
    pub fn seek(&mut self, goal: &[Literal], demands: Demands, avoided: &[Conjunction]) -> Answer<Request> {
        let opposed = demands.opposed.iter().map(|(side, ruling)| self.rules[side].group(ruling));
        let opposing: Vec<&[Conjunction]> = opposed.chain([avoided, &self.settings.impossible]).collect();
        self.search.run(&self.atoms, goal, &opposing, |model| Self::request(&self.atoms, self.has_principals, model))
    }
}

impl ByRuling {
    pub fn group(&self, group: Ruling) -> &[Conjunction] {
        match group {
            Ruling::Denies => &self.deny,
            Ruling::Allows => &self.allow,
            Ruling::AllowsDirectly => &self.direct,
            Ruling::LetsThrough(cap) => self.caps.get(usize::from(cap)).map_or(&[], Vec::as_slice),
        }
    }
}

/// Leaves out values that their operator cannot read, which match nothing.
fn readable(test: &Test, values: &TextSet) -> TextSet {
    let is_readable = |value: &&Text| match test.operator.family {
        OperatorFamily::Bool => matches!(&***value, "true" | "false") || has_symbol(value),
        OperatorFamily::Binary => canonical_base64(value).is_some() || has_symbol(value),
        _ => true,
    };
    if values.iter().all(|value| is_readable(&value)) {
        return values.clone();
    }
    values.iter().filter(is_readable).cloned().collect()
}

/// The rules once each, with those that differ in one list alone made into one.
fn merged<'a>(atoms: &mut Atoms, rules: impl Iterator<Item = &'a Conjunction>) -> Vec<Conjunction> {
    let mut seen = FxHashSet::default();
    let mut rules: Vec<Vec<Literal>> =
        rules.filter(|rule| seen.insert(&rule.literals)).map(|rule| rule.literals.clone()).collect();
    let mut uses = vec![0; atoms.symbols.fields.len()];
    let is_short = |rule: &&Vec<Literal>| rule.len() <= MERGE_UP_TO_LITERALS;
    rules.iter().filter(is_short).flatten().for_each(|literal| uses[atoms.field_of(*literal)] += 1);
    for field in (0..uses.len()).filter(|field| uses[*field] >= MERGE_FROM_RULES) {
        if atoms.budget.spend(40 * rules.len()) {
            rules = merged_on(atoms, rules, field);
        }
    }
    rules.into_iter().map(Conjunction::new).collect()
}

fn merged_on(atoms: &mut Atoms, rules: Vec<Vec<Literal>>, field: FieldId) -> Vec<Vec<Literal>> {
    let mut groups: Vec<(Vec<Literal>, Option<usize>, Vec<Literal>)> = Vec::new();
    let mut group_of: FxHashMap<(Vec<Literal>, SetKind), usize> = FxHashMap::default();
    for rule in rules {
        let is_list = |literal: &Literal| {
            let atom = atoms.atoms[literal.atom];
            let is_union = atoms.sets[atom.set].kind != SetKind::Callers { every_level: true };
            literal.holds && atom.field == field && atom.count == Count::Some && !atom.outside && is_union
        };
        let Some(at) = rule.iter().take(MERGE_UP_TO_LITERALS).position(is_list) else {
            groups.push((rule, None, Vec::new()));
            continue;
        };
        let mut rest = rule.clone();
        let list = rest.remove(at);
        let group = *group_of.entry((rest, atoms.set_of(list).kind)).or_insert_with(|| {
            groups.push((rule, Some(at), Vec::new()));
            groups.len() - 1
        });
        groups[group].2.push(list);
    }
    let unite = |(mut rule, at, lists): (Vec<Literal>, Option<usize>, Vec<Literal>)| {
        if let Some(at) = at.filter(|_| lists.len() > 1) {
            let values = TextSet::union(lists.iter().map(|list| &atoms.set_of(*list).source));
            rule[at] = atoms.any_of(field, atoms.set_of(rule[at]).kind, values);
        }
        rule
    };
    groups.into_iter().map(unite).collect()
}
