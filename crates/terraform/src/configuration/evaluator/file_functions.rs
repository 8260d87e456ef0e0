//! `file`, `templatefile` and their like, in a whole configuration. Nothing outside the file set is read.

use policy_diff_source::files::resolved;
use policy_diff_source::{Concatenation, Guard, Node, Parsed, Piece, Shape, Span, Unknown, Value, json};
use rustc_hash::FxHashSet;

use super::{BlockInstance, Evaluator};
use crate::configuration::files::SourceFiles;
use crate::configuration::term::{Candidates, HclTerm, TextBuilder};
use crate::configuration::types::TermType;
use crate::configuration::{functions, paths};

/// A path that may name up to this many files gives a result for each.
const MOST_CHOICES: usize = 8;

/// A path that may name more files than this is not followed.
const MOST_CANDIDATES: usize = 2_000;

/// Where nothing is known of a file's name, it is taken to end in one of these.
const DATA_ENDINGS: &str = ".json .policy .template .tftpl .tmpl .tpl .txt .yaml .yml";

/// A call of a file function, without its path.
#[derive(Clone, Copy)]
struct FileCall<'c> {
    files: &'c SourceFiles<'c>,
    name: &'c str,
    /// The arguments after the path.
    arguments: &'c [HclTerm],
    span: Span,
}

impl FileCall<'_> {
    fn gives_text(&self) -> bool {
        matches!(self.name, "file" | "templatefile" | "filebase64")
    }

    /// An unknown result, which depends on `dependencies` as well as on the arguments.
    fn unknown(&self, path: &HclTerm, dependencies: Vec<Node>) -> HclTerm {
        let arguments = [std::slice::from_ref(path), self.arguments].concat();
        let plain = functions::unknown(self.name, &arguments, self.span);
        HclTerm::derived_with(self.name, &arguments, dependencies, plain.of_type(), self.span).never_null()
    }
}

/// Where Terraform runs, which is the folder of the root module.
fn working_folder() -> Unknown {
    Unknown::attribute("path", "cwd", [], Shape::Scalar)
}

/// The path with a leading `path.cwd` replaced by `.`.
fn from_working_folder(path: &Node) -> Node {
    let pieces = if let Value::Interpolated(pieces) = &path.value { &pieces[..] } else { &[] };
    let mut text = Concatenation::default();
    match pieces {
        _ if path.as_unknown() == Some(&working_folder()) => text.push_str("."),
        [Piece::Unknown(first), rest @ ..] if *first == working_folder() => {
            text.push_str(".");
            text.push(&Node::new(Value::Interpolated(rest.into()), path.span));
        }
        _ => text.push(path),
    }
    text.finish(path.span)
}

impl Evaluator<'_> {
    /// `path.module` and its like.
    pub(super) fn path_named(&self, name: &str, span: Span) -> HclTerm {
        match name {
            "module" => HclTerm::text(&paths::relative(&self.root.modules[0].folder, &self.module().folder), span),
            "root" => HclTerm::text(".", span),
            _ => HclTerm::unknown(working_folder(), TermType::String, span),
        }
    }

    /// `None` for any other function, and where there are no files to read.
    pub(super) fn file_function(&mut self, name: &str, arguments: &[HclTerm], span: Span) -> Parsed<Option<HclTerm>> {
        let reads = name.starts_with("file") || name == "templatefile";
        let (Some(files), [path, arguments @ ..]) = (&self.root.files, arguments) else {
            self.reads_unseen_files |= reads;
            return Ok(None);
        };
        if let Some(path) = path.as_str().filter(|path| name == "abspath" && !path.starts_with('/')) {
            let mut text = TextBuilder::default();
            text.push_unknown(working_folder());
            let plain = resolved("", path).unwrap_or_else(|| path.to_owned());
            text.push_str(&if plain.is_empty() { plain } else { format!("/{plain}") });
            return Ok(Some(text.finish(span)));
        }
        if !reads {
            return Ok(None);
        }
        arguments.iter().chain([path]).try_for_each(|argument| self.pay_for(argument))?;
        self.read(FileCall { files, name, arguments, span }, path).map(Some)
    }

    /// What the data sources `template_file` and `local_file` give.
    pub(super) fn read_attribute(&mut self, data: &BlockInstance, name: &str, span: Span) -> Parsed<Option<HclTerm>> {
        let argument = |name| data.arguments.field(name);
        match (&*data.type_name, name, argument("template"), argument("filename")) {
            ("template_file", "rendered", Some(template), _) if template.as_str().is_some() => {
                let given = argument("vars").cloned().unwrap_or(HclTerm::object([], span));
                let texts = given.convert(&TermType::Map(TermType::String.into())).unwrap_or(given);
                self.render(template, &texts, span).map(Some)
            }
            ("local_file" | "local_sensitive_file", _, _, Some(path))
                if name != "filename" && data.reads.is_empty() =>
            {
                let Some(mut content) = self.file_function("file", std::slice::from_ref(path), span)? else {
                    return Ok(None);
                };
                if &*data.type_name != "local_file" {
                    content = content.wholly_sensitive();
                    self.secrets.add(&content.node());
                }
                Ok(Some(if name == "content" {
                    content
                } else {
                    self.derive(name, &[content], TermType::String, span)?
                }))
            }
            _ => Ok(None),
        }
    }

    fn read(&mut self, call: FileCall, path: &HclTerm) -> Parsed<HclTerm> {
        let written = from_working_folder(&path.node());
        if let Some((guard, yes, no)) = written.as_choice() {
            let mut branch = |node: &Node| {
                let text = node
                    .as_str()
                    .map_or_else(|| HclTerm::partial_text(node.clone()), |own| HclTerm::text(own, node.span));
                let read = |this: &mut Self| this.read(call, &text.sensitive_if(path.is_sensitive));
                self.nested(call.span, |this| Ok(this.tentatively(read)?.0))
            };
            let (yes, no) = (branch(yes)?, branch(no)?);
            return self.either(guard, yes, no, call.span);
        }
        let Some(known) = written.as_str() else { return self.read_any(call, path, &written) };
        let Some(inside) = resolved(&self.root.modules[0].folder, known) else {
            return Ok(call.unknown(path, Vec::new()));
        };
        self.read_one(call, path, &inside)
    }

    fn read_one(&mut self, call: FileCall, path: &HclTerm, inside: &str) -> Parsed<HclTerm> {
        let span = call.span;
        match call.name {
            "fileexists" => return Ok(HclTerm::bool(call.files.has(inside), span)),
            "fileset" => return self.fileset(call, path, inside),
            _ => {}
        }
        let file = match call.files.file(inside) {
            Some(Ok(file)) => file,
            Some(Err(refusal)) if call.gives_text() => return Ok(self.unlike_any(&refusal.message, refusal.span)),
            // The file may be built before Terraform runs.
            _ => return Ok(call.unknown(path, Vec::new())),
        };
        let content = file.text.trim_start_matches('\u{FEFF}');
        let place = file.id.span(file.text.len() - content.len()..file.text.len());
        self.expansion.spend_search(content.len(), span)?;
        match (call.name, call.arguments) {
            ("file", []) => {
                let text = HclTerm::text(content, place);
                json::parse(file, place.start()).iter().for_each(|root| self.note_places(&text, root));
                Ok(text)
            }
            ("templatefile", [variables]) => self.render_text(content, place, variables, span),
            _ => Ok(call.unknown(path, vec![Node::text(file.text, span)])),
        }
    }

    fn fileset(&mut self, call: FileCall, path: &HclTerm, folder: &str) -> Parsed<HclTerm> {
        let pattern = call.arguments.first().and_then(HclTerm::as_str);
        let (patterns, span) = (pattern.and_then(paths::alternatives), call.span);
        let leaves_folder = patterns.is_none() && pattern.is_some_and(|own| own.contains(".."));
        let mut names = Vec::new();
        for own in call.files.paths() {
            let Some(name) = paths::below(if leaves_folder { "" } else { folder }, own) else { continue };
            self.expansion.spend(1 + pattern.map_or(0, str::len) / 64, span)?;
            if patterns.as_ref().is_none_or(|all| all.iter().any(|pattern| paths::matches(pattern, name))) {
                call.files.has(own);
                names.push(HclTerm::text(name, span));
            }
        }
        let nodes = names.iter().map(HclTerm::node).collect();
        let set = patterns.and_then(|_| HclTerm::set(TermType::String, names, span).ok());
        Ok(set.unwrap_or_else(|| call.unknown(path, nodes)))
    }

    /// Reads a path that is not wholly known. An edit to any file that it could name changes the result.
    fn read_any(&mut self, call: FileCall, path: &HclTerm, written: &Node) -> Parsed<HclTerm> {
        let (candidates, span) = (self.candidates(call, written)?, call.span);
        if candidates.len() > MOST_CANDIDATES {
            return Ok(self.unlike_any("the path could name too many files", span));
        }
        let unknowns: Vec<_> = written.unknowns().collect();
        let are_few = candidates.len() <= MOST_CHOICES && candidates.iter().all(|own| own.1.is_some());
        if let ([piece], true) = (&unknowns[..], are_few && call.gives_text()) {
            let mut result = call.unknown(path, Vec::new());
            for (inside, value) in candidates.into_iter().rev() {
                let is_named = Guard::is_text(&piece.at(span), value.unwrap_or_default());
                let (own, _) = self.tentatively(|this| this.read_one(call, path, inside))?;
                result = self.either(&is_named, own, result, span)?.sensitive_if(path.is_sensitive);
            }
            return Ok(result);
        }
        let mut dependencies = Vec::new();
        for &(inside, _) in &candidates {
            dependencies.push(Node::text(inside, span));
            if call.files.has(inside) && !matches!(call.name, "fileexists" | "fileset") {
                dependencies.push(Node::text(call.files.digest(inside), span));
            }
        }
        let result = call.unknown(path, dependencies);
        let text = |(inside, _): &(&str, _)| Some(Some(Node::text(call.files.file(inside)?.ok()?.text, span)));
        let Some(values) = (call.name == "file").then(|| candidates.iter().map(text).collect()).flatten() else {
            return Ok(result);
        };
        let call = call.unknown(path, candidates.iter().map(|(inside, _)| Node::text(*inside, span)).collect());
        Ok(result.with_candidates(Candidates { call, values, are_decoded: false }))
    }

    /// The files that a path could name, each with the value that the path's unknown part would have, if that is clear.
    fn candidates<'c>(&mut self, call: FileCall<'c>, path: &Node) -> Parsed<Vec<(&'c str, Option<&'c str>)>> {
        let pieces = if let Value::Interpolated(pieces) = &path.value { &pieces[..] } else { &[] };
        let [start, end] = [pieces.first(), pieces.last()].map(|piece| match piece {
            Some(Piece::Text(text)) => &**text,
            _ => "",
        });
        let root = &self.root.modules[0].folder;
        let (folder, name_start) = start.split_at(start.rfind('/').map_or(0, |slash| slash + 1));
        // If the path starts with an unknown, its folder may be anywhere, and only the file's name identifies it.
        let is_anywhere = start.is_empty() && end.contains('/');
        let name_end = if is_anywhere || end.contains("./") { end.rsplit('/').next().unwrap_or(end) } else { end };
        let is_folder = call.name == "fileset";
        let folder = if is_anywhere { Some(String::new()) } else { resolved(root, folder) };
        let (mut found, all) = (Vec::new(), call.files.paths());
        self.expansion.spend_search(all.len(), call.span)?;
        let suggested = suggested_paths(path, root);
        for own in all.iter().map(String::as_str) {
            let rest = folder.as_ref().and_then(|folder| paths::below(folder, own)?.strip_prefix(name_start));
            let is_likely = |rest: &&str| match name_end {
                _ if rest.starts_with(".terraform/") => false,
                "" if start.is_empty() && !is_folder => {
                    call.gives_text() && DATA_ENDINGS.split(' ').any(|end| rest.ends_with(end))
                }
                _ => is_folder || rest.ends_with(name_end),
            };
            match rest.filter(is_likely) {
                Some(rest) => found.push((own, rest.strip_suffix(end).filter(|_| !is_anywhere))),
                None if suggested.iter().any(|path| path == own) => found.push((own, None)),
                None => {}
            }
        }
        Ok(found)
    }
}

/// The strings that a wholly unknown path is computed from, such as a variable's default, as paths in the file set.
fn suggested_paths(path: &Node, root: &str) -> Vec<String> {
    let (mut waiting, mut seen, mut found) = (Vec::from_iter(path.as_unknown()), FxHashSet::default(), Vec::new());
    while let Some(unknown) = waiting.pop() {
        for part in unknown.operands().iter().chain(unknown.dependencies()) {
            part.for_each(&mut |node| {
                let text = node.known_pieces().next().map(|_| from_working_folder(node));
                found.extend(text.and_then(|text| resolved(root, text.as_str()?)));
                waiting.extend(node.unknowns().filter(|inner| seen.insert(inner.digest())));
            });
        }
    }
    found
}
