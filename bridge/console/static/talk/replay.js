// The controller's speech in a replay, where the recording has kept it.

import { button, request } from "../dom.js";
import { t } from "../words.js";

const player = new Audio();
let recording = "";
let kept = new Set();

export async function findSounds(name) {
  kept = new Set(await request(`/api/sounds?${new URLSearchParams({ recording: (recording = name) })}`));
}

export function playSound(entry) {
  if (!kept.has(entry?.id)) return;
  player.src = `/api/sound?${new URLSearchParams({ recording, id: entry.id })}`;
  player.play().catch(() => {}); // as when the next one cuts it short
}

export function soundButton(entry) {
  return kept.has(entry.id) && button(".sound", () => playSound(entry), `▶ ${t("talk_listen")}`);
}
