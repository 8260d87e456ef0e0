//! Quotes from a file that was not read. Nothing says which of its values are secret, so only IAM terms are shown.

use policy_diff_inventory::Argument;
use policy_diff_report::PerSide;
use policy_diff_source::{File, Node};

use super::kinds::{Kind, extension_of, kind_of};
use super::signs::{are_too_long, edited_lines, ends_word, holds_policy, names_grant};

const MOST_WORDS_SHOWN: usize = 20;
const LONGEST_WORD_SHOWN: usize = 200;

/// The actions and managed policies that are added or removed. In a policy, its ARNs too.
pub fn edited_words(path: &str, files: PerSide<Option<File>>) -> PerSide<Vec<Argument>> {
    let texts = files.map(|file| file.map_or("", |file| file.text));
    // Even an action may be a secret, if the file declares secrets.
    let declares_secret = |text: &&str| text.contains("sensitive") || text.contains("NoEcho");
    if kind_of(path) == Kind::Variables || are_too_long(texts) || texts.iter().any(declares_secret) {
        return PerSide::default();
    }
    let is_policy = extension_of(path) != "hcl" && texts.iter().any(|text| holds_policy(text));
    let is_plain = |word: &str| {
        word.len() <= LONGEST_WORD_SHOWN && (names_grant(word) || (is_policy && word.starts_with("arn:aws")))
    };
    let words = edited_lines(texts).map(|lines| {
        let mut words = Vec::new();
        for (start, line) in lines {
            let place = |word: &str| start + word.as_ptr().addr() - line.as_ptr().addr();
            words.extend(line.split(ends_word).filter(|word| is_plain(word)).map(|word| (place(word), word)));
        }
        words
    });
    let others = words.as_ref().map(|side| side.iter().map(|(_, word)| *word).collect::<rustc_hash::FxHashSet<_>>());
    PerSide::from_fn(|side| {
        let argument = |&(at, word): &(usize, &str)| {
            let value = Node::text(word, files[side]?.id.span(at..at + word.len()));
            Some(Argument { path: "value".into(), value, is_sensitive: false })
        };
        let own = words[side].iter().filter(|(_, word)| !others[side.other()].contains(word));
        own.take(MOST_WORDS_SHOWN).filter_map(argument).collect()
    })
}
