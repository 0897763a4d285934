// Plays sounds, videos and speech, one after another.
const SKIP_S = 5;
let playing = null; // The audio or video element, if one is playing.
let turn = 0; // Rises to call off whatever is still queued.

export function control(action) {
  if (action === "stop") {
    turn += 1;
    playing?.pause();
    playing = null;
    if (window.speechSynthesis?.speaking) speechSynthesis.cancel();
  } else if (playing && action === "pause") {
    playing.paused ? playing.play() : playing.pause();
  } else if (playing) {
    playing.currentTime += action === "back" ? -SKIP_S : SKIP_S;
  }
}

/** What the side itself holds; with `withQuestion`, also what came to it through FrontSide. */
export function playSide(root, { withQuestion = false } = {}) {
  return playAll(root.querySelectorAll(withQuestion ? "[data-sound], [data-speak]" : "[data-autoplay]"));
}

export const playOne = (button) => playAll([button]);

async function playAll(players) {
  control("stop");
  const mine = turn;
  for (const player of players) {
    if (mine !== turn) return;
    await ("speak" in player.dataset ? speak(player.dataset) : play(player));
  }
}

function play(player) {
  const media = (playing = player.matches("video") ? player : new Audio(player.dataset.url));
  media.currentTime = 0;
  return new Promise((resolve) => {
    media.onended = resolve;
    media.play().then(
      () => (player.dataset.played = ""),
      (error) => {
        // Before the first click or key a browser refuses autoplay, and the button remains.
        if (error.name === "NotSupportedError") {
          player.classList.add("unplayable");
          player.title = "This file is missing, or this browser cannot play it.";
        }
        resolve();
      },
    );
  });
}

function speak({ speak: text, lang = "", voices = "", speed = 1 }) {
  if (!window.speechSynthesis) return;
  const utterance = Object.assign(new SpeechSynthesisUtterance(text), { lang: lang.replace("_", "-") });
  utterance.rate = Number(speed) || 1;
  // Anki names voices such as "Apple_Kyoko", where a browser says "Kyoko".
  const wanted = voices.split(",").map((name) => name.replace(/^(Apple|Microsoft)_/, "").replaceAll("_", " "));
  const available = speechSynthesis.getVoices();
  utterance.voice = wanted.map((name) => name && available.find((voice) => voice.name.includes(name))).find(Boolean) ?? null;
  return new Promise((resolve) => {
    utterance.onend = utterance.onerror = resolve;
    speechSynthesis.speak(utterance);
  });
}
