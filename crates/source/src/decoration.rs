//! What terminals, CI logs, shells and Markdown put around the text that was meant.

use std::borrow::Cow;

/// The escape character, and what a copy turns it into.
const ESCAPES: [&str; 6] = ["\u{1B}", "␛", "\u{FFFD}", "^[", "\\x1b", "\\u001b"];
/// A log's own prefix is shorter than this.
const LONGEST_PREFIX: usize = 200;

/// Each line with its offset, whichever of LF, CRLF and CR ends it.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let ending = if text.contains('\n') { '\n' } else { '\r' };
    text.split(ending).scan(0, |next, line| {
        let at = std::mem::replace(next, *next + line.len() + 1);
        Some((at, line.trim_end_matches('\r')))
    })
}

/// The length of the colour code that `text` starts with. One that has lost its escape counts only outside strings.
fn colour_length(text: &str, in_string: bool) -> Option<usize> {
    let escape = ESCAPES.iter().find(|escape| text.starts_with(**escape)).map_or("", |escape| escape);
    let is_real = escape == ESCAPES[0];
    let code = text[escape.len()..].strip_prefix('[').filter(|_| is_real || !in_string)?;
    let digits = code.bytes().take(24).take_while(|b| b.is_ascii_digit() || *b == b';').count();
    let last = *code.as_bytes().get(digits)?;
    (if is_real { last.is_ascii_alphabetic() } else { last == b'm' && digits > 0 }).then_some(escape.len() + digits + 2)
}

/// Replaces each colour code by nothing or, to keep offsets, by spaces.
pub fn without_colours(line: &str, keep_length: bool) -> Cow<'_, str> {
    let may_start_code = |pair: &[u8]| pair[0] == 0x1B || (pair[0] == b'[' && pair[1].is_ascii_digit());
    if !line.as_bytes().windows(2).any(may_start_code) {
        return Cow::Borrowed(line);
    }
    let (mut plain, mut rest) = (String::with_capacity(line.len()), line);
    let (mut in_string, mut escaped) = (false, false);
    while let Some(character) = rest.chars().next() {
        let length = colour_length(rest, in_string);
        match length {
            Some(length) => plain.extend(std::iter::repeat_n(' ', if keep_length { length } else { 0 })),
            None => {
                in_string ^= character == '"' && !escaped;
                escaped = character == '\\' && !escaped;
                plain.push(character);
            }
        }
        rest = &rest[length.unwrap_or(character.len_utf8())..];
    }
    Cow::Owned(plain)
}

/// The length of a log's prefix: a time of day, what stands before it, and the tags that runners put after it.
pub fn log_prefix_length(line: &str) -> usize {
    let head = &line.as_bytes()[..line.len().min(LONGEST_PREFIX)];
    let head = &head[..head.iter().position(|b| b"\"'={".contains(b)).unwrap_or(head.len())];
    let is_time = |bytes: &[u8]| {
        bytes.iter().zip(b"00:00:00").all(|(b, shape)| b == shape || (*shape == b'0' && b.is_ascii_digit()))
    };
    let Some(time) = head.windows(8).position(is_time) else { return 0 };
    // A prefix starts in the first column, and is not a comment or a YAML key's value.
    let before = &line[..time];
    if before.starts_with([' ', '+', '~', '!', '-']) || before.contains(": ") || before.contains("# ") {
        return 0;
    }
    // The AWS CLI's text output has a tag, a tab and then any field.
    if before.split_once('\t').is_some_and(|(tag, _)| is_cli_tag(tag))
        && !line[time..].split('\t').next().is_some_and(|field| field.contains(' '))
    {
        return 0;
    }
    let word_end = |start: usize| start + line[start..].find([' ', '\t']).unwrap_or(line.len() - start);
    let mut end = word_end(time);
    while end < line.len() && is_log_tag(&line[end + 1..word_end(end + 1)]) {
        end = word_end(end + 1);
    }
    line.len().min(end + 1)
}

pub fn is_cli_tag(word: &str) -> bool {
    word.len() > 2 && word.bytes().all(|b| b.is_ascii_uppercase())
}

fn is_log_tag(word: &str) -> bool {
    let is_stream = matches!(word.as_bytes(), [b'0'..=b'9', b'0'..=b'9', b'O' | b'E', ..]);
    let is_year = word.len() == 4 && word.bytes().all(|b| b.is_ascii_digit());
    let is_zone =
        word.starts_with(['+', '-']) && word.len() >= 5 && word[1..].bytes().all(|b| b"0123456789:]".contains(&b));
    // `[+]` and `[~]` are CDK's signs.
    let is_bracketed =
        word.starts_with('[') && word.ends_with(']') && word.contains(char::is_alphanumeric) && !word.contains('"');
    let known = ["STDOUT", "STDERR", "INFO", "GMT", "UTC", "AM", "PM", "|", "terraform:", "tofu:"];
    is_stream || is_year || is_zone || is_bracketed || known.contains(&word.trim_end_matches(']'))
}

pub fn is_fence(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with("```") || line.starts_with("~~~")
}

/// A shell's prompt, with or without a command.
pub fn is_prompt(line: &str) -> bool {
    const COMMANDS: [&str; 9] = ["aws", "terraform", "tofu", "terragrunt", "cat", "jq", "yq", "type", "Get-Content"];
    let line = line.trim();
    let is_command = |text: &str| {
        text.trim_start()
            .split_once(' ')
            .is_some_and(|(word, rest)| COMMANDS.contains(&word) && !rest.starts_with(['{', '=']))
    };
    let marker = line.char_indices().take_while(|(_, c)| !"\"'{=".contains(*c)).find(|(at, c)| {
        "$%>❯➜#".contains(*c) && line[at + c.len_utf8()..].chars().next().is_none_or(char::is_whitespace)
    });
    // YAML, XML and percent-encoded text can end like a prompt.
    let is_content = line.contains(": ") || line.starts_with(['-', '<', '%']);
    is_command(line)
        || marker.is_some_and(|(at, marker)| {
            let command = &line[at + marker.len_utf8()..];
            is_command(command) || (at == 0 && marker != '>' && marker != '#') || (command.is_empty() && !is_content)
        })
}

/// The text with all decoration turned to spaces, so that every offset still points into the original.
pub fn blanked(text: &str) -> String {
    let is_fenced = lines(text).filter(|(_, line)| line.starts_with("```") || line.starts_with("~~~")).count() >= 2
        && lines(text)
            .take_while(|(_, line)| !is_fence(line))
            .all(|(_, line)| !line.contains(['{', '=']) || is_prompt(line));
    let last_line = lines(text).filter(|(_, line)| !line.trim().is_empty() && !is_fence(line)).last().map(|(at, _)| at);
    let (mut in_fence, mut has_begun, mut continues) = (false, false, false);
    let mut out = String::with_capacity(text.len());
    for (at, line) in lines(text) {
        // The previous line's ending becomes spaces and a line feed.
        if at > 0 {
            let ending = if text.as_bytes()[at - 1] == b'\n' && at - out.len() == 2 { "\r\n" } else { "\n" };
            out.extend(std::iter::repeat_n(' ', at - out.len() - ending.len()));
            out.push_str(ending);
        }
        let plain = without_colours(line, true);
        let bom = plain.len() - plain.trim_start_matches('\u{FEFF}').len();
        let prefix = bom + log_prefix_length(&plain[bom..]);
        let content = &plain[prefix..];
        let is_edge = !has_begun || Some(at) >= last_line;
        let is_own_fence = is_fence(content) && (is_edge || (is_fenced && !content.starts_with(' ')));
        in_fence ^= is_own_fence;
        let is_prose = is_fenced && !in_fence && !content.contains('{');
        let is_shell = is_edge && (continues || is_prompt(content));
        continues = is_shell && content.trim_end().ends_with(['\\', '`', '|']);
        if is_own_fence || is_prose || is_shell {
            out.extend(std::iter::repeat_n(' ', line.len()));
        } else if prefix == bom && bom > 0 {
            // Spaces would indent the first line.
            out.extend(std::iter::repeat_n('\n', bom).chain(content.chars()));
        } else {
            out.extend(std::iter::repeat_n(' ', prefix));
            out.push_str(content);
        }
        has_begun |= !(is_own_fence || is_prose || is_shell || content.trim().is_empty());
    }
    out
}
