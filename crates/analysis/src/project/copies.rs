//! Of the parts that share a judgement, the first in the report has the detail, and the others name it.

use std::mem::take;

use policy_diff_report::{ActionDelta, Location, SameAs, Shift, StatementView, Subject, TextRow};

use crate::parts::Sharing;

/// A subject, and what each of its parts is a copy of.
pub type Projected = (Subject, Vec<Option<Sharing>>);

struct Detail {
    /// Those of the part that it was made for.
    places: Vec<Location>,
    statements: Vec<StatementView>,
    actions: Option<ActionDelta>,
    normalised: Vec<TextRow>,
    /// The subject and part that have taken it.
    holder: Option<(String, String)>,
}

/// `projected` is in the report's order, which is not the order in which the parts were judged.
pub fn give_detail_once(mut projected: Vec<Projected>, part_count: usize) -> Vec<Subject> {
    let mut details: Vec<Option<Box<Detail>>> = (0..part_count).map(|_| None).collect();
    for (part, copy) in projected.iter_mut().flat_map(|(subject, copies)| subject.parts.iter_mut().zip(&*copies)) {
        if let Some(copy) = copy.as_ref().filter(|_| !part.statements.is_empty() || !part.normalised.is_empty()) {
            details[copy.class] = Some(Box::new(Detail {
                places: copy.places.clone(),
                statements: take(&mut part.statements),
                actions: part.actions.take(),
                normalised: take(&mut part.normalised),
                holder: None,
            }));
        }
    }
    for (Subject { id, parts, .. }, copies) in &mut projected {
        for (part, copy) in parts.iter_mut().zip(take(copies)) {
            let Some(Sharing { class, places }) = copy else { continue };
            let Some(detail) = &mut details[class] else { continue };
            let shifts = Shift::between(&detail.places, &places);
            if let Some((subject, name)) = detail.holder.clone() {
                part.same_as = Some(SameAs { subject, part: name, shifts });
                continue;
            }
            Shift::apply_to_all(&shifts, &mut detail.statements);
            (part.statements, part.normalised) = (take(&mut detail.statements), take(&mut detail.normalised));
            part.actions = detail.actions.take();
            (detail.places, detail.holder) = (places, Some((id.clone(), part.name.clone())));
        }
    }
    projected.into_iter().map(|(subject, _)| subject).collect()
}
