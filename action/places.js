// Maps a location in the report to a place in the files that GitHub shows.

import { join } from "node:path";

/** @import { Change } from "./change.js" */
/** @import { Location } from "./command.js" */
/** @import { Inputs } from "./inputs.js" */
/** @import { Properties } from "./runner.js" */

/** @typedef {{ start: number, removed: number, added: number }} Hunk */

export class Places {
  #change;
  #inputs;

  /**
   * @param {Change | undefined} change
   * @param {Inputs} inputs
   */
  constructor(change, inputs) {
    this.#change = change;
    this.#inputs = inputs;
  }

  /**
   * Nothing for the old side, which has no line in the head, or for a plan's own text.
   * @param {Location | null | undefined} location
   * @returns {Properties}
   */
  of(location) {
    if (!location?.file || location.side === "before") return {};
    const { plan, source } = this.#inputs;
    const file = plan ? this.#change?.repository.pathOf(join(source, location.file)) : location.file;
    if (!file) return {};
    const { line, endLine, column, endColumn } = location;
    const place = this.ofLine(file, line);
    if (!place.line) return place;
    // GitHub takes columns only within one line.
    const extent = line === endLine ? { col: column, endColumn } : {};
    return { ...place, endLine: place.line + endLine - line, ...extent };
  }

  /**
   * A merge commit is compared, but GitHub draws on the pull request's head, where the base's edits are missing.
   * @param {string} file
   * @param {number} line
   * @returns {Properties}
   */
  ofLine(file, line) {
    let shift = 0;
    for (const { start, removed, added } of this.#hunks(file)) {
      // A hunk that only adds names the line above it.
      if (line < start + (removed === 0 ? 1 : 0)) break;
      if (line < start + removed) return { file };
      shift += added - removed;
    }
    return { file, line: line + shift };
  }

  /**
   * @param {string} file
   * @returns {Hunk[]}
   */
  #hunks(file) {
    if (!this.#change?.shown) return [];
    const { repository, after, shown } = this.#change;
    try {
      const headers = repository
        .diff(after, repository.need(shown), file)
        .matchAll(/^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@/gm);
      return [...headers].map(([, start, removed = 1, added = 1]) => ({
        start: Number(start),
        removed: Number(removed),
        added: Number(added),
      }));
    } catch {
      // An annotation that may be a few lines off is no reason to fail, nor to fetch again.
      this.#change = { ...this.#change, shown: undefined };
      return [];
    }
  }
}
