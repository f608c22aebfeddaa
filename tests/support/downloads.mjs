import { brotliCompressSync } from "node:zlib";

/** The most brotli bytes that each thing should fetch before it moves. */
export const TARGETS = { page: 150_000, element: 100_000, loader: 2_000, otherPage: 600_000 };
/** What the tests allow. Where a target is missed, this keeps the size from growing further. */
export const BUDGETS = { ...TARGETS, page: 200_500, element: 113_000 };

/** A `reply` for `serve` that compresses as a static host would, and notes each file's size in `sizes`. */
export function compressing(sizes) {
  const cache = new Map();
  return (answer) => {
    if (!cache.has(answer.name)) cache.set(answer.name, brotliCompressSync(answer.body));
    answer.body = cache.get(answer.name);
    answer.headers["content-encoding"] = "br";
    sizes.set(answer.name, answer.body.length);
  };
}

export const total = (sizes) => [...sizes.values()].reduce((sum, size) => sum + size, 0);
