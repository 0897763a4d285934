// The two places where cards and their media are kept: on the device, or only in the open page.
import { Database, resultOf } from "../database.js";

/** @import { CardRecord, Content, Plan } from "./types.js" */
/** @typedef {{plan: Plan | undefined, records: CardRecord[], digests: string[]}} Index All but the large values. */
/** @typedef {DeviceStore | PageStore} CardStore */

export const DATABASE_NAME = "srsweb-cards";

/** The plan and the records are one JSON text each, which is read several times faster than thousands of objects. */
export class DeviceStore {
  #database = new Database(DATABASE_NAME, ["index", "contents", "files"]);

  /** @returns {Promise<Index>} */
  readIndex() {
    return this.#database.transaction("readonly", async (transaction) => {
      const [plan, records, digests] = await Promise.all([
        resultOf(transaction.objectStore("index").get("plan")),
        resultOf(transaction.objectStore("index").get("records")),
        resultOf(transaction.objectStore("files").getAllKeys()),
      ]);
      return { plan: plan && JSON.parse(plan), records: JSON.parse(records ?? "[]"), digests: digests.map(String) };
    });
  }

  /**
   * @param {number} id
   * @returns {Promise<Content | undefined>}
   */
  readContent(id) {
    return this.#database.transaction("readonly", (transaction) => resultOf(transaction.objectStore("contents").get(id)));
  }

  /**
   * Files are stored as bytes, because WebKit cannot store a Blob in a private window.
   * @param {string} digest
   * @returns {Promise<ArrayBuffer | undefined>}
   */
  readFile(digest) {
    return this.#database.transaction("readonly", (transaction) => resultOf(transaction.objectStore("files").get(digest)));
  }

  /**
   * @param {Map<number, Content | null>} contents By card. Null deletes one.
   * @param {{plan?: Plan, records: CardRecord[]}} index These are all records. Without a plan, the stored one stays.
   */
  writeCards(contents, index) {
    return this.#database.transaction("readwrite", (transaction) => {
      for (const [name, value] of Object.entries(index)) transaction.objectStore("index").put(JSON.stringify(value), name);
      const store = transaction.objectStore("contents");
      contents.forEach((content, id) => (content ? store.put(content, id) : store.delete(id)));
    });
  }

  /**
   * @param {string} digest
   * @param {ArrayBuffer} bytes
   */
  writeFile(digest, bytes) {
    return this.#database.transaction("readwrite", (transaction) => void transaction.objectStore("files").put(bytes, digest));
  }

  /** @param {string[]} digests */
  deleteFiles(digests) {
    return this.#database.transaction("readwrite", (transaction) => digests.forEach((digest) => transaction.objectStore("files").delete(digest)));
  }

  deleteAllFiles() {
    return this.#database.transaction("readwrite", (transaction) => void transaction.objectStore("files").clear());
  }
}

/** This has the methods of `DeviceStore`. The plan and the records are held by `StoredCards` itself. */
export class PageStore {
  /** @type {Map<number, Content>} */
  #contents = new Map();
  /** @type {Map<string, ArrayBuffer>} */
  #files = new Map();

  /** @param {number} id */
  async readContent(id) {
    return this.#contents.get(id);
  }

  /** @param {string} digest */
  async readFile(digest) {
    return this.#files.get(digest);
  }

  /** @param {Map<number, Content | null>} contents */
  async writeCards(contents) {
    contents.forEach((content, id) => (content ? this.#contents.set(id, content) : this.#contents.delete(id)));
  }

  /**
   * @param {string} digest
   * @param {ArrayBuffer} bytes
   */
  async writeFile(digest, bytes) {
    this.#files.set(digest, bytes);
  }

  /** @param {string[]} digests */
  async deleteFiles(digests) {
    for (const digest of digests) this.#files.delete(digest);
  }
}
