//! Expressions, from the operator that binds least down to single values.

use std::mem::take;

use policy_diff_source::Parsed;

use super::parser::{Parser, leading_name};
use super::{Call, Comprehension, Conditional, Expression, LoopHead, ObjectEntry, Syntax, TraversalOperator};

/// Each with how tightly it binds. One that starts another comes after it.
const OPERATORS: [(&str, u8); 13] = [
    ("||", 1),
    ("&&", 2),
    ("==", 3),
    ("!=", 3),
    ("<=", 4),
    (">=", 4),
    ("<", 4),
    (">", 4),
    ("+", 5),
    ("-", 5),
    ("*", 6),
    ("/", 6),
    ("%", 6),
];

impl Parser<'_> {
    pub fn expression(&mut self) -> Parsed<Expression> {
        let condition = self.operation(0)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        let (start, outer) = (condition.range.start, self.enter_in_line()?);
        let yes = self.expression()?;
        self.expect(":")?;
        let no = self.expression()?;
        self.leave(outer);
        Ok(self.since(start, Syntax::Conditional(Box::new(Conditional { condition, yes, no }))))
    }

    fn since(&self, start: usize, syntax: Syntax) -> Expression {
        Expression { syntax, range: start..self.end }
    }

    /// With only the operators that bind more tightly than `floor`.
    fn operation(&mut self, floor: u8) -> Parsed<Expression> {
        let beside = take(&mut self.chained);
        let mut left = self.term()?;
        loop {
            let rest = self.peek();
            match OPERATORS.iter().find(|(sign, _)| rest.starts_with(sign)) {
                Some(&(sign, binding)) if binding > floor => {
                    self.take(sign.len());
                    let (start, right) = (left.range.start, self.operation(binding)?);
                    self.chained += 1;
                    self.check_chain()?;
                    left = self.since(start, Syntax::Binary(sign, Box::new([left, right])));
                }
                _ => break,
            }
        }
        self.chained = self.chained.max(beside);
        Ok(left)
    }

    /// A value, and the attributes and indexes that are taken of it.
    fn term(&mut self) -> Parsed<Expression> {
        self.peek();
        let (start, syntax) = (self.at, self.value()?);
        let (root, mut steps) = (self.since(start, syntax), Vec::new());
        while let Some(step) = self.step()? {
            steps.push(step);
        }
        Ok(if steps.is_empty() { root } else { self.since(start, Syntax::Traversal(Box::new(root), steps)) })
    }

    fn step(&mut self) -> Parsed<Option<TraversalOperator>> {
        // One look for a step follows each value, so this counts both.
        self.count_part()?;
        if self.eat("[") {
            let outer = self.enter(true)?;
            let step =
                if self.eat("*") { TraversalOperator::FullSplat } else { TraversalOperator::Index(self.expression()?) };
            return self.close("]", outer).map(|()| Some(step));
        }
        if self.rest().starts_with("..") || !self.eat(".") {
            return Ok(None);
        }
        self.eat_lines();
        let digits = digits_from(self.rest(), 0);
        Ok(Some(if let Ok(index) = self.rest()[..digits].parse() {
            self.take(digits);
            TraversalOperator::LegacyIndex(index)
        } else if self.eat("*") {
            TraversalOperator::AttrSplat
        } else {
            TraversalOperator::GetAttr(self.name()?.to_owned())
        }))
    }

    fn value(&mut self) -> Parsed<Syntax> {
        match self.rest().as_bytes() {
            [b'"', ..] => self.quoted(),
            [b'<', b'<', ..] => self.heredoc(),
            [b'0'..=b'9', ..] => Ok(self.number("")),
            [b'-', ..] => self.unary("-"),
            [b'!', ..] => self.unary("!"),
            [b'[', ..] => self.collection("]"),
            [b'{', ..] => self.collection("}"),
            [b'(', ..] => {
                self.take(1);
                let (outer, inner) = (self.enter(true)?, self.expression()?);
                self.close(")", outer).map(|()| Syntax::Parenthesis(Box::new(inner)))
            }
            _ if leading_name(self.rest()).is_empty() => Err(self.refusal("expected a value")),
            _ => self.named(),
        }
    }

    fn number(&mut self, sign: &str) -> Syntax {
        let rest = self.rest();
        let mut length = digits_from(rest, 0);
        if let [b'.', b'0'..=b'9', ..] = rest.as_bytes()[length..] {
            length = digits_from(rest, length + 1);
        }
        if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = rest.as_bytes()[length..]
        {
            length = digits_from(rest, length + 2);
        }
        Syntax::Number(sign.to_owned() + self.take(length))
    }

    fn unary(&mut self, sign: &'static str) -> Parsed<Syntax> {
        self.take(1);
        if sign == "-" && digits_from(self.peek(), 0) > 0 {
            return Ok(self.number(sign));
        }
        let (outer, operand) = (self.enter_in_line()?, self.term()?);
        self.leave(outer);
        Ok(Syntax::Unary(sign, Box::new(operand)))
    }

    fn named(&mut self) -> Parsed<Syntax> {
        let mut name = self.name()?.to_owned();
        if !matches!(self.peek().as_bytes(), [b'(', ..] | [b':', b':', ..]) {
            return Ok(match name.as_str() {
                "null" => Syntax::Null,
                "true" => Syntax::Bool(true),
                "false" => Syntax::Bool(false),
                _ => Syntax::Variable(name),
            });
        }
        while self.eat("::") {
            name = name + "::" + self.name()?;
        }
        self.expect("(")?;
        let (outer, arguments) = (self.enter(true)?, self.items(")")?);
        let expands = self.eat("...");
        self.close(")", outer).map(|()| Syntax::Call(Box::new(Call { name, arguments, expands })))
    }

    fn collection(&mut self, closer: &str) -> Parsed<Syntax> {
        self.take(1);
        let (is_list, mut outer) = (closer == "]", self.enter(true)?);
        let syntax = if matches!(self.peek().as_bytes(), [b'f', b'o', b'r', b'\t'..=b' ' | b'#' | b'/', ..]) {
            self.take("for".len());
            self.comprehension(is_list)?
        } else if is_list {
            Syntax::Array(self.items(closer)?)
        } else {
            // In an object, a line break ends an entry.
            self.leave(outer);
            outer = self.enter(false)?;
            Syntax::Object(self.entries()?)
        };
        self.close(closer, outer).map(|()| syntax)
    }

    /// Leaves the closer.
    fn items(&mut self, closer: &str) -> Parsed<Vec<Expression>> {
        let mut items = Vec::new();
        while !self.peek().starts_with(closer) && !self.rest().is_empty() {
            items.push(self.expression()?);
            if !self.eat(",") {
                break;
            }
        }
        Ok(items)
    }

    fn entries(&mut self) -> Parsed<Vec<ObjectEntry>> {
        let mut entries = Vec::new();
        while !self.peek().starts_with('}') && !self.rest().is_empty() {
            self.check_keys(entries.len() + 1)?;
            let mut key = self.expression()?;
            if let Syntax::Variable(name) = key.syntax {
                key.syntax = Syntax::String(name);
            }
            if !self.eat(":") {
                self.expect("=")?;
            }
            entries.push(ObjectEntry { key, value: self.expression()? });
            let has_comma = self.eat(",");
            if !self.eat_lines() && !has_comma {
                break;
            }
        }
        Ok(entries)
    }

    /// This and the next start just after the `for`.
    fn comprehension(&mut self, is_list: bool) -> Parsed<Syntax> {
        let (head, mut key) = (self.loop_head()?, None);
        self.expect(":")?;
        if !is_list {
            key = Some(self.expression()?);
            self.expect("=>")?;
        }
        let (value, grouping) = (self.expression()?, !is_list && self.eat("..."));
        let condition = if self.eat_word("if") { Some(self.expression()?) } else { None };
        Ok(Syntax::For(Box::new(Comprehension { head, key, value, grouping, condition })))
    }

    pub fn loop_head(&mut self) -> Parsed<LoopHead> {
        let first = self.name()?;
        let (key, value) = if self.eat(",") { (Some(first), self.name()?) } else { (None, first) };
        if !self.eat_word("in") {
            return Err(self.missing("in"));
        }
        let collection = self.expression()?;
        Ok(LoopHead { key: key.map(str::to_owned), value: value.to_owned(), collection })
    }
}

/// Where the digits that start at `start` end.
fn digits_from(text: &str, start: usize) -> usize {
    start + text.as_bytes()[start..].iter().take_while(|byte| byte.is_ascii_digit()).count()
}
