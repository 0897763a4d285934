// Lets IndexedDB be used with promises.

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
export function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

export class Database {
  #name;
  #stores;
  /** @type {Promise<IDBDatabase> | null} */
  #opened = null;
  #isDeleted = false;

  /**
   * @param {string} name
   * @param {string[]} stores
   */
  constructor(name, stores) {
    this.#name = name;
    this.#stores = stores;
  }

  /**
   * Runs `work` in one transaction, and returns its result once that has been committed.
   * @template T
   * @param {IDBTransactionMode} mode
   * @param {(transaction: IDBTransaction) => T | Promise<T>} work It may await requests, and nothing else.
   * @param {IDBTransactionOptions} [options]
   * @returns {Promise<T>}
   */
  async transaction(mode, work, options) {
    if (this.#isDeleted) throw new Error("The stored data has been removed.");
    try {
      const transaction = (await (this.#opened ??= this.#open())).transaction(this.#stores, mode, options);
      const committed = new Promise((resolve, reject) => {
        transaction.oncomplete = resolve;
        transaction.onabort = () => reject(transaction.error);
      });
      const [result] = await Promise.all([(async () => work(transaction))(), committed]);
      return result;
    } catch (error) {
      // Safari drops the connections of a page in the background, so the next call opens a new one.
      this.#opened?.then((database) => database.close(), () => {});
      this.#opened = null;
      throw error;
    }
  }

  async #open() {
    const request = indexedDB.open(this.#name);
    request.onupgradeneeded = () => this.#stores.forEach((name) => request.result.createObjectStore(name));
    const database = await resultOf(request);
    // This or another tab is deleting the database. A download that is still running must not create it again.
    database.onversionchange = () => {
      this.#isDeleted = true;
      database.close();
    };
    return database;
  }
}
