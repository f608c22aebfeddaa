// Takes out of a download what wasm-bindgen leaves in it for nothing: the stream classes that Leptos
// exports from every build, with the code behind them, and the hashes in names, which don't compress.
import { execFileSync } from "node:child_process";
import { readFile, writeFile } from "node:fs/promises";

const UNUSED = /intounderlying|_WASM_SPLIT/;
const HASHED = /^wasm_bindgen_/;
const EXPORT_SECTION = 7;
const FEATURES = ["simd", "bulk-memory", "nontrapping-float-to-int", "multivalue"].map((name) => `--enable-${name}`);

/** @param {number} number @returns {number[]} */
const leb128 = (number) => (number < 128 ? [number] : [(number & 127) | 128, ...leb128(number >>> 7)]);

/** The module with each export under the name that `rename` gives, if it gives one. @param {Buffer} bytes @param {(name: string) => string | undefined} rename */
function withExports(bytes, rename) {
  let at = 8;
  /** @returns {number} */
  const number = () => (bytes[at] < 128 ? bytes[at++] : (bytes[at++] & 127) + 128 * number());
  while (bytes[at] !== EXPORT_SECTION) at = (at++, number()) + at;
  const [start, end] = [++at, number() + at];
  const entries = Array.from({ length: number() }, () => {
    const length = number();
    const name = rename(bytes.toString("utf8", at, (at += length)));
    const target = [bytes[at++], ...leb128(number())];
    return name ? [[...leb128(name.length), ...Buffer.from(name), ...target]] : [];
  }).flat();
  const section = [...leb128(entries.length), ...entries.flat()];
  return Buffer.concat([bytes.subarray(0, start), Buffer.from([...leb128(section.length), ...section]), bytes.subarray(end)]);
}

for (const bindings of process.argv.slice(2)) {
  const module = bindings.replace(/\.js$/, "_bg.wasm");
  /** @type {Map<string, string>} */
  const names = new Map();
  const shortened = (/** @type {string} */ name) => (HASHED.test(name) ? names.set(name, `$${names.size}`).get(name) : name);
  await writeFile(module, withExports(await readFile(module), (name) => (UNUSED.test(name) ? undefined : shortened(name))));
  const passes = ["--remove-unused-module-elements", "--minify-imports", "--enable-reference-types", ...FEATURES];
  const minified = execFileSync("wasm-opt", [module, "-o", module, ...passes], { encoding: "utf8" });
  for (const [, name, short] of minified.matchAll(/^(\S+) => (\S+)$/gm)) names.set(name, short);

  const code = (await readFile(bindings, "utf8"))
    .replace(/^(\/\*\*\n( \*.*\n)+)?export class IntoUnderlying[^]*?^}\n.*Symbol\.dispose.*\n|^const IntoUnderlying.*\n.*\n.*\n/gm, "")
    .replace(/^ {8}(__wb\w+): function[^]*?^ {8}}.*\n/gm, (definition, name) => (names.has(name) ? definition.replace(name, () => `${names.get(name)}`) : ""))
    .replace(/(?<=wasm\.)wasm_bindgen_\w+/g, (name) => names.get(name) ?? name);
  await writeFile(bindings, code);
}
