//! The user's inputs as a part of the request: one key for each predicate of a guard, present where that holds.

use policy_diff_core::Statement;
use policy_diff_core::unknown::SYMBOL_END;
use policy_diff_source::{Fact, Guard, Predicate};

use crate::atoms::{Atoms, Literal};
use crate::search::Conjunction;
use crate::space::Truth;

/// Gives each guard one literal, and keeps what ties those together.
#[derive(Default)]
pub struct Settings {
    /// What no setting does. Every search avoids these.
    pub impossible: Vec<Conjunction>,
    predicates: Vec<(Predicate, Literal)>,
    defined: Vec<Literal>,
}

/// The key of a request's context that stands for a predicate.
pub fn key_of(predicate: &Predicate) -> String {
    format!("{SYMBOL_END}{}", predicate.key())
}

/// Whether a key of a request's context is the search's own, and no condition key.
pub fn is_setting(key: &str) -> bool {
    key.starts_with(SYMBOL_END)
}

/// The facts without which none of the statements exists.
pub fn premises<'a>(statements: impl IntoIterator<Item = &'a Statement>) -> Vec<&'a Fact> {
    let mut guards = statements.into_iter().map(Statement::guard);
    let mut facts: Vec<_> = guards.next().flatten().into_iter().flat_map(Guard::necessary_facts).collect();
    for guard in guards {
        facts.retain(|fact| guard.is_some_and(|guard| guard.necessary_facts().any(|own| own == *fact)));
    }
    facts
}

impl Settings {
    pub fn truth(&mut self, guard: &Guard, atoms: &mut Atoms) -> Truth {
        if guard.is_always() || guard.is_never() {
            return Truth::Always(guard.is_always());
        }
        let mut failures = Vec::new();
        for scenario in guard.scenarios() {
            let facts = scenario.iter().map(|fact| self.fact(fact, atoms)).collect();
            failures.push(!self.all_of(facts, atoms));
        }
        Truth::When(!self.all_of(failures, atoms))
    }

    fn fact(&mut self, Fact { predicate, holds, .. }: &Fact, atoms: &mut Atoms) -> Literal {
        atoms.budget.spend(self.predicates.len());
        let known = self.predicates.iter().find(|(other, _)| other == predicate).map(|(_, literal)| *literal);
        let literal = known.unwrap_or_else(|| {
            let literal = atoms.free(&predicate.key());
            let rivals = self.predicates.iter().filter(|(other, _)| other.excludes(predicate));
            self.impossible.extend(rivals.map(|(_, rival)| Conjunction::new(vec![literal, *rival])));
            self.predicates.push((predicate.clone(), literal));
            literal
        });
        Literal { holds: *holds, ..literal }
    }

    /// A literal that holds exactly where all of these do.
    fn all_of(&mut self, mut literals: Vec<Literal>, atoms: &mut Atoms) -> Literal {
        if let [only] = literals[..] {
            return only;
        }
        let name: String = literals.iter().map(|own| format!(" {}.{}", own.atom, u8::from(own.holds))).collect();
        let all = atoms.free(&format!("all of{name}"));
        atoms.budget.spend(self.defined.len());
        if !self.defined.contains(&all) {
            self.defined.push(all);
            self.impossible.extend(literals.iter().map(|literal| Conjunction::new(vec![all, !*literal])));
            literals.push(!all);
            self.impossible.push(Conjunction::new(literals));
        }
        all
    }
}
