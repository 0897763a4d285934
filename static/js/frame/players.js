// Plays sounds, videos and speech, one after another.
import { controlMedia, startMedia } from "sound-player";

let playing = null; // The sound's button or the video, if one is playing.
let turn = 0; // Rises to call off whatever is still queued.

export function control(action) {
  if (playing?.matches("video")) controlMedia(playing, action);
  else if (playing || action === "stop") parent.postMessage({ type: "control-sound", action }, "*");
  if (action === "stop") {
    turn += 1;
    playing = null;
    if (window.speechSynthesis?.speaking) speechSynthesis.cancel();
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
  playing = player;
  return new Promise((resolve) => {
    const report = (status) => {
      // Before the first click or key a browser refuses autoplay, and the button says so.
      player.classList.toggle("refused", status === "refused");
      if (status === "playing") return (player.dataset.played = "");
      if (status === "unplayable") {
        player.classList.add("unplayable");
        player.title = "This file is missing, or this browser cannot play it.";
      }
      resolve();
    };
    if (player.matches("video")) {
      player.currentTime = 0;
      startMedia(player, report);
    } else {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = ({ data }) => report(data);
      parent.postMessage({ type: "play-sound", name: player.dataset.sound }, "*", [port2]);
    }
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
