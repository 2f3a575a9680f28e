// Replay: a recording's run on the scope, with a timeline to scrub and its calls to jump to.

import { byId, clock, element, request, setOptions } from "./dom.js";
import { explain } from "./errors.js";
import { Findings } from "./findings.js";
import { toast } from "./frame.js";
import { listCompetences, takeNotes } from "./noting.js";
import { banner, exerciseName, scope, showChart, showMinima } from "./page.js";
import { savePractice } from "./practice.js";
import { showScene } from "./scenes.js";
import { findSounds, playSound, soundButton } from "./talk/replay.js";
import { asideLine, controllerLine, isFlagged, noteLine, pilotLine } from "./transcript.js";
import { language, t } from "./words.js";

const TICK_MS = 100;
const PAGE = 300; // the log holds three such pages around the current entry, however long the exercise
const MARK_PLACES = 500;
const GROWTH_MS = 2000; // between two looks at a recording that may still be being written
const ADDRESS_MS = 500; // browsers limit how often the address may change

const scrubber = byId("scrubber");
let source = ""; // the query that names the recording, exercise and run
let entries = [];
let current = -1;
let logged = null; // the first entry in the log
let shown = {};
let atS = 0;
let fetching = false;
let player = null;
let addressedAt = 0;
let addressTimer;
let asked = new URLSearchParams(location.search); // until the user chooses something else

byId("practise-moment").onclick = async () =>
  toast(await savePractice("moment", `${source}&at=${atS}`, `practice-${Math.round(atS)}s`));

const fail = (error) => banner(explain(error.message), true);
const findings = new Findings(goTo, annotate, () => showMarks(Number(scrubber.max)));

function linesOf(entry) {
  if (entry.topic === "reset") return [asideLine(t("restarted"))];
  if (entry.topic === "instructor") return [noteLine(entry)];
  return [
    entry.instruction != null && controllerLine(entry.instruction, entry.time, entry.speaker),
    soundButton(entry),
    pilotLine(entry),
  ];
}

function showLog() {
  const first = Math.max(0, Math.floor(current / PAGE) - 1) * PAGE;
  if (first !== logged) {
    logged = first;
    byId("log").replaceChildren(
      ...entries.slice(first, first + 3 * PAGE).map((entry, at) => {
        const row = Object.assign(element("li", ...linesOf(entry)), { onclick: () => jump(first + at) });
        row.dataset.frequency = entry.frequency ?? "";
        return row;
      }),
    );
  }
  byId("log").querySelector("[aria-current]")?.removeAttribute("aria-current");
  const row = byId("log").children[current - first];
  row?.setAttribute("aria-current", "true");
  row?.scrollIntoView({ block: "nearest" });
}

/** One request at a time, always for the latest place, so scrubbing never builds a queue. */
async function showFrame() {
  if (fetching || !source) return;
  const before = () => entries.find(({ n }, at) => at > current && n)?.n ?? Infinity;
  const wanted = () => `/api/frame?${source}&${new URLSearchParams({ at: atS, before: before() })}`;
  const sent = wanted();
  const of = source;
  fetching = true;
  const frame = await request("chart" in shown ? `${sent}&chart_n=${shown.chart}` : sent).catch(fail);
  fetching = false;
  if (frame && source === of) {
    const now = { chart: frame.chart_n, scene: frame.scene?.time };
    scope.setPicture({ ...frame.picture, cleared: frame.cleared, trails: frame.trails });
    if ("chart" in frame) showChart(frame.chart);
    if (frame.minima) showMinima(frame.minima);
    if (now.scene !== shown.scene || !frame.scene) showScene(frame.scene);
    shown = now;
    byId("clock").textContent = clock(frame.picture.time);
    banner(null);
  }
  if (sent !== wanted()) showFrame();
}

function seek(seconds, entry = entries.findLastIndex(({ at }) => at <= seconds)) {
  scrubber.value = atS = seconds;
  showElapsed();
  if (entry !== current || logged === null) {
    current = entry;
    showLog();
  }
  showFrame();
  keepPlace();
}

/** In the address, so that a reload, a change of language or a copied link comes back to it. */
function keepPlace() {
  clearTimeout(addressTimer);
  if (performance.now() - addressedAt > ADDRESS_MS) writeAddress();
  else addressTimer = setTimeout(writeAddress, TICK_MS * 2);
}

function writeAddress() {
  addressedAt = performance.now();
  if (source) history.replaceState(null, "", `?${source}&${new URLSearchParams({ at: atS, line: current })}`);
}

// A click may reload the page while a write is waiting.
addEventListener("click", () => addressTimer && writeAddress(), { capture: true });

const duration = (seconds) => `${Math.floor(seconds / 3600)}${clock(seconds).slice(2)}`;

const showElapsed = () => (byId("elapsed").textContent = `${duration(atS)} / ${duration(scrubber.max)}`);

function jump(entry) {
  if (!entries[entry]) return;
  scope.configure({ selected: entries[entry].callsign ?? null });
  seek(entries[entry].at, entry);
}

function goTo(seconds, callsign) {
  scope.configure({ selected: callsign || null });
  seek(Math.min(seconds, Number(scrubber.max)));
}

/** `route` is "note" or "unwaive". */
async function annotate(route, body, seconds = atS) {
  try {
    await request(`/api/${route}?${source}&${new URLSearchParams({ at: seconds })}`, body);
    await findings.open(source);
    return true;
  } catch (error) {
    toast(explain(error.message));
    return false;
  }
}

function play(playing) {
  clearInterval(player);
  player = null;
  byId("play").textContent = t(playing ? "pause" : "play");
  if (!playing) return;
  if (atS >= Number(scrubber.max)) seek(0);
  let before = performance.now();
  player = setInterval(() => {
    const now = performance.now();
    const passed = current;
    const endS = Number(scrubber.max);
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
  byId("marks").replaceChildren(...marks.values(), ...findings.marks(endS));
}

const chosen = (...names) => String(new URLSearchParams(names.map((name) => [name, byId(name).value])));

async function openRun() {
  const query = chosen("recording", "exercise", "run");
  const timeline = await request(`/api/timeline?${query}`);
  await findSounds(byId("recording").value);
  [source, entries, logged, shown] = [query, timeline.entries, null, {}];
  Object.assign(byId("debrief"), { href: `/debrief?${query}&language=${language}`, hidden: false });
  byId("transport").disabled = false;
  scrubber.max = timeline.end_s;
  showMarks(timeline.end_s);
  const [seconds, line] = [Number(asked.get("at")) || 0, asked.get("line")];
  if (line !== null && entries[line]?.at === seconds) jump(Number(line));
  else goTo(seconds, asked.get("callsign"));
  asked = new URLSearchParams();
  await findings.open(query);
  showLog(); // which the findings have made shorter
}

/** Add what has been recorded since. */
async function grow() {
  const query = source;
  const more =
    query && !document.hidden && (await request(`/api/timeline?${query}&skip=${entries.length}`).catch(fail));
  if (more && query === source && (more.entries.length || more.end_s > Number(scrubber.max))) {
    entries.push(...more.entries);
    scrubber.max = more.end_s;
    showMarks(more.end_s);
    showElapsed();
    if (more.entries.length) {
      const { scrollTop } = byId("log");
      logged = null;
      showLog();
      byId("log").scrollTop = scrollTop;
    }
    findings.grown = true;
  }
  await findings.refresh().catch(fail);
  setTimeout(grow, GROWTH_MS);
}

/** Fill a menu. What the address asks for is chosen even if it is missing, so that the server names the fault. */
function offer(name, values, textOf = String) {
  const wanted = asked.get(name);
  const all = wanted === null || values.includes(wanted) ? values : [wanted, ...values];
  setOptions(byId(name), all, (value) => textOf(value) ?? value);
  if (wanted !== null) byId(name).value = wanted;
  byId(name).hidden = all.length < (name === "recording" ? 1 : 2);
  return all.length;
}

async function openExercise() {
  const runs = await request(`/api/runs?${chosen("recording", "exercise")}`);
  const began = (run) => new Date(1000 * run.began_wall).toLocaleString(language);
  const titles = new Map(runs.map((run) => [String(run.number), `${run.number} · ${began(run)} ${run.chart}`]));
  if (offer("run", [...titles.keys()].reverse(), (number) => titles.get(number))) await openRun();
  else banner(t("empty_recording"));
}

async function openRecording() {
  listCompetences({ recording: byId("recording").value });
  const names = await request(`/api/exercises?${chosen("recording")}`);
  if (offer("exercise", names, exerciseName)) await openExercise();
  else banner(t("empty_recording"));
}

/** Nothing of the exercise before stays on show, in case the next one cannot be opened. */
function change(open) {
  play(false);
  [source, entries, current, logged] = ["", [], -1, null];
  findings.close();
  byId("transport").disabled = byId("debrief").hidden = true;
  scope.setPicture({ time: 0, aircraft: [] });
  showScene(null);
  showMarks(0);
  showLog();
  open().catch(fail);
}

for (const [name, open] of Object.entries({ recording: openRecording, exercise: openExercise, run: openRun })) {
  byId(name).onchange = () => {
    asked = new URLSearchParams();
    change(open);
  };
}
byId("play").onclick = () => play(!player);
byId("next").onclick = () => jump(current + 1);
byId("previous").onclick = () => jump(entries[current]?.at < atS ? current : current - 1);
scrubber.oninput = () => seek(Number(scrubber.value));
// Whatever was last clicked, these keys are the transport's. Some browsers press a button as Space comes up.
for (const type of ["keydown", "keyup"]) {
  addEventListener(type, (event) => {
    const id = { " ": "play", ArrowLeft: "previous", ArrowRight: "next" }[event.key];
    if (!id || event.target.matches("#noting input, dialog[open] *") || event.altKey || event.metaKey) return;
    event.preventDefault();
    if (type === "keydown") byId(id).click();
  });
}
takeNotes((note) => source && annotate("note", { ...note, callsign: scope.options.selected || null }));
setTimeout(grow, GROWTH_MS);

change(async () => {
  const names = await request("/api/recordings");
  if (offer("recording", names)) await openRecording();
  else banner(t("no_recordings"));
});
