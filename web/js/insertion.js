/** Up to here the browser is quick, and keeps the insertion in its undo history. */
const FEW_LINES = 50;

/**
 * Chromium inserts text from an input method or an automation tool line by line, with a layout and an event for each.
 * A long policy would take it minutes.
 * @param {Event} event
 */
export function insertManyLinesAtOnce(event) {
  if (!(event instanceof InputEvent && event.inputType === "insertText" && event.cancelable)) return;
  const { target: area, data } = event;
  if (!(area instanceof HTMLTextAreaElement) || area.readOnly || !data || data.split("\n").length <= FEW_LINES) return;
  event.preventDefault();
  area.setRangeText(data, area.selectionStart, area.selectionEnd, "end");
  area.dispatchEvent(new InputEvent("input", { bubbles: true }));
}
