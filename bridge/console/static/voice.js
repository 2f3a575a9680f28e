// Speaking replies. Only voices on this computer are used: the others would send the words to their maker's servers.

const HAN = /\p{Script=Han}/u;

window.speechSynthesis?.getVoices(); // browsers load the list on first being asked

/** Say a reply in a voice that is the aircraft's own. False if the browser has none for its language. */
export function speak({ spoken, callsign }) {
  const wanted = HAN.test(spoken) ? /^(zh[-_](CN|TW|Hans)|zh$|cmn)/i : /^en/i;
  const voices = (window.speechSynthesis?.getVoices() ?? []).filter(
    (voice) => voice.localService && wanted.test(voice.lang),
  );
  if (!voices.length) return false;
  const person = [...callsign].reduce((hash, letter) => (hash * 31 + letter.codePointAt(0)) % 9973, 0);
  const voice = voices[person % voices.length];
  const manner = { voice, lang: voice.lang, rate: 1.1 + (person % 3) * 0.08, pitch: 0.85 + (person % 5) * 0.07 };
  speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(spoken), manner));
  return true;
}
