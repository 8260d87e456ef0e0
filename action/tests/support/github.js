// A stub of GitHub on loopback: comments, commits, release files, and git for a private repository.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { ENV } from "./repository.js";

export const TOKEN = "stub-token";
export const BOT = "github-actions[bot]";

export async function startGitHub(t) {
  const github = {
    login: BOT,
    comments: [],
    commits: {},
    files: {},
    /** The bare repository behind /acme/infra.git. */
    origin: undefined,
    /** "read-only", "down" or "hanging up". */
    state: "up",
    requests: [],
    writes: () => github.requests.filter((line) => /^(POST|PATCH) \/api\/repos/.test(line)),
    add: (login, body) => github.comments.push({ id: github.comments.length + 1, user: login && { login }, body }),
  };
  const server = createServer(async (request, response) => {
    const body = await buffer(request);
    github.requests.push(`${request.method} ${request.url}`);
    if (github.state === "hanging up") return request.socket.destroy();
    const [status, content = {}, headers] = answer(github, request, body);
    response.writeHead(status, headers).end(Buffer.isBuffer(content) ? content : JSON.stringify(content));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  github.url = `http://127.0.0.1:${server.address().port}`;
  return github;
}

function answer(github, { method, url, headers }, body) {
  const { pathname, searchParams } = new URL(url, github.url);
  if (github.state === "down") return [503];
  if (pathname.startsWith("/acme/infra.git/")) return serveGit(github.origin, method, headers, body);
  if (!pathname.startsWith("/api/")) return github.files[pathname] ? [200, github.files[pathname]] : [404];
  if (headers.authorization !== `Bearer ${TOKEN}`) return [401];
  if (pathname === "/api/graphql") return [200, { data: { viewer: { login: github.login } } }];

  const sha = github.commits[/^\/api\/repos\/acme\/policy-diff\/commits\/(.+)/.exec(pathname)?.[1]];
  if (sha) return [200, { sha }];

  const isList = pathname === "/api/repos/acme/infra/issues/7/comments";
  if (method === "GET" && isList) {
    const [page, size] = [Number(searchParams.get("page") ?? 1), Math.min(100, searchParams.get("per_page") ?? 30)];
    const link = `<${github.url}${pathname}?per_page=${size}&page=${page + 1}>; rel="next"`;
    return [
      200,
      github.comments.slice((page - 1) * size, page * size),
      page * size < github.comments.length ? { link } : {},
    ];
  }
  if (method === "GET") return [404];
  if (github.state === "read-only") return [403, { message: "Resource not accessible by integration" }];
  const text = JSON.parse(body).body;
  if (text.length > 65_536) return [422];
  if (method === "POST" && isList) return [201, { id: github.add(github.login, text) }];
  // As on GitHub, a token that may write can edit anyone's comment.
  const comment = github.comments.find(({ id }) => pathname === `/api/repos/acme/infra/issues/comments/${id}`);
  return method === "PATCH" && comment ? [200, Object.assign(comment, { body: text })] : [404];
}

function serveGit(origin, method, headers, input) {
  if (headers.authorization !== `Basic ${btoa(`x-access-token:${TOKEN}`)}`) return [401];
  const isFirst = method === "GET";
  const args = ["upload-pack", "--stateless-rpc", ...(isFirst ? ["--advertise-refs"] : []), origin];
  const output = execFileSync("git", args, { input, env: { ...ENV, GIT_PROTOCOL: headers["git-protocol"] } });
  return [200, output, { "content-type": `application/x-git-upload-pack-${isFirst ? "advertisement" : "result"}` }];
}
