// The page's side of the card frame. Whatever the frame says may come from a card's own script,
// so it can ask only for harmless things, and never for a grade.
import { element, toast } from "./dom.js";

export class CardFrame {
  #frame;
  #sides = []; // Of the present card, for a frame that is not ready yet.

  constructor(frame, { onReveal = () => {}, onRelease = () => {} } = {}) {
    this.#frame = frame;
    const requests = {
      ready: () => this.#sides.forEach((message) => this.#send(message)),
      reveal: onReveal,
      release: () => document.activeElement === frame && (frame.blur(), window.focus(), onRelease()),
      link: ({ url }) => offerLink(String(url)),
    };
    addEventListener("message", ({ source, data }) => {
      if (source === frame.contentWindow && Object.hasOwn(requests, data?.type)) requests[data.type](data);
    });
    addEventListener("themechange", () => this.#send({ type: "theme" }));
    frame.src = frame.dataset.src;
  }

  /** `side` is "question" or "answer". An answer continues in its question's document. */
  show(card, side, { interactive = true } = {}) {
    const { ord, css, autoplay } = card;
    const message = { type: "show", html: card[side], side, ord, css, interactive, autoplay: autoplay && interactive };
    this.#sides = side === "question" ? [message] : [...this.#sides, message];
    this.#send(message);
  }

  preload(cards) {
    this.#send({ type: "preload", html: cards.map((card) => card.question + card.answer) });
  }

  /** "replay", "pause", "stop", "back" or "forward". */
  player(action, options = {}) {
    this.#send({ type: "player", action, ...options });
  }

  #send(message) {
    const night = document.documentElement.dataset.theme === "dark";
    this.#frame.contentWindow.postMessage({ ...message, night }, "*");
  }
}

function offerLink(url) {
  if (!/^https?:\/\//.test(url) || !URL.canParse(url) || new URL(url).host === location.host) return;
  const link = element("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, `Open ${new URL(url).host}`);
  toast("This card links to another site.", link);
}
