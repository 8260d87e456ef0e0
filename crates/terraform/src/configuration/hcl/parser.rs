//! The parser's place in the text: spaces, signs, names, limits and refusals.

use policy_diff_source::tally::Tally;
use policy_diff_source::{Diagnostic, File, Parsed};
use unicode_ident::{is_xid_continue, is_xid_start};

use super::templates::Ending;
use super::{Body, Element, Expression};

/// How many keys one object or block may have. A key is looked up by trying each.
pub const MAX_SOURCE_KEYS: usize = 5_000;
/// These two keep the tree shallow enough to walk and to drop.
const MAX_LEVELS: usize = 64;
const MAX_CHAINED_OPERATORS: usize = 128;

pub struct Parser<'t> {
    pub file: File<'t>,
    pub at: usize,
    /// Where the last sign, name or literal ended. `at` may be past the spaces after it.
    pub end: usize,
    /// Line breaks are mere spaces here, as they are between brackets but for those of an object or a block.
    skips_lines: bool,
    levels: usize,
    /// The longest chain of operators, each an operand of the next, in what was parsed last.
    pub chained: usize,
}

pub fn parse_body(file: File) -> Parsed<Body> {
    let mut parser = Parser::new(file, false);
    let body = parser.body()?;
    parser.finish("expected an argument or a block").map(|()| body)
}

pub fn parse_expression(file: File) -> Parsed<Expression> {
    let mut parser = Parser::new(file, true);
    let expression = parser.expression()?;
    parser.finish("expected nothing more after the value").map(|()| expression)
}

pub fn parse_template(file: File) -> Parsed<Vec<Element>> {
    let mut parser = Parser::new(file, true);
    let elements = parser.elements(Ending::OfText)?;
    parser.finish("this closes no directive").map(|()| elements)
}

pub fn is_name(text: &str) -> bool {
    !text.is_empty() && leading_name(text).len() == text.len()
}

/// Empty if the text starts with none.
pub fn leading_name(text: &str) -> &str {
    let starts = text.starts_with(|first| first == '_' || is_xid_start(first));
    let rest = if starts { text.trim_start_matches(|next| next == '-' || is_xid_continue(next)) } else { text };
    &text[..text.len() - rest.len()]
}

impl<'t> Parser<'t> {
    fn new(file: File<'t>, skips_lines: bool) -> Self {
        Self { file, at: 0, end: 0, skips_lines, levels: 0, chained: 0 }
    }

    fn finish(&self, cause: &str) -> Parsed<()> {
        if self.rest().is_empty() { Ok(()) } else { Err(self.refusal(cause)) }
    }

    pub fn rest(&self) -> &'t str {
        &self.file.text[self.at..]
    }

    pub fn take(&mut self, length: usize) -> &'t str {
        let taken = &self.rest()[..length];
        self.at += length;
        self.end = self.at;
        taken
    }

    /// Skips spaces and comments, and returns the text after them.
    pub fn peek(&mut self) -> &'t str {
        loop {
            let rest = self.rest();
            self.at += match rest.as_bytes() {
                [b' ' | b'\t', ..] => 1,
                [b'\n', ..] | [b'\r', b'\n', ..] if self.skips_lines => 1,
                [b'#', ..] | [b'/', b'/', ..] => rest.bytes().take_while(|byte| !b"\r\n".contains(byte)).count(),
                [b'/', b'*', ..] if let Some(inside) = rest[2..].find("*/") => inside + 4,
                _ => return rest,
            };
        }
    }

    /// Takes the sign if it is right here.
    pub fn eat_adjacent(&mut self, sign: &str) -> bool {
        let is_next = self.rest().starts_with(sign);
        if is_next {
            self.take(sign.len());
        }
        is_next
    }

    pub fn eat(&mut self, sign: &str) -> bool {
        self.peek();
        self.eat_adjacent(sign)
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        leading_name(self.peek()) == word && self.eat_adjacent(word)
    }

    /// Takes all the line breaks that come next, and says whether there was one.
    pub fn eat_lines(&mut self) -> bool {
        let mut found = false;
        while self.eat("\n") || self.eat("\r\n") {
            found = true;
        }
        found
    }

    pub fn expect(&mut self, sign: &str) -> Parsed<()> {
        if self.eat(sign) { Ok(()) } else { Err(self.missing(sign)) }
    }

    pub fn name(&mut self) -> Parsed<&'t str> {
        match leading_name(self.peek()) {
            "" => Err(self.refusal("expected a name")),
            name => Ok(self.take(name.len())),
        }
    }

    /// Goes a level deeper, and returns what [`Self::leave`] needs.
    pub fn enter(&mut self, skips_lines: bool) -> Parsed<bool> {
        self.levels += 1;
        if self.levels > MAX_LEVELS {
            return Err(self.too_deep(MAX_LEVELS, "levels"));
        }
        Ok(std::mem::replace(&mut self.skips_lines, skips_lines))
    }

    pub fn enter_in_line(&mut self) -> Parsed<bool> {
        self.enter(self.skips_lines)
    }

    pub fn leave(&mut self, outer: bool) {
        self.levels -= 1;
        self.skips_lines = outer;
    }

    pub fn close(&mut self, sign: &str, outer: bool) -> Parsed<()> {
        self.expect(sign).map(|()| self.leave(outer))
    }

    pub fn check_chain(&self) -> Parsed<()> {
        if self.chained <= MAX_CHAINED_OPERATORS {
            return Ok(());
        }
        Err(self.too_deep(MAX_CHAINED_OPERATORS, "chained operators"))
    }

    /// For each part of the tree, which takes more memory than a value of JSON.
    pub fn count_part(&self) -> Parsed<()> {
        Tally::Read.add(2, self.file.id.at(self.at))
    }

    /// The top of a file may have any number.
    pub fn check_keys(&self, count: usize) -> Parsed<()> {
        if count <= MAX_SOURCE_KEYS || self.levels == 0 {
            return Ok(());
        }
        let message = format!("The Terraform source is over the limit of {MAX_SOURCE_KEYS} keys in one object.");
        Err(Diagnostic::at(self.file.id.at(self.at), message).suggest("Compare a plan of it instead.").certain())
    }

    fn too_deep(&self, most: usize, of: &str) -> Box<Diagnostic> {
        let message = format!("The Terraform source is over its nesting limit of {most} {of}.");
        Diagnostic::at(self.file.id.at(self.at), message).certain()
    }

    pub fn missing(&self, sign: &str) -> Box<Diagnostic> {
        self.refusal(&format!("expected `{sign}`"))
    }

    pub fn refusal(&self, cause: &str) -> Box<Diagnostic> {
        self.refusal_at(self.at, cause)
    }

    pub fn refusal_at(&self, at: usize, cause: &str) -> Box<Diagnostic> {
        let (before, after) = self.file.text.split_at(at);
        let refusal = Diagnostic::at(self.file.id.at(at), format!("This is not valid Terraform source: {cause}."));
        if after.starts_with('\u{A0}') {
            return refusal.suggest("This is a no-break space. Replace it with a plain one.");
        }
        if after.starts_with(':') && before.rsplit('\n').next().unwrap_or_default().contains("${") {
            return refusal.suggest("In Terraform source, IAM's own variables are written $${aws:username}.");
        }
        refusal
    }
}
