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
  async refresh({ doubtCurrent }) {
    const changes = ++this.#changes;
    const held = new Map(this.cards.map((card) => [card.content_stamp, card]));
    const isCheck = !doubtCurrent && this.#checks < CHECKS_PER_LOAD && this.cards.length > PRELOADED - CHECKS_PER_LOAD;
    const limit = isCheck ? CHECKED : PRELOADED;
    const query = new URLSearchParams({ ...this.#scope, limit, have: [...held.keys()] });
    const reply = await api("GET", `study/next/?${query}`);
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
    const kept = this.cards.slice(0, 1).filter((own) => !doubtCurrent || stands(own));
    this.cards = [...kept, ...cards.filter((card) => card.id !== kept[0]?.id)];
    Object.assign(this, { counts: reply.counts, finish: reply.finish });
    return true;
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
