//! The report for a terminal or a log.

use super::blocks::{Block, Chapter, DiffLine, Heading, Item, Length};
use super::outline::chapters;
use super::shorten::sentence;
use super::signal::Signal;
use super::{gate, printable};
use crate::Report;

/// In bytes. A list of names goes on in a new line past this.
const WIDTH: usize = 150;

const BOLD: &str = "1";
const DIM: &str = "2";
const REVERSED: &str = "7";

#[derive(Clone, Copy, Debug, Default)]
pub struct TerminalOptions {
    /// Use ANSI colours.
    pub colour: bool,
    /// Show long values and lists, hidden differences and unchanged subjects in full.
    pub unfold: bool,
}

pub fn terminal(report: &Report, options: TerminalOptions) -> String {
    let mut page = Page { text: String::new(), options, indent: 0 };
    let signal = Signal::of(report.verdict);
    page.write(signal, BOLD, &format!("{} {}", signal.symbol(), sentence(&report.full_headline())));
    if !report.summary.is_empty() {
        page.write(Signal::Plain, "", &format!("  {}", report.summary));
    }
    let length = if options.unfold { Length::Whole } else { Length::Short };
    for chapter in chapters(report, length) {
        page.chapter(usize::from(chapter.verdict.is_some()), &chapter);
    }
    report.gate.iter().for_each(|result| page.chapter(1, &gate::chapter(result, length, false)));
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
            codes if self.options.colour && !codes.is_empty() && !text.is_empty() => {
                self.text += &format!("\x1b[{codes}m{}\x1b[0m", printable(text));
            }
            _ => self.text += &printable(text),
        }
    }

    fn chapter(&mut self, indent: usize, chapter: &Chapter) {
        self.text.push('\n');
        self.indent = indent;
        chapter.blocks.iter().for_each(|block| self.block(block));
    }

    fn new_line(&mut self, depth: usize) {
        self.text.push('\n');
        self.text += &"  ".repeat(depth);
    }

    fn block(&mut self, block: &Block) {
        match block {
            Block::Heading(heading) => self.heading(heading),
            Block::Lead(items) => items.iter().for_each(|item| self.item(self.indent, BOLD, item)),
            Block::List(title, items) => {
                self.new_line(self.indent);
                self.write(Signal::Plain, BOLD, title);
                items.iter().for_each(|item| self.item(self.indent + 1, "", item));
            }
            Block::Diff(lines) => lines.iter().for_each(|line| self.diff_line(line)),
            Block::Aside(text) => {
                self.new_line(self.indent);
                self.write(Signal::Plain, DIM, text);
            }
        }
    }

    fn heading(&mut self, heading: &Heading) {
        self.new_line(0);
        self.write(heading.signal, BOLD, format!("{} {}", heading.signal.symbol(), heading.headline).trim_start());
        self.write(Signal::Plain, BOLD, &format!("  {}", heading.about));
    }

    fn item(&mut self, depth: usize, style: &str, item: &Item) {
        self.new_line(depth);
        let label = if item.label.is_empty() { item.signal.symbol().into() } else { format!("{}:", item.label) };
        self.write(item.signal, style, &label);
        let mut line = format!(" {}", item.text);
        let mut width = label.len() + line.len();
        for (at, name) in item.names.iter().enumerate() {
            line += if at > 0 { item.separator } else { "" };
            if at > 0 && width + name.len() > WIDTH {
                self.write(Signal::Plain, "", std::mem::take(&mut line).trim_end());
                self.new_line(depth + 1);
                width = 0;
            }
            line += name;
            width += name.len() + item.separator.len();
        }
        self.write(Signal::Plain, "", &line);
        if let Some(note) = &item.note {
            self.new_line(depth + 1);
            self.write(Signal::Plain, DIM, note);
        }
        item.below.iter().for_each(|item| self.item(depth + 1, "", item));
    }

    fn diff_line(&mut self, line: &DiffLine) {
        self.new_line(self.indent);
        self.write(line.signal, "", &format!("{} {}", line.sign, line.head));
        for span in &line.spans {
            self.write(line.signal, if span.marked { REVERSED } else { "" }, &span.text);
        }
        self.write(Signal::Plain, DIM, &line.tail());
    }
}
