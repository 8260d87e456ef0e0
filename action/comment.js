// The one comment on a pull request.

import { createHash } from "node:crypto";
import { Refusal, request } from "./api.js";
import { annotate, fromRunner, messageOf } from "./runner.js";

/** @typedef {{ id: number, body?: string, user: { login: string } | null }} Comment */

/**
 * Never throws: the gate's result does not depend on the comment.
 * @param {{ token: string, label: string }} inputs
 * @param {number} pullRequest
 * @param {string} markdown
 * @param {boolean} isNews Whether it is worth a first comment.
 */
export async function keepComment({ token, label }, pullRequest, markdown, isNews) {
  try {
    if (!token) throw new Error("there is no token");
    const issues = `${fromRunner("GITHUB_API_URL")}/repos/${fromRunner("GITHUB_REPOSITORY")}/issues`;
    const marker = `<!-- policy-diff ${createHash("sha256").update(label).digest("hex").slice(0, 16)} -->`;
    const body = `${marker}\n${markdown}`;
    const old = await findOwn(token, `${issues}/${pullRequest}/comments`, marker);
    if (old && old.body !== body) await request(token, "PATCH", `${issues}/comments/${old.id}`, { body });
    if (!old && isNews) await request(token, "POST", `${issues}/${pullRequest}/comments`, { body });
  } catch (error) {
    const isDenied = error instanceof Refusal && [403, 404].includes(error.status);
    const advice = isDenied ? " It needs pull-requests: write, which a fork's token lacks." : "";
    annotate("notice", `The comment was not written: ${messageOf(error)}.${advice} The report is in the job summary.`);
  }
}

/**
 * @param {string} token
 * @param {string} url
 * @param {string} marker
 */
async function findOwn(token, url, marker) {
  let login;
  for (let page = 1; ; page++) {
    /** @type {{ data: Comment[], hasMore: boolean }} */
    const { data, hasMore } = await request(token, "GET", `${url}?per_page=100&page=${page}`);
    for (const comment of data.filter(({ body }) => body?.startsWith(marker))) {
      login ??= await ownLogin(token);
      if (comment.user?.login === login) return comment;
    }
    if (!hasMore) return undefined;
  }
}

/**
 * REST's `/user` refuses the token of a workflow or an app. GraphQL answers for every kind.
 * @param {string} token
 * @returns {Promise<string>}
 */
async function ownLogin(token) {
  const { data } = await request(token, "POST", fromRunner("GITHUB_GRAPHQL_URL"), { query: "{ viewer { login } }" });
  if (!data.data?.viewer?.login) throw new Error("GitHub did not say whose token this is");
  return data.data.viewer.login;
}
