// Plays the sounds of all cards through one audio element, which lives in the outer card frame.
//
// WebKit lets an element play only after it was used during a click or key press. A new element for each sound
// would be refused, and so would one inside a card's document, which is replaced after a card with a script.

const SKIP_S = 5;

/** @typedef {"playing" | "ended" | "refused" | "unplayable"} SoundStatus */

/**
 * Applies a command of the study page to a sound or video.
 * @param {HTMLMediaElement} media
 * @param {string} action "stop", "pause" (which also resumes), "back" or "forward".
 */
export function controlMedia(media, action) {
  if (action === "stop" || (action === "pause" && !media.paused)) media.pause();
  else if (action === "pause") media.play().catch(() => {}); // The sound was stopped again before it began.
  else media.currentTime += action === "back" ? -SKIP_S : SKIP_S;
}

/**
 * Starts a sound or video, and reports what becomes of it.
 * @param {HTMLMediaElement} media
 * @param {(status: SoundStatus) => void} report
 */
export function startMedia(media, report) {
  media.onended = () => report("ended");
  media.onerror = () => report("unplayable");
  media.play().then(
    () => report("playing"),
    (/** @type {DOMException} */ error) => {
      if (error.name === "NotAllowedError") report("refused");
      else report(error.name === "NotSupportedError" ? "unplayable" : "ended");
    },
  );
}

export class SoundPlayer {
  #audio;
  #objectUrl = "";

  /** @param {HTMLAudioElement} audio */
  constructor(audio) {
    this.#audio = audio;
  }

  /** Drops the current sound. Called during a click or key press, it also makes WebKit allow all later sounds. */
  reset() {
    this.#audio.removeAttribute("src");
    this.#audio.load();
    URL.revokeObjectURL(this.#objectUrl);
  }

  /**
   * @param {Blob | string} source The preloaded file, or its URL.
   * @param {(status: SoundStatus) => void} report
   */
  play(source, report) {
    this.reset();
    this.#audio.src = typeof source === "string" ? source : (this.#objectUrl = URL.createObjectURL(source));
    startMedia(this.#audio, report);
  }

  /** @param {string} action See `controlMedia`. */
  control(action) {
    if (action === "stop") this.reset();
    else controlMedia(this.#audio, action);
  }
}
