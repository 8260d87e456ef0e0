//! Evaluates Terraform's expressions as far as the input allows. The rest become unknowns, named after what is
//! known of them, so that two unknowns have one name only if they have one value.

use std::borrow::Cow;
use std::rc::Rc;

use crate::value::{Member, Node, Value, has_reference};
use hcl_edit::Span;
use hcl_edit::expr::{BinaryOp, Expression, ForExpr, FuncCall, ObjectKey, Traversal, TraversalOperator, UnaryOperator};
use hcl_edit::template::{Directive, Element};

use super::functions;
use super::module::Evaluator;
use crate::fault::Parsed;
use crate::json::refuse_repeated_keys;
use crate::limits::{MAX_NESTING, too_deep};
use crate::tree::{
    as_opaque, as_piece, describe, is_known, list, member, object, text, unknown, unknown_list, whole_reference,
};

impl Evaluator<'_> {
    pub fn evaluate(&mut self, expression: &Expression) -> Parsed<Node> {
        let at = expression.span().map_or(0, |span| span.start);
        self.nested(at, |this| this.expression(expression, at))
    }

    pub fn nested<T>(&mut self, at: usize, work: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= MAX_NESTING {
            return Err(too_deep(at));
        }
        self.budget.spend(1, at)?;
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    fn expression(&mut self, expression: &Expression, at: usize) -> Parsed<Node> {
        let node = match expression {
            Expression::Null(_) => Node::new(Value::Null, at),
            Expression::Bool(value) => Node::new(Value::Bool(*value.value()), at),
            Expression::Number(number) => {
                let digits = number.as_repr().map_or_else(|| number.value().to_string(), |digits| digits.to_string());
                // Terraform drops the leading zeros of an account id that is not in quotes.
                let digits = digits.parse::<u64>().map_or(digits, |whole| whole.to_string());
                Node::new(Value::Number(digits.into()), at)
            }
            Expression::String(string) => text(string.as_str(), at),
            Expression::Array(items) => {
                let items = items.iter().map(|item| self.evaluate(item).map(as_item));
                return Ok(list(items.collect::<Parsed<_>>()?, at));
            }
            Expression::Object(entries) => {
                let mut members = Vec::new();
                for (key, value) in entries.iter() {
                    let name = match key {
                        ObjectKey::Ident(name) => name.as_str().into(),
                        ObjectKey::Expression(name) => as_piece(&self.evaluate(name)?),
                    };
                    let key_at = key.span().map_or(at, |span| span.start);
                    members.push(Member { key: name, key_at, node: self.evaluate(value.expr())? });
                }
                refuse_repeated_keys(&members)?;
                return Ok(object(members, at));
            }
            Expression::StringTemplate(template) => match &template.iter().collect::<Vec<_>>()[..] {
                [Element::Interpolation(only)] => return self.evaluate(&only.expr),
                _ => text(self.template(template.iter(), at)?, at),
            },
            Expression::HeredocTemplate(heredoc) => text(self.template(heredoc.template.iter(), at)?, at),
            Expression::Parenthesis(inner) => return self.evaluate(inner.inner()),
            Expression::Variable(name) => Rc::unwrap_or_clone(self.named(&[name.as_str()], at)?.0),
            Expression::Conditional(choice) => {
                let condition = self.evaluate(&choice.cond_expr)?;
                if let Some(holds) = truth(&condition) {
                    return self.evaluate(if holds { &choice.true_expr } else { &choice.false_expr });
                }
                either(&condition, self.evaluate(&choice.true_expr)?, self.evaluate(&choice.false_expr)?)
            }
            Expression::FuncCall(call) => self.call(call, at)?,
            Expression::Traversal(traversal) => self.traversal(traversal, at)?,
            Expression::UnaryOp(operation) => {
                let (operator, operand) = (*operation.operator.value(), self.evaluate(&operation.expr)?);
                match truth(&operand).filter(|_| operator == UnaryOperator::Not) {
                    Some(holds) => Node::new(Value::Bool(!holds), at),
                    None => unknown(&format!("{}{}", operator.as_str(), describe(&operand)), at),
                }
            }
            Expression::BinaryOp(operation) => self.binary(operation, at)?,
            Expression::ForExpr(each) => self.for_expression(each, at)?,
        };
        self.budget.pay_for(&node)?;
        Ok(node)
    }

    fn call(&mut self, call: &FuncCall, at: usize) -> Parsed<Node> {
        let steps = call.name.namespace.iter().chain([&call.name.name]);
        let name = steps.map(|step| step.as_str()).collect::<Vec<_>>().join("::");
        let mut arguments = call.args.iter().map(|argument| self.evaluate(argument)).collect::<Parsed<Vec<_>>>()?;
        let mut dots = if call.args.expand_final() { "..." } else { "" };
        if let Some(last) = arguments.pop_if(|last| !dots.is_empty() && functions::closed_list(last).is_some()) {
            arguments.extend_from_slice(last.items());
            dots = "";
        }
        if matches!(name.as_str(), "toset" | "setunion") {
            self.sets.insert(at);
        }
        self.reads_files |= name.starts_with("file") || name == "templatefile";
        let result = match (name.as_str(), &arguments[..]) {
            ("jsonencode", [value]) if dots.is_empty() => Some(self.encode(value.clone(), at)),
            ("sensitive", [value]) if dots.is_empty() => {
                self.secrets.add(value);
                Some(value.clone())
            }
            _ if dots.is_empty() => functions::call(&name, &arguments, at, &mut self.budget)?,
            _ => None,
        };
        Ok(result.unwrap_or_else(|| {
            let name = format!("{name}({}{dots})", arguments.iter().map(describe).collect::<Vec<_>>().join(", "));
            if functions::gives_list(call.name.name.as_str()) { unknown_list(&name, at) } else { unknown(&name, at) }
        }))
    }

    fn traversal(&mut self, traversal: &Traversal, at: usize) -> Parsed<Node> {
        let mut operators: Vec<_> = traversal.operators.iter().map(|operator| operator.value()).collect();
        let root = if let Expression::Variable(root) = &traversal.expr {
            let attributes = operators.iter().map_while(|operator| match operator {
                TraversalOperator::GetAttr(name) => Some(name.as_str()),
                _ => None,
            });
            let (value, used) = self.named(&[root.as_str()].into_iter().chain(attributes).collect::<Vec<_>>(), at)?;
            operators.drain(..used - 1);
            value
        } else {
            Rc::new(self.evaluate(&traversal.expr)?)
        };
        // A large local is often used for one small piece, so only that piece is copied.
        let mut value = Cow::Borrowed(&*root);
        let mut is_splat = false;
        for operator in operators {
            let key = match operator {
                TraversalOperator::GetAttr(name) => text(name.as_str(), at),
                TraversalOperator::Index(index) => self.evaluate(index)?,
                TraversalOperator::LegacyIndex(index) => Node::new(Value::Number(index.value().to_string().into()), at),
                TraversalOperator::AttrSplat(_) | TraversalOperator::FullSplat(_) => {
                    is_splat = true;
                    unknown("*", at)
                }
            };
            self.budget.spend_search(value.members().len() + value.items().len(), at)?;
            if let Cow::Borrowed(whole) = value
                && let Some(piece) = select(whole, &key)
            {
                value = Cow::Borrowed(piece);
            } else {
                value = Cow::Owned(self.step(&value, &key)?);
                self.budget.pay_for(&value)?;
            }
        }
        Ok(if is_splat { unknown_list(&describe(&value), at) } else { value.into_owned() })
    }

    fn binary(&mut self, operation: &BinaryOp, at: usize) -> Parsed<Node> {
        let (left, right) = (self.evaluate(&operation.lhs_expr)?, self.evaluate(&operation.rhs_expr)?);
        let operator = operation.operator.value().as_str();
        let (truths, numbers) = ([truth(&left), truth(&right)], integer(&left).zip(integer(&right)));
        let holds = match operator {
            "==" | "!=" if is_known(&left) && is_known(&right) => {
                let same = numbers.map_or_else(|| describe(&left) == describe(&right), |(a, b)| a == b);
                Some(same == (operator == "=="))
            }
            "&&" | "||" if truths.contains(&Some(operator == "||")) => Some(operator == "||"),
            "&&" | "||" if !truths.contains(&None) => Some(operator == "&&"),
            "<" => numbers.map(|(a, b)| a < b),
            "<=" => numbers.map(|(a, b)| a <= b),
            ">" => numbers.map(|(a, b)| a > b),
            ">=" => numbers.map(|(a, b)| a >= b),
            _ => None,
        };
        let sum = numbers.and_then(|(a, b)| match operator {
            "+" => a.checked_add(b),
            "-" => a.checked_sub(b),
            "*" => a.checked_mul(b),
            _ => None,
        });
        Ok(match holds.map(Value::Bool).or(sum.map(|sum| Value::Number(sum.to_string().into()))) {
            Some(value) => Node::new(value, at),
            None => unknown(&format!("({} {operator} {})", describe(&left), describe(&right)), at),
        })
    }

    /// Runs `work` with a loop's variables set.
    pub fn with<T>(&mut self, names: Vec<(&str, Node)>, work: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = self.scope.len();
        self.scope.extend(names.into_iter().map(|(name, value)| (name.to_owned(), value)));
        let result = work(self);
        self.scope.truncate(outer);
        result
    }

    /// The keys and values to loop over. An unknown collection has one unknown pair, and says what it is.
    pub fn turns(&self, collection: &Node) -> (Vec<(Node, Node)>, Option<String>) {
        let at = collection.at;
        if let Some(items) = functions::closed_list(collection) {
            // A set's keys are its values.
            let key = |index: usize, item: &Node| match self.sets.contains(&at) {
                true => item.clone(),
                false => Node::new(Value::Number(index.to_string().into()), at),
            };
            return (items.iter().enumerate().map(|(index, item)| (key(index, item), item.clone())).collect(), None);
        }
        if let Some(members) = functions::closed_object(collection) {
            return (
                members.into_iter().map(|member| (text(member.key.clone(), at), member.node.clone())).collect(),
                None,
            );
        }
        let level = self.scope.len();
        let stand_in = |what| unknown(&format!("{what}{}", "′".repeat(level)), at);
        (vec![(stand_in("key"), stand_in("value"))], Some(describe(collection)))
    }

    fn for_expression(&mut self, each: &ForExpr, at: usize) -> Parsed<Node> {
        let collection = self.evaluate(&each.intro.collection_expr)?;
        let (turns, over) = self.turns(&collection);
        let (mut items, mut members, mut is_exact) = (Vec::new(), Vec::new(), over.is_none() && !each.grouping);
        for (key, value) in turns {
            let names =
                loop_names(each.intro.key_var.as_ref().map(|name| name.as_str()), key, &each.intro.value_var, value);
            self.with(names, |this| {
                let condition = each.cond.as_ref().map(|condition| this.evaluate(&condition.expr)).transpose()?;
                if condition.as_ref().and_then(truth) == Some(false) {
                    return Ok(());
                }
                let mut value = this.evaluate(&each.value_expr)?;
                if let Some(condition) = condition.filter(|condition| truth(condition).is_none()) {
                    value = unknown(&format!("{} if {}", describe(&value), describe(&condition)), at);
                    is_exact &= each.key_expr.is_none();
                } else if each.key_expr.is_none() {
                    value = as_item(value);
                }
                match &each.key_expr {
                    Some(key) => members.push(member(as_piece(&this.evaluate(key)?), value)),
                    None => items.push(value),
                }
                Ok(())
            })?;
        }
        let is_list = each.key_expr.is_none();
        is_exact &= refuse_repeated_keys(&members).is_ok();
        let result = if is_list { list(items, at) } else { object(members, at) };
        if is_exact {
            return Ok(result);
        }
        let grouped = if each.grouping { ", grouped" } else { "" };
        let name =
            format!("{} for each of {}{grouped}", describe(&result), over.unwrap_or_else(|| describe(&collection)));
        Ok(if is_list { unknown_list(&name, at) } else { unknown(&name, at) })
    }

    fn template<'e>(&mut self, elements: impl Iterator<Item = &'e Element>, at: usize) -> Parsed<String> {
        let (mut out, mut strips_next) = (String::new(), false);
        for element in elements {
            let (piece, strips_before, strips_after) = match element {
                Element::Literal(literal) if strips_next => (literal.trim_start().to_owned(), false, false),
                Element::Literal(literal) => (literal.as_str().to_owned(), false, false),
                Element::Interpolation(inner) => (
                    as_piece(&self.evaluate(&inner.expr)?).to_string(),
                    inner.strip.strip_start(),
                    inner.strip.strip_end(),
                ),
                Element::Directive(directive) => self.nested(at, |this| this.directive(directive, at))?,
            };
            self.budget.spend_text(piece.len(), at)?;
            out.truncate(if strips_before { out.trim_end().len() } else { out.len() });
            out.push_str(&piece);
            strips_next = strips_after;
        }
        Ok(out)
    }

    /// Its text, and whether it strips the space before and after it.
    fn directive(&mut self, directive: &Directive, at: usize) -> Parsed<(String, bool, bool)> {
        match directive {
            Directive::If(choice) => {
                let (first, other, end) = (&choice.if_expr, choice.else_expr.as_ref(), choice.endif_expr.strip);
                let condition = self.evaluate(&first.cond_expr)?;
                let first_end = other.map_or(end, |other| other.strip);
                let yes = stripped(
                    self.template(first.template.iter(), at)?,
                    first.strip.strip_end(),
                    first_end.strip_start(),
                );
                let no = match other {
                    Some(other) => {
                        stripped(self.template(other.template.iter(), at)?, other.strip.strip_end(), end.strip_start())
                    }
                    None => String::new(),
                };
                let piece = match truth(&condition) {
                    Some(holds) => {
                        if holds {
                            yes
                        } else {
                            no
                        }
                    }
                    None => as_piece(&either(&condition, text(yes, at), text(no, at))).to_string(),
                };
                Ok((piece, first.strip.strip_start(), end.strip_end()))
            }
            Directive::For(each) => {
                let (head, end) = (&each.for_expr, each.endfor_expr.strip);
                let collection = self.evaluate(&head.collection_expr)?;
                let (turns, over) = self.turns(&collection);
                let mut piece = String::new();
                for (key, value) in turns {
                    let names =
                        loop_names(head.key_var.as_ref().map(|name| name.as_str()), key, &head.value_var, value);
                    self.budget.spend(1, at)?;
                    let body = self.with(names, |this| this.template(head.template.iter(), at))?;
                    piece += &stripped(body, head.strip.strip_end(), end.strip_start());
                }
                if let Some(over) = over {
                    piece = as_piece(&unknown(&format!("{piece} for each of {over}"), at)).to_string();
                }
                Ok((piece, head.strip.strip_start(), end.strip_end()))
            }
        }
    }
}

fn loop_names<'n>(key_name: Option<&'n str>, key: Node, value_name: &'n str, value: Node) -> Vec<(&'n str, Node)> {
    key_name.map(|name| (name, key)).into_iter().chain([(value_name, value)]).collect()
}

fn stripped(text: String, at_start: bool, at_end: bool) -> String {
    let rest = if at_start { text.trim_start() } else { &text };
    if at_end { rest.trim_end() } else { rest }.to_owned()
}

/// In a list, an opaque value stands for any number of items, so a single unknown item is held as text.
pub fn as_item(node: Node) -> Node {
    if as_opaque(&node).is_some() { text(as_piece(&node), node.at) } else { node }
}

fn either(condition: &Node, yes: Node, no: Node) -> Node {
    if yes == no {
        return yes;
    }
    let name = format!("({} ? {} : {})", describe(condition), describe(&yes), describe(&no));
    let is_list = [&yes, &no].iter().any(|branch| matches!(branch.value, Value::List(_)));
    if is_list { unknown_list(&name, condition.at) } else { unknown(&name, condition.at) }
}

pub fn truth(node: &Node) -> Option<bool> {
    match &node.value {
        Value::Bool(holds) => Some(*holds),
        _ => node.as_str()?.parse().ok(),
    }
}

pub fn integer(node: &Node) -> Option<i64> {
    match &node.value {
        Value::Number(digits) => digits.parse().ok(),
        _ => None,
    }
}

/// A member or an item of a known value.
pub fn select<'n>(value: &'n Node, key: &Node) -> Option<&'n Node> {
    let name = as_piece(key);
    if has_reference(&name) || whole_reference(value).is_some() {
        return None;
    }
    match functions::closed_list(value) {
        Some(items) => items.get(name.parse::<usize>().ok()?),
        None => value.get(&name),
    }
}
