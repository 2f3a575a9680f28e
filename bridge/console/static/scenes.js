// The scene's tag, and the nearest past scenes as small scopes with what was done then.

import { button, byId, date, element } from "./dom.js";
import { scope } from "./page.js";
import { Scope } from "./scope/scope.js";
import { named, t, textOf } from "./words.js";

const CARDS = 3;
const DEEDS_ON_CARD = 3;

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

function deeds(done) {
  return done.length
    ? done.map(({ after_s: seconds, callsign, ...deed }) =>
        element(
          "li",
          element("time", `+${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`),
          element("b", callsign),
          element("span", textOf(deed)),
        ),
      )
    : [element("li", t("nothing_done"))];
}

function draw(onto, past, done) {
  onto.setPicture({ time: past.time, aircraft: past.aircraft });
  onto.setChart(null);
  onto.configure({ unit: scope.options.unit, marked: done.map(({ callsign }) => callsign) });
}

function enlarge(past) {
  dialog.showModal();
  draw(enlarged, past, past.done);
  byId("past-title").replaceChildren(tag(past.label), date(past.time));
  byId("past-done").replaceChildren(...deeds(past.done));
  byId("past-why").replaceChildren(...past.why.map((reason) => element("li", textOf(reason))));
}

/** Show a `scene` message, or nothing for null. */
export function showScene(scene) {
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
    const first = past.done.slice(0, DEEDS_ON_CARD);
    draw(card.scope, past, first);
    card.words.replaceChildren(
      element("header", tag(past.label), element("time", date(past.time))),
      element("small", t("scene_facts", past.aircraft.length, past.distance.toFixed(2))),
      element("ul.deeds", ...deeds(first)),
      past.done.length > first.length ? element("small", t("more", past.done.length - first.length)) : "",
    );
  });
}

showScene(null);
