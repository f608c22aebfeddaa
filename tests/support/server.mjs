import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, normalize } from "node:path";

const TYPES = {
  ".css": "text/css",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".json": "application/json",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

/**
 * Serves a folder on loopback, under `base`. `pages` adds files from memory, and `reply` may change
 * any response's `headers` and `body`.
 */
export async function serve(folder, { base = "/", pages = {}, reply = () => {} } = {}) {
  const server = createServer(async (request, response) => {
    const path = new URL(request.url, "http://localhost").pathname.replace(/\/$/, "/index.html");
    const name = path.startsWith(base) ? normalize(path.slice(base.length)) : "";
    const body = pages[name] ?? (await readFile(join(folder, name)).catch(() => null));
    if (body === null) return response.writeHead(path === "/favicon.ico" ? 204 : 404).end();
    const headers = { "content-type": TYPES[extname(name)] ?? "text/plain", "access-control-allow-origin": "*" };
    const answer = { name, headers, body };
    reply(answer);
    response.writeHead(200, answer.headers).end(answer.body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}${base}`, pages, close };
}
