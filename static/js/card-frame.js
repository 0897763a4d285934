// The page's side of the card frame. Whatever the frame says may come from a card's own script,
// so it can ask only for harmless things, and never for a grade.
import { librariesFor, librarySource } from "./card-libraries.js";
import { element, toast } from "./dom.js";
import { canOpenOffline, isStoredPage } from "./offline/device.js";

const NOTHING_STORED = { files: new Map(), hasAllFiles: false };
const MISSING = "This card is no longer stored on this device.";
const hasAnswerBox = ({ html }) => html.includes('<input id="typeans"');

export class CardFrame {
  #frame;
  #loadStored;
  #sides = []; // Of the present card, for a frame that is not ready yet.
  #preloaded = { type: "preload", html: [] };
  #libraries = new Set(); // Those that the frame has.
  #turn = Promise.resolve(); // Messages keep their order, although a card may have to be read first.
  #isStoredFrame = false;
  #loadTimer;
  isReady = false; // From then on it needs no network to show a card.
  isOffline = isStoredPage;

  /** `loadStored(card)` gives what the device has of a card: its files, and its HTML and CSS if the card lacks them. */
  constructor(frame, { onReady = () => {}, onReveal = () => {}, onRelease = () => {}, onSelect = () => {}, loadStored = () => NOTHING_STORED } = {}) {
    this.#frame = frame;
    this.#loadStored = loadStored;
    const requests = {
      ready: () =>
        this.#inTurn(async () => {
          this.isReady = true;
          this.#libraries.clear();
          onReady();
          for (const message of [...this.#sides, this.#preloaded]) await this.#send(message);
        }),
      reveal: onReveal,
      release: () => document.activeElement === this.#frame && (window.focus(), this.#frame.blur(), onRelease()),
      selected: ({ text, preceding }) => onSelect(text, preceding),
      link: ({ url }) => offerLink(String(url)),
    };
    addEventListener("message", ({ source, data }) => {
      if (source === this.#frame.contentWindow && Object.hasOwn(requests, data?.type)) requests[data.type](data);
    });
    addEventListener("themechange", () => this.#send({ type: "theme" }));
    this.#load(isStoredPage, 4000);
  }

  /** A frame reports no failure, so it is loaded again, with ever more patience, until it answers. */
  #load(isStoredFrame, patienceMs) {
    this.isReady = false;
    this.#isStoredFrame = isStoredFrame;
    // A new element is used, because WebKit keeps an element's first sandbox, and a second `src` would add to the history.
    const frame = this.#frame.cloneNode();
    // A service worker is not asked for a frame with this attribute. The frame's header sandboxes it all the same.
    if (isStoredFrame) frame.removeAttribute("sandbox");
    else frame.setAttribute("sandbox", "allow-scripts");
    frame.src = isStoredFrame ? frame.dataset.storedSrc : frame.dataset.src;
    this.#frame.replaceWith(frame);
    this.#frame = frame;
    clearTimeout(this.#loadTimer);
    this.#loadTimer = setTimeout(() => this.isReady || this.#load(canOpenOffline(), Math.min(2 * patienceMs, 30000)), patienceMs);
  }

  /** `side` is "question" or "answer". An answer continues in its question's document. */
  show(card, side, { interactive = true, takesFocus = true, keepsTyped = false } = {}) {
    if (this.isReady) this.#send({ type: "reset-sound" }); // At once, while the click or key press that led here still counts.
    const { ord, autoplay, [side]: ownHtml, css: ownCss } = card;
    this.#inTurn(async () => {
      const stored = await this.#loadStored(card);
      // The stored frame cannot fetch files, so it is left as soon as that is needed and possible.
      if (this.#isStoredFrame && side === "question" && !this.isOffline && !stored.hasAllFiles) this.#load(false, 4000);
      const isOffline = this.isOffline || this.#isStoredFrame;
      // A script or style sheet may find other files by its own URL, so it keeps that URL where it can.
      const files = new Map([...stored.files].filter(([, blob]) => isOffline || !/javascript|css/.test(blob.type)));
      const [html, css] = [ownHtml ?? stored[side] ?? MISSING, ownCss ?? stored.css ?? ""];
      const options = { takesFocus: interactive && takesFocus, keepsTyped, autoplay: autoplay && interactive };
      const message = { type: "show", html, side, ord, css, files, isOffline, libraries: librariesFor(html), ...options };
      this.#sides = side === "question" ? [message] : [...this.#sides, message];
      if (this.isReady) await this.#send(message);
    });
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
    this.#inTurn(() => this.#send({ type: "key", key }));
  }

  preload(cards) {
    const html = cards.map((card) => card.question + card.answer);
    librariesFor(html.join("")).forEach(librarySource);
    this.#preloaded = { type: "preload", html };
    if (this.isReady) this.#send(this.#preloaded);
  }

  /** "replay", "pause", "stop", "back" or "forward". */
  player(action, options = {}) {
    this.#inTurn(() => this.#send({ type: "player", action, ...options }));
  }

  #inTurn(step) {
    this.#turn = this.#turn.then(step).catch(console.error);
  }

  async #send(message) {
    for (const name of message.libraries?.filter((each) => !this.#libraries.has(each)) ?? []) {
      const source = await librarySource(name);
      if (source) this.#libraries.add(name), this.#frame.contentWindow.postMessage({ type: "library", name, source }, "*");
    }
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
