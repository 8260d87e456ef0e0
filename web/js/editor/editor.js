// One box's CodeMirror. It keeps no history, since one Undo covers both boxes. web/src/editor.rs declares it.

import { standardKeymap } from "@codemirror/commands";
import { openSearchPanel, search, searchKeymap } from "@codemirror/search";
import { Annotation, Compartment, EditorState, Text } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { highlighting } from "./highlight.js";
import { insertInOneStep } from "./insertion.js";
import { Layer, rangeOf } from "./marks.js";

/** @import { ChangeSet, SelectionRange, Transaction } from "@codemirror/state" */
/** @import { ViewUpdate } from "@codemirror/view" */

/** @typedef {"typed" | "pasted" | "replaced" | "undo" | "redo"} Act */
/** @typedef {(act: Act, text: string) => void} Listener */

/** @type {import("@codemirror/state").AnnotationType<boolean>} */
const fromOutside = Annotation.define();
const [findings, current] = [new Layer(), new Layer()];
const settings = new Compartment();

export class Editor {
  #view;
  /** @type {string} */
  #name;
  /** @type {Listener} */
  #listener;
  /** As given or last reported, with its own line endings. */
  #text = "";
  #lineBreak = "\n";
  #settings = "";
  /** @type {HTMLElement | undefined} The row that led here. */
  #origin;

  /**
   * @param {HTMLElement} parent
   * @param {string} name
   * @param {Listener} listener
   */
  constructor(parent, name, listener) {
    [this.#name, this.#listener] = [name, listener];
    const extensions = [
      [lineNumbers(), highlightSpecialChars(), EditorView.lineWrapping, EditorState.tabSize.of(2)],
      [highlighting, current.extension, findings.extension, search({ top: true }), settings.of([])],
      keymap.of([...searchKeymap, ...standardKeymap, { key: "Escape", run: () => this.#goBack() }]),
      EditorView.scrollHandler.of((view, range, { y }) => y === "center" && centre(view, range)),
      EditorView.updateListener.of((update) => this.#report(update)),
      EditorView.domEventHandlers({
        // Dropped files are left to the input box, which opens them.
        drop: ({ dataTransfer }) => Boolean(dataTransfer?.files.length),
        beforeinput: (event, view) => {
          const act = event.inputType === "historyUndo" ? "undo" : event.inputType === "historyRedo" && "redo";
          if (act) listener(act, this.#text);
          return Boolean(act) || insertInOneStep(event, view);
        },
      }),
    ];
    this.#view = new EditorView({ parent, extensions });
  }

  /**
   * @param {"all" | "pastes" | "nothing"} takes A stray key must not replace a text that is hidden.
   * @param {boolean} isInvalid
   */
  configure(takes, isInvalid) {
    const wanted = [takes, isInvalid].join();
    if (wanted === this.#settings) return;
    this.#settings = wanted;
    const attributes = EditorView.contentAttributes.of({
      "aria-label": this.#name,
      "aria-describedby": `${this.#name}-hint`,
      "aria-invalid": String(isInvalid),
      tabindex: "0",
    });
    const filter = EditorState.changeFilter.of(
      (change) => takes === "all" || isPaste(change) || Boolean(change.annotation(fromOutside)),
    );
    const readOnly = EditorState.readOnly.of(takes === "nothing");
    this.#view.dispatch({ effects: settings.reconfigure([attributes, filter, readOnly]) });
  }

  /**
   * Replaces only what differs, and puts the caret there, so that an Undo is seen.
   * @param {string} text
   * @param {boolean} isOtherFile
   */
  show(text, isOtherFile) {
    if (text === this.#text) return;
    [this.#text, this.#lineBreak] = [text, text.includes("\r\n") && !/(?<!\r)\n/.test(text) ? "\r\n" : "\n"];
    const [old, now] = [this.#view.state.doc.toString(), text.replaceAll("\r\n", "\n")];
    const [head, tail] = isOtherFile ? [0, 0] : commonEnds(old, now);
    // Only a line feed ends a line, as in the report.
    const insert = Text.of(now.slice(head, now.length - tail).split("\n"));
    const isWhole = head + tail === 0;
    this.#view.dispatch({
      changes: { from: head, to: old.length - tail, insert },
      selection: { anchor: isWhole ? 0 : now.length - tail },
      effects: [findings.of(insert, []), current.of(insert, []), EditorView.scrollIntoView(head, { y: "center" })],
      annotations: fromOutside.of(true),
    });
  }

  /** @param {string} json A list of marks. */
  mark(json) {
    this.#view.dispatch({ effects: findings.of(this.#view.state.doc, JSON.parse(json)) });
  }

  /**
   * Scrolls the text to a location, and leaves the page where it is.
   * @param {string} json A location, or `null` for none.
   * @param {boolean} isOutlined
   * @param {boolean} isAsked Otherwise a caret that is in use stays.
   */
  reveal(json, isOutlined, isAsked) {
    const [location, { doc }] = [JSON.parse(json), this.#view.state];
    const effects = [current.of(doc, location && isOutlined ? [{ location, classes: "current", note: null }] : [])];
    if (!location) return this.#view.dispatch({ effects });
    const anchor = rangeOf(doc, location).from;
    this.#view.dispatch({
      selection: isAsked || this.#view.root.activeElement !== this.#view.contentDOM ? { anchor } : undefined,
      effects: [...effects, EditorView.scrollIntoView(anchor, { y: "center" })],
    });
  }

  focus() {
    const { activeElement } = this.#view.root;
    if (activeElement instanceof HTMLButtonElement && !activeElement.closest(".box")) this.#origin = activeElement;
    this.#view.focus();
  }

  search() {
    openSearchPanel(this.#view);
  }

  destroy() {
    this.#view.destroy();
  }

  #goBack() {
    const origin = this.#origin?.isConnected ? this.#origin : undefined;
    this.#origin = undefined;
    origin?.focus();
    return Boolean(origin);
  }

  /** @param {ViewUpdate} update */
  #report({ docChanged, transactions, changes, state }) {
    if (!docChanged || transactions.some((transaction) => transaction.annotation(fromOutside))) return;
    let isWhole = false;
    changes.iterChangedRanges((from, to) => (isWhole = to - from === changes.length && to + changes.newLength > 1));
    if (isWhole) this.#lineBreak = "\n";
    // Joining a long text's lines on each key is slow. Only CRLF text, whose offsets differ, needs it.
    const hasSameOffsets = this.#lineBreak === "\n" && this.#text.length === changes.length;
    this.#text = hasSameOffsets
      ? spliced(this.#text, changes)
      : state.doc.sliceString(0, state.doc.length, this.#lineBreak);
    this.#listener(isWhole ? "replaced" : transactions.some(isPaste) ? "pasted" : "typed", this.#text);
  }
}

/**
 * @param {string} text
 * @param {ChangeSet} changes
 */
function spliced(text, changes) {
  let [result, kept] = ["", 0];
  changes.iterChanges((from, to, _newFrom, _newTo, inserted) => {
    result += text.slice(kept, from) + inserted.toString();
    kept = to;
  });
  return result + text.slice(kept);
}

/** @param {Transaction} transaction */
const isPaste = (transaction) => transaction.isUserEvent("input.paste") || transaction.isUserEvent("input.drop");

/**
 * How many units the two share at the start, and how many more at the end.
 * @param {string} old
 * @param {string} now
 * @returns {[number, number]}
 */
function commonEnds(old, now) {
  const most = Math.min(old.length, now.length);
  let [head, tail] = [0, 0];
  while (head < most && old.charCodeAt(head) === now.charCodeAt(head)) head++;
  while (head + tail < most && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  return [head, tail];
}

/**
 * CodeMirror's own scrolling would move the host's page too.
 * @param {EditorView} view
 * @param {SelectionRange} target
 */
function centre(view, { from }) {
  const { node, offset } = view.domAtPos(from);
  const caret = new Range();
  caret.setStart(node, offset);
  caret.collapse(true);
  const place =
    caret.getClientRects()[0] ?? (node instanceof Element ? node : node.parentElement)?.getBoundingClientRect();
  const { top, height } = view.scrollDOM.getBoundingClientRect();
  if (place) view.scrollDOM.scrollTop += place.top - top - height * 0.4;
  return true;
}
