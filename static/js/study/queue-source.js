// Fills the study page's queue: from the server while that answers in time, and otherwise from the stored cards.
import { librarySource } from "../card-libraries.js";
import { isStoredPage } from "../offline/device.js";
import { storedCards } from "../offline/stored-cards.js";
import { outbox } from "../outbox/outbox.js";
import { storedQueue } from "./stored-queue.js";

const PATIENCE_MS = 1500;

export class QueueSource {
  #queue;
  #scope;
  #onChange;
  /** @type {(Error & {status?: number}) | null} */
  #fetchProblem = null;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #patienceTimer;
  /** Whether the server's queue is not to be had, so that the stored cards are used. */
  isCutOff = isStoredPage;

  /**
   * @param {import("./queue.js").Queue} queue
   * @param {{deck?: number, practice?: number}} scope
   * @param {() => void} onChange It is called when the queue or the connection may have changed by itself.
   */
  constructor(queue, scope, onChange) {
    this.#queue = queue;
    this.#scope = scope;
    this.#onChange = onChange;
    if (!scope.practice) storedCards.holdInPage(scope);
    outbox.listen({ changed: () => this.catchUp() });
    storedCards.addEventListener("change", () => {
      const { isRefreshing, problem, holdings } = storedCards;
      // Without a service worker, the libraries can only be fetched while there is a connection.
      if (!isRefreshing && !problem) new Set(holdings.cards.flatMap((card) => card.libraries)).forEach(librarySource);
      if (!isRefreshing || !queue.current) this.catchUp();
    });
  }

  get problem() {
    return outbox.problem ?? this.#fetchProblem;
  }

  /** The server's queue is due to arrive. If it does not do so soon, the stored cards are used. */
  expectServer() {
    this.#patienceTimer ??= setTimeout(() => {
      this.isCutOff = true;
      this.useStored({ keepsCurrent: true });
      this.#onChange();
    }, PATIENCE_MS);
  }

  /**
   * Returns whether the queue is now the server's.
   * @param {{doubtCurrent: boolean, isRevealed: () => boolean}} options
   */
  async fetch(options) {
    if (outbox.waiting.length) return false; // The server's queue would still hold those cards.
    try {
      const isCurrent = await this.#queue.refresh(options);
      this.#fetchProblem = null;
      if (!isCurrent) return false;
      clearTimeout(this.#patienceTimer);
      this.#patienceTimer = undefined;
      this.isCutOff = false;
      return true;
    } catch (error) {
      this.#fetchProblem = /** @type {Error} */ (error);
      if (this.#fetchProblem.status === 404) this.#queue.remove(() => true); // The deck or the practice has been deleted.
      return false;
    }
  }

  /**
   * Builds the queue from the stored cards, if the server's is not to be had.
   * @param {{keepsCurrent: boolean}} options
   */
  useStored({ keepsCurrent }) {
    this.isCutOff = (this.isCutOff || this.problem !== null) && this.problem?.status !== 404;
    const stored = this.isCutOff && storedQueue(this.#scope);
    if (stored) this.#queue.useStored(stored, keepsCurrent);
  }

  /** Takes in a change of the connection. A queue that is already the stored one is rebuilt at the next answer. */
  catchUp() {
    if (!this.isCutOff || !this.#queue.current) this.useStored({ keepsCurrent: true });
    this.#onChange();
  }
}
