//! A request as it is typed, and the checks that AWS could receive it.

use std::cell::RefCell;
use std::rc::Rc;

use policy_diff_report::{Caller, CallerKind, Request};

use super::context_keys;

#[derive(Clone, PartialEq)]
pub struct Draft {
    pub action: String,
    pub resource: String,
    pub caller_kind: Option<CallerKind>,
    pub caller_id: String,
    pub context: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field {
    Action,
    Resource,
    Caller,
    Context,
}

/// The drafts that the reader has edited, by their place in the report. They are kept when a form closes.
#[derive(Clone, Default)]
pub struct Drafts(Rc<RefCell<Vec<(String, Draft)>>>);

impl PartialEq for Drafts {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Drafts {
    pub fn get(&self, place: &str) -> Option<Draft> {
        self.0.borrow().iter().find(|(own, _)| own == place).map(|(_, draft)| draft.clone())
    }

    pub fn set(&self, place: &str, draft: Option<Draft>) {
        let mut drafts = self.0.borrow_mut();
        drafts.retain(|(own, _)| own != place);
        drafts.extend(draft.map(|draft| (place.to_owned(), draft)));
    }
}

impl Draft {
    pub fn of(request: &Request) -> Self {
        Self {
            action: request.action.clone(),
            resource: request.resource.clone(),
            caller_kind: request.principal.as_ref().map(|caller| caller.kind),
            caller_id: request.principal.as_ref().map(|caller| caller.id.clone()).unwrap_or_default(),
            context: context_keys::write(&request.context),
        }
    }

    /// Fields unchanged from `example` are not checked, since the search may need an odd name to show a change.
    pub fn request(&self, example: &Request) -> Result<Request, (Field, String)> {
        let original = Self::of(example);
        let read = |field, typed: &str, original: &str, check: &dyn Fn(&str) -> Option<&'static str>| {
            if typed == original && !typed.is_empty() {
                return Ok(typed.to_owned());
            }
            check(typed.trim()).map_or_else(|| Ok(typed.trim().to_owned()), |why| Err((field, why.to_owned())))
        };
        let action = read(Field::Action, &self.action, &original.action, &action_problem)?;
        let resource = read(Field::Resource, &self.resource, &original.resource, &resource_problem)?;
        let caller = |kind| {
            let check = |id: &str| caller_problem(id).filter(|_| kind != CallerKind::Anonymous);
            let original = if original.caller_kind == Some(kind) { &*original.caller_id } else { "" };
            read(Field::Caller, &self.caller_id, original, &check).map(|id| Caller { kind, id })
        };
        let principal = self.caller_kind.map(caller).transpose()?;
        let context = context_keys::read(&self.context).map_err(|why| (Field::Context, why))?;
        Ok(Request { action, resource, principal, context })
    }
}

pub fn has_wildcard(text: &str) -> bool {
    text.contains(['*', '?'])
}

fn action_problem(action: &str) -> Option<&'static str> {
    let is_word =
        |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    match action.split_once(':') {
        _ if action.is_empty() => Some("Name an action to see what each side decides."),
        _ if has_wildcard(action) => Some("A request has one action, and no wildcard. Name one, such as s3:GetObject."),
        Some((service, name)) if is_word(service) && is_word(name) => None,
        _ => Some("Write the action as its service, a colon and its name, with no spaces: s3:GetObject."),
    }
}

fn resource_problem(resource: &str) -> Option<&'static str> {
    let fields: Vec<&str> = resource.splitn(6, ':').collect();
    match fields[..] {
        ["*"] => None,
        _ if has_wildcard(resource) => Some(
            "A request has one resource, and no wildcard. Write its whole ARN, or * alone for a call that names none.",
        ),
        ["arn", .., name]
            if fields.len() == 6
                && !name.is_empty()
                && !name.starts_with(' ')
                && !fields[..5].concat().contains(' ') =>
        {
            None
        }
        _ => Some("Write the resource as an ARN with no stray spaces, or * for a call that names none."),
    }
}

fn caller_problem(id: &str) -> Option<&'static str> {
    match id {
        "" => Some("Name the caller."),
        _ if has_wildcard(id) => Some("A request has one caller, and no wildcard."),
        // Only CloudFront's principals have spaces in their names.
        _ if id.contains(' ') && !id.contains(":cloudfront:") => Some("A caller's ARN or name has no spaces."),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn example() -> Request {
        Request { action: "s3:GetObject".into(), resource: "arn:aws:s3:::odd*name".into(), ..Request::default() }
    }

    fn typed(action: &str, resource: &str) -> Result<(String, String), Field> {
        let draft = Draft { action: action.into(), resource: resource.into(), ..Draft::of(&example()) };
        draft.request(&example()).map(|request| (request.action, request.resource)).map_err(|(field, _)| field)
    }

    #[test]
    fn spaces_around_a_value_go_and_those_in_a_key_stay() {
        assert_eq!(
            typed(" s3:PutObject ", " arn:aws:s3:::b/a key\t"),
            Ok(("s3:PutObject".into(), "arn:aws:s3:::b/a key".into()))
        );
    }

    #[test]
    fn what_no_request_could_hold_is_blamed_on_its_field() {
        for action in ["", "*", "s3:Get*", "s3: GetObject", "GetObject", "s3:"] {
            assert_eq!(typed(action, "*"), Err(Field::Action), "{action}");
        }
        for resource in ["", "bucket", "arn:aws:s3:::b/*", "arn:aws: s3:::b", "arn:aws:s3:::"] {
            assert_eq!(typed("s3:GetObject", resource), Err(Field::Resource), "{resource}");
        }
    }

    #[test]
    fn an_example_is_always_a_request() {
        assert_eq!(Draft::of(&example()).request(&example()), Ok(example()));
    }
}
