import assert from "node:assert/strict";
import { resolveObjectURL } from "node:buffer";
import { test } from "node:test";
import { setImmediate as settled } from "node:timers/promises";

import { SoundPlayer } from "../../static/js/frame/sound-player.js";

/** Stands in for an audio element. With `failure`, playing is rejected with an error of that name. */
function fakeAudio(failure) {
  return {
    src: "",
    paused: true,
    currentTime: 0,
    loads: 0,
    async play() {
      if (failure) throw new DOMException("", failure);
      this.paused = false;
    },
    pause() {
      this.paused = true;
    },
    load() {
      this.loads += 1;
      this.paused = true;
    },
    removeAttribute(name) {
      this[name] = "";
    },
  };
}

async function playing(audio, source = "/media/a.mp3") {
  const player = new SoundPlayer(audio);
  const reports = [];
  player.play(source, (status) => reports.push(status));
  await settled();
  return { player, reports };
}

test("a sound reports that it plays, and then that it has ended", async () => {
  const audio = fakeAudio();
  const { reports } = await playing(audio);
  audio.onended();
  assert.deepEqual([audio.src, reports], ["/media/a.mp3", ["playing", "ended"]]);
});

for (const [failure, status] of [
  ["NotAllowedError", "refused"],
  ["NotSupportedError", "unplayable"],
  ["AbortError", "ended"],
]) {
  test(`${failure} is reported as "${status}"`, async () => {
    assert.deepEqual((await playing(fakeAudio(failure))).reports, [status]);
  });
}

test("a file that breaks off is reported, so that the next sound can begin", async () => {
  const audio = fakeAudio();
  const { reports } = await playing(audio);
  audio.onerror();
  assert.deepEqual(reports, ["playing", "unplayable"]);
});

test("pause pauses and resumes, and back and forward move by five seconds", async () => {
  const audio = fakeAudio();
  const { player } = await playing(audio);
  const states = ["pause", "forward", "forward", "back", "pause"].map((action) => {
    player.control(action);
    return `${audio.paused ? "paused" : "playing"} at ${audio.currentTime}`;
  });
  assert.deepEqual(states, ["paused at 0", "paused at 5", "paused at 10", "paused at 5", "playing at 5"]);
});

test("a reset loads the element even before any sound, which is what WebKit takes for permission", () => {
  const audio = fakeAudio();
  new SoundPlayer(audio).reset();
  assert.equal(audio.loads, 1);
});

test("stopping frees a preloaded file", async () => {
  const audio = fakeAudio();
  const { player } = await playing(audio, new Blob(["sound"]));
  const url = audio.src;
  assert.equal(await resolveObjectURL(url).text(), "sound");

  player.control("stop");

  assert.deepEqual([audio.src, audio.paused, resolveObjectURL(url)], ["", true, undefined]);
});
