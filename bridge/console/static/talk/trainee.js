// Push-to-talk on the live page. What was heard goes out as a typed instruction does.

import { askedExercise } from "../address.js";
import { byId } from "../dom.js";
import { on, send, transmit } from "../trainee.js";
import { leaveFrequency, takeFrequency } from "../voice.js";
import { t } from "../words.js";
import { TransmitKey } from "./key.js";
import { ask, watch } from "./link.js";

const key = new TransmitKey(byId("talk"), byId("talk-level"));
let clear = true;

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

key.onfault = (text) => show(text, true);
key.onpress = () => {
  clear = takeFrequency();
  show(clear ? "" : t("talk_stepped_on"), !clear);
  // Whoever talks expects to be answered aloud, unless they have said otherwise.
  if (localStorage.getItem("voice") === null) byId("voice").checked = true;
};
key.onrelease = (sound) => {
  leaveFrequency();
  if (sound && clear) hear(sound).catch(({ code, message }) => show(code === "no_voice" ? t("talk_absent") : message, true));
};
watch((voice) => {
  byId("talk-kept").hidden = !voice?.keeps_audio;
  byId("talk-check").hidden = !voice;
  show(voice ? t("talk_hint") : "");
});

const pace = byId("speech-pace"); // on the instructor's page
if (pace) {
  pace.onchange = () => send({ topic: "control", settings: { speech_pace: Number(pace.value) } });
  on("instructor", ({ event, settings }) => event === "settings" && (pace.value = settings.speech_pace));
}
