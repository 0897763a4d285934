// The two places where cards and their media are kept: on the device, or only in the open page.
import { Database, resultOf } from "../database.js";

/** @import { CardRecord, Content, Plan } from "./types.js" */
/** @typedef {{plan: Plan | undefined, records: CardRecord[], digests: string[]}} Index All but the large values. */
/** @typedef {DeviceStore | PageStore} CardStore */

export const DATABASE_NAME = "srsweb-cards";

export class DeviceStore {
  #database = new Database(DATABASE_NAME, ["plan", "records", "contents", "files"]);

  /** @returns {Promise<Index>} */
  readIndex() {
    return this.#database.transaction("readonly", async (transaction) => {
      const [plan, records, digests] = await Promise.all([
        resultOf(transaction.objectStore("plan").get("plan")),
        resultOf(transaction.objectStore("records").getAll()),
        resultOf(transaction.objectStore("files").getAllKeys()),
      ]);
      return { plan, records, digests: digests.map(String) };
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
   * @param {Plan} plan
   * @param {number[]} unwantedIds
   */
  writePlan(plan, unwantedIds) {
    return this.#database.transaction("readwrite", (transaction) => {
      transaction.objectStore("plan").put(plan, "plan");
      for (const name of ["records", "contents"]) unwantedIds.forEach((id) => transaction.objectStore(name).delete(id));
    });
  }

  /** @param {{card: CardRecord, content: Content}[]} cards */
  writeCards(cards) {
    return this.#database.transaction("readwrite", (transaction) => {
      for (const { card, content } of cards) {
        transaction.objectStore("records").put(card, card.id);
        transaction.objectStore("contents").put(content, card.id);
      }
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

  /**
   * @param {Plan} _plan
   * @param {number[]} unwantedIds
   */
  async writePlan(_plan, unwantedIds) {
    for (const id of unwantedIds) this.#contents.delete(id);
  }

  /** @param {{card: CardRecord, content: Content}[]} cards */
  async writeCards(cards) {
    for (const { card, content } of cards) this.#contents.set(card.id, content);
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
