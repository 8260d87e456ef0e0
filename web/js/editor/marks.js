// Changes, findings and errors, marked in the text. They follow edits until the next report replaces them.

import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";
import { unitsBefore } from "../columns.js";

/** @import { Range, Text } from "@codemirror/state" */
/** @import { Location } from "../generated/report.js" */

/** @typedef {{ location: Location, classes: string, note: string | null }} Mark */

/** Beyond these limits, a tint would cover too much to point at anything. */
const LONGEST_TINTED_LINE = 400;
const MOST_TINTED_LINES = 60;

/** A set of marks that is replaced whole. */
export class Layer {
  /** @type {import("@codemirror/state").StateEffectType<Range<Decoration>[]>} */
  #replace = StateEffect.define();

  extension = StateField.define({
    create: () => Decoration.none,
    update: (marks, { effects, changes }) => {
      const effect = effects.find((effect) => effect.is(this.#replace));
      return effect ? Decoration.set(effect.value, true) : marks.map(changes);
    },
    // Outermost, so that the colours of words do not cut a mark in pieces.
    provide: (field) => EditorView.outerDecorations.from(field),
  });

  /**
   * @param {Text} doc
   * @param {Mark[]} marks
   */
  of(doc, marks) {
    return this.#replace.of(marks.flatMap((mark) => decorate(doc, mark)));
  }
}

/**
 * @param {Text} doc
 * @param {Location} location
 */
export function rangeOf(doc, { line, column, endLine, endColumn }) {
  const position = (/** @type {number} */ number, /** @type {number} */ column) => {
    if (number > doc.lines) return doc.length;
    const { from, text } = doc.line(number);
    return from + unitsBefore(text, column);
  };
  return { from: position(line, column), to: position(endLine, endColumn) };
}

/**
 * @param {Text} doc
 * @param {Mark} mark
 */
function decorate(doc, { location, classes, note }) {
  const { from, to } = rangeOf(doc, location);
  const ranges = from < to ? [Decoration.mark({ class: `marked ${classes}` }).range(from, to)] : [];
  const [first, last] = [doc.lineAt(from).number, doc.lineAt(to).number];
  for (let number = first; number <= Math.min(last, first + MOST_TINTED_LINES); number++) {
    const line = doc.line(number);
    if (line.length > LONGEST_TINTED_LINE) continue;
    const attributes = note && number === first ? { "data-note": note } : undefined;
    ranges.push(Decoration.line({ class: `marked-line ${classes}`, attributes }).range(line.from));
  }
  return ranges;
}
