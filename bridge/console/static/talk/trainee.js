// Push-to-talk on the live page. What was heard goes out as a typed instruction does.

import { askedExercise } from "../address.js";
import { byId } from "../dom.js";
import { on, send, transmit } from "../trainee.js";
import { leaveFrequency, pilotSpeaking, takeFrequency } from "../voice.js";
import { t } from "../words.js";
import { SHORTCUT_MS, TransmitKey } from "./key.js";
import { ask, stopped, watch } from "./link.js";

const key = new TransmitKey(byId("talk"), byId("talk-level"));
let clear = true;
let steppingOn; // a timer

function show(text, fault = false) {
  Object.assign(byId("talk-state"), { textContent: text, className: fault ? "fault" : "" });
}

async function hear(sound) {
  show(t("talk_hearing"));
  const where = { exercise: askedExercise, frequency: byId("frequency").value || null };
  const { instruction } = await ask("hear", { ...sound, ...where });
  if (!instruction) return show(t("talk_nothing"), true);
  const { text, frequency, ...recognised } = instruction;
  show(t("talk_heard", text));
  transmit(text, { frequency, recognised });
}

function take() {
  takeFrequency();
  show(clear ? "" : t("talk_stepped_on"), !clear);
}

key.onfault = (text) => show(text, true);
key.onpress = (maybeShortcut) => {
  clear = !pilotSpeaking();
  if (maybeShortcut && !clear) steppingOn = setTimeout(take, SHORTCUT_MS);
  else take();
};
key.onrelease = (sound) => {
  clearTimeout(steppingOn);
  // Whoever talks expects to be answered aloud, unless they have said otherwise.
  if (sound && localStorage.getItem("voice") === null) byId("voice").checked = true;
  leaveFrequency();
  if (!sound) return;
  if (clear) hear(sound).catch(({ code, message }) => show(code === "no_voice" ? t("talk_lost") : message, true));
  else show(t("talk_stepped_on"), true);
};
watch((voice) => {
  byId("talk-kept").hidden = !voice?.keeps_audio;
  byId("talk-check").hidden = !voice;
  if (byId("talk-state").textContent === t("talk_lost")) return; // it stands until the next press
  show(voice ? t("talk_hint") : stopped ? t("talk_stopped") : "", stopped);
});

const pace = byId("speech-pace"); // on the instructor's page
if (pace) {
  pace.onchange = () => send({ topic: "control", settings: { speech_pace: Number(pace.value) } });
  on("instructor", ({ event, settings }) => event === "settings" && (pace.value = settings.speech_pace));
}
