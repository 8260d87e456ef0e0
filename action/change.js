// Which commits an event asks to compare.

import { Repository } from "./git.js";
import { fromRunner, log, messageOf } from "./runner.js";

/** @import { Event, PullRequest } from "./event.js" */

/**
 * @typedef {object} Revisions
 * @property {string} before
 * @property {string} after
 * @property {string} base The commit whose rules apply.
 * @property {string} [shown] The commit that GitHub draws annotations on, if that is not `after`.
 */
/** @typedef {Revisions & { repository: Repository }} Change */

/**
 * @param {Event} event
 * @param {{ token: string, plan: string }} inputs
 * @returns {Change}
 */
export function findChange(event, { token, plan }) {
  const repository = new Repository(token);
  if (event.pull_request) return { repository, ...ofPullRequest(repository, event.pull_request) };
  if (event.merge_group)
    return { repository, ...between(repository, event.merge_group.base_sha, event.merge_group.head_sha) };
  if (event.name === "push") return { repository, ...ofPush(repository, event) };
  if (plan) return { repository, ...between(repository, fromRunner("GITHUB_SHA"), repository.head()) };
  throw new Error(
    `A ${event.name} event has no change to compare. Give a plan, or run on pull_request, merge_group or push.`,
  );
}

/**
 * @param {Repository} repository
 * @param {string} before
 * @param {string} after
 * @returns {Revisions}
 */
function between(repository, before, after) {
  return { before: repository.need(before), after: repository.need(after), base: before };
}

/**
 * @param {Repository} repository
 * @param {PullRequest} pullRequest
 * @returns {Revisions}
 */
function ofPullRequest(repository, { base, head }) {
  const checkedOut = repository.head();
  const [first, second] = repository.parents(checkedOut);
  // The event's base may be older than the one that GitHub merged into, and would bring in other people's changes.
  if (first && second === head.sha) return { ...between(repository, first, checkedOut), shown: head.sha };

  const before = repository.mergeBase(repository.need(base.sha), repository.need(head.sha));
  if (!before) throw new Error("The pull request shares no history with its base branch.");
  return { before, after: head.sha, base: base.sha };
}

/**
 * @param {Repository} repository
 * @param {Event} event
 * @returns {Revisions}
 */
function ofPush(repository, event) {
  const { before = "0", after = "0" } = event;
  if (isZero(after)) return between(repository, repository.head(), repository.head());
  repository.need(after);
  if (!isZero(before)) {
    try {
      return between(repository, before, after);
    } catch (error) {
      // After a forced push, the old commit may be unreachable.
      log(`${messageOf(error)}\nThe branch is compared as a new one.`);
    }
  }
  const nothing = repository.emptyTree();
  const main = event.repository?.default_branch;
  if (!main || event.ref === `refs/heads/${main}`) return { before: nothing, after, base: nothing };
  const base = repository.fetchTip(`refs/heads/${main}`);
  return { before: repository.mergeBase(base, after) ?? nothing, after, base };
}

/** @param {string} commit */
function isZero(commit) {
  return /^0+$/.test(commit);
}
