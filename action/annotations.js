// Marks the lines that a reviewer should read.

import { annotate } from "./runner.js";

/** @import { Location, Part, Report, Stop } from "./command.js" */
/** @import { Places } from "./places.js" */
/** @import { AddedLine, ForbidFile } from "./rules.js" */
/** @import { Level, Properties } from "./runner.js" */

/** @typedef {{ level: Level, title: string, message: string, location?: Location | null, place?: () => Properties }} Mark */

/** GitHub drops a step's annotations beyond ten of a level. One notice is left for the comment's failure. */
const LIMITS = { error: 10, warning: 10, notice: 9 };

/**
 * @param {Report} report
 * @param {{ forbid: ForbidFile[], added: AddedLine[] }} rules
 * @param {Places} places
 * @param {boolean} isPlan
 */
export function annotateAll(report, rules, places, isPlan) {
  const left = { ...LIMITS };
  const seen = new Set();
  for (const { level, title, message, location, place } of [...ofRules(rules, places), ...ofReport(report)]) {
    // A module's line is one place, however many resources it makes.
    const key = JSON.stringify([level, title, location ?? message]);
    if (seen.has(key) || left[level]-- <= 0) continue;
    seen.add(key);
    const old = location?.side === "before" && !isPlan ? `\nIt was at ${location.file}:${location.line}.` : "";
    annotate(level, message + old, { title, ...(place?.() ?? places.of(location)) });
  }
}

/**
 * @param {{ forbid: ForbidFile[], added: AddedLine[] }} rules
 * @param {Places} places
 * @returns {Generator<Mark>}
 */
function* ofRules({ forbid, added }, places) {
  for (const { path, line, fingerprint, reason, subject } of added) {
    const effect = subject ? `It accepts a change to ${subject}` : "It matches nothing in this run";
    const message = `${effect}: ${fingerprint} ${reason}`;
    yield {
      level: "warning",
      title: "This change adds an accept line",
      message,
      place: () => places.ofLine(path, line),
    };
  }
  for (const { path, remark } of forbid) {
    if (remark)
      yield { level: "warning", title: "Forbid file", message: `${path} ${remark}`, place: () => ({ file: path }) };
  }
}

/**
 * @param {Report} report
 * @returns {Generator<Mark>}
 */
function* ofReport({ subjects, gate }) {
  const parts = subjects.flatMap(({ id, parts }) => parts.map((part) => ({ id, part })));
  const byName = new Map(parts.map(({ id, part }) => [JSON.stringify([id, part.name]), part]));
  const stopped = new Set();
  for (const stop of gate.stops) {
    const part = byName.get(JSON.stringify([stop.subject, stop.part]));
    stopped.add(part);
    yield ofStop(stop, part);
  }
  for (const { id, part } of parts) {
    const accepted = part.accepted === null ? "" : `\nAccepted: ${part.accepted}`;
    const level = stopped.has(part) ? "error" : accepted ? "notice" : "warning";
    for (const { severity, title, why, location } of part.findings) {
      // The stop's annotation already marks this line.
      if (stopped.has(part) && JSON.stringify(location) === JSON.stringify(causeOf(part))) continue;
      yield {
        level,
        title: `${title} (${severity})`,
        message: `${nameOf(id, part.name)}: ${why}${accepted}`,
        location,
      };
    }
  }
  for (const { id, part } of parts) {
    if (stopped.has(part) || part.findings.length > 0) continue;
    for (const { op, element, value, effect, location } of part.changes) {
      if (effect === "takes" || location?.side !== "after") continue;
      yield {
        level: "notice",
        title: part.headline,
        message: `${nameOf(id, part.name)}: ${op} ${element} ${value}`,
        location,
      };
    }
  }
}

/**
 * @param {Stop} stop
 * @param {Part | undefined} part
 * @returns {Mark}
 */
function ofStop({ subject, part: name, reasons, acceptLine }, part) {
  const remedy = acceptLine ? [`Once it is reviewed, add to the accept file: ${acceptLine}`] : [];
  const title = nameOf(subject, name);
  return { level: "error", title, message: [...reasons, ...remedy].join("\n"), location: part && causeOf(part) };
}

/**
 * The place of the worst finding, or else of an edit, on the new side if there is one.
 * @param {Part} part
 */
function causeOf({ findings, changes }) {
  const edits = changes.flatMap(({ location }) => location ?? []);
  return findings[0]?.location ?? edits.find(({ side }) => side === "after") ?? edits[0];
}

/**
 * A bare document and its one part have the same name.
 * @param {string} subject
 * @param {string} part
 */
function nameOf(subject, part) {
  return part && part !== subject ? `${subject}, ${part}` : subject;
}
