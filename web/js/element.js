// <policy-diff>. The element keeps the inputs, so that they outlive the Yew app that draws them.

/** @import { Error as Refusal, Report } from "./generated/report.js" */
/** @import { Files, Input, Packed } from "./sides.js" */
import styles from "../styles/widget.css";
import { compile, once } from "./assets.js";
import startUi, { Widget } from "./generated/policy-diff-web.js";
import { Host, readText } from "./host.js";
import { insertManyLinesAtOnce } from "./insertion.js";
import { warmUp } from "./queue.js";
import { packed, packedSource, unpacked } from "./sides.js";

/**
 * @typedef {"before" | "after"} Side
 * @typedef {CustomEvent<Report>} ReportEvent
 * @typedef {CustomEvent<Refusal | { message: string, side?: Side }>} ProblemEvent
 */

const SIDES = /** @type {const} */ (["before", "after"]);
const PROPERTIES = /** @type {const} */ ([...SIDES, "account", "principals", "source", "readonly"]);

/** A host's shortcuts must not fire on what is typed here. Its dialogs still need Tab and Escape. */
const TYPING_EVENTS = ["keydown", "keypress", "keyup", "beforeinput", "input", "paste", "cut", "copy"];
const HOST_KEYS = ["Tab", "Escape"];

const uiStarted = once(async () => startUi({ module_or_path: await compile("ui") }));

/** @type {CSSStyleSheet | undefined} */
let sheet;

// Our `before` and `after` hide the DOM's methods of those names. They read as `any`, which is what lets TypeScript
// still take this element for an HTMLElement.
/** @type {new () => Omit<HTMLElement, "before" | "after">} */
const Base = HTMLElement;

export class PolicyDiffElement extends Base {
  static observedAttributes = ["before", "after", "before-src", "after-src", "account", "readonly", "share-url"];

  /** @type {Record<Side, Packed>} */
  #texts = { before: "", after: "" };
  /** @type {Partial<Record<Side, { problem?: string }>>} Sides whose URL is on its way, or has failed. */
  #fetches = {};
  #account = "";
  /** @type {Record<string, string>} */
  #principals = {};
  /** @type {Report | null} */
  #report = null;
  /** @type {Widget | undefined} */
  #widget;
  /** @type {Map<string, unknown>} Properties set before the script loaded. They win over attributes. */
  #early = new Map();
  #root = document.createElement("div");

  #host = new Host({
    textEdited: (side, text) => this.#store(side, text),
    optionsEdited: ({ account, principals }) => {
      [this.#account, this.#principals, this.#report] = [account ?? "", principals, null];
    },
    reported: (json) => this.#emit("policy-diff-report", (this.#report = JSON.parse(json))),
    failed: (problem) => this.#emit("policy-diff-error", problem),
  });

  constructor() {
    super();
    const shadow = this.attachShadow({ mode: "open" });
    // An adopted sheet is the one kind of style that `default-src 'self'` allows a foreign script.
    if (!sheet) (sheet = new CSSStyleSheet()).replaceSync(styles);
    shadow.adoptedStyleSheets = [sheet];
    shadow.append(this.#root);
    for (const type of TYPING_EVENTS) {
      shadow.addEventListener(type, (event) => {
        if (!(event instanceof KeyboardEvent && HOST_KEYS.includes(event.key))) event.stopPropagation();
      });
    }
    shadow.addEventListener("beforeinput", insertManyLinesAtOnce);
    for (const name of PROPERTIES.filter((name) => Object.hasOwn(this, name))) {
      this.#early.set(name, this[name]);
      delete this[name];
    }
  }

  /**
   * The older text or files, or one input that holds both sides. `null` is "no policy".
   * @returns {any}
   */
  get before() {
    return unpacked(this.#texts.before);
  }
  /** @param {Input} text */
  set before(text) {
    this.#setText("before", text);
  }

  /**
   * The newer text or files. `null` is "no policy".
   * @returns {any}
   */
  get after() {
    return unpacked(this.#texts.after);
  }
  /** @param {Input} text */
  set after(text) {
    this.#setText("after", text);
  }

  /** The 12-digit account that owns the resource. */
  get account() {
    return this.#account;
  }
  set account(account) {
    this.#setOptions(String(account ?? ""), this.#principals);
  }

  /** Unique id (`AIDA…`, `AROA…`) to the ARN it stands for. */
  get principals() {
    return { ...this.#principals };
  }
  set principals(principals) {
    if (Object.values(principals ?? {}).some((arn) => typeof arn !== "string")) {
      throw new TypeError("principals maps each unique id to an ARN.");
    }
    this.#setOptions(this.#account, { ...principals });
  }

  /** The Terraform configuration that a plan was made from. It counts while the plan stands alone. */
  get source() {
    return /** @type {Files | null} */ (unpacked(this.#host.source));
  }
  set source(given) {
    const source = packedSource(given);
    if (source?.[0] === this.#host.source?.[0]) return;
    [this.#host.source, this.#report] = [source, null];
    this.#showOptions();
  }

  /** Shows the report without the boxes. */
  get readonly() {
    return this.hasAttribute("readonly");
  }
  set readonly(readonly) {
    // React 19 sets the property to "" for a bare attribute written as `readonly=""`.
    this.toggleAttribute("readonly", Boolean(readonly) || String(readonly) === "");
  }

  /** The report for the current inputs, or `null` while there is none. */
  get report() {
    return this.#report;
  }

  async connectedCallback() {
    Object.assign(this, Object.fromEntries(this.#early));
    this.#early.clear();
    warmUp();
    try {
      await uiStarted();
    } catch (error) {
      const message = `policy-diff could not start. ${error}`;
      this.#root.textContent = message;
      this.#emit("policy-diff-error", { message });
      return;
    }
    if (!this.isConnected || this.#widget) return;
    this.#widget = new Widget(this.#root, this.#host);
    this.#showSettings();
    this.#showOptions();
    for (const side of SIDES) this.#showSide(side);
  }

  disconnectedCallback() {
    // An element that is only being moved is back by then, and keeps what was unfolded.
    queueMicrotask(() => {
      if (this.isConnected) return;
      this.#host.cancelAll();
      this.#widget?.destroy();
      this.#widget = undefined;
    });
  }

  /**
   * @param {string} name
   * @param {string | null} old
   * @param {string | null} value
   */
  attributeChangedCallback(name, old, value) {
    if (name === "before" || name === "after") this.#setText(name, value ?? "");
    else if (name === "before-src" || name === "after-src")
      this.#fetch(name === "before-src" ? "before" : "after", value);
    else if (name === "account") this.account = value ?? "";
    else if (old !== value) this.#showSettings();
  }

  /**
   * @param {Side} side
   * @param {string | null} url
   */
  async #fetch(side, url) {
    this.#store(side, "");
    /** @type {{ problem?: string }} */
    const attempt = {};
    if (url) this.#fetches[side] = attempt;
    this.#showSide(side);
    if (!url) return;
    try {
      const response = await fetch(url);
      if (!response.ok) throw new Error(`the server answered ${response.status}`);
      const text = await readText(await response.blob());
      if (!text.trim()) throw new Error("the file is empty");
      if (this.#fetches[side] === attempt) this.#setText(side, text);
    } catch (error) {
      attempt.problem = `Could not load ${url}: ${error instanceof Error ? error.message : error}.`;
      if (this.#fetches[side] === attempt) this.#showSide(side);
    }
  }

  /**
   * @param {Side} side
   * @param {unknown} given
   */
  #setText(side, given = "") {
    const [text, old] = [packed(given, side), this.#texts[side]];
    const isSame = Array.isArray(text) && Array.isArray(old) ? text[0] === old[0] : text === old;
    if (isSame && !this.#fetches[side]) return;
    this.#store(side, text);
    this.#showSide(side);
  }

  /**
   * @param {Side} side
   * @param {Packed} text
   */
  #store(side, text) {
    this.#texts[side] = text;
    this.#report = null;
    delete this.#fetches[side];
  }

  /**
   * @param {string} account
   * @param {Record<string, string>} principals
   */
  #setOptions(account, principals) {
    if (account === this.#account && JSON.stringify(principals) === JSON.stringify(this.#principals)) return;
    [this.#account, this.#principals, this.#report] = [account, principals, null];
    this.#showOptions();
  }

  /** @param {Side} side */
  #showSide(side) {
    const [fetching, text] = [this.#fetches[side], this.#texts[side]];
    if (fetching) this.#widget?.setFetching(side === "after", fetching.problem);
    else if (Array.isArray(text)) this.#widget?.setFiles(side === "after", text[0]);
    else this.#widget?.setText(side === "after", text);
  }

  #showOptions() {
    this.#widget?.setOptions(JSON.stringify({ account: this.#account || null, principals: this.#principals }));
  }

  #showSettings() {
    this.#widget?.configure(this.readonly, this.getAttribute("share-url"));
  }

  /**
   * @param {string} type
   * @param {unknown} detail
   */
  #emit(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail, bubbles: true, composed: true }));
  }
}

if (!customElements.get("policy-diff")) customElements.define("policy-diff", PolicyDiffElement);
