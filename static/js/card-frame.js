// The page's side of the card frame. Whatever the frame says may come from a card's own script,
// so it can ask only for harmless things, and never for a grade.
import { element, toast } from "./dom.js";

const hasAnswerBox = ({ html }) => html.includes('<input id="typeans"');

export class CardFrame {
  #frame;
  #sides = []; // Of the present card, for a frame that is not ready yet.
  #preloaded = { type: "preload", html: [] };
  isReady = false; // From then on it needs no network to show a card.

  constructor(frame, { onReady = () => {}, onReveal = () => {}, onRelease = () => {} } = {}) {
    this.#frame = frame;
    const requests = {
      ready: () => {
        this.isReady = true;
        [...this.#sides, this.#preloaded].forEach((message) => this.#send(message));
        onReady();
      },
      reveal: onReveal,
      release: () => document.activeElement === frame && (window.focus(), frame.blur(), onRelease()),
      link: ({ url }) => offerLink(String(url)),
    };
    addEventListener("message", ({ source, data }) => {
      if (source === frame.contentWindow && Object.hasOwn(requests, data?.type)) requests[data.type](data);
    });
    addEventListener("themechange", () => this.#send({ type: "theme" }));
    this.#load(4000);
  }

  /** A frame reports no failure, so it is loaded again, with ever more patience, until it answers. */
  #load(patienceMs) {
    if (this.isReady) return;
    // Setting `src` a second time would add to the history, and the browser's Back would stay on this page.
    if (this.#frame.src) this.#frame.contentWindow.location.replace(this.#frame.src);
    else this.#frame.src = this.#frame.dataset.src;
    setTimeout(() => this.#load(Math.min(2 * patienceMs, 30000)), patienceMs);
  }

  /** `side` is "question" or "answer". An answer continues in its question's document. */
  show(card, side, { interactive = true, takesFocus = true, keepsTyped = false } = {}) {
    const { ord, css, autoplay } = card;
    const message = { type: "show", html: card[side], side, ord, css, takesFocus: interactive && takesFocus, keepsTyped, autoplay: autoplay && interactive };
    this.#sides = side === "question" ? [message] : [...this.#sides, message];
    if (this.isReady) this.#send(message);
  }

  get asksForTyping() {
    return this.#sides.length === 1 && hasAnswerBox(this.#sides[0]);
  }

  /**
   * Gives the focus to the box for a typed answer, with a key that the page got first.
   * @param {string} key
   */
  typeKey(key) {
    this.#frame.focus();
    this.#send({ type: "key", key });
  }

  preload(cards) {
    this.#preloaded = { type: "preload", html: cards.map((card) => card.question + card.answer) };
    if (this.isReady) this.#send(this.#preloaded);
  }

  /** "replay", "pause", "stop", "back" or "forward". */
  player(action, options = {}) {
    this.#send({ type: "player", action, ...options });
  }

  #send(message) {
    // Firefox and WebKit do not let a card take the focus from the page, so the page hands it over.
    if (message.takesFocus && hasAnswerBox(message)) this.#frame.focus();
    const night = document.documentElement.dataset.theme === "dark";
    this.#frame.contentWindow.postMessage({ ...message, night }, "*");
  }
}

function offerLink(url) {
  if (!/^https?:\/\//.test(url) || !URL.canParse(url) || new URL(url).host === location.host) return;
  const link = element("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, `Open ${new URL(url).host}`);
  toast("This card links to another site.", link);
}
