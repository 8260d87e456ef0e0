// <policy-diff>. The element keeps the inputs, so that they outlive the Yew app that draws them.

/** @import { Error as Refusal, Report } from "./generated/report.js" */
/** @import { Edited } from "./host.js" */
/** @import { Content, Files, Input } from "./sides.js" */
/** @import { Snapshot } from "./snapshot.js" */
import styles from "../styles/widget.css";
import { compile, once } from "./assets.js";
import { isSame, ofText } from "./contents.js";
import { fetchText } from "./files.js";
import { keepFocusWithin } from "./focus.js";
import startUi, { Widget } from "./generated/policy-diff-web.js";
import { Host } from "./host.js";
import { warmUp } from "./queue.js";
import { checked, checkedSource, given } from "./sides.js";
import { checkedForbid, checkedPrincipals, inputsOf, snapshotOf } from "./snapshot.js";

/**
 * @typedef {"before" | "after"} Side
 * @typedef {CustomEvent<Report>} ReportEvent
 * @typedef {CustomEvent<Refusal | { message: string, side?: Side }>} ProblemEvent
 */

const SIDES = /** @type {const} */ (["before", "after"]);
const PROPERTIES = /** @type {const} */ ([...SIDES, "account", "principals", "forbid", "source", "readonly"]);

/** Typing here must not fire the host's shortcuts. Unhandled Tab and Escape still reach its dialogs. */
const TYPING_EVENTS = ["keydown", "keypress", "keyup", "beforeinput", "input", "paste", "cut", "copy"];
const HOST_KEYS = ["Tab", "Escape"];

const uiStarted = once(async () => startUi({ module_or_path: await compile("ui") }));

/** @type {CSSStyleSheet | undefined} */
let sheet;

// Our `before` and `after` hide the DOM's methods of those names. They read as `any`, which is what lets TypeScript
// still take this element for an HTMLElement. `Omit` turns methods into properties, so `focus` goes too, to be overridden.
/** @type {new () => Omit<HTMLElement, "before" | "after" | "focus">} */
const Base = HTMLElement;

export class PolicyDiffElement extends Base {
  static observedAttributes = ["before", "after", "before-src", "after-src", "account", "readonly", "share-url"];

  #inputs = inputsOf({});
  /** @type {Partial<Record<Side, { problem?: string }>>} Sides whose URL is on its way, or has failed. */
  #fetches = {};
  /** @type {Partial<Record<Side, Content | null>>} What each side's URL gave. */
  #fetched = {};
  /** @type {Report | null} */
  #report = null;
  /** @type {Widget | undefined} */
  #widget;
  /** @type {Map<string, unknown>} Properties set before the script loaded. They win over attributes. */
  #early = new Map();
  /** @type {((value?: unknown) => void)[]} */
  #waitingForWidget = [];
  #root = document.createElement("div");

  #host = new Host({
    edited: (inputs, isByUser) => this.#follow(inputs, isByUser),
    snapshot: () => this.snapshot(),
    reported: (report) => this.#emit("policy-diff-report", (this.#report = report)),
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
        const isForHost = event instanceof KeyboardEvent && HOST_KEYS.includes(event.key) && !event.defaultPrevented;
        if (!isForHost) event.stopPropagation();
      });
    }
    keepFocusWithin(shadow);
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
    return given(this.#inputs.before);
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
    return given(this.#inputs.after);
  }
  /** @param {Input} text */
  set after(text) {
    this.#setText("after", text);
  }

  /** The 12-digit account that owns the resource. */
  get account() {
    return this.#inputs.account;
  }
  set account(account) {
    this.#setOptions({ account: String(account ?? "") });
  }

  /** Unique id (`AIDA…`, `AROA…`) to the ARN it stands for. */
  get principals() {
    return { ...this.#inputs.principals };
  }
  set principals(principals) {
    this.#setOptions({ principals: checkedPrincipals(principals) });
  }

  /** The text of a policy: no one may newly gain a request that its statements match. Empty for no rules. */
  get forbid() {
    return this.#inputs.forbid;
  }
  set forbid(text) {
    this.#setOptions({ forbid: checkedForbid(text) });
  }

  /** The Terraform configuration that a plan was made from. It counts while the plan stands alone. */
  get source() {
    return /** @type {Files | null} */ (given(this.#inputs.source));
  }
  set source(files) {
    const source = checkedSource(files);
    if (isSame(source, this.#inputs.source)) return;
    [this.#inputs.source, this.#report] = [source, null];
    this.#widget?.setSource(source);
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

  /**
   * The inputs as plain JSON, less any that may hold values marked sensitive.
   * @returns {Snapshot}
   */
  snapshot() {
    return snapshotOf(this.#inputs, !this.readonly);
  }

  /**
   * Replaces all the inputs. Once the element has been drawn, which the promise waits for, the user can undo that.
   * @param {Snapshot} snapshot
   */
  async open(snapshot) {
    const { before, after, source } = (this.#inputs = inputsOf(snapshot));
    [this.#fetches, this.#report] = [{}, null];
    this.#widget?.open(before, after, source, this.#optionsJson());
    await this.#drawn();
  }

  /** Stops the comparison or takes its verdict away, until the inputs change or the user asks again. */
  cancel() {
    this.#report = null;
    if (this.#widget) this.#widget.cancel();
    else this.#drawn().then(() => this.cancel());
  }

  /**
   * Brings the widget's keys into use.
   * @param {FocusOptions} [options]
   */
  focus(options) {
    this.#root.querySelector("div")?.focus(options);
  }

  async #drawn() {
    if (!this.#widget) await new Promise((resolve) => this.#waitingForWidget.push(resolve));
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
    this.#widget.setOptions(this.#optionsJson());
    this.#widget.setSource(this.#inputs.source);
    for (const side of SIDES) this.#showSide(side);
    for (const resolve of this.#waitingForWidget.splice(0)) resolve();
  }

  disconnectedCallback() {
    // An element that is only being moved is connected again by the next microtask, and keeps its state.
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
    // Removing an attribute clears the value that it set, but not one set or typed since.
    if (name === "before" || name === "after" || name === "account") {
      const isFetching = name !== "account" && this.#fetches[name];
      if (value !== null || (this[name] === old && !isFetching)) this[name] = value ?? "";
    } else if (name === "before-src" || name === "after-src") {
      const side = name === "before-src" ? "before" : "after";
      if (value) this.#fetch(side, value);
      else if (this.#fetches[side] || this.#fetched[side] === this.#inputs[side]) this.#setText(side, "");
    } else if (old !== value) {
      this.#showSettings();
    }
  }

  /**
   * @param {Side} side
   * @param {string} url
   */
  async #fetch(side, url) {
    this.#store(side, ofText(""));
    /** @type {{ problem?: string }} */
    const attempt = (this.#fetches[side] = {});
    this.#showSide(side);
    try {
      const text = await fetchText(url);
      if (this.#fetches[side] !== attempt) return;
      this.#setText(side, text);
      this.#fetched[side] = this.#inputs[side];
    } catch (error) {
      attempt.problem = `Could not load ${url}: ${error instanceof Error ? error.message : error}.`;
      if (this.#fetches[side] === attempt) this.#showSide(side);
    }
  }

  /**
   * @param {Side} side
   * @param {unknown} input
   */
  #setText(side, input = "") {
    const content = checked(input, side);
    delete this.#fetched[side];
    if (isSame(content, this.#inputs[side]) && !this.#fetches[side]) return;
    this.#store(side, content);
    this.#showSide(side);
  }

  /**
   * @param {Side} side
   * @param {Content | null} content
   */
  #store(side, content) {
    this.#inputs[side] = content;
    this.#report = null;
    delete this.#fetches[side];
  }

  /**
   * Copies in a change that was made inside the widget.
   * @param {Edited} inputs
   * @param {boolean} isByUser
   */
  #follow({ source, options, ...sides }, isByUser) {
    for (const side of SIDES) {
      if (sides[side] !== undefined) this.#store(side, sides[side]);
      else this.#inputs[side] = ofText("");
    }
    Object.assign(
      this.#inputs,
      { source },
      options && { account: options.account ?? "", principals: options.principals, forbid: options.forbid ?? "" },
    );
    this.#report = null;
    if (isByUser) this.#emit("policy-diff-change", null);
  }

  /** @param {Partial<import("./snapshot.js").Inputs>} options */
  #setOptions(options) {
    const old = this.#optionsJson();
    Object.assign(this.#inputs, options);
    if (this.#optionsJson() === old) return;
    this.#report = null;
    this.#widget?.setOptions(this.#optionsJson());
  }

  /** @param {Side} side */
  #showSide(side) {
    const fetching = this.#fetches[side];
    if (fetching) this.#widget?.setFetching(side === "after", fetching.problem);
    else this.#widget?.setSide(side === "after", this.#inputs[side]);
  }

  #optionsJson() {
    const { account, principals, forbid } = this.#inputs;
    return JSON.stringify({ account: account || null, principals, forbid });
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
