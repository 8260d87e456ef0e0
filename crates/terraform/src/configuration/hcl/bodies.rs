//! Arguments and blocks.

use policy_diff_source::Parsed;
use rustc_hash::FxHashSet;

use super::parser::{Parser, leading_name};
use super::{Attribute, Block, Body, Structure, Syntax};

impl Parser<'_> {
    /// It ends at the first line that starts with no name.
    pub fn body(&mut self) -> Parsed<Body> {
        let (mut lines, mut keys) = (Vec::new(), FxHashSet::default());
        self.eat_lines();
        while !leading_name(self.peek()).is_empty() {
            self.count_part()?;
            let (start, name) = (self.at, self.name()?);
            lines.push(if self.peek().starts_with('=') {
                if !keys.insert(name) {
                    return Err(self.refusal_at(start, &format!("the argument `{name}` is set twice")));
                }
                self.check_keys(keys.len())?;
                self.attribute(name)?
            } else {
                self.block(name)?
            });
            if !self.eat_lines() && !self.rest().is_empty() {
                return Err(self.refusal("expected the end of the line"));
            }
        }
        Ok(Body { lines })
    }

    /// This and the next start just after the name.
    fn attribute(&mut self, key: &str) -> Parsed<Structure> {
        let key_range = self.end - key.len()..self.end;
        self.expect("=")?;
        Ok(Structure::Attribute(Attribute { key: key.to_owned(), key_range, value: self.expression()? }))
    }

    fn block(&mut self, ident: &str) -> Parsed<Structure> {
        let (start, mut labels) = (self.end - ident.len(), Vec::new());
        while !self.eat("{") {
            self.count_part()?;
            let at = self.at;
            labels.push(match leading_name(self.rest()) {
                "" if !self.rest().starts_with('"') => {
                    return Err(self.refusal(if labels.is_empty() { "expected `=` or `{`" } else { "expected `{`" }));
                }
                "" => match self.quoted()? {
                    Syntax::String(label) => label,
                    _ => return Err(self.refusal_at(at, "a block's label is plain text")),
                },
                name => self.take(name.len()).to_owned(),
            });
        }
        let outer = self.enter(false)?;
        let body = if self.eat_lines() {
            self.body()?
        } else if leading_name(self.rest()).is_empty() {
            Body::default()
        } else {
            let key = self.name()?;
            Body { lines: vec![self.attribute(key)?] }
        };
        self.close("}", outer)?;
        Ok(Structure::Block(Block { ident: ident.to_owned(), labels, body, range: start..self.end }))
    }
}
