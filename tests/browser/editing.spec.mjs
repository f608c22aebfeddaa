// Nothing that is typed or set in the Lab is lost or mixed up.
import { expect, test } from "./fixtures.mjs";
import { openLab } from "./lab-page.mjs";

const POLICY = "# Mine\nrate_limiter:\n  default: { rate: 5, burst: 10 }\n";
const CLUSTER = "cluster:\n  nodes: 3 # three zones\n  skew: [0s, 2s, -5s]\n";
const TYPO = "rate_limiter:\n  default: { rate: 5, brust: 10 }\n";

test("each change by a control is one step of undo", async ({ page }) => {
  const lab = await openLab(page);
  const sample = await lab.editor.inputValue();
  await lab.write(POLICY + CLUSTER);
  await lab.button("Cluster").click();
  await lab.button("Remove the cluster").click();
  await lab.button("Add a cluster").click();
  await page.keyboard.press("Control+z");
  await expect(lab.editor).toHaveValue(POLICY);
  await lab.editor.press("Control+z");
  await expect(lab.editor).toHaveValue(POLICY + CLUSTER);
  await lab.button("Undo").click();
  await expect(lab.editor).toHaveValue(sample);
  await expect(lab.button("Undo")).toBeDisabled();
  await page.keyboard.press("Control+Shift+z");
  await page.reload();
  await expect(lab.editor).toHaveValue(POLICY + CLUSTER);
});

test("a value that is typed in a drawer is kept at once, and cuts nothing off on the way", async ({ page }) => {
  const lab = await openLab(page);
  await lab.write(POLICY + CLUSTER);
  await lab.button("Cluster").click();
  await lab.field("Nodes").selectText();
  await page.keyboard.type("1");
  await expect(lab.field("Skew of each node")).toHaveValue("0s");
  await page.keyboard.type("2");
  await page.reload();
  await expect(lab.editor).toHaveValue(/nodes: 12 # three zones\n {2}skew: \[0s, 2s, -5s, 0s/);
});

test("a text with a typo is not taken for the last sample", async ({ page }) => {
  const lab = await openLab(page, "?ready=api");
  await lab.button("Limits").click();
  await lab.editor.fill(TYPO);
  await expect(lab.main.getByText("Mend the text to use these controls.")).toBeVisible();
  await page.reload();
  await expect(lab.main.getByText("Nothing runs until the text is mended.")).toBeVisible();
  await expect(lab.main.getByText("The last good scenario keeps running.")).toBeHidden();
  await lab.button("Embed").click();
  await expect(lab.main.getByText("Mend the text to embed it.")).toBeVisible();

  await lab.editor.fill(POLICY);
  await expect(lab.picture).toBeVisible();
  await lab.button("Limits").click();
  await lab.field("Burst").fill("many");
  await expect(lab.alert).toContainText("not a whole number");
  await lab.field("Burst").fill("7");
  await expect(lab.editor).toHaveValue(POLICY.replace("10", "7"));
  await expect(lab.alert).toHaveCount(0);
});

test("each tab comes back to its own draft, and its theme", async ({ page, context }) => {
  const first = await openLab(page, "?theme=dark");
  await first.write(POLICY);
  const second = await openLab(await context.newPage(), "?ready=api");
  await second.write(POLICY.replace("Mine", "Other"));
  await page.bringToFront();
  await page.getByRole("link", { name: "Guide" }).click();
  await page.getByRole("link", { name: "Lab", exact: true }).click();
  await expect(first.editor).toHaveValue(POLICY);
  await expect(page).toHaveURL(/s=1\..*theme=dark/);
});

test("a fired fault is written into the scenario, and none fires after the end", async ({ page }) => {
  const lab = await openLab(page);
  await lab.write(`${POLICY}clients: [{ traffic: steady, traffic_rate: 2 }]\ncluster: { nodes: 2 }\nduration: 20s`);
  await expect.poll(() => lab.count("Accepted")).toBeGreaterThan(0);
  await lab.button("Store outage").click();
  await expect(lab.editor).toHaveValue(/faults: \[\{ at: [\d.]+m?s, outage: 5s \}\]/);
  expect(await lab.count("Accepted")).toBeGreaterThan(0);
  await lab.button("Last rejected").click();
  await expect(lab.main.getByText("No request has been rejected.")).toBeVisible();
  await lab.button("Cluster").click();
  await lab.field("In an outage").selectOption("closed");
  await lab.playToEnd();
  await expect(lab.figure("Rejected")).toHaveText("10");
  await lab.button("Expire keys").click();
  await expect(lab.alert).toHaveText("The run is over. Restart it to try a fault.");
  await lab.button("Restart").click();
  await expect(lab.alert).toHaveCount(0);
});

test("the figures under a paused picture agree with the whole run's", async ({ page }) => {
  const lab = await openLab(page, "?paused");
  await lab.write(`${POLICY}clients: [{ traffic: steady, traffic_rate: 20, retry: paced }]`);
  await expect(lab.main.locator(".lab-caption")).toHaveText("No request has come yet.");
  await lab.button("Run to the end").click();
  await expect(lab.main.locator(".lab-caption")).toContainText("of the whole run. Of 305 requests");
  await expect(lab.figure("Still waiting")).toHaveText("895");
  await expect(lab.main.locator('td[data-label="Success rate"]')).toHaveText("25.4%");
});

test("a dry run says whom it would reject", async ({ page }) => {
  const lab = await openLab(page, "?ready=dry-run&paused");
  await lab.button("Run to the end").click();
  const clients = lab.main.locator(".card", { hasText: "Most rejected clients" });
  await expect(clients.locator('td[data-label="Would be rejected"]').first()).toHaveText(/^[1-9]/);
});
