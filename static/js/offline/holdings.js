// What one store holds: the plan, the cards and the files. Every write goes through here, so that the index in
// memory and the store agree.
import { DeviceStore } from "./card-store.js";
import { FORMAT } from "./types.js";

/** @import { CardStore } from "./card-store.js" */
/** @import { CardRecord, Content, Plan } from "./types.js" */

export class Holdings {
  store;
  /** @type {Plan | undefined} */
  plan;
  /** @type {Map<number, CardRecord>} */
  records = new Map();
  /** @type {Set<string>} */
  digests = new Set();

  /** @param {CardStore} store */
  constructor(store) {
    this.store = store;
  }

  get isOnDevice() {
    return this.store instanceof DeviceStore;
  }

  /** Reads what this or another tab has stored on the device. */
  async read() {
    if (!(this.store instanceof DeviceStore)) return;
    const { plan, records, digests } = await this.store.readIndex();
    this.plan = plan?.format === FORMAT ? plan : undefined;
    this.records = new Map(records.map((record) => [record.id, record]));
    this.digests = new Set(digests);
  }

  /** The cards of the plan that are here, in the plan's order. */
  get cards() {
    return (this.plan?.cards ?? []).flatMap(({ id }) => this.records.get(id) ?? []);
  }

  /** @param {CardRecord} card */
  hasFilesOf(card) {
    return card.files.every(({ digest }) => this.digests.has(digest));
  }

  /** @param {Plan} plan The cards that it does not list are deleted. */
  async setPlan(plan) {
    const wanted = new Set(this.plan ? plan.cards.map(({ id }) => id) : []);
    const unwanted = [...this.records.keys()].filter((id) => !wanted.has(id));
    const records = new Map([...this.records].filter(([id]) => wanted.has(id)));
    await this.store.writeCards(new Map(unwanted.map((id) => [id, null])), { plan, records: [...records.values()] });
    [this.plan, this.records] = [plan, records];
  }

  /** @param {{card: CardRecord, content: Content}[]} cards */
  async addCards(cards) {
    const records = new Map(this.records);
    for (const { card } of cards) records.set(card.id, card);
    await this.store.writeCards(new Map(cards.map(({ card, content }) => [card.id, content])), { records: [...records.values()] });
    this.records = records;
  }

  /**
   * @param {string} digest
   * @param {ArrayBuffer} bytes
   */
  async addFile(digest, bytes) {
    await this.store.writeFile(digest, bytes);
    this.digests.add(digest);
  }

  /** @param {{has(digest: string): boolean}} wanted */
  async keepOnlyFiles(wanted) {
    const unwanted = [...this.digests].filter((digest) => !wanted.has(digest));
    if (unwanted.length) await this.store.deleteFiles(unwanted);
    for (const digest of unwanted) this.digests.delete(digest);
  }
}
