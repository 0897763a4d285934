// The cards that come next, loaded ahead so that grading never waits for the network.
import { api } from "../api.js";

const PRELOADED = 60;
// Each card costs the server four intervals, so most answers have it check only the first few.
const CHECKED = 3;
const CHECKS_PER_LOAD = 20;
const COUNTED_AS = { new: "new", learning: "learning", relearning: "learning", review: "review" };

export const countedAs = (card) => COUNTED_AS[card.state];

export class Queue {
  #scope;
  #changes = 0;
  #checks = 0;
  #sentWithAnswer = null; // The queue that came with the reply to the last answer, until `refresh` uses it.
  cards = []; // The first is on the screen.
  counts = { new: 0, learning: 0, review: 0 };
  finish = null;

  constructor(scope) {
    this.#scope = scope;
  }

  get current() {
    return this.cards[0];
  }

  /** Takes the server's order for all but the card on the screen. If that is doubted, the server must still have it. */
  async refresh({ doubtCurrent, isRevealed }) {
    const sent = !doubtCurrent && this.#sentWithAnswer?.changes === this.#changes ? this.#sentWithAnswer : null;
    this.#sentWithAnswer = null;
    const { changes, held, isCheck, limit, query } = sent ?? this.#request(doubtCurrent);
    const reply = sent?.reply ?? (await api("GET", `study/next/?${new URLSearchParams(query)}`));
    if (changes !== this.#changes) return false; // Overtaken by an answer, which will refresh again.
    const cards = (reply.card ? [reply.card, ...reply.upcoming] : []).map((card) => {
      const { question, answer, css } = held.get(card.content_stamp) ?? card;
      return { ...card, question, answer, css };
    });
    this.#checks = isCheck ? this.#checks + 1 : 0;
    if (isCheck && cards.length === limit) {
      // Those that the server left out of the first few are no longer to be trusted.
      cards.push(...this.cards.slice(limit).filter((own) => !cards.some((card) => card.id === own.id)));
    }
    const stands = (own) => cards.some((card) => card.id === own.id && card.version === own.version);
    const [shown] = this.cards;
    const ofServer = shown?.isStored && cards.find((card) => card.id === shown.id && card.reps === shown.reps);
    if (ofServer) Object.assign(shown, ofServer, { isStored: false, unverified: false, estimates: undefined });
    // A stored card may have been answered on another device since it was stored.
    const kept = this.cards.slice(0, 1).filter((own) => (own.isStored ? isRevealed() : !doubtCurrent || stands(own)));
    this.cards = [...kept, ...cards.filter((card) => card.id !== kept[0]?.id)];
    Object.assign(this, { counts: reply.counts, finish: reply.finish });
    return true;
  }

  /**
   * Sends an answer and asks for the queue in the same request, so that the next `refresh` needs none.
   * @param {string} path
   * @param {object} body
   */
  async postAnswer(path, body) {
    await Promise.resolve(); // The caller has yet to take the answered card out of the queue.
    const request = this.#request(false);
    try {
      const reply = await api("POST", path, { ...body, ...request.query, with_card: false });
      this.#sentWithAnswer = { ...request, reply: { ...reply, card: reply.next } };
      return { ...reply, card: reply.card ?? undefined }; // Null would mean that the card has been deleted.
    } catch (error) {
      if (error.status !== 404) throw error;
      return api("POST", path, body); // The deck may have been deleted, and the answer must still count.
    }
  }

  /** @param {boolean} doubtCurrent */
  #request(doubtCurrent) {
    const held = new Map(this.cards.filter((card) => !card.isStored).map((card) => [card.content_stamp, card]));
    const isCheck = !doubtCurrent && this.#checks < CHECKS_PER_LOAD && this.cards.length > PRELOADED - CHECKS_PER_LOAD;
    const limit = isCheck ? CHECKED : PRELOADED;
    const query = { ...this.#scope, limit, have: [...held.keys()].join() };
    return { changes: ++this.#changes, held, isCheck, limit, query };
  }

  /** Takes the order of the stored cards. The current card stays if `keeps` says so, or if it is still first. */
  useStored({ cards, counts, finish }, keeps) {
    const kept = this.cards.slice(0, 1).filter((own) => keeps || (own.id === cards[0]?.id && own.reps === cards[0].reps));
    if (kept[0]?.isStored) Object.assign(kept[0], cards.find((card) => card.id === kept[0].id && card.reps === kept[0].reps));
    this.cards = [...kept, ...cards.filter((card) => card.id !== kept[0]?.id)];
    Object.assign(this, { counts, finish });
  }

  remove(shouldGo) {
    this.#changes += 1;
    for (const card of this.cards.filter(shouldGo)) this.counts[countedAs(card)] = Math.max(0, this.counts[countedAs(card)] - 1);
    this.cards = this.cards.filter((card) => !shouldGo(card));
    this.finish = null;
  }

  putFirst(card) {
    this.remove((other) => other.id === card.id);
    this.cards.unshift(card);
    this.counts[countedAs(card)] += 1;
  }
}
