// wasm-bindgen ends each import's name with a hash, which can't be compressed and is downloaded twice.
// This numbers them instead. A name keeps its length, so that no offset in the module moves.
import { readFile, writeFile } from "node:fs/promises";

const HASHED = /\b(?:__wbg_\w+_[0-9a-f]{16}|wasm_bindgen_[0-9a-f]{16}\w+)\b/g;

for (const bindings of process.argv.slice(2)) {
  const hashed = [...new Set((await readFile(bindings, "latin1")).match(HASHED))];
  const any = new RegExp(hashed.toSorted((one, other) => other.length - one.length).join("|"), "g");
  /** @param {string} name */
  const numbered = (name) => hashed.indexOf(name).toString(36).padStart(name.length, "_");
  for (const file of [bindings, bindings.replace(/\.js$/, "_bg.wasm")]) {
    await writeFile(file, (await readFile(file, "latin1")).replace(any, numbered), "latin1");
  }
}
