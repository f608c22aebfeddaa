// Shows the page that the address names, and fetches the lab download when one of its pages opens.

const links = [...document.querySelectorAll("header nav a")];
const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const gatePage = /** @type {HTMLElement} */ (document.getElementById("gate-page"));
const otherPages = /** @type {HTMLElement} */ (document.getElementById("other-pages"));
const gateTitle = document.title;
/** @type {Promise<unknown> | undefined} */
let lab;
/** After Back or Forward, the browser puts the reader where they were. */
let retracing = false;
/** The height of each history entry's page when it was left. @type {Map<string | undefined, number>} */
const heights = new Map();

function loadLab() {
  const wasm = fetch("lab_bg.wasm");
  return import(new URL("lab.js", location.href).href)
    .then((module) => module.default({ module_or_path: wasm }))
    .catch(() => (otherPages.textContent = "This page could not be loaded. Check the connection, and reload."));
}

function showPage() {
  const [path, query] = location.hash.split("?");
  const current = links.find((link) => link.getAttribute("href") === `#/${path.split("/")[1]}`) ?? links[0];
  // Embed is reached from the gate, and has no link of its own.
  const isEmbed = path.split("/")[1] === "embed";
  const isGate = current === links[0] && !isEmbed;
  const settings = new URLSearchParams(query);
  if (!retracing && (!current.hasAttribute("aria-current") || gatePage.hidden === isGate)) scrollTo(0, 0);
  for (const link of links) link.ariaCurrent = link === current ? "page" : null;
  gatePage.hidden = !isGate;
  otherPages.hidden = isGate;
  document.title = isGate ? gateTitle : `${isEmbed ? "Embed" : current.textContent} · Ratelab`;
  document.documentElement.style.colorScheme = settings.get("theme") ?? "";
  if (settings.has("embed")) document.documentElement.dataset.embed = isGate ? "gate" : "other";
  document.documentElement.toggleAttribute("data-present", isGate && settings.has("present"));
  gatePage.dataset.view = settings.get("view") ?? "";
  if (!isGate) lab ??= loadLab();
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
