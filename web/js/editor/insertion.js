/** @import { EditorView } from "@codemirror/view" */

/**
 * Left to itself, Chromium breaks a strict Content-Security-Policy when it types over a selection, by copying its style.
 * And it inserts text from dictation or an automation tool line by line, which for a long policy takes minutes.
 * @param {InputEvent} event
 * @param {EditorView} view
 */
export function insertInOneStep({ inputType, data, cancelable }, view) {
  /** @type {Selection | undefined} Only Chromium gives a shadow root one. It is newer than the editor's. */
  const selection = Object(view.root).getSelection?.();
  if (inputType !== "insertText" || !data || !cancelable || !selection?.rangeCount || view.state.readOnly) return false;
  const { collapsed, startContainer, startOffset, endContainer, endOffset } = selection.getRangeAt(0);
  if (collapsed && data.length === 1) return false;
  const [from, to] = [view.posAtDOM(startContainer, startOffset), view.posAtDOM(endContainer, endOffset)];
  const insert = view.state.toText(data);
  view.dispatch({
    changes: { from, to, insert },
    selection: { anchor: from + insert.length },
    userEvent: data.length > 1 ? "input.paste" : "input.type",
    scrollIntoView: true,
  });
  return true;
}
