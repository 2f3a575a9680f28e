// The instructor's panel beside the live page: settings, speaking for aircraft, and the notes a trainee is never sent.

import { button, byId, element, press, setOptions } from "./dom.js";
import { toast } from "./frame.js";
import { emergenciesAfter, openNotes, orderedAfter } from "./notes.js";
import { listCompetences, takeNotes } from "./noting.js";
import { takeOrders } from "./orders.js";
import { scope } from "./page.js";
import { on, send } from "./trainee.js";
import { callsignsOf, noteLine } from "./transcript.js";
import { named, t } from "./words.js";

const MOST_NOTES = 200;

const control = (fields) => send({ topic: "control", ...fields });
let notes = []; // the newest first
let paused = false;
let time = null;
let ordered = null; // the error for the next readback
let emergencies = {}; // going on: the kinds, by callsign

const keyOf = (note) => JSON.stringify([note.event, note.time, note.seq, note.message]);

/** Mark on the scope who flies an error that is still open, and who is heading for a conflict. */
function markAircraft() {
  const marked = openNotes(notes, time).flatMap(callsignsOf);
  if (String(marked) !== String(scope.options.marked)) scope.configure({ marked });
}

function showNotes(newestFirst) {
  notes = [...new Map(newestFirst.map((note) => [keyOf(note), note])).values()].slice(0, MOST_NOTES);
  byId("notes").replaceChildren(...notes.map((note) => element("li", noteLine(note))));
  markAircraft();
}

function showOrdered(error) {
  press("next-error", (ordered = error));
  byId("cancel-error").disabled = !error;
}

function showEmergencies(byCallsign) {
  const going = Object.entries(byCallsign).filter(([, kinds]) => kinds.length);
  emergencies = Object.fromEntries(going);
  byId("emergencies").replaceChildren(
    ...going.map(([callsign, kinds]) =>
      element(
        "div.row",
        element("span", `${callsign} ${kinds.map((kind) => named("emergency", kind)).join(" · ")}`),
        button("", () => control({ end_emergency: callsign }), t("end_emergency")),
      ),
    ),
  );
}

function startAfresh() {
  showNotes([]);
  showOrdered(null);
  showEmergencies({});
}

function showSettings(settings) {
  byId("error-rate").value = 100 * settings.error_rate;
  byId("error-share").value = `${Math.round(100 * settings.error_rate)}%`;
  for (const box of byId("behaviour").querySelectorAll("input")) {
    box.checked = box.name === "query_conflicts" ? settings.conflicts === "query" : settings[box.name];
  }
}

/** When the chosen aircraft leaves, none is chosen. */
function showSpeakers({ aircraft }) {
  setOptions(byId("speaker"), ["", ...aircraft.map(({ callsign }) => callsign).sort()], (name) => name || "—");
}

function speakFor(what, fields) {
  const callsign = byId("speaker").value;
  if (!callsign) toast(t("choose_aircraft"));
  return callsign && control({ [what]: { callsign, ...fields } });
}

on("open", startAfresh);
on("reset", startAfresh);
on("link", ({ ready }) => {
  byId("controls").disabled = !ready;
  if (ready) listCompetences();
});
on("recalled", (recalled) => {
  if (!byId("speaker").length) showSpeakers(recalled.picture);
  byId("trainee-name").value ||= recalled.trainee;
  time ??= recalled.picture.time;
  showNotes([...notes, ...recalled.notes.toReversed()]);
});
on("instructor", (note) => {
  showOrdered(orderedAfter(ordered, note));
  if (note.event === "settings") {
    showSettings(note.settings);
    showEmergencies(note.emergencies ?? {});
    return;
  }
  if (note.event === "trainee") {
    byId("trainee-name").value = note.name;
    return;
  }
  if (["emergency", "emergency_ended"].includes(note.event)) showEmergencies(emergenciesAfter(emergencies, note));
  showNotes([note, ...notes]);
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
  const gone = Object.keys(emergencies).filter((name) => !picture.aircraft.some(({ callsign }) => callsign === name));
  if (gone.length) showEmergencies({ ...emergencies, ...Object.fromEntries(gone.map((name) => [name, []])) });
});
on("selected", ({ callsign }) => callsign && (byId("speaker").value = callsign));

byId("pause").onclick = () => control({ simulator: { paused: !paused } });
takeOrders(control);
byId("error-rate").oninput = ({ target }) => (byId("error-share").value = `${target.value}%`);
byId("error-rate").onchange = ({ target }) => control({ settings: { error_rate: target.value / 100 } });
byId("behaviour").onchange = ({ target: { name, checked } }) =>
  control({
    settings: name === "query_conflicts" ? { conflicts: checked ? "query" : "tell" } : { [name]: checked },
  });
byId("speaker").onchange = ({ target }) => scope.configure({ selected: target.value });
byId("speak").onsubmit = (event) => {
  event.preventDefault();
  if (speakFor("say", { text: byId("pilot-words").value })) event.target.reset();
};
byId("happen").onsubmit = (event) => {
  event.preventDefault();
  const [what, kind] = byId("event").value.split(" ");
  if (speakFor(what, { kind })) event.target.reset();
};
byId("trainee-name").onchange = ({ target }) => control({ trainee: target.value.trim() });
takeNotes((note) => control({ note: { ...note, callsign: scope.options.selected || null } }));
