// The voice check: the user reads prompted instructions, and sees how many were understood.

import { byId, element } from "../dom.js";
import { language, t } from "../words.js";
import { TransmitKey } from "./key.js";
import { ask, watch } from "./link.js";

const key = new TransmitKey(byId("talk"), byId("talk-level"));
let round = null; // its language, its prompts and the verdicts so far

const tell = (text) => (byId("talk-state").textContent = text);
const fail = ({ code, message }) => tell(code === "no_voice" ? t("talk_absent") : message);

function show() {
  const { prompts, verdicts } = round;
  const count = (...kinds) => verdicts.filter((verdict) => kinds.includes(verdict)).length;
  const done = verdicts.length;
  byId("prompt").textContent = prompts[done] ?? t("check_done");
  byId("place").textContent = t("check_place", Math.min(done + 1, prompts.length), prompts.length);
  byId("score").textContent = done ? t("check_score", count("right"), done, count("asked"), count("dropped", "wrong")) : "";
}

async function begin() {
  const spoken = byId("spoken").value;
  round = { spoken, prompts: (await ask("prompts", { language: spoken })).prompts, verdicts: [] };
  byId("results").replaceChildren();
  show();
}

async function check(sound) {
  const [own, number] = [round, round.verdicts.length];
  const { heard, reply, verdict } = await ask("check", { ...sound, language: own.spoken, number });
  if (own !== round || number !== round.verdicts.length) return;
  if (!heard) return tell(t("check_nothing"));
  round.verdicts.push(verdict);
  const lines = [t("talk_heard", heard), reply].map((line) => element("p", element("small", line)));
  byId("results").prepend(element(`li.${verdict}`, element("b", t(`check_${verdict}`)), ` ${round.prompts[number]}`, ...lines));
  show();
}

document.documentElement.lang = language === "zh" ? "zh-Hans" : "en";
document.title = `${t("voice_check")} · pilotseat`;
for (const node of document.querySelectorAll("[data-t]")) node.textContent = t(node.dataset.t);
byId("talk-level").ariaLabel = t("talk_level");
byId("spoken").value = language;
byId("spoken").onchange = byId("again").onclick = () => begin().catch(fail);
key.onfault = tell;
key.onpress = () => tell("");
key.onrelease = (sound) => sound && round?.prompts[round.verdicts.length] && check(sound).catch(fail);
watch((voice) => {
  tell(voice ? "" : t("talk_absent"));
  if (voice && !round) begin().catch(fail);
});
