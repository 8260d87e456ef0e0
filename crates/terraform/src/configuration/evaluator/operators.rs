//! Operators.

use policy_diff_source::{Guard, Parsed, Span};

use super::Evaluator;
use crate::configuration::hcl::Expression;
use crate::configuration::term::{Form, HclTerm};
use crate::configuration::types::{Computed, NoValue, TermType};

impl<'a> Evaluator<'a> {
    pub(super) fn unary(&mut self, operator: &str, operand: &'a Expression, span: Span) -> Parsed<HclTerm> {
        let operand = self.evaluate(operand)?;
        if operator == "!" && operand.as_unknown().is_some() {
            return Ok(HclTerm::boolean(&self.guard_of(&operand, span)?.not(), span));
        }
        let (result, of_type) = if operator == "!" {
            (operand.to_bool().map(|truth| HclTerm::bool(!truth, span)), TermType::Bool)
        } else {
            let negated = operand.to_number().and_then(|number| number.negated().ok_or(NoValue::Unknown));
            (negated.map(|number| HclTerm::number(number, span)), TermType::Number)
        };
        self.operation(result, operator, &[operand], of_type, span)
    }

    pub(super) fn binary(&mut self, operator: &str, written: &'a [Expression; 2], span: Span) -> Parsed<HclTerm> {
        if matches!(operator, "&&" | "||") {
            return self.logical(operator, written, span);
        }
        let operands = [self.evaluate(&written[0])?, self.evaluate(&written[1])?];
        self.compared(operator, &operands, span)
    }

    /// Arithmetic, or a comparison.
    pub(super) fn compared(&mut self, operator: &str, operands: &[HclTerm; 2], span: Span) -> Parsed<HclTerm> {
        if operands.iter().all(|operand| !operand.is_null()) {
            operands.iter().try_for_each(|operand| self.pay_for(operand))?;
        }
        let of_type = if "+-*/%".contains(operator) { TermType::Number } else { TermType::Bool };
        let result = self.distributed(operands, span, &|this, own| {
            let operands = [own[0].clone(), own[1].clone()];
            let result = compute(operator, &operands, span);
            if result.as_ref().err() != Some(&NoValue::Unknown) || of_type == TermType::Number {
                return this.operation(result, operator, own, of_type.clone(), span);
            }
            let (positive, is_negated) = if operator == "!=" { ("==", true) } else { (operator, false) };
            let holds = match emptiness(positive, &operands, span)
                .or_else(|| equality(&operands).filter(|_| positive == "=="))
            {
                Some(guard) => guard,
                None => this.operation(result, positive, own, TermType::Bool, span)?.truth(),
            };
            Ok(HclTerm::boolean(&if is_negated { holds.not() } else { holds }, span))
        })?;
        Ok(result.clone().sensitive_if(!result.is_known() && operands.iter().any(|own| own.is_sensitive)))
    }

    /// Only newer versions of Terraform skip an operand that is not needed, so its errors are never certain.
    fn logical(&mut self, operator: &str, [left, right]: &'a [Expression; 2], span: Span) -> Parsed<HclTerm> {
        let (left, _) = self.tentatively(|this| this.evaluate(left))?;
        let (right, _) = self.tentatively(|this| this.evaluate(right))?;
        let operands = [left, right];
        if operands.iter().any(|operand| operand.to_bool() == Err(NoValue::Invalid)) {
            return self.operation(Err(NoValue::Unknown), operator, &operands, TermType::Bool, span);
        }
        let [left, right] = [self.guard_of(&operands[0], span)?, self.guard_of(&operands[1], span)?];
        let result = HclTerm::boolean(&if operator == "||" { left.or(&right) } else { left.and(&right) }, span);
        Ok(result.clone().sensitive_if(!result.is_known() && operands.iter().any(|own| own.is_sensitive)))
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

/// The guard under which an unknown equals a known scalar or null.
fn equality([left, right]: &[HclTerm; 2]) -> Option<Guard> {
    [(left, right), (right, left)].into_iter().find_map(|(own, other)| own.is_where(other))
}

/// The guard for a comparison of a length, if the comparison only asks whether that is zero.
fn emptiness(operator: &str, operands: &[HclTerm; 2], span: Span) -> Option<Guard> {
    let place = operands.iter().position(|own| own.of_type() == TermType::Number && own.form().is_some())?;
    let Some(Form::Filled(filled)) = operands[place].form() else { return None };
    let with_length = |length| {
        let mut known = operands.clone();
        known[place] = HclTerm::count(length, span);
        compute(operator, &known, span).ok()?.to_bool().ok()
    };
    let (none, one) = (with_length(0)?, with_length(1)?);
    (none != one && with_length(2) == Some(one)).then(|| if one { filled.clone() } else { filled.not() })
}
