// GitHub's API, at the address that the runner gives.

const TIMEOUT_MS = 20_000;

export class Refusal extends Error {
  /** @param {number} status */
  constructor(status) {
    super(`GitHub answered ${status}`);
    this.status = status;
  }
}

/**
 * @param {string} token
 * @param {"GET" | "POST" | "PATCH"} method
 * @param {string} url
 * @param {object} [body]
 * @returns {Promise<{ data: any, hasMore: boolean }>}
 */
export async function request(token, method, url, body) {
  const response = await fetch(url, {
    method,
    headers: {
      accept: "application/vnd.github+json",
      "user-agent": "policy-diff",
      ...(token && { authorization: `Bearer ${token}` }),
      ...(body && { "content-type": "application/json" }),
    },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  const text = await response.text();
  if (!response.ok) throw new Refusal(response.status);
  return { data: JSON.parse(text), hasMore: /rel="next"/.test(response.headers.get("link") ?? "") };
}
