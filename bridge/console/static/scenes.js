// The scene's tag, and the nearest past scenes as small scopes with what was done then.

import { button, byId, date, element } from "./dom.js";
import { scope } from "./page.js";
import { savePractice } from "./practice.js";
import { Scope } from "./scope/scope.js";
import { named, t, textOf } from "./words.js";

const CARDS = 3;
const DONE_ON_CARD = 2;

let shown = null;

const dialog = byId("past");
const enlarged = new Scope(byId("past-scope"));
const cards = Array.from({ length: CARDS }, () => {
  const [canvas, words] = [element("canvas"), element("div")];
  const card = { words, scope: new Scope(canvas, { small: true }), past: null };
  card.button = button(".card", () => enlarge(card.past), canvas, words);
  return card;
});
byId("cards").append(...cards.map((card) => card.button));

function tag(label) {
  const made = element("span.tag", named("label", label));
  made.dataset.label = label;
  return made;
}

/** In the units that the scope has now. */
const said = (item) => textOf((scope.options.unit === "m" && item.metric) || item);

function timed({ after_s: seconds, callsign, callsigns = [callsign], ...item }) {
  return element(
    "li",
    element("time", `+${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`),
    element("b", callsigns.join(" · ")),
    element("span", said(item)),
  );
}

const doneLines = (done) => (done.length ? done.map(timed) : [element("li", t("nothing_done"))]);

// A recording may hold tags from before `match`, `aircraft_count`, `outside` and `next`.
function facts({ aircraft, aircraft_count: count = aircraft.length, outside = [], match }) {
  const words = [t("scene_aircraft", count), outside.length && t("scene_outside", outside.length)];
  return [...words, match && t(`match_${match}`)].filter(Boolean).join(" · ");
}

function draw(onto, past, marked) {
  onto.setPicture({ time: past.time, aircraft: past.aircraft });
  onto.setChart(null);
  onto.configure({ unit: scope.options.unit, marked });
}

/** Pointing at a line picks out its aircraft. */
function pointing(line, callsigns = []) {
  return Object.assign(line, { onpointerenter: () => enlarged.configure({ marked: callsigns }) });
}

/** A trainee's link has no such button. */
function offerPractice({ id }) {
  if (!byId("practise-scene")) return;
  const language = scope.options.unit === "m" ? "zh" : "en";
  const query = new URLSearchParams({ id, language, recording: byId("recording")?.value ?? "" });
  byId("past-practice").textContent = "";
  byId("practise-scene").onclick = async () => {
    byId("past-practice").textContent = await savePractice("scene", query, id);
  };
}

function enlarge(past) {
  const { why, done, next } = past;
  dialog.showModal();
  offerPractice(past);
  draw(
    enlarged,
    past,
    why.flatMap((reason) => reason.aircraft_then ?? []),
  );
  byId("past-title").replaceChildren(tag(past.label), date(past.time));
  byId("past-facts").textContent = facts(past);
  byId("past-why").replaceChildren(...why.map((reason) => pointing(element("li", said(reason)), reason.aircraft_then)));
  byId("past-done").replaceChildren(...doneLines(done).map((line, at) => pointing(line, [done[at]?.callsign])));
  byId("past-next").replaceChildren(
    element("li", next ? said(next) : t("next_unknown")),
    ...(next?.nearest ?? []).map((pair) => pointing(timed(pair), pair.callsigns)),
  );
}

/** Show a `scene` message, or nothing for null. */
export function showScene(scene) {
  shown = scene;
  const remarks = scene
    ? [
        scene.unfamiliar ? t("unfamiliar") : t("confidence", Math.round(100 * scene.confidence)),
        scene.library?.simulated && t("simulated_library"),
      ]
    : [t("no_scene")];
  byId("scene-tag").replaceChildren(scene && !scene.unfamiliar ? tag(scene.label) : "");
  byId("scene-remarks").textContent = remarks.filter(Boolean).join(" · ");
  byId("cards").hidden = !scene;
  cards.forEach((card, at) => {
    const past = (card.past = scene?.similar[at]);
    card.button.hidden = !past;
    if (!past) return;
    const first = past.done.slice(0, DONE_ON_CARD);
    draw(
      card.scope,
      past,
      first.map(({ callsign }) => callsign),
    );
    card.words.replaceChildren(
      element("header", tag(past.label), element("time", date(past.time))),
      element("small", facts(past)),
      past.next ? element("small", said(past.next)) : "",
      element("ul.timed", ...doneLines(first)),
      past.done.length > first.length ? element("small", t("more", past.done.length - first.length)) : "",
    );
  });
}

byId("unit").addEventListener("change", () => showScene(shown));
showScene(null);
