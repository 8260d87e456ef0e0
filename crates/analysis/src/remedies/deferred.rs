//! A policy that is planned again only because Terraform reads a data block during apply.

use policy_diff_inventory::{DependsOn, Wait};
use policy_diff_report::{Edit, Remedy};
use policy_diff_source::wording::some_of;

use super::Scene;
use super::edits::Source;

const DOCUMENT: &str = "data.aws_iam_policy_document.";

const THROUGH_LOCAL: &str = "put the value in a local, and refer to the local in the block";

/// One remedy for each cause, naming all the data blocks that it defers.
pub fn waits(scene: Scene) -> Vec<Remedy> {
    let (late, mut remedies) = (scene.part.late(), Vec::new());
    let mut waits: Vec<_> = late.iter().flat_map(|late| &late.waits).collect();
    while let Some(&first) = waits.first().filter(|_| scene.part.writer.is_some()) {
        let is_alike = |own: &Wait| own.depends_on == first.depends_on && own.changed == first.changed;
        let mut blocks: Vec<_> = waits.iter().filter(|own| is_alike(own)).map(|own| &*own.block).collect();
        blocks.dedup();
        waits.retain(|own| !is_alike(own));
        let edits = removal(scene, first).into_iter().collect();
        remedies.push(Remedy { edits, ..Remedy::new("deferred-data", advice(first, &blocks)) });
    }
    remedies
}

fn advice(wait: &Wait, blocks: &[&str]) -> String {
    let changed = some_of(&wait.changed);
    let depends_on = wait.depends_on.as_ref().map(|depends_on| match depends_on {
        DependsOn::Own(_) if wait.block.contains(DOCUMENT) => {
            "The block has a depends_on. It only builds text, so remove \
            that. If the order matters, put it on the resource that takes the policy."
                .to_owned()
        }
        DependsOn::Own(_) => {
            "The block has a depends_on. Remove that, unless it looks up what it waits for.".to_owned()
        }
        DependsOn::Module(call) => format!(
            "The depends_on of {call} holds back every data block in it. Remove that, and pass the module the \
             attributes that it needs."
        ),
    });
    let refers = format!(
        "The block refers to {changed}, which this plan changes, and that counts as a depends_on. To end that, {THROUGH_LOCAL}."
    );
    let cause = match depends_on {
        _ if wait.is_unexplained => format!(
            "It waits for {}, and two causes fit. If the block or its module has a depends_on, remove that. If the \
             block refers to that resource, {THROUGH_LOCAL}.",
            if changed.is_empty() {
                "another resource's change".to_owned()
            } else {
                format!("a change, such as that to {changed}")
            }
        ),
        Some(depends_on) if !changed.is_empty() => format!("Two causes fit. {depends_on} {refers}"),
        Some(depends_on) => depends_on,
        None => refers,
    };
    format!("The policy is \"known after apply\" only because Terraform puts off reading {}. {cause}", some_of(blocks))
}

/// Removes the `depends_on` of a policy document. That is safe: it makes no AWS call, so its timing does not matter.
fn removal(scene: Scene, wait: &Wait) -> Option<Edit> {
    let Some(DependsOn::Own(Some(span))) = wait.depends_on else { return None };
    let source = Source::at(scene.locator, span).filter(|_| wait.block.contains(DOCUMENT))?;
    source.remove_argument("depends_on")
}
