//! The report for a terminal or a log.

use super::outline::{Block, Heading, Item, chapters, read_as};
use super::printable;
use super::signal::Signal;
use super::statements::DiffLine;
use crate::Report;

/// How many entries of a detail list, and names of an entry, the short form shows.
const SHORT_LIST: usize = 10;
const SHORT_NAMES: usize = 5;

const BOLD: &str = "1";
const DIM: &str = "2";
const REVERSED: &str = "7";

#[derive(Clone, Copy, Debug, Default)]
pub struct TerminalOptions {
    /// Use ANSI colours.
    pub colour: bool,
    /// Show long lists of actions, hidden differences and unchanged subjects in full.
    pub unfold: bool,
}

pub fn terminal(report: &Report, options: TerminalOptions) -> String {
    let mut page = Page { text: String::new(), options, indent: 0 };
    let signal = Signal::of(report.verdict);
    page.write(signal, BOLD, &format!("{} {}", signal.symbol(), report.full_headline()));
    if !report.summary.is_empty() {
        page.write(Signal::Plain, "", &format!("  {}", report.summary));
    }
    page.new_line(1);
    page.write(Signal::Plain, DIM, &read_as(report));
    for chapter in chapters(report) {
        page.indent = usize::from(chapter.verdict.is_some());
        chapter.blocks.iter().for_each(|block| page.block(block));
    }
    page.text + "\n"
}

struct Page {
    text: String,
    options: TerminalOptions,
    indent: usize,
}

impl Page {
    /// The only way that text reaches the page, so none of it can drive the terminal.
    fn write(&mut self, signal: Signal, style: &str, text: &str) {
        let colour = match signal {
            Signal::More | Signal::Both => "31",
            Signal::Less => "36",
            Signal::Unknown => "33",
            Signal::Same => "32",
            Signal::Plain => "",
        };
        let codes = [style, colour].join(";");
        match codes.trim_matches(';') {
            codes if self.options.colour && !codes.is_empty() => {
                self.text += &format!("\x1b[{codes}m{}\x1b[0m", printable(text));
            }
            _ => self.text += &printable(text),
        }
    }

    fn new_line(&mut self, depth: usize) {
        self.text.push('\n');
        self.text += &"  ".repeat(depth);
    }

    fn block(&mut self, block: &Block) {
        self.text.push('\n');
        match block {
            Block::Heading(heading) => self.heading(heading),
            Block::Lead(items) => items.iter().for_each(|item| self.item(self.indent, BOLD, item)),
            Block::List(title, items) => {
                self.title(title);
                let shown = if self.options.unfold { items.len() } else { items.len().min(SHORT_LIST) };
                items[..shown].iter().for_each(|item| self.item(self.indent + 1, "", item));
                if shown < items.len() {
                    self.new_line(self.indent + 1);
                    self.write(Signal::Plain, DIM, &format!("and {} more (--all lists them)", items.len() - shown));
                }
            }
            Block::Diff(title, lines) => {
                self.title(title);
                lines.iter().for_each(|line| self.diff_line(line));
            }
        }
    }

    fn heading(&mut self, heading: &Heading) {
        let depth = usize::from(heading.is_part);
        self.new_line(depth);
        self.write(heading.signal, BOLD, &format!("{} {}", heading.signal.symbol(), heading.headline));
        self.write(Signal::Plain, BOLD, &format!("  {}", heading.about));
        self.indent = depth + 1;
    }

    fn title(&mut self, title: &str) {
        self.new_line(self.indent);
        self.write(Signal::Plain, BOLD, title);
    }

    fn item(&mut self, depth: usize, style: &str, item: &Item) {
        self.new_line(depth);
        let text = item.text_with_names(if self.options.unfold { usize::MAX } else { SHORT_NAMES });
        let label = if item.label.is_empty() { item.signal.symbol().into() } else { format!("{}:", item.label) };
        self.write(item.signal, style, &label);
        self.write(Signal::Plain, "", &format!(" {text}"));
        if let Some(note) = &item.note {
            self.new_line(depth + 1);
            self.write(Signal::Plain, DIM, note);
        }
    }

    fn diff_line(&mut self, line: &DiffLine) {
        self.new_line(self.indent);
        self.write(line.signal, "", &format!("{} {}", line.sign, line.head));
        for span in &line.spans {
            self.write(line.signal, if span.marked { REVERSED } else { "" }, &span.text);
        }
        if let Some(remark) = line.remark_text() {
            let gap = if line.spans.iter().all(|span| span.text.is_empty()) { "" } else { "  " };
            self.write(Signal::Plain, DIM, &format!("{gap}({remark})"));
        }
    }
}
