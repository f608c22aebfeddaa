// Defines <rate-lab>, and fetches what it runs on when the first one nears the viewport.

/** @typedef {import("./element.js").Widget} Widget */

// The height is fixed from the start, so that the page does not shift.
const STYLES = `:host{display:block;width:100%;container-type:inline-size}:host([hidden]){display:none}
div[part=frame]{height:var(--ratelab-height,var(--h,420px));overflow:auto}
:host([view=compare i]) div[part=frame]{--h:1980px;@container(width>=606px){--h:1020px}@container(width>=946px){--h:690px}}`;

/** @type {Promise<typeof import("./element.js")> | undefined} */
let download;

async function load() {
  const wasm = fetch(new URL("./element_bg.wasm", import.meta.url));
  const [module] = await Promise.all([import("./element.js"), wasm]);
  await module.default({ module_or_path: wasm });
  return module;
}

// A server may import this, and a page may run it twice.
if (globalThis.customElements && !customElements.get("rate-lab")) {
  class RateLab extends HTMLElement {
    static observedAttributes =
      "algorithm rate burst limit window max-wait window-start count-rejected refill-every block unit cost traffic traffic-rate at seed speed view theme paused plan".split(" ");

    #frame = document.createElement("div");
    /** @type {Widget | undefined} */
    #widget;
    /** @type {((widget: Widget) => void)[]} */
    #calls = [];
    #observer = new IntersectionObserver(
      (entries) => entries.some((entry) => entry.isIntersecting) && this.#start(),
      { rootMargin: "400px" },
    );

    constructor() {
      super();
      const root = this.attachShadow({ mode: "open" });
      const sheet = new CSSStyleSheet();
      sheet.replaceSync(STYLES);
      root.adoptedStyleSheets = [sheet];
      this.#frame.part = "frame";
      root.append(this.#frame);
    }

    connectedCallback() {
      this.#frame.replaceChildren(document.createElement("slot"));
      this.#observer.observe(this);
      if (this.#calls.length) this.#start();
    }

    disconnectedCallback() {
      this.#observer.disconnect();
      this.#widget?.free();
      this.#widget = undefined;
    }

    /** @param {string} name */
    attributeChangedCallback(name) {
      this.#widget?.changed(name);
    }

    async #start() {
      try {
        const { Widget } = await (download ??= load());
        if (this.#widget || !this.isConnected) return;
        this.#observer.disconnect();
        this.#frame.replaceChildren();
        this.#widget = new Widget(this, this.#frame);
      } catch (error) {
        this.#frame.replaceChildren(`Ratelab could not load its WebAssembly. ${error} `, document.createElement("slot"));
        return;
      }
      this.dispatchEvent(new Event("ready"));
      for (const call of this.#calls.splice(0)) this.#call(call);
    }

    /** @param {(widget: Widget) => void} call */
    #call(call) {
      if (this.#widget) return call(this.#widget);
      this.#calls.push(call);
      this.#start();
    }

    play() {
      this.#call((widget) => widget.play(true));
    }

    pause() {
      this.#call((widget) => widget.play(false));
    }

    reset() {
      this.#call((widget) => widget.reset());
    }

    send(count = 1) {
      this.#call((widget) => widget.send(`${count}`));
    }

    get stats() {
      const names = ["accepted", "delayed", "rejected", "tokens", "throughput"];
      const stat = (/** @type {number} */ index) => this.#widget?.stat(index);
      const limits = [];
      for (let at = names.length; (stat(at) ?? -1) >= 0; at += 2) limits.push({ remaining: stat(at), capacity: stat(at + 1) });
      return { ...Object.fromEntries(names.map((name, index) => [name, stat(index) ?? 0])), limits };
    }
  }
  customElements.define("rate-lab", RateLab);
}
