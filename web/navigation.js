// Shows the page that the address names, and fetches its download when it first opens.

const links = [...document.querySelectorAll("header nav a")];
const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const gatePage = /** @type {HTMLElement} */ (document.getElementById("gate-page"));
const otherPages = /** @type {HTMLElement} */ (document.getElementById("other-pages"));
const pages = /** @type {HTMLElement[]} */ ([...otherPages.children]);
const gateTitle = document.title;
/** @type {Set<string>} */
const fetched = new Set();
/** After Back or Forward, the browser puts the reader where they were. */
let retracing = false;
/** The height of each history entry's page when it was left. @type {Map<string | undefined, number>} */
const heights = new Map();

/** @param {string} name @param {HTMLElement} place */
function load(name, place) {
  fetched.add(name);
  Promise.all([import(new URL(`${name}.js`, location.href).href), fetch(`${name}_bg.wasm`)])
    .then(([module, wasm]) => module.default({ module_or_path: wasm }))
    .catch(() => {
      fetched.delete(name);
      place.textContent = "This page could not be loaded. Check the connection, and reload.";
    });
}

function showPage() {
  const [path, query] = location.hash.split("?");
  const name = path.split("/")[1];
  const place = pages.find(({ id }) => id === `${name}-page`);
  const isGate = !place;
  // Embed is reached from the gate, and has no link of its own.
  const current = links.find((link) => link.getAttribute("href") === `#/${name}`) ?? links[0];
  const settings = new URLSearchParams(query);
  if (!retracing && (place ?? gatePage).hidden) scrollTo(0, 0);
  for (const link of links) link.ariaCurrent = link === current ? "page" : null;
  gatePage.hidden = !isGate;
  otherPages.hidden = isGate;
  for (const page of pages) page.hidden = page !== place;
  document.title = isGate ? gateTitle : `${name[0].toUpperCase()}${name.slice(1)} · Ratelab`;
  document.documentElement.style.colorScheme = settings.get("theme") ?? "";
  if (settings.has("embed")) document.documentElement.dataset.embed = isGate ? "gate" : "other";
  document.documentElement.toggleAttribute("data-present", isGate && settings.has("present"));
  gatePage.dataset.view = settings.get("view") ?? "";
  if (place && !fetched.has(name)) load(name, place);
}

function stopPresenting() {
  const [path, query = ""] = location.hash.split("?");
  const rest = query.split("&").filter((setting) => setting.split("=")[0] !== "present");
  if (document.documentElement.hasAttribute("data-present")) location.replace(`${path}?${rest.join("&")}`);
}

/**
 * A page is built in steps. It gets its old height at once, so that the reader's place is there.
 * @param {NavigateEvent} event
 */
function keepPlace({ navigationType, destination }) {
  if (navigationType === "replace") return;
  retracing = navigationType === "traverse";
  heights.set(navigation.currentEntry?.key, main.offsetHeight);
  main.style.minHeight = `${(retracing && heights.get(destination.key)) || 0}px`;
}

/** A link within the site carries the theme along. @param {MouseEvent} event */
function keepTheme(event) {
  const theme = new URLSearchParams(location.hash.split("?")[1]).get("theme");
  const hash = /** @type {Element} */ (event.target).closest("a[href^='#/']:not([target])")?.getAttribute("href");
  if (!theme || !hash || hash.includes("theme=") || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  location.hash = `${hash}${hash.includes("?") ? "&" : "?"}theme=${encodeURIComponent(theme)}`;
}

document.getElementById("leave")?.addEventListener("click", stopPresenting);
addEventListener("keydown", ({ key }) => key === "Escape" && stopPresenting(), { capture: true });
addEventListener("click", keepTheme);
window.navigation?.addEventListener("navigate", keepPlace);
addEventListener("hashchange", showPage);
showPage();
