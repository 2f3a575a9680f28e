// Replay: a recording's run on the scope, with a timeline to scrub and its calls to jump to.

import { byId, clock, element, request, setOptions } from "./dom.js";
import { banner, exerciseName, scope, showChart, showMinima, toast } from "./page.js";
import { savePractice } from "./practice.js";
import { showScene } from "./scenes.js";
import { findSounds, playSound, soundButton } from "./talk/replay.js";
import { asideLine, controllerLine, isFlagged, noteLine, pilotLine } from "./transcript.js";
import { language, t } from "./words.js";

const TICK_MS = 100;
const PAGE = 300; // the log holds three such pages around the current entry, however long the exercise
const MARK_PLACES = 500;

const scrubber = byId("scrubber");
let source = ""; // the query that names the recording, exercise and run
let entries = [];
let current = -1;
let logged = null; // the first entry in the log
let shown = {};
let atS = 0;
let fetching = false;
let player = null;

byId("practise-moment").onclick = async () =>
  toast(await savePractice("moment", `${source}&at=${atS}`, `practice-${Math.round(atS)}s`));

const fail = (error) => banner(error.message, true);

function linesOf(entry) {
  if (entry.topic === "reset") return [asideLine(t("restarted"))];
  if (entry.topic === "instructor") return [noteLine(entry)];
  return [entry.instruction != null && controllerLine(entry.instruction, entry.time), soundButton(entry), pilotLine(entry)];
}

function showLog() {
  const first = Math.max(0, Math.floor(current / PAGE) - 1) * PAGE;
  if (first !== logged) {
    logged = first;
    byId("log").replaceChildren(
      ...entries
        .slice(first, first + 3 * PAGE)
        .map((entry, at) => Object.assign(element("li", ...linesOf(entry)), { onclick: () => jump(first + at) })),
    );
  }
  byId("log").querySelector("[aria-current]")?.removeAttribute("aria-current");
  const row = byId("log").children[current - first];
  row?.setAttribute("aria-current", "true");
  row?.scrollIntoView({ block: "nearest" });
}

/** One request at a time, always for the latest place, so scrubbing never builds a queue. */
async function showFrame() {
  if (fetching) return;
  const wanted = () => `/api/frame?${source}&${new URLSearchParams({ at: atS })}`;
  const asked = wanted();
  fetching = true;
  const frame = await request(asked).catch(fail);
  fetching = false;
  if (frame) {
    const now = { chart: JSON.stringify(frame.chart), scene: frame.scene?.time };
    scope.setPicture({ ...frame.picture, cleared: frame.cleared, trails: frame.trails });
    if (now.chart !== shown.chart) showChart(frame.chart);
    if (frame.minima) showMinima(frame.minima);
    if (now.scene !== shown.scene || !frame.scene) showScene(frame.scene);
    shown = now;
    byId("clock").textContent = clock(frame.picture.time);
    banner(null);
  }
  if (asked !== wanted()) showFrame();
}

function seek(seconds, entry = entries.findLastIndex(({ at }) => at <= seconds)) {
  scrubber.value = atS = seconds;
  byId("elapsed").textContent = `${duration(atS)} / ${duration(scrubber.max)}`;
  if (entry !== current || logged === null) {
    current = entry;
    showLog();
  }
  showFrame();
}

const duration = (seconds) => `${Math.floor(seconds / 3600)}${clock(seconds).slice(2)}`;

function jump(entry) {
  if (!entries[entry]) return;
  scope.configure({ selected: entries[entry].callsign ?? null });
  seek(entries[entry].at, entry);
}

function play(playing) {
  clearInterval(player);
  player = null;
  byId("play").textContent = t(playing ? "pause" : "play");
  if (!playing) return;
  const endS = Number(scrubber.max);
  if (atS >= endS) seek(0);
  let before = performance.now();
  player = setInterval(() => {
    const now = performance.now();
    const passed = current;
    seek(Math.min(endS, atS + ((now - before) / 1000) * byId("pace").value));
    entries.slice(passed + 1, current + 1).forEach(playSound);
    before = now;
    if (atS >= endS) play(false);
  }, TICK_MS);
}

function showMarks(endS) {
  const marks = new Map();
  entries.forEach((entry, at) => {
    const place = Math.round((entry.at / (endS || 1)) * MARK_PLACES);
    const kind = entry.topic === "instructor" ? "note" : isFlagged(entry) ? "flagged" : "call";
    if (marks.has(`${kind} ${place}`)) return;
    const mark = Object.assign(element(`i.${kind}`), {
      title: entry.text || entry.message || "",
      onclick: () => jump(at),
    });
    mark.style.left = `${(100 * place) / MARK_PLACES}%`;
    marks.set(`${kind} ${place}`, mark);
  });
  byId("marks").replaceChildren(...marks.values());
}

const chosen = (...names) => String(new URLSearchParams(names.map((name) => [name, byId(name).value])));

async function openRun() {
  const query = chosen("recording", "exercise", "run");
  const timeline = await request(`/api/timeline?${query}`);
  await findSounds(byId("recording").value);
  [source, entries, logged, shown] = [query, timeline.entries, null, {}];
  const place = new URLSearchParams(location.search);
  history.replaceState(null, "", `?${query}`);
  Object.assign(byId("debrief"), { href: `/debrief?${query}&language=${language}`, hidden: false });
  byId("transport").disabled = false;
  scrubber.max = timeline.end_s;
  showMarks(timeline.end_s);
  scope.configure({ selected: place.get("callsign") });
  seek(Math.min(Number(place.get("at")) || 0, timeline.end_s));
}

/** Fill a menu, preferring the choice that the address names. */
function offer(name, values, textOf) {
  setOptions(byId(name), values, textOf);
  const wanted = new URLSearchParams(location.search).get(name);
  if (values.includes(wanted)) byId(name).value = wanted;
}

async function openExercise() {
  const runs = await request(`/api/runs?${chosen("recording", "exercise")}`);
  const began = (run) => new Date(1000 * run.began_wall).toLocaleString(language);
  const titles = new Map(runs.map((run) => [String(run.number), `${run.number} · ${began(run)} ${run.chart}`]));
  offer("run", [...titles.keys()].reverse(), (number) => titles.get(number));
  byId("run").hidden = runs.length < 2;
  if (runs.length) await openRun();
  else banner(t("empty_recording"));
}

async function openRecording() {
  const names = await request(`/api/exercises?${chosen("recording")}`);
  offer("exercise", names, exerciseName);
  byId("exercise").hidden = names.length < 2;
  if (names.length) await openExercise();
  else banner(t("empty_recording"));
}

/** Nothing of the exercise before stays on show, in case the next one cannot be opened. */
function change(open) {
  play(false);
  [entries, current, logged] = [[], -1, null];
  byId("transport").disabled = byId("debrief").hidden = true;
  scope.setPicture({ time: 0, aircraft: [] });
  showScene(null);
  showMarks(0);
  showLog();
  open().catch(fail);
}

byId("recording").onchange = () => change(openRecording);
byId("exercise").onchange = () => change(openExercise);
byId("run").onchange = () => change(openRun);
byId("play").onclick = () => play(!player);
byId("next").onclick = () => jump(current + 1);
byId("previous").onclick = () => jump(entries[current]?.at < atS ? current : current - 1);
scrubber.oninput = () => seek(Number(scrubber.value));
addEventListener("keydown", (event) => {
  const id = { " ": "play", ArrowLeft: "previous", ArrowRight: "next" }[event.key];
  const taken = event.target.matches("select, dialog *") || (id === "play" && event.target.matches("button"));
  if (!id || taken || event.altKey || event.metaKey) return;
  event.preventDefault();
  byId(id).click();
});

change(async () => {
  const names = await request("/api/recordings");
  offer("recording", names);
  byId("recording").hidden = !names.length;
  if (names.length) await openRecording();
  else banner(t("no_recordings"));
});
