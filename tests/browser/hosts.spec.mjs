// The manual's examples and recipes, in real hosts.
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { example } from "../support/manual.mjs";
import { scratchProject } from "../support/scratch.mjs";
import { serve } from "../support/server.mjs";
import { expect, framesRequested, readout, test } from "./fixtures.mjs";

const recipe = (heading, language) => example("docs/embedding.md", heading, language);
const TAG = `${recipe("Embedding", "html").split("\n")[1]}\n\n${recipe("Published limits", "html")}`;
const LIMIT = "100 a minute, up to 20 at once";

async function expectRunning(scope) {
  await expect(scope.getByText(LIMIT)).toBeVisible();
  await expect(readout(scope, "Accepted")).toHaveText(/^[1-9]/);
}

/** The same for both of the manual's tags, of which the second has plans. */
async function expectBothRunning(page) {
  await expectRunning(page);
  await page.locator("rate-lab").last().scrollIntoViewIfNeeded();
  await expect(page.getByText("40,000 tokens a minute", { exact: true })).toBeVisible();
  await expect(page.getByRole("tab")).toHaveText(["Free", "Pro"]);
}

test("plain HTML: the README's tag, the iframe, the methods and the styles", async ({ page, site }) => {
  for (const html of [example("README.md", "Ratelab", "html"), recipe("An iframe", "html"), recipe("Embedding", "html")]) {
    site.pages["plain.html"] = `<!doctype html>${html}`;
    await page.goto("plain.html");
    await expectRunning(html.startsWith("<iframe") ? page.frameLocator("iframe") : page);
  }
  const counted = await page.evaluate(`${recipe("Methods", "js")}; [accepted, delayed, rejected, tokens, throughput]`);
  expect(counted).toEqual([20, 0, 5, 0, 20]);
  await page.addStyleTag({ content: recipe("Styling", "css") });
  await expect(page.getByRole("button", { name: "Pause" })).toBeHidden();
  expect((await page.locator("rate-lab").boundingBox()).height).toBe(360);
});

test("MkDocs Material, with instant navigation, its dark switch and its shortcuts", async ({ page }) => {
  const copies = ["ratelab.js", "element.js", "element_bg.wasm"].map((name) => [`docs/ratelab/${name}`, readFileSync(`dist/${name}`)]);
  const project = scratchProject({
    ...Object.fromEntries(copies),
    "docs/index.md": "# Home\n\n[See the limits](limits.md)\n",
    "docs/limits.md": `# Limits\n\n${TAG}\n\n[Back home](index.md)\n`,
  });
  const site = await serve(join(project.folder, "site"), { base: "/docs/" });
  const palette = (scheme, name) => ({ scheme, toggle: { icon: "material/brightness-4", name } });
  const theme = { name: "material", font: false, features: ["navigation.instant"], palette: [palette("default", "Go dark"), palette("slate", "Go light")] };
  project.write({ "mkdocs.yml": `site_name: API\nsite_url: ${site.url}\ntheme: ${JSON.stringify(theme)}\n${recipe("MkDocs", "yaml")}` });
  project.run(process.env.MKDOCS ?? "mkdocs", "build", "--quiet");

  await page.goto(site.url, { waitUntil: "networkidle" });
  await page.evaluate(() => (window.sameDocument = true));
  for (let visit = 0; visit < 2; visit++) {
    await page.getByRole("link", { name: "See the limits" }).click();
    await expectBothRunning(page);
    await page.getByRole("link", { name: "Back home" }).click();
    await expect(page.locator("rate-lab")).toHaveCount(0);
    await expect.poll(() => framesRequested(page)).toBe(0);
  }
  await page.getByRole("link", { name: "See the limits" }).click();
  await page.locator("rate-lab").first().getByRole("img").click();
  await page.keyboard.press("Space");
  await expect(page.getByRole("button", { name: "Play" })).toBeVisible();
  await expect(page.locator("[part=widget]").first()).toHaveCSS("background-color", "rgb(255, 255, 255)");
  await page.getByTitle("Go dark").click();
  await expect(page.locator("[part=widget]").first()).toHaveCSS("background-color", "rgb(25, 30, 38)");
  expect(await page.evaluate(() => window.sameDocument)).toBe(true);
  site.close();
});

test("the tarball works in Vite, in Node and under TypeScript", async ({ page }) => {
  const use = 'const answers = await decide({ rate: 1 }, [0, 0]);\nconst said = answers.map((answer) => answer.outcome).join();\n';
  const main = recipe("Vite and npm", "js") + use;
  const project = scratchProject({
    "package.json": '{ "type": "module", "private": true }',
    "index.html": `<!doctype html><link rel="icon" href="data:,"><script type="module" src="/main.ts"></script>${TAG}`,
    "main.ts": `${main}document.title = said;\ndocument.querySelector("rate-lab")?.stats.accepted.toFixed();`,
    "server.js": `${main}console.log(said);`,
  });
  const { version } = JSON.parse(readFileSync("web/package.json", "utf8"));
  project.run("npm", "install", "--offline", "--no-audit", "--no-fund", resolve(`dist/ratelab-${version}.tgz`));
  expect(project.run("node", "server.js")).toBe("accepted,rejected\n");
  project.run(resolve("node_modules/.bin/tsc"), ..."--noEmit --strict --module esnext --moduleResolution bundler --target es2023 main.ts".split(" "));

  const vite = await import("vite");
  const options = { root: project.folder, logLevel: "error", server: { host: "127.0.0.1", port: 0 } };
  await vite.build({ ...options, base: "/app/" });
  const [built, developing] = [await serve(join(project.folder, "dist"), { base: "/app/" }), await vite.createServer(options)];
  for (const url of [(await developing.listen()).resolvedUrls.local[0], built.url]) {
    await page.goto(url);
    await expectBothRunning(page);
    await expect(page).toHaveTitle("accepted,rejected");
  }
  built.close();
  await developing.close();
});
