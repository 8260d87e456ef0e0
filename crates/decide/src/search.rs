//! Looks for a request that satisfies a goal and matches none of the opposing rules.
//!
//! The search keeps a concrete request that satisfies all its assumptions. While some opposing rule
//! matches that request, it branches on which of the rule's literals to falsify.

use std::cell::Cell;

use crate::answer::Answer;
use crate::atoms::{Atoms, Binding, Count, Literal};
use crate::fields::{ACTION, FieldId, NO_RESOURCE};
use crate::pattern::Pattern;
use crate::sets::{ANONYMOUS, FieldValue};
use crate::solve::{FieldProblem, solve_together};

/// How many of the matching rules are tried out to find the one with the fewest ways past it.
const RULES_PROBED: usize = 8;

/// A statement, as the literals that must all hold.
#[derive(Clone, Debug)]
pub struct Conjunction {
    pub literals: Vec<Literal>,
    /// The literal that failed last time, which most likely fails again.
    suspect: Cell<usize>,
}

impl Conjunction {
    pub fn new(literals: Vec<Literal>) -> Self {
        Self { literals, suspect: Cell::new(0) }
    }
}

/// A request: the values of each field.
pub type Assignment = Vec<Vec<FieldValue>>;

/// The branching depths whose choices led to a dead end.
#[derive(Clone, Default)]
struct Conflict {
    depths: Vec<u64>,
    /// The dead end is not proved to be one.
    is_unsure: bool,
}

struct Branch {
    options: Vec<Literal>,
    tried: usize,
    trail_length: usize,
    conflict: Conflict,
}

enum Undo {
    Assumed(Literal),
    Replaced(FieldId, Vec<FieldValue>),
    Extended(FieldId),
}

/// Kept between searches, each of which leaves it as it found it.
#[derive(Default)]
pub struct Backtracker {
    model: Assignment,
    /// For each atom that is assumed: which way, and at what depth.
    assumed: Vec<Option<(bool, usize)>>,
    by_field: Vec<Vec<Literal>>,
    /// Assumed literals that hold a policy variable.
    with_variables: Vec<Literal>,
    trail: Vec<Undo>,
}

impl Conflict {
    fn add(&mut self, depth: usize) {
        self.depths.resize(self.depths.len().max(depth / 64 + 1), 0);
        self.depths[depth / 64] |= 1 << (depth % 64);
    }

    fn absorb(&mut self, other: &Conflict) {
        self.depths.resize(self.depths.len().max(other.depths.len()), 0);
        self.depths.iter_mut().zip(&other.depths).for_each(|(mine, theirs)| *mine |= theirs);
        self.is_unsure |= other.is_unsure;
    }

    fn without(mut self, depth: usize) -> Self {
        self.depths.get_mut(depth / 64).into_iter().for_each(|bits| *bits &= !(1 << (depth % 64)));
        self
    }

    fn involves(&self, depth: usize) -> bool {
        self.depths.get(depth / 64).is_some_and(|bits| bits & (1 << (depth % 64)) != 0)
    }
}

/// Whether a literal holds for a request.
pub fn holds(atoms: &Atoms, model: &Assignment, literal: Literal) -> bool {
    let atom = atoms.atoms[literal.atom];
    let values = |field: FieldId| model.get(field).map_or(&[][..], Vec::as_slice);
    let binding = |field: FieldId| {
        Some(match values(field) {
            [] => Binding::Absent,
            [only] if !only.is_listed => Binding::Shape(Pattern::word(&only.text)),
            _ => Binding::Several,
        })
    };
    let passes =
        |member: &FieldValue| atoms.contains(atom.field, &atoms.sets[atom.set], member, &binding) != atom.outside;
    let truth = match (atom.count, values(atom.field)) {
        (count, []) => count == Count::NoneOrOnly,
        (Count::Some, members) => members.iter().any(passes),
        (_, [only]) => passes(only),
        _ => false,
    };
    truth == literal.holds
}

impl Backtracker {
    /// Hands the request found, if any, to `read`.
    pub fn run<T>(
        &mut self,
        atoms: &Atoms,
        goal: &[Literal],
        opposing: &[&[Conjunction]],
        read: impl FnOnce(&Assignment) -> T,
    ) -> Answer<T> {
        if atoms.budget.is_spent() {
            return Answer::Undecided;
        }
        if self.model.is_empty() {
            self.model = ["example:example", NO_RESOURCE, ANONYMOUS].map(|text| vec![FieldValue::new(text)]).into();
        }
        self.model.resize(atoms.symbols.fields.len(), Vec::new());
        self.by_field.resize(atoms.symbols.fields.len(), Vec::new());
        self.assumed.resize(atoms.atoms.len(), None);
        let outcome = self.assume(atoms, goal, 0).and_then(|()| self.get_past(atoms, opposing));
        let answer = match outcome {
            _ if atoms.budget.is_spent() => Answer::Undecided,
            Ok(()) => Answer::Found(read(&self.model)),
            Err(conflict) if conflict.is_unsure => Answer::Undecided,
            Err(_) => Answer::Impossible,
        };
        self.undo(atoms, 0);
        answer
    }

    fn get_past(&mut self, atoms: &Atoms, opposing: &[&[Conjunction]]) -> Result<(), Conflict> {
        let mut branches: Vec<Branch> = Vec::new();
        while let Some(branch) = self.hardest_match(atoms, opposing, branches.len() + 1) {
            branches.push(branch);
            let mut dead_end: Option<Conflict> = None;
            loop {
                let depth = branches.len();
                let Some(branch) = branches.last_mut().filter(|_| atoms.budget.spend(10)) else {
                    return Err(dead_end.unwrap_or_default());
                };
                // A dead end that this choice had no part in would recur under its other options.
                if dead_end.as_ref().is_some_and(|conflict| !conflict.involves(depth)) {
                    branches.pop();
                    continue;
                }
                dead_end.take().inspect(|conflict| branch.conflict.absorb(conflict));
                let Some(&option) = branch.options.get(branch.tried) else {
                    dead_end = branches.pop().map(|branch| branch.conflict.without(depth));
                    continue;
                };
                let mut choice: Vec<Literal> = branch.options[..branch.tried].iter().map(|failed| !*failed).collect();
                choice.push(option);
                branch.tried += 1;
                self.undo(atoms, branch.trail_length);
                match self.assume(atoms, &choice, depth) {
                    Ok(()) => break,
                    Err(conflict) => branch.conflict.absorb(&conflict),
                }
            }
        }
        Ok(())
    }

    fn matches(&self, atoms: &Atoms, rule: &Conjunction) -> bool {
        let (count, suspect) = (rule.literals.len(), rule.suspect.get());
        let fails = |index: &usize| {
            let literal = rule.literals[*index];
            atoms.budget.spend(1);
            self.assumed[literal.atom]
                .map_or_else(|| !holds(atoms, &self.model, literal), |(truth, _)| truth != literal.holds)
        };
        (suspect..count).chain(0..suspect).find(fails).inspect(|index| rule.suspect.set(*index)).is_none()
    }

    /// Of the rules that match the current request, the one with the fewest ways past it.
    fn hardest_match(&mut self, atoms: &Atoms, opposing: &[&[Conjunction]], depth: usize) -> Option<Branch> {
        let mut matching = Vec::new();
        for rule in opposing.iter().copied().flatten().filter(|rule| self.matches(atoms, rule)) {
            let open = rule.literals.iter().filter(|literal| self.assumed[literal.atom].is_none()).count();
            matching.push((open, rule));
            if open == 0 || atoms.budget.is_spent() {
                break;
            }
        }
        tiny_sort::stable::sort_by_key(&mut matching, |(open, _)| *open);
        let has_choice = matching.len() > 1;
        let mut best: Option<Branch> = None;
        for (open, rule) in matching.into_iter().take(RULES_PROBED) {
            let branch = self.ways_past(atoms, rule, depth, has_choice && open > 0);
            let cost = |branch: &Branch| (branch.options.len(), branch.conflict.is_unsure);
            if best.as_ref().is_none_or(|best| cost(&branch) < cost(best)) {
                best = Some(branch);
            }
            if best.as_ref().is_some_and(|best| cost(best) == (0, false)) {
                break;
            }
        }
        best
    }

    fn ways_past(&mut self, atoms: &Atoms, rule: &Conjunction, depth: usize, probe: bool) -> Branch {
        let mut branch =
            Branch { options: Vec::new(), tried: 0, trail_length: self.trail.len(), conflict: Conflict::default() };
        for &literal in &rule.literals {
            if let Some((_, depth)) = self.assumed[literal.atom] {
                branch.conflict.add(depth);
                continue;
            }
            match if probe { self.assume(atoms, &[!literal], depth) } else { Ok(()) } {
                Ok(()) => branch.options.push(!literal),
                Err(conflict) => branch.conflict.absorb(&conflict),
            }
            self.undo(atoms, branch.trail_length);
        }
        branch
    }

    /// Adds assumptions and repairs the request. After a conflict, the caller undoes them.
    fn assume(&mut self, atoms: &Atoms, literals: &[Literal], depth: usize) -> Result<(), Conflict> {
        atoms.budget.spend(4 * literals.len());
        for &literal in literals {
            match self.assumed[literal.atom] {
                Some((truth, _)) if truth == literal.holds => continue,
                Some((_, other_depth)) => {
                    let mut conflict = Conflict::default();
                    [depth, other_depth].into_iter().for_each(|depth| conflict.add(depth));
                    return Err(conflict);
                }
                None => self.assumed[literal.atom] = Some((literal.holds, depth)),
            }
            self.by_field[atoms.field_of(literal)].push(literal);
            if !atoms.set_of(literal).variables.is_empty() {
                self.with_variables.push(literal);
            }
            self.trail.push(Undo::Assumed(literal));
        }
        let mut unsure = None;
        for &literal in literals {
            if !holds(atoms, &self.model, literal) && !self.extend(atoms, literal) {
                match self.repair(atoms, atoms.field_of(literal)) {
                    // Another field may still settle it.
                    Err(conflict) if conflict.is_unsure => unsure = Some(conflict),
                    result => result?,
                }
            }
        }
        unsure.map_or(Ok(()), Err)
    }

    /// Meets a literal by adding to a key that already has several values, which keeps true whatever was.
    fn extend(&mut self, atoms: &Atoms, literal: Literal) -> bool {
        let field = atoms.field_of(literal);
        if self.model[field].len() < 2 || !self.with_variables.is_empty() {
            return false;
        }
        let problem = FieldProblem { atoms, field, literals: &self.by_field[field], service: "" };
        let Some(member) = problem.one_more(literal) else { return false };
        self.model[field].push(member);
        self.trail.push(Undo::Extended(field));
        true
    }

    fn repair(&mut self, atoms: &Atoms, field: FieldId) -> Result<(), Conflict> {
        let (fields, variables) = self.tied_to(atoms, field);
        let action = self.model[ACTION].first().map_or("", |action| &action.text);
        let service = &action[..action.bytes().take_while(|byte| *byte != b':').count()];
        let problem =
            |field: &FieldId| FieldProblem { atoms, field: *field, literals: &self.by_field[*field], service };
        let answer = if variables.is_empty() {
            problem(&field).solve(&|_| None).map(|members| vec![members])
        } else {
            solve_together(&fields.iter().map(problem).collect::<Vec<_>>(), &variables)
        };
        let mut conflict = Conflict { is_unsure: !answer.is_impossible(), ..Conflict::default() };
        let Answer::Found(solution) = answer else {
            let literals = fields.iter().flat_map(|field| &self.by_field[*field]);
            literals.filter_map(|literal| self.assumed[literal.atom]).for_each(|(_, depth)| conflict.add(depth));
            return Err(conflict);
        };
        for (field, members) in fields.into_iter().zip(solution) {
            self.trail.push(Undo::Replaced(field, std::mem::replace(&mut self.model[field], members)));
        }
        Ok(())
    }

    /// The fields that assumed policy variables tie to this one, and which of them are read as variables.
    fn tied_to(&self, atoms: &Atoms, field: FieldId) -> (Vec<FieldId>, Vec<FieldId>) {
        let (mut fields, mut variables) = (vec![field], Vec::new());
        let (mut untied, mut next) = (self.with_variables.clone(), 0);
        while let Some(&field) = fields.get(next).filter(|_| !untied.is_empty() && atoms.budget.spend(8 * untied.len()))
        {
            next += 1;
            let is_tied = |literal: &mut Literal| {
                atoms.field_of(*literal) == field || atoms.set_of(*literal).variables.binary_search(&field).is_ok()
            };
            for literal in untied.extract_if(.., is_tied) {
                let read = &atoms.set_of(literal).variables;
                if atoms.budget.spend(read.len() * (read.len() + fields.len())) {
                    extend_distinct(&mut variables, read);
                    extend_distinct(&mut fields, read);
                    extend_distinct(&mut fields, &[atoms.field_of(literal)]);
                }
            }
        }
        (fields, variables)
    }

    fn undo(&mut self, atoms: &Atoms, trail_length: usize) {
        while self.trail.len() > trail_length {
            match self.trail.pop() {
                Some(Undo::Assumed(literal)) => {
                    self.assumed[literal.atom] = None;
                    self.by_field[atoms.field_of(literal)].pop();
                    self.with_variables.pop_if(|last| *last == literal);
                }
                Some(Undo::Replaced(field, members)) => self.model[field] = members,
                Some(Undo::Extended(field)) => drop(self.model[field].pop()),
                None => {}
            }
        }
    }
}

fn extend_distinct(list: &mut Vec<FieldId>, more: &[FieldId]) {
    for field in more {
        if !list.contains(field) {
            list.push(*field);
        }
    }
}
