// The live page: the scope, the radio and the input line, kept in step with the daemon. The instructor's adds to it.

import { DEFAULT_EXERCISE, askedExercise } from "./address.js";
import { Connection } from "./connection.js";
import { byId, clock, setOptions } from "./dom.js";
import { explain } from "./errors.js";
import { toast } from "./frame.js";
import { InputLine } from "./input.js";
import { banner, exerciseName, scope, showChart, showMinima } from "./page.js";
import { Radio } from "./radio.js";
import { isNamed } from "./scope/map.js";
import { showScene } from "./scenes.js";
import { language, t } from "./words.js";

const FROZEN_MS = 15000; // longer than the slowest radar takes to turn
const NO_PICTURE = { time: null, aircraft: [] };

const handlers = new Map();
const exercise = askedExercise ?? DEFAULT_EXERCISE;
const radio = new Radio((frequency) => scope.configure({ frequency }));
const state = { link: null, picture: NO_PICTURE, scene: null, chart: null, cleared: {}, names: {}, simulator: {} };
let instructions = 0;
let frozenTimer;
let pictureTimer;

/** Call `handler` with each message of a topic. `open` and `closed` are the connection's own. */
export function on(topic, handler) {
  handlers.set(topic, [...(handlers.get(topic) ?? []), handler]);
}

function deliver(message) {
  for (const handler of handlers.get(message.topic) ?? []) handler(message);
}

const connection = new Connection(document.body.dataset.page, exercise, deliver);

export function send(message) {
  const sent = connection.send(message);
  if (!sent) toast(t("not_sent"));
  return sent;
}

function showState() {
  const { link, picture, simulator } = state;
  if (!link) return;
  if (!link.ready) banner(link.fault ?? t("link_no_daemon"), true);
  else if (simulator.paused) banner(t("paused"), false, true);
  else if (state.frozen) banner(t("traffic_stopped"), true, true);
  else banner(picture.time == null ? t("no_traffic") : null);
  byId("link").className = link.ready ? (link.recording && !link.warnings.length ? "up" : "impaired") : "down";
  byId("link").textContent = t(link.ready ? (link.recording ? "link_up" : "link_unrecorded") : "link_down");
  byId("link").title = link.warnings?.join("\n") ?? "";
  byId("clock").textContent = clock(picture.time) + ((simulator.pace ?? 1) === 1 ? "" : ` ${simulator.pace}×`);
  document.body.classList.toggle("stale", !link.ready);
}

function showPicture(trails) {
  const { picture, cleared, chart } = state;
  scope.setPicture({ ...picture, cleared, trails });
  radio.offer(
    [...picture.aircraft, ...(chart?.stations ?? [])].map(
      ({ callsign, frequency }) => cleared[callsign]?.frequency ?? frequency,
    ),
    chart?.frequency,
  );
  input.callable = picture.aircraft.map(({ callsign }) => {
    const names = state.names[callsign] ?? {};
    return {
      callsign,
      written: names[chart?.language ?? language] ?? callsign,
      names: [callsign, ...Object.values(names)],
    };
  });
  showState();
}

/** A picture that has stopped must not pass for a live one. */
function watchTraffic() {
  state.frozen = false;
  clearTimeout(frozenTimer);
  frozenTimer = setTimeout(() => {
    state.frozen = state.picture !== NO_PICTURE;
    showState();
  }, FROZEN_MS);
}

/** Send an instruction and log it. False if it did not go out. */
export function transmit(text, more = {}) {
  const instruction = { topic: "instruction", id: ++instructions, text, frequency: radio.frequency, ...more };
  if (!send(instruction)) return false;
  radio.sent(instruction, state.picture.time);
  return true;
}

const input = new InputLine(transmit, send);

function startAfresh() {
  Object.assign(state, { picture: NO_PICTURE, scene: null, cleared: {} });
  showScene(null);
  watchTraffic();
  showPicture();
}

function chooseExercise(name) {
  location.replace(`?${new URLSearchParams({ exercise: name })}`);
}

on("open", () => {
  radio.clear();
  startAfresh();
});
on("reset", () => {
  radio.restarted();
  startAfresh();
});
on("link", (link) => {
  state.link = link;
  showState();
  if (!link.ready) return;
  if (!askedExercise && link.exercises.length && !link.exercises.includes(exercise)) chooseExercise(link.exercises[0]);
  const names = [...new Set([exercise, ...link.exercises])].sort();
  setOptions(byId("exercise"), names, exerciseName);
  Object.assign(byId("exercise"), { value: exercise, hidden: names.length === 1 && exercise === DEFAULT_EXERCISE });
});
on("names", ({ names }) => Object.assign(state.names, names));
on("traffic", (picture) => {
  const here = new Set(picture.aircraft.map(({ callsign }) => callsign));
  for (const { callsign } of state.picture.aircraft.filter((before) => !here.has(before.callsign))) {
    delete state.cleared[callsign];
    delete state.names[callsign];
  }
  state.picture = picture;
  watchTraffic();
  // A slow computer skips pictures, so that it never shows old ones.
  pictureTimer ??= setTimeout(() => {
    pictureTimer = null;
    showPicture();
  });
});
on("status", ({ whole, chart, cleared, simulator, minima }) => {
  if (chart !== undefined && JSON.stringify(chart) !== JSON.stringify(state.chart)) {
    showChart((state.chart = chart));
    input.fixes = Object.keys(chart?.fixes ?? {})
      .filter(isNamed)
      .sort();
  }
  if (minima) showMinima(minima);
  state.cleared = { ...(whole ? {} : state.cleared), ...cleared };
  if (state.simulator.paused && simulator?.paused === false) watchTraffic();
  state.simulator = simulator ?? state.simulator;
  showPicture();
});
on("scene", (scene) => showScene((state.scene = scene)));
on("recalled", ({ picture, names, trails, scene }) => {
  state.names = { ...names, ...state.names };
  if (state.picture === NO_PICTURE && picture.aircraft.length) state.picture = picture;
  if (!state.scene) showScene((state.scene = scene));
  showPicture(trails);
});
on("radio", (message) => radio.hear(message, state.simulator.pace ?? 1));
on("error", ({ id, message }) => (id != null && radio.failed(id, explain(message))) || toast(explain(message)));
on("readdress", (answer) => input.readdressed(answer));
on("closed", () => input.disconnected());
on("closed", () => radio.failed(null, t("outcome_unknown")));

scope.onclick = (callsign) => {
  scope.configure({ selected: callsign });
  input.address(callsign);
  deliver({ topic: "selected", callsign });
};
byId("exercise").onchange = ({ target }) => chooseExercise(target.value);
for (const link of document.querySelectorAll("nav a")) link.search = location.search;
