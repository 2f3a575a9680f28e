// The instructor's panel beside the live page: settings, speaking for aircraft, and the notes a trainee is never sent.

import { byId, element, setOptions } from "./dom.js";
import { scope } from "./page.js";
import { on, send } from "./trainee.js";
import { callsignsOf, noteLine } from "./transcript.js";
import { t } from "./words.js";

const MOST_NOTES = 200;

const control = (fields) => send({ topic: "control", ...fields });
let notes = []; // the newest first
let paused = false;
let time = null;

const keyOf = (note) => JSON.stringify([note.event, note.time, note.seq, note.message]);

/** Mark on the scope who flies an error that is not yet caught, and who is heading for a conflict. */
function markAircraft() {
  const caught = new Set(notes.filter(({ event }) => event === "error_corrected").map((note) => note.error_id));
  const open = (note) =>
    (note.event === "error_injected" && !caught.has(note.error_id)) ||
    (note.event === "conflict" && time <= note.time + note.in_s);
  const marked = notes.filter(open).flatMap(callsignsOf);
  if (String(marked) !== String(scope.options.marked)) scope.configure({ marked });
}

function showNotes(newestFirst) {
  notes = [...new Map(newestFirst.map((note) => [keyOf(note), note])).values()].slice(0, MOST_NOTES);
  byId("notes").replaceChildren(...notes.map((note) => element("li", noteLine(note))));
  markAircraft();
}

function press(group, value) {
  for (const button of byId(group).children) button.ariaPressed = String(button.value === String(value));
}

function showSettings(settings) {
  byId("error-rate").value = 100 * settings.error_rate;
  byId("error-share").value = `${Math.round(100 * settings.error_rate)}%`;
  for (const box of byId("behaviour").querySelectorAll("input")) {
    box.checked = box.name === "query_conflicts" ? settings.conflicts === "query" : settings[box.name];
  }
}

function showSpeakers({ aircraft }) {
  setOptions(byId("speaker"), aircraft.map(({ callsign }) => callsign).sort());
}

on("open", () => showNotes([]));
on("reset", () => showNotes([]));
on("link", ({ ready }) => (byId("controls").disabled = !ready));
on("recalled", (recalled) => {
  if (!byId("speaker").length) showSpeakers(recalled.picture);
  time ??= recalled.picture.time;
  showNotes([...notes, ...recalled.notes.toReversed()]);
});
on("instructor", (note) => {
  if (note.event === "error_injected") press("next-error", null);
  if (note.event === "settings") showSettings(note.settings);
  else showNotes([note, ...notes]);
});
on("status", ({ simulator }) => {
  if (!simulator) return;
  paused = simulator.paused;
  byId("pause").textContent = t(paused ? "resume" : "pause");
  press("pace", simulator.pace);
});
on("traffic", (picture) => {
  time = picture.time;
  showSpeakers(picture);
  markAircraft();
});
on("selected", ({ callsign }) => callsign && (byId("speaker").value = callsign));

byId("pause").onclick = () => control({ simulator: { paused: !paused } });
for (const button of byId("pace").children)
  button.onclick = () => control({ simulator: { pace: Number(button.value) } });
for (const button of byId("next-error").children) {
  button.onclick = () => control({ next_error: button.value }) && press("next-error", button.value);
}
byId("error-rate").oninput = ({ target }) => (byId("error-share").value = `${target.value}%`);
byId("error-rate").onchange = ({ target }) => control({ settings: { error_rate: target.value / 100 } });
byId("behaviour").onchange = ({ target: { name, checked } }) =>
  control({
    settings: name === "query_conflicts" ? { conflicts: checked ? "query" : "tell" } : { [name]: checked },
  });
byId("speaker").onchange = ({ target }) => scope.configure({ selected: target.value });
byId("speak").onsubmit = (event) => {
  event.preventDefault();
  if (control({ say: { callsign: byId("speaker").value, text: byId("pilot-words").value } })) event.target.reset();
};
byId("happen").onsubmit = (event) => {
  event.preventDefault();
  const [what, kind] = byId("event").value.split(" ");
  if (control({ [what]: { callsign: byId("speaker").value, kind } })) event.target.reset();
};
