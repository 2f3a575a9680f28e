// Labelling: the scene that the committee asks about, one key for each label, undo, and the learning curve.

import { button, byId, date, element, request } from "./dom.js";
import { explain } from "./errors.js";
import { toast } from "./frame.js";
import { banner, scope, showChart } from "./page.js";
import { named, t, textOf } from "./words.js";

const LABEL_KEYS = "1234567890";
const CURVE = { left: 40, right: 322, top: 10, bottom: 130 };
const REPEAT_MS = 500; // the same choice sooner than this is a double click, or a key that bounced
const LOOK_MS = 5000; // between looks at what a build or another window has changed

let state = null;
let ours = null; // names this page, so that it takes back no answer of another
let busy = false;
let steps = 0;
let chosen = { choice: null, at: 0 };

/** Send one step and show what follows. Keys are ignored meanwhile, so no answer lands on a scene not yet seen. */
async function step(action, body) {
  if (busy) return false;
  document.body.ariaBusy = String((busy = true));
  steps += 1;
  try {
    show(await request(`/api/labelling${action}`, body && { ...body, window: ours }));
    return true;
  } catch (error) {
    toast(explain(error.message));
    await request("/api/labelling").then(show, () => {});
    return false;
  } finally {
    chosen.at = performance.now();
    document.body.ariaBusy = String((busy = false));
  }
}

/** The scene stays as it is, since a key may be on its way. */
async function look() {
  if (busy || document.hidden || !state) return;
  const before = steps;
  const now = await request("/api/labelling").catch(() => null);
  if (now && before === steps) showStanding((state.standing = now.standing));
}

function showStanding({ current, usable, aside }) {
  const words = current ? t("library_current", usable) : t(usable ? "library_behind" : "library_unanswered");
  byId("standing").textContent = aside ? `${words} ${t("answers_aside", aside)}` : words;
  byId("apply").disabled = current || !usable;
}

async function apply() {
  const { usable, replaces } = state.standing;
  if (replaces && !confirm(t("replace_labels", replaces, usable))) return;
  if (await step("/apply", { replacing: replaces })) toast(t("applied"));
}

function svg(tag, attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.textContent = text;
  return made;
}

function drawCurve(curve) {
  const { left, right, top, bottom } = CURVE;
  const most = curve.at(-1)?.labels ?? 0;
  const y = (accuracy) => bottom - accuracy * (bottom - top);
  const points = curve.map(({ labels, accuracy }) => [left + (labels / most) * (right - left), y(accuracy)]);
  byId("curve").replaceChildren(
    ...[0, 0.5, 1].flatMap((share) => [
      svg("line", { x1: left, x2: right, y1: y(share), y2: y(share) }),
      svg("text", { x: left - 6, y: y(share) + 4, "text-anchor": "end" }, `${share * 100}%`),
    ]),
    svg("text", { x: left, y: bottom + 16 }, "0"),
    svg("text", { x: right, y: bottom + 16, "text-anchor": "end" }, most || ""),
    svg("polyline", { points: points.join(" ") }),
    ...points.map(([cx, cy]) => svg("circle", { cx, cy, r: 3 })),
  );
  byId("curve-caption").textContent = t(curve.length ? "curve_caption" : "curve_empty");
  byId("accuracy").textContent = curve.length ? `${Math.round(100 * curve.at(-1).accuracy)}%` : "";
}

function keyed(key, text, onclick) {
  const once = (event) => {
    const repeated = chosen.choice === text && performance.now() - chosen.at < REPEAT_MS;
    if (busy || repeated || event.detail > 1) return;
    chosen = { choice: text, at: performance.now() };
    onclick();
  };
  const made = button("", once, key && element("kbd", key), text);
  made.dataset.key = key ?? "";
  return made;
}

function show(next) {
  const { classes, question, curve, sector, last, standing } = next;
  scope.setPicture({ time: question?.time ?? 0, aircraft: question?.aircraft ?? [], trails: {} });
  const chart = { outlines: sector.map((ring) => ring.map(([lon, lat]) => [lat, lon])) };
  if (!state) showChart(chart);
  else if (!sector.length || JSON.stringify(sector) !== JSON.stringify(state.sector)) scope.setChart(chart);
  else scope.fit();
  state = next;
  ours ??= next.window;
  banner(question ? null : t("all_labelled"));
  const answers = classes.map((label, at) =>
    keyed(LABEL_KEYS[at], named("label", label), () => step("/answer", { id: question.id, label })),
  );
  const skip = keyed("S", t("skip"), () => step("/skip", { id: question.id }));
  for (const choice of [...answers, skip]) choice.disabled = !question;
  byId("labels").replaceChildren(...answers);
  byId("steps").replaceChildren(
    skip,
    keyed("U", t("undo"), () => step("/undo", { last })),
  );
  byId("title").textContent = question ? date(question.time) : "";
  byId("progress").textContent = question ? t("answered", question.answered, question.total) : "";
  byId("facts").replaceChildren(...(question?.facts ?? []).map((fact) => element("li", textOf(fact))));
  drawCurve(curve);
  showStanding(standing);
}

addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  // By the key's place, which neither Shift, Caps Lock nor an input method changes.
  const key = event.code.replace(/^(Digit|Numpad|Key)/, "");
  const pressed = [...document.querySelectorAll("[data-key]")].find(({ dataset }) => key && dataset.key === key);
  if (!pressed) return;
  event.preventDefault(); // or a menu on the scope that has the focus would take the key too
  pressed.click();
});
byId("apply").onclick = apply;
addEventListener("focus", look);
setInterval(look, LOOK_MS);
scope.configure({ allTraffic: true });
step("");
