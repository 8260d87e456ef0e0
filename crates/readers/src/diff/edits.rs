//! Hunks that show only part of a file. Their statements are judged, and any other edit is reported.

use policy_diff_inventory::types::{is_label, section_listed_by};
use policy_diff_inventory::{
    Argument, Attached, Attachment, Document, Inventory, Listing, Provenance, Resource, ResourceKind, Role, Section,
    Survey, Unit, Unread,
};
use policy_diff_report::{PerSide, PolicyKind, Side};
use policy_diff_source::files::name_of;
use policy_diff_source::sorting::distinct;
use policy_diff_source::wording::some_of;
use policy_diff_source::{Node, Origin, Shape, Text, Unknown};

use super::outline::{Item, Kind as ItemKind, outline};
use super::statement::{Values, guessed_element};
use super::whole::is_whole_file;
use super::{Hunk, Line, Patch};
use crate::tree::kinds::{Kind, kind_of};
use crate::tree::signs::{defines_access, has_word_of_access, names_grant};

const PARTIAL: &str = "The diff shows only part of a file, so the verdict covers only its lines. A statement outside them could already allow or deny what changes.";

/// Parts of the names by which CDK's and Pulumi's programs give access.
const OF_PROGRAMS: &str = "iam. polic principal permission role actions resources arn: _arn grant publicread public_read publicaccess public_access";
/// The name endings of Terragrunt's files and of templates. Any line in one may be part of a policy.
const OF_TEMPLATES: [&str; 6] = [".hcl", "tpl", "tmpl", ".j2", ".jinja", ".policy"];

/// Identifies a policy within its hunk, alike on both sides: the last unedited line above it that is in no statement,
/// and a count of the items between the two.
type Place = (usize, usize);

/// What one side of a hunk holds.
struct Contents<'a> {
    values: Values,
    place: Place,
    statements: Vec<(Place, &'a Item, Node)>,
    /// Boundaries and attached policies.
    links: Vec<(Place, &'a Item, Section)>,
    /// All other items, in order, each with its path.
    others: Vec<(String, &'a Item)>,
    assumptions: Vec<String>,
}

/// The policies and the other edits of one file.
#[derive(Default)]
pub struct Edits {
    resources: PerSide<Vec<Resource>>,
    places: Vec<Place>,
    assumptions: Vec<String>,
    others: PerSide<Vec<Argument>>,
    pub unread_line: Option<usize>,
    doubts: Vec<String>,
}

pub fn add_patches(patches: Vec<Patch>, survey: &mut Survey) {
    // A policy in a README is reviewed only if the diff has nothing else.
    let is_all_prose = survey.units.is_empty() && patches.iter().all(|patch| kind_of(&patch.path) == Kind::Inert);
    let mut skipped = Vec::new();
    for Patch { path, hunks, unread_line } in patches {
        let mentions = |test: fn(&str) -> bool| hunks.iter().flat_map(|hunk| &hunk.lines).any(|line| test(&line.text));
        let speaks_of_access = mentions(|text| names_grant(text) || defines_access(text) || text.contains("Effect"));
        let is_tooling =
            path.starts_with(".github/") || ["package.", "tsconfig."].iter().any(|own| name_of(&path).starts_with(own));
        let may_bear_on_access = match kind_of(&path) {
            Kind::Inert => is_all_prose && speaks_of_access,
            Kind::Code => {
                let has_name = |text: &str| OF_PROGRAMS.split(' ').any(|name| text.to_ascii_lowercase().contains(name));
                speaks_of_access || mentions(has_name) || has_name(&path)
            }
            Kind::Structured if is_tooling || matches!(&hunks[..], [only] if is_whole_file(only)) => {
                unread_line.is_some()
                    || has_word_of_access(&path)
                    || mentions(|text| has_word_of_access(text) || text.contains("Parameter") || text.contains("AWS::"))
            }
            Kind::Other if name_of(&path).contains('.') && !OF_TEMPLATES.iter().any(|end| path.ends_with(end)) => {
                speaks_of_access || mentions(has_word_of_access) || has_word_of_access(&path)
            }
            _ => true,
        };
        if !may_bear_on_access {
            skipped.push(path);
            continue;
        }
        let mut edits = Edits { unread_line, ..Edits::default() };
        let shows_depth = hunks.iter().any(|hunk| hunk.lines.windows(2).any(opens_top_level_statement));
        edits.add_hunks(&hunks, shows_depth && (path.ends_with(".json") || path == "after"));
        edits.add_to(&path, survey);
    }
    if !skipped.is_empty() {
        survey.notes.push(format!("Changed, but in no line that speaks of access: {}.", some_of(&skipped)));
    }
}

impl Edits {
    pub fn has_policies(&self) -> bool {
        !self.places.is_empty()
    }

    pub fn add_hunks(&mut self, hunks: &[Hunk], are_of_one_policy: bool) {
        let has_choice = hunks
            .iter()
            .flat_map(|hunk| &hunk.lines)
            .any(|line| line.text.contains("Fn::If") || line.text.contains("%{"));
        hunks.iter().for_each(|hunk| self.add_hunk(hunk, are_of_one_policy && !has_choice));
        self.pool_if_moved();
    }

    /// Pools the file's statements if an action moves between places. It may have stayed in one policy, so neither edit
    /// proves a direction alone.
    fn pool_if_moved(&mut self) {
        let PerSide { before, after } = &mut self.resources;
        let only_in = |own: &[Resource], others: &[Resource]| {
            let mut found = Vec::new();
            for (own, other) in own.iter().zip(others) {
                let kept = actions(other);
                found.extend(actions(own).into_iter().filter(|action| kept.binary_search(action).is_err()));
            }
            distinct(found.into_iter())
        };
        let (gone, come) = (only_in(before, after), only_in(after, before));
        if let Some(action) = gone.iter().find(|action| come.binary_search(action).is_ok()) {
            self.doubts.push(format!("{action} moves, and the diff does not show whether it stays in one policy."));
            for side in [before, after] {
                let later: Vec<_> = side.drain(1..).flat_map(|resource| resource.attachments).collect();
                side[0].attachments.extend(later);
            }
            self.places.truncate(1);
        }
    }

    fn add_hunk(&mut self, hunk: &Hunk, is_lone_policy: bool) {
        let Some(first) = hunk.first_edit() else { return };
        let outlines = PerSide::from_fn(|side| outline(hunk, side));
        let roots = match &outlines {
            PerSide { before: Some((old, depth)), after: Some((new, same)) } if depth == same => PerSide::new(old, new),
            _ => return self.unread_line = self.unread_line.or(Some(first.number)),
        };
        let values = Values { place: first.span, is_substituted: false };
        let mut sides = roots.map(|root| Contents::of(root, values, hunk));
        for side in Side::BOTH {
            for (place, item, statement) in &sides[side].statements {
                let takes_access =
                    statement.text_at("Effect") == Some(if side == Side::Before { "Allow" } else { "Deny" });
                for part in
                    item.items.iter().filter(|part| takes_access && part.is_headless && has_own_value(part, hunk, side))
                {
                    let element = guessed_element(part).filter(|element| *element != "Condition");
                    self.doubts.extend(element.map(|element| {
                        format!("If the key above line {} is Not{element}, the edit gives access.", part.line)
                    }));
                }
                // A statement that is cut and unedited is skipped, like those outside the hunk.
                let is_kept = |(own, _, other): &(Place, _, Node)| own == place && other == statement;
                if !item.has_cut() || !sides[side.other()].statements.iter().any(is_kept) {
                    let resource = self.resource(if is_lone_policy { (0, 0) } else { *place }, item, side);
                    let document = Document::new(Node::list([statement.clone()], item.span));
                    resource.attachments.extend(Resource::of_documents("", [document], item.span).attachments);
                }
            }
            for (place, item, section) in &sides[side].links {
                let role = if *section == Section::Boundary { Role::Boundary } else { Role::Identity };
                let policy = Attached::Managed(values.node(item));
                let resource = self.resource(*place, item, side);
                resource.attachments.push(Attachment::new(role, PolicyKind::Managed, section.clone(), policy));
            }
        }
        self.assumptions.append(&mut sides.after.assumptions);
        self.add_others(sides.map(|side| side.others), hunk);
    }

    fn resource(&mut self, place: Place, item: &Item, side: Side) -> &mut Resource {
        let index = self.places.iter().rposition(|own| *own == place).unwrap_or_else(|| {
            let resource = Resource::new(&format!("line {}", item.line), ResourceKind::Document, item.span);
            Side::BOTH.into_iter().for_each(|side| self.resources[side].push(resource.clone()));
            self.places.push(place);
            self.places.len() - 1
        });
        &mut self.resources[side][index]
    }

    /// Nothing says which of these values are secret, so only words of IAM are shown.
    fn add_others(&mut self, others: PerSide<Vec<(String, &Item)>>, hunk: &Hunk) {
        let is_same = |(own, other): &(&(String, &Item), &(String, &Item))| {
            own.0 == other.0 && own.1.text == other.1.text && own.1.call == other.1.call && own.1.kind == other.1.kind
        };
        let PerSide { before, after } = &others;
        if before.len() == after.len() && before.iter().zip(after).all(|pair| is_same(&pair)) {
            return;
        }
        let may_quote = !hunk.lines.iter().any(|line| line.text.contains("sensitive") || line.text.contains("NoEcho"));
        let count = self.others.before.len() + self.others.after.len();
        for side in Side::BOTH {
            let is_new = |own: &&(String, &Item)| {
                own.1.is_edited && !others[side.other()].iter().any(|other| is_same(&(own, other)))
            };
            for (path, item) in
                others[side].iter().filter(|own| !own.1.text.is_empty()).take(1000).filter(is_new).take(20)
            {
                let (written, path) = (Node::text(&*item.text, item.span), path.trim_matches('.'));
                let value = match may_quote
                    && (item.text.starts_with("arn:") || (names_grant(&item.text) && !item.text.contains(' ')))
                {
                    true => written,
                    false => Unknown::withheld(Origin::Cut, item.span, "", Shape::Any)
                        .labelled(&format!("(see line {})", item.line))
                        .at(item.span),
                };
                self.others[side].push(Argument {
                    path: if path.is_empty() { "value" } else { path }.into(),
                    value,
                    is_sensitive: false,
                });
            }
        }
        if count == self.others.before.len() + self.others.after.len() {
            self.unread_line = self.unread_line.or(hunk.first_edit().map(|line| line.number));
        }
    }

    pub fn add_to(mut self, name: &str, survey: &mut Survey) {
        if let ([old], [new]) = (&mut self.resources.before[..], &mut self.resources.after[..]) {
            (old.address, new.address) = (Section::Policy.name().into(), Section::Policy.name().into());
        }
        let name = if name.is_empty() { Section::Policy.name() } else { name };
        self.doubts.extend(self.unread_line.map(unread_sentence));
        if !self.doubts.is_empty() || self.others.iter().any(|side| !side.is_empty()) {
            let refusal = (!self.doubts.is_empty()).then(|| self.doubts.join(" "));
            survey.unread.push(Unread {
                path: format!("{name}: other edits"),
                refusal,
                fault: None,
                lines: self.others,
                texts: Vec::new(),
            });
        }
        if !self.places.is_empty() {
            let mut inventories =
                self.resources.map(|own| Inventory::new("diff", Provenance::Bare, Listing::Whole, own));
            self.assumptions.push(PARTIAL.into());
            inventories.after.assumptions = self.assumptions;
            survey.units.push(Unit { name: name.into(), inventories });
        }
    }
}

/// Whether the item has an edited value that no line of the other side has.
fn has_own_value(item: &Item, hunk: &Hunk, side: Side) -> bool {
    let has_it =
        |line: &Line| line.is_on(side.other()) && line.text.split(['"', '\'', ' ']).any(|word| word == item.text);
    item.shown().any(|own| has_own_value(own, hunk, side))
        || (item.is_edited && !item.text.is_empty() && !hunk.lines.iter().any(has_it))
}

fn actions(resource: &Resource) -> Vec<Text> {
    let statements = resource.documents().flat_map(|document| document.root.items());
    let actions = statements.flat_map(|statement| statement.items_at("Action"));
    distinct(actions.filter_map(|action| action.as_str().map(Text::from)))
}

pub fn unread_sentence(line: usize) -> String {
    format!("Line {line} is part of a change whose effect the lines around it do not show.")
}

/// Whether the indentation shows a JSON statement two levels down. Such a file is one policy, so its hunks are judged
/// together.
fn opens_top_level_statement(pair: &[Line]) -> bool {
    let (brace, member) = (pair[0].indent().saturating_sub(1), pair[1].indent().saturating_sub(1));
    pair[0].body() == "{" && brace > 0 && brace * 3 == member * 2 && pair[1].body().starts_with('"')
}

impl<'a> Contents<'a> {
    fn of(root: &'a Item, values: Values, hunk: &Hunk) -> Self {
        let place = (hunk.lines.first().map_or(0, |line| line.number), 1);
        let mut contents = Self {
            values,
            place,
            statements: Vec::new(),
            links: Vec::new(),
            others: Vec::new(),
            assumptions: Vec::new(),
        };
        contents.add(root, "", false);
        contents
    }

    /// Attachments of a holder that is itself added or removed are not read as links: they change nobody's policies.
    fn add(&mut self, item: &'a Item, above: &str, is_holder_edited: bool) {
        if let Some(statement) = self.values.statement(item) {
            let place = self.place;
            for part in item.items.iter().filter(|part| part.is_headless) {
                match guessed_element(part) {
                    Some(element) => self.assumptions.push(format!(
                        "The key above line {} is not shown, so what follows is read as part of {element}.",
                        part.line
                    )),
                    None => self.add_other(part, above),
                }
            }
            self.place = place;
            return self.statements.push((place, item, statement));
        }
        let is_name = |own: &Item| match own.kind {
            ItemKind::Text | ItemKind::Expression => !matches!(&*own.text, "" | "null"),
            _ => !own.has_cut() && self.values.node(own).unknowns().next().is_some(),
        };
        match section_listed_by(&item.key).filter(|_| !is_holder_edited) {
            Some(Section::Boundary) if is_name(item) => self.links.push((self.place, item, Section::Boundary)),
            Some(Section::Attached)
                if item.kind == ItemKind::List && item.call.is_empty() && item.shown().all(is_name) =>
            {
                self.note(item, format!("{above}.{}", item.key));
                self.links.extend(item.shown().map(|own| (self.place, own, Section::Attached)));
            }
            _ if is_label(&item.key) && !item.items.iter().any(|own| self.values.statement(own).is_some()) => {}
            _ => self.add_other(item, above),
        }
    }

    fn add_other(&mut self, item: &'a Item, above: &str) {
        let path = if item.key.is_empty() { above.into() } else { format!("{above}.{}", item.key) };
        if !item.is_headless {
            self.note(item, path.clone());
        }
        let count = self.statements.len();
        for own in item.shown() {
            self.add(own, &path, item.is_edited && !item.is_headless);
            // Each branch of a choice is a separate policy.
            self.place.1 += usize::from(item.call.ends_with("If") || item.key.ends_with("If"));
        }
        self.place.1 += usize::from(self.statements.len() > count);
    }

    fn note(&mut self, item: &'a Item, path: String) {
        self.others.push((path, item));
        self.place = if item.is_edited { (self.place.0, self.place.1 + 1) } else { (item.line, 0) };
    }
}
