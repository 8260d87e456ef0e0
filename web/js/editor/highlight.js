// Colours for the words that JSON, HCL, YAML, plans and diffs share. A paste has no file name, and may mix them.

import { Decoration, MatchDecorator, ViewPlugin } from "@codemirror/view";

/** @import { DecorationSet, EditorView, ViewUpdate } from "@codemirror/view" */

/** A string cannot start right after a word, so a scan that starts mid-line does not swap strings and code. */
const STRING = String.raw`(?<![\w\\*])"(?:[^"\\]|\\.){0,2000}"`;

const KINDS = {
  comment: String.raw`(?<!\S)(?:#|\/\/|\/\*).*`,
  key: String.raw`${STRING}(?=\s*(?::|=(?!=)))|(?<![\w.:/-])[A-Za-z_][\w:./-]{0,200}(?=\s*=(?![=>])|:(?:\s|$))`,
  string: STRING,
  keyword: String.raw`^\s*(?:resource|data|module|variable|output|locals|provider|dynamic)\b|(?<!\S)![A-Z]\w+`,
  constant: String.raw`(?<![\w.:/-])(?:true|false|null|\d+(?:\.\d+)?)(?![\w.:/-])`,
};

const decorations = Object.keys(KINDS).map((kind) => Decoration.mark({ class: `token-${kind}` }));

const matcher = new MatchDecorator({
  regexp: new RegExp(`(${Object.values(KINDS).join(")|(")})`, "g"),
  decoration: (match) => decorations.find((_, kind) => match[kind + 1] !== undefined) ?? null,
});

export const highlighting = ViewPlugin.fromClass(
  class {
    /** @param {EditorView} view */
    constructor(view) {
      /** @type {DecorationSet} */
      this.tokens = matcher.createDeco(view);
    }

    /** @param {ViewUpdate} update */
    update(update) {
      this.tokens = matcher.updateDeco(update, this.tokens);
    }
  },
  { decorations: ({ tokens }) => tokens },
);
