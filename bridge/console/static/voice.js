// The frequency as it sounds: one speaker at a time. Pilots have the voice process's voices, or else the browser's.

import { askedExercise } from "./address.js";
import { about } from "./talk/link.js";
import { play, squeal } from "./talk/loudspeaker.js";

const HAN = /\p{Script=Han}/u;
const MOST_WAITING = 4; // at a fast pace, older replies are only shown

const queue = [];
let turn = null; // of the pilot who is speaking, or about to: `stop` ends it, and it is `aloud` from its first sound
let keyed = null; // while the trainee transmits: a promise with its `resolve`

window.speechSynthesis?.getVoices(); // browsers load the list on first being asked

/** Only voices on this computer are used: the others would send the words to their maker's servers. */
function browserVoices(spoken) {
  const wanted = HAN.test(spoken) ? /^(zh[-_](CN|TW|Hans)|zh$|cmn)/i : /^en/i;
  return (window.speechSynthesis?.getVoices() ?? []).filter((voice) => voice.localService && wanted.test(voice.lang));
}

function playInBrowser({ spoken, callsign }, signal, onstart) {
  const voices = browserVoices(spoken);
  const person = [...callsign].reduce((hash, letter) => (hash * 31 + letter.codePointAt(0)) % 9973, 0);
  const voice = voices[person % voices.length];
  const manner = { voice, lang: voice.lang, rate: 1.1 + (person % 3) * 0.08, pitch: 0.85 + (person % 5) * 0.07 };
  return new Promise((end) => {
    signal.addEventListener("abort", () => end(speechSynthesis.cancel()));
    const events = { onstart, onend: end, onerror: end };
    speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(spoken), manner, events));
  });
}

const served = (spoken) => about?.speaks.includes(HAN.test(spoken) ? "zh" : "en");

async function next() {
  if (turn || keyed || !queue.length) return;
  const own = (turn = { message: queue.shift(), stop: new AbortController(), aloud: false });
  const start = () => document.body.classList.toggle("receiving", (own.aloud = true));
  try {
    await (served(own.message.spoken) ? play : playInBrowser)(own.message, own.stop.signal, start);
  } catch (error) {
    console.warn(`a reply was not spoken: ${error.message}`); // it is in the log
  }
  document.body.classList.remove("receiving");
  turn = null;
  next();
}

/** Say a reply in its turn, in a voice that is the aircraft's own. False if there is none for its language. */
export function speak({ spoken, callsign }) {
  if (!served(spoken) && !browserVoices(spoken).length) return false;
  queue.push({ spoken, callsign, exercise: askedExercise });
  if (queue.length > MOST_WAITING) queue.shift();
  next();
  return true;
}

export function hush() {
  queue.length = 0;
  turn?.stop.abort();
}

/** Resolves once the trainee is not transmitting. */
export const frequencyFree = () => keyed?.promise;

export const pilotSpeaking = () => Boolean(turn?.aloud);

/** The trainee's key is down, which steps on a pilot who is speaking. One who has not yet begun waits. */
export function takeFrequency() {
  keyed ??= Promise.withResolvers();
  if (turn?.aloud) squeal();
  else if (turn && !turn.stop.signal.aborted) queue.unshift(turn.message);
  turn?.stop.abort();
}

export function leaveFrequency() {
  keyed?.resolve();
  keyed = null;
  next();
}
