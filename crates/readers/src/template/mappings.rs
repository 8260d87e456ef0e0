//! `Fn::FindInMap`.

use policy_diff_inventory::template::is_function;
use policy_diff_source::{Member, Node, Parsed, Shape, Span, Unknown};

use super::intrinsics::{Intrinsics, choice};
use super::names::may_match;

/// A larger table stays one unknown value.
const MOST_KEYS: usize = 48;

impl Intrinsics<'_> {
    /// The value for each setting of the keys. `None` if the template does not spell out the table.
    pub(super) fn find_in_map(&mut self, arguments: &[Node], span: Span) -> Parsed<Option<Node>> {
        let (Some(mappings), Some((keys, others))) = (self.template.get("Mappings"), arguments.split_at_checked(3))
        else {
            return Ok(None);
        };
        let otherwise = match others {
            [] => Unknown::failure().at(span),
            [options] if let Some(default) = options.get("DefaultValue") => default.clone(),
            _ => return Ok(None),
        };
        let found = self.found_in(mappings, keys, &otherwise, span)?;
        Ok(found.filter(|found| others.len() == 1 || *found != otherwise).map(|found| match found.as_choice() {
            Some(_) if let Some(own) = found.as_unknown() => {
                own.labelled(Unknown::call("FindInMap", keys.iter().cloned(), Shape::Any).label()).at(span)
            }
            _ => found,
        }))
    }

    fn found_in(&mut self, table: &Node, keys: &[Node], otherwise: &Node, span: Span) -> Parsed<Option<Node>> {
        let Some((key, rest)) = keys.split_first() else {
            return Ok(Some(table.clone()).filter(|value| !value.any(&mut |node| node.is_object() || !node.is_known())));
        };
        let mut entries: Vec<_> = table.members().iter().collect();
        self.expansion.spend_search(entries.len(), span)?;
        let is_spelt_out = !entries.iter().any(|entry| is_function(entry));
        entries.retain(|entry| key.as_scalar().is_none_or(|known| known == entry.name()));
        let is_looped_over = key.known_pieces().any(|piece| piece.contains("${") || piece.contains("&{"))
            || key.unknowns().any(|own| self.loop_variables.contains(&**own.label()));
        if !table.is_object()
            || entries.len() > MOST_KEYS
            || is_looped_over
            || !(is_spelt_out || (key.is_known() && !entries.is_empty()))
        {
            return Ok(None);
        }
        // The order of a table is no part of its meaning.
        tiny_sort::stable::sort_by_key(&mut entries, |entry| entry.name());
        let mut found = otherwise.clone();
        for entry in entries.into_iter().rev() {
            let Some(value) = self.found_in(&entry.node, rest, otherwise, span)? else { return Ok(None) };
            let guard = self.equal(key, &entry.key)?;
            let guard = guard.used_at(self.edits.place_among(&guard).unwrap_or(entry.key.span));
            found = choice(&guard, value, found, span);
        }
        Ok(Some(found))
    }

    /// The parts of `Mappings` that a look-up with these keys could find.
    pub(super) fn mappings_within(&mut self, keys: &[Node], span: Span) -> Parsed<Vec<Node>> {
        fn within(table: &Node, keys: &[Node]) -> Node {
            let (Some((key, rest)), true) = (keys.split_first(), table.is_object()) else { return table.clone() };
            let may_be_found = |entry: &&Member| is_function(entry) || may_match(key, &entry.key);
            let rest_for = |entry: &Member| if is_function(entry) { &[] } else { rest };
            let entries = table.members().iter().filter(may_be_found);
            Node::object(
                entries.map(|entry| Member { key: entry.key.clone(), node: within(&entry.node, rest_for(entry)) }),
                table.span,
            )
        }
        let Some(mappings) = self.template.get("Mappings") else { return Ok(Vec::new()) };
        let found = within(mappings, &keys[..keys.len().min(3)]);
        self.expansion.pay_for(&found)?;
        let is_generated = found.any(&mut |node| node.members().iter().any(is_function));
        Ok(if is_generated { vec![found, self.whole_template(span)?] } else { vec![found] })
    }
}
