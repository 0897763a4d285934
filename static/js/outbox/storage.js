// Keeps one user's entries in IndexedDB. An entry that cannot be written is kept in this page's memory.
import { Database, resultOf } from "../database.js";
import { FORMAT } from "./entries.js";
import { entriesOfFirstRelease } from "./first-release.js";

/** @import { Entry } from "./entries.js" */
/** @typedef {Map<string, Entry | null>} Changes The entries to write, by id. Null deletes one. */

const STORE = "entries";
/** @type {IDBTransactionOptions} */
const DURABLE = { durability: "strict" };

export class EntryStorage {
  #database = new Database("srsweb-outbox", [STORE]);
  #user;
  #makeRoom;
  /** @type {Map<string, Entry>} */
  #stored = new Map();
  /** @type {Changes} */
  #beingAdded = new Map();
  /** @type {Changes} */
  #unwritten = new Map();
  /** @type {Promise<unknown>} */
  #lastAddition = Promise.resolve();

  /**
   * @param {string} user
   * @param {() => Promise<unknown>} makeRoom Frees space when the browser refuses a write.
   */
  constructor(user, makeRoom) {
    this.#user = user;
    this.#makeRoom = makeRoom;
  }

  /** All entries in order, as of the last read. */
  get entries() {
    return this.#inOrder(this.#unwritten, this.#beingAdded);
  }

  /** The entries that closing this page would lose. */
  get unwritten() {
    return [...this.#unwritten.values()].filter((entry) => entry !== null);
  }

  /** Moves the entries of release 0.1.0 here, and reads all. */
  async open() {
    const old = entriesOfFirstRelease();
    /** @type {Changes} */
    const converted = new Map([...old.values()].map((entry) => [entry.id, entry]));
    if (old.size && (await this.#write(converted))) old.forEach((_, place) => localStorage.removeItem(place));
    else applyTo(this.#unwritten, converted); // They stay in localStorage too, and a second sending does no harm.
    await this.read();
  }

  async read() {
    // If the database cannot be read, the page goes on with what it has.
    await this.#database.transaction("readonly", (transaction) => this.#readIn(transaction)).catch(() => {});
  }

  /** @param {Entry} entry It is among `entries` at once. */
  add(entry) {
    this.#beingAdded.set(entry.id, entry);
    const change = new Map([[entry.id, entry]]);
    const addition = (async () => {
      const isWritten = (await this.#write(change)) || (await this.#makeRoom().then(() => this.#write(change)));
      (isWritten ? this.#stored : this.#unwritten).set(entry.id, entry);
      this.#beingAdded.delete(entry.id);
    })();
    this.#lastAddition = Promise.all([this.#lastAddition, addition]);
    return addition;
  }

  /**
   * Reads and writes in one transaction, so that another tab cannot act on the same entries in between.
   * @param {(entries: Entry[]) => Changes} decide It is called once.
   */
  async change(decide) {
    await this.#lastAddition;
    /** @type {Changes | undefined} */
    let changes;
    /** @type {Changes} */
    let written = new Map();
    try {
      await this.#database.transaction("readwrite", async (transaction) => {
        await this.#readIn(transaction);
        changes = decide(this.#inOrder(this.#unwritten));
        writeIn(transaction, (written = new Map([...this.#unwritten, ...changes])));
      });
      for (const [id, entry] of written) {
        this.#unwritten.delete(id);
        if (entry) this.#stored.set(id, entry);
        else this.#stored.delete(id);
      }
    } catch {
      applyTo(this.#unwritten, changes ?? decide(this.#inOrder(this.#unwritten)));
    }
  }

  /** @param {Changes[]} overlays */
  #inOrder(...overlays) {
    /** @type {Changes} */
    const all = new Map(this.#stored);
    for (const overlay of overlays) applyTo(all, overlay);
    // An entry of a later format was written by a newer release in another tab, which will send it.
    const known = [...all.values()].filter((entry) => entry !== null).filter((entry) => entry.format === FORMAT);
    return known.filter((entry) => entry.user === this.#user).sort((a, b) => a.order - b.order);
  }

  /** @param {IDBTransaction} transaction */
  async #readIn(transaction) {
    /** @type {Entry[]} */
    const entries = await resultOf(transaction.objectStore(STORE).getAll());
    this.#stored = new Map(entries.map((entry) => [entry.id, entry]));
  }

  /**
   * Returns whether the changes were written.
   * @param {Changes} changes
   */
  #write(changes) {
    const write = (/** @type {IDBTransaction} */ transaction) => {
      writeIn(transaction, changes);
      transaction.commit(); // After this, the write no longer depends on this page staying open.
    };
    return this.#database.transaction("readwrite", write, DURABLE).then(() => true, () => false);
  }
}

/**
 * @param {IDBTransaction} transaction
 * @param {Changes} changes
 */
function writeIn(transaction, changes) {
  for (const [id, entry] of changes) {
    if (entry) transaction.objectStore(STORE).put(entry, id);
    else transaction.objectStore(STORE).delete(id);
  }
}

/**
 * @param {Changes} target
 * @param {Changes} changes
 */
function applyTo(target, changes) {
  changes.forEach((entry, id) => target.set(id, entry));
}
