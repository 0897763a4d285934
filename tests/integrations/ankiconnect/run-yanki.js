// Syncs Markdown files as Yanki's Obsidian plugin does, and prints the result as JSON.
// The arguments are the library's file, the server's port, the key, and then the Markdown files.
import { pathToFileURL } from "node:url";

// Yanki uses this method, which came with Node.js 22.
Set.prototype.union ??= function (other) {
  return new Set([...this, ...other]);
};

const [library, port, key, ...paths] = process.argv.slice(2);
const { syncFiles } = await import(pathToFileURL(library));
const ankiConnectOptions = { host: "http://127.0.0.1", port: Number(port), key, autoLaunch: false };
console.log(JSON.stringify(await syncFiles(paths, { ankiConnectOptions })));
