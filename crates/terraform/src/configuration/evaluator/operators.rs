//! Operators and `?:`.

use hcl_edit::expr::{BinaryOp, Conditional, Expression, UnaryOp, UnaryOperator};
use policy_diff_source::{Node, Parsed, Shape, Span, Unknown};

use super::Evaluator;
use crate::configuration::term::{HclTerm, SequenceKind, TermContent};
use crate::configuration::types::{Computed, NoValue, TermType, unify};

impl<'a> Evaluator<'a> {
    pub(super) fn unary(&mut self, operation: &'a UnaryOp, span: Span) -> Parsed<HclTerm> {
        let (operator, operand) = (*operation.operator.value(), self.evaluate(&operation.expr)?);
        let (result, of_type) = if operator == UnaryOperator::Not {
            (operand.to_bool().map(|truth| HclTerm::bool(!truth, span)), TermType::Bool)
        } else {
            let negated = operand.to_number().and_then(|number| number.negated().ok_or(NoValue::Unknown));
            (negated.map(|number| HclTerm::number(number, span)), TermType::Number)
        };
        self.operation(result, operator.as_str(), &[operand], of_type, span)
    }

    pub(super) fn binary(&mut self, operation: &'a BinaryOp, span: Span) -> Parsed<HclTerm> {
        let operator = operation.operator.value().as_str();
        if matches!(operator, "&&" | "||") {
            return self.logical(operation, operator, span);
        }
        let operands = [self.evaluate(&operation.lhs_expr)?, self.evaluate(&operation.rhs_expr)?];
        if operands.iter().all(|operand| !operand.is_null()) {
            operands.iter().try_for_each(|operand| self.pay_for(operand))?;
        }
        let of_type = if "+-*/%".contains(operator) { TermType::Number } else { TermType::Bool };
        self.operation(compute(operator, &operands, span), operator, &operands, of_type, span)
    }

    /// Only newer versions of Terraform skip an operand that is not needed, so its errors are never certain.
    fn logical(&mut self, operation: &'a BinaryOp, operator: &str, span: Span) -> Parsed<HclTerm> {
        let (left, _) = self.tentatively(|this| this.evaluate(&operation.lhs_expr))?;
        let (right, _) = self.tentatively(|this| this.evaluate(&operation.rhs_expr))?;
        let (operands, decisive) = ([left, right], operator == "||");
        operands.iter().filter(|operand| !operand.is_known()).try_for_each(|operand| self.risk(operand))?;
        let truths = [operands[0].to_bool(), operands[1].to_bool()];
        let result = match truths {
            _ if truths.contains(&Err(NoValue::Invalid)) => Err(NoValue::Unknown),
            _ if truths.contains(&Ok(decisive)) => Ok(decisive),
            [Ok(_), Ok(_)] => Ok(!decisive),
            _ => Err(NoValue::Unknown),
        };
        self.operation(result.map(|truth| HclTerm::bool(truth, span)), operator, &operands, TermType::Bool, span)
    }

    fn operation(
        &mut self,
        result: Computed<HclTerm>,
        operator: &str,
        operands: &[HclTerm],
        of_type: TermType,
        span: Span,
    ) -> Parsed<HclTerm> {
        if let Some(result) = self.observed(result) {
            let is_sensitive = operands.iter().any(|operand| operand.is_sensitive);
            if is_sensitive && of_type == TermType::Number {
                self.secrets.add(&result.node());
            }
            return Ok(result.sensitive_if(is_sensitive && of_type == TermType::Number));
        }
        let unknown = self.derive(operator, operands, of_type, span)?.never_null();
        Ok(unknown.labelled(&match operands {
            [left, right] => format!("({} {operator} {})", left.label(), right.label()),
            _ => format!("{operator}{}", operands.iter().map(HclTerm::label).collect::<String>()),
        }))
    }

    pub(super) fn conditional(&mut self, choice: &'a Conditional, span: Span) -> Parsed<HclTerm> {
        let condition = self.evaluate(&choice.cond_expr)?;
        let Some(holds) = self.observed(condition.to_bool()) else {
            let (yes, _) = self.tentatively(|this| this.evaluate(&choice.true_expr))?;
            let (no, _) = self.tentatively(|this| this.evaluate(&choice.false_expr))?;
            return self.either(condition, yes, no, span);
        };
        let [taken, other] =
            if holds { [&choice.true_expr, &choice.false_expr] } else { [&choice.false_expr, &choice.true_expr] };
        let taken = self.evaluate(taken)?;
        let other = self.type_of_branch(other)?;
        self.pay_for(&taken)?;
        Ok(taken_branch(taken, other, span))
    }

    /// The branch that is not taken still decides the type of the result.
    fn type_of_branch(&mut self, branch: &'a Expression) -> Parsed<Option<TermType>> {
        let outer = (self.frame.risks.take(), std::mem::replace(&mut self.frame.is_aside, true));
        let (term, is_rejected) = self.tentatively(|this| this.evaluate(branch))?;
        (self.frame.risks, self.frame.is_aside) = outer;
        self.pay_for(&term)?;
        Ok(match branch {
            Expression::Traversal(_) | Expression::FuncCall(_) if is_rejected => None,
            _ if is_rejected => Some(TermType::Unknown),
            _ => Some(term.of_type()),
        })
    }

    pub(super) fn either(&mut self, condition: HclTerm, yes: HclTerm, no: HclTerm, span: Span) -> Parsed<HclTerm> {
        let of_type = common_type(&yes.of_type(), &no.of_type()).unwrap_or(TermType::Unknown);
        let operands = [condition, yes, no];
        let result = self.derive("?:", &operands, of_type, span)?;
        let [condition, yes, no] = &operands;
        if yes.is_identical(no) && condition.as_unknown().is_some() {
            self.risk(condition)?;
            return Ok(yes.clone());
        }
        let is_scalar = |term: &HclTerm| term.of_type().is_primitive() && !term.may_be_null();
        let shape = match [yes, no] {
            branches if branches.into_iter().all(is_scalar) => Shape::Scalar,
            branches if branches.iter().any(|branch| branch.of_type().is_sequence()) => Shape::List,
            _ => Shape::Any,
        };
        let choice = Unknown::choice(condition.node(), yes.node(), no.node(), shape);
        Ok(result.shaped(shape).labelled(choice.label()).outlined(choice.at(span)))
    }
}

fn compute(operator: &str, [left, right]: &[HclTerm; 2], span: Span) -> Computed<HclTerm> {
    if matches!(operator, "==" | "!=") {
        if let Some(other) = [(left, right), (right, left)].iter().find(|pair| pair.0.is_null()).map(|pair| pair.1)
            && other.as_unknown().is_none()
        {
            return Ok(HclTerm::bool(other.is_null() == (operator == "=="), span));
        }
        return Ok(HclTerm::bool(left.equals(right)? == (operator == "=="), span));
    }
    let (left, right) = (left.to_number()?, right.to_number()?);
    let order = left.compare(right).ok_or(NoValue::Unknown)?;
    Ok(match operator {
        "<" => HclTerm::bool(order.is_lt(), span),
        "<=" => HclTerm::bool(order.is_le(), span),
        ">" => HclTerm::bool(order.is_gt(), span),
        ">=" => HclTerm::bool(order.is_ge(), span),
        _ => HclTerm::number(left.apply(operator, right).ok_or(NoValue::Unknown)?, span),
    })
}

fn common_type(one: &TermType, other: &TermType) -> Computed<TermType> {
    match (one, other) {
        (TermType::Any, of) | (of, TermType::Any) => Ok(of.clone()),
        _ => unify(&[one, other]),
    }
}

fn taken_branch(taken: HclTerm, other: Option<TermType>, span: Span) -> HclTerm {
    let Some(other) = other.filter(|other| *other != TermType::Any) else { return taken };
    let common = common_type(&taken.of_type(), &other);
    let is_rejected = common == Err(NoValue::Invalid);
    if taken.is_null() && !is_rejected {
        return HclTerm::new(TermContent::Null(common.unwrap_or(TermType::Unknown)), taken.span);
    }
    if let Ok(converted) = common.and_then(|common| taken.convert(&common)) {
        return converted;
    }
    let other_type = HclTerm::text(&format!("{:x}", Node::text(other.to_string(), span).digest().0), span);
    let keeps_length = matches!(other, TermType::Tuple(_) | TermType::List(_)) && !taken.is_set();
    match (taken.items(), &other) {
        _ if is_rejected => outlined(&taken, &other_type),
        (Ok([]), TermType::Unknown | TermType::Set(_)) => {
            HclTerm::sequence(SequenceKind::List(TermType::Unknown), [], taken.span)
        }
        (Ok(items), _) if keeps_length => {
            let items = items.iter().map(|item| somehow_converted(item, &other_type));
            HclTerm::sequence(SequenceKind::List(TermType::Unknown), items, taken.span)
        }
        (_, TermType::Unknown | TermType::Map(_) | TermType::Object(_)) => somehow_converted(&taken, &other_type),
        _ => outlined(&taken, &other_type),
    }
}

/// No conversion changes text, or the keys of a mapping.
fn somehow_converted(value: &HclTerm, other_type: &HclTerm) -> HclTerm {
    match value.fields() {
        Ok(fields) => {
            let fields = fields.iter().map(|field| field.with(somehow_converted(&field.value, other_type)));
            HclTerm::mapping(Some(TermType::Unknown), fields, value.span)
        }
        _ if value.of_type() == TermType::String => value.clone(),
        _ if value.is_null() => HclTerm::new(TermContent::Null(TermType::Unknown), value.span),
        _ => outlined(value, other_type),
    }
}

fn outlined(value: &HclTerm, other_type: &HclTerm) -> HclTerm {
    if value.referent().is_some() {
        return value.clone();
    }
    let (unknown, outline) = (
        HclTerm::derived("convert", &[value.clone(), other_type.clone()], TermType::Unknown, value.span),
        value.node(),
    );
    let unknown = unknown.labelled(&outline.label()).outlined(outline);
    match value.as_unknown().and_then(|own| own.members.as_ref()) {
        Some(members) => unknown.with_members(members),
        None => unknown,
    }
}
