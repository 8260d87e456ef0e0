//! Prints the TypeScript twin of every type that crosses into JavaScript.

use std::collections::BTreeMap;

use policy_diff_report::{Decisions, Error, Options, Report};
use ts_rs::{Config, TS, TypeVisitor};

#[derive(Default)]
struct Declarations {
    config: Config,
    by_name: BTreeMap<String, String>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Only our own types have a file of their own; the others are built into TypeScript.
        if T::output_path().is_none() {
            return;
        }
        let declaration = format!("{}export {}", T::docs().unwrap_or_default(), T::decl(&self.config));
        if self.by_name.insert(T::ident(&self.config), declaration).is_none() {
            T::visit_dependencies(self);
        }
    }
}

fn main() {
    let mut declarations = Declarations::default();
    declarations.visit::<Report>();
    declarations.visit::<Decisions>();
    declarations.visit::<Error>();
    declarations.visit::<Options>();
    println!("// Generated from the Rust types of policy-diff-report.");
    for declaration in declarations.by_name.values() {
        println!("\n{declaration}");
    }
}
