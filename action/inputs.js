// The step's `with`. The defaults are in action.yml.

/** @typedef {ReturnType<typeof readInputs>} Inputs */

export function readInputs() {
  const inputs = {
    plan: text("plan"),
    source: text("source"),
    paths: list("paths"),
    failOn: text("fail-on") || "high",
    allowUnknown: flag("allow-unknown"),
    forbid: list("forbid"),
    accept: text("accept"),
    account: text("account"),
    key: secret("key"),
    comment: flag("comment"),
    label: text("label"),
    token: secret("token"),
    command: text("command"),
    workingDirectory: text("working-directory") || ".",
  };
  if (inputs.source && !inputs.plan) throw new Error("source goes with plan. To pick folders of a change, use paths.");
  if (inputs.plan && inputs.paths.length > 0) throw new Error("paths picks from commits, so it cannot go with plan.");
  return inputs;
}

/** @param {string} name */
function text(name) {
  return (process.env[`INPUT_${name.toUpperCase()}`] ?? "").trim();
}

/**
 * Takes it out of the environment, which git and a build's scripts inherit.
 * @param {string} name
 */
function secret(name) {
  const value = text(name);
  delete process.env[`INPUT_${name.toUpperCase()}`];
  return value;
}

/** @param {string} name */
function list(name) {
  return text(name)
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}

/** @param {string} name */
function flag(name) {
  const value = text(name);
  if (!/^(true|false|)$/i.test(value)) throw new Error(`${name} is true or false, not "${value}".`);
  return value.toLowerCase() === "true";
}
