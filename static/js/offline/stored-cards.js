// The cards of today and tomorrow, as the pages use them. They are on the device if the learner has chosen
// that. Otherwise the study page holds them for as long as it is open.
import { measureClock } from "../clock.js";
import { outbox } from "../outbox/outbox.js";
import { DeviceStore, PageStore } from "./card-store.js";
import { keepsCards, learner, mediaMegabytes, MEGABYTE } from "./device.js";
import { download } from "./download.js";
import { Holdings } from "./holdings.js";
import { applyLog } from "./progress.js";

/** @import { Content, NeededFile } from "./types.js" */
/** @typedef {Partial<Content> & {files: Map<string, Blob>, hasAllFiles: boolean}} Loaded */

export const PAGE_MEDIA_MEGABYTES = 50;
const REFRESH_EVERY_MS = 5 * 60_000;
const RETRY_AFTER_MS = 20_000;
const REMEMBERED_CARDS = 10;

class StoredCards extends EventTarget {
  holdings = new Holdings(new PageStore());
  /** @type {Promise<unknown>} It resolves once the device's cards have been read. */
  ready = Promise.resolve();
  isRefreshing = false;
  hasRefreshed = false;
  /** @type {(Error & {status?: number}) | null} Why the last refresh stopped, if it did. */
  problem = null;
  /** @type {{deck?: number} | null} */
  #pageScope = null;
  #mustRefreshAgain = false;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #otherTabs = new BroadcastChannel(`srsweb:cards:${learner}`);
  /** @type {Map<string, Promise<Loaded>>} The cards that were shown last or come next. */
  #loaded = new Map();
  /** @type {Map<string, WeakRef<Blob>>} Cards share files such as fonts, which are read once. */
  #blobs = new Map();

  constructor() {
    super();
    this.#chooseStore();
    addEventListener("keepchange", () => {
      this.#chooseStore();
      this.refresh();
    });
    addEventListener("online", () => this.refresh());
    document.addEventListener("visibilitychange", () => document.hidden || this.refresh());
    this.#otherTabs.onmessage = () => this.isRefreshing || this.#read();
  }

  /** Whether there are cards to study from. */
  get isUsable() {
    const { plan, records } = this.holdings;
    return Boolean(plan && (records.size || !plan.cards.length));
  }

  get mediaBytes() {
    return (this.holdings.isOnDevice ? mediaMegabytes() : PAGE_MEDIA_MEGABYTES) * MEGABYTE;
  }

  /** The cards with everything applied that has been done on this device since they were stored. */
  get progress() {
    const { plan, cards } = this.holdings;
    return plan && applyLog(plan, cards, outbox.log);
  }

  /**
   * Returns whether the card is stored with all its files.
   * @param {number} id
   */
  hasWhole(id) {
    const record = this.holdings.records.get(id);
    return record !== undefined && this.holdings.hasFilesOf(record);
  }

  /** @param {{deck?: number}} scope The page holds these cards even if the device keeps none. */
  holdInPage(scope) {
    this.#pageScope = scope;
  }

  async refresh() {
    this.#mustRefreshAgain = this.isRefreshing;
    if (this.isRefreshing || !(this.holdings.isOnDevice || this.#pageScope)) return;
    clearTimeout(this.#timer);
    this.isRefreshing = true;
    const { holdings } = this;
    const run = () => this.#download(holdings);
    // Tabs share the device's store, so they take turns. There are no locks over plain HTTP.
    const turn = holdings.isOnDevice && navigator.locks ? navigator.locks.request("srsweb:cards", run) : run();
    this.problem = await turn.then(() => null, (error) => error);
    this.isRefreshing = false;
    this.hasRefreshed ||= !this.problem;
    this.#changed();
    if (holdings.isOnDevice) this.#otherTabs.postMessage(null);
    if (this.#mustRefreshAgain) this.refresh();
    else this.#timer = setTimeout(() => document.hidden || this.refresh(), this.problem?.status === 0 ? RETRY_AFTER_MS : REFRESH_EVERY_MS);
  }

  /**
   * Returns what is stored of a card's HTML, CSS and files.
   * @param {number} id
   * @returns {Promise<Loaded>}
   */
  load(id) {
    const key = `${id} ${this.holdings.records.get(id)?.stamp} ${this.hasWhole(id)}`;
    const loaded = this.#loaded.get(key) ?? this.#load(id).catch(() => ({ files: new Map(), hasAllFiles: false }));
    this.#loaded.delete(key);
    this.#loaded = new Map([...this.#loaded].slice(-REMEMBERED_CARDS)).set(key, loaded);
    return loaded;
  }

  /**
   * @param {number} id
   * @returns {Promise<Loaded>}
   */
  async #load(id) {
    const record = this.holdings.records.get(id);
    const files = new Map();
    if (!record) return { files, hasAllFiles: false };
    const [content, ...blobs] = await Promise.all([this.holdings.store.readContent(id), ...record.files.map((file) => this.#blobOf(file))]);
    record.files.forEach(({ name }, index) => blobs[index] && files.set(name, blobs[index]));
    return { ...content, files, hasAllFiles: files.size === record.files.length };
  }

  /** @param {NeededFile} file */
  async #blobOf({ digest, type }) {
    const known = this.#blobs.get(digest + type)?.deref();
    const bytes = known ? undefined : await this.holdings.store.readFile(digest);
    if (!bytes) return known;
    const blob = new Blob([bytes], { type });
    this.#blobs.set(digest + type, new WeakRef(blob));
    return blob;
  }

  /** @param {Holdings} holdings */
  async #download(holdings) {
    await Promise.all([outbox.ready, this.ready]);
    await measureClock(); // Without a connection, this ends the refresh before it has done any work.
    await holdings.read();
    const [hadPlan, entriesBefore] = [Boolean(holdings.plan), outbox.log.length];
    const deck = holdings.isOnDevice ? undefined : this.#pageScope?.deck;
    await download(holdings, { deck, mediaBytes: this.mediaBytes, onProgress: () => this.#changed() });
    // An answer that was given between the first plan and its cards is in the limits of neither.
    if (!hadPlan && outbox.log.length > entriesBefore) this.#mustRefreshAgain = true;
  }

  #chooseStore() {
    if (keepsCards() === this.holdings.isOnDevice) return;
    this.holdings = new Holdings(keepsCards() ? new DeviceStore() : new PageStore());
    this.#loaded.clear();
    this.ready = this.#read();
  }

  async #read() {
    this.problem = await this.holdings.read().then(() => null, (error) => error);
    this.#changed();
  }

  #changed() {
    this.dispatchEvent(new Event("change"));
  }
}

export const storedCards = new StoredCards();
