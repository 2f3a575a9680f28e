// What every page with a scope shares: its toolbar, its banner and its list of alerts.

import { DEFAULT_EXERCISE } from "./address.js";
import { button, byId, element } from "./dom.js";
import { keep, kept } from "./kept.js";
import { listLayers } from "./layers.js";
import { Scope } from "./scope/scope.js";
import { language, t } from "./words.js";

const ALERTS_LISTED = 4;

/** Say why the scope shows nothing new; null clears it. Beside the clock, it hides no aircraft. */
export function banner(text, alarming = false, besideClock = false) {
  const node = Object.assign(byId("banner"), {
    textContent: text,
    hidden: !text,
    className: alarming ? "alarming" : "",
  });
  byId(besideClock ? "title" : "alerts").after(node);
}

export const scope = new Scope(byId("scope"));

let chartName;

function setUnit(unit) {
  byId("unit").value = unit;
  scope.configure({ unit });
}

/** Draw this chart, with levels in the unit that its language's controllers use. */
export function showChart(chart) {
  scope.setChart(chart);
  listLayers(scope);
  setUnit(kept("unit") ?? ((chart?.language ?? language) === "zh" ? "m" : "ft"));
  chartName = chart?.name;
  const { name, ...view } = kept("view") ?? {};
  if (chart && view.centre && name === chartName) scope.look(view);
  byId("title").textContent = chart?.title ?? "";
}

export function showMinima({ separation_nm: horizontalNm, separation_ft: verticalFt }) {
  scope.configure({ horizontalNm, verticalFt });
}

export const exerciseName = (name) => (name === DEFAULT_EXERCISE ? t("default_exercise") : name);

function setVector(minutes) {
  byId("vector").value = minutes;
  scope.configure({ vectorMin: Number(minutes) });
}

for (const [id, set] of Object.entries({ unit: setUnit, vector: setVector })) {
  byId(id).onchange = ({ target }) => {
    keep(id, target.value);
    set(target.value);
  };
}
addEventListener("pagehide", () => {
  const { centre, pxPerNm } = scope.view;
  if (chartName !== undefined) keep("view", scope.fitted ? null : { name: chartName, centre, pxPerNm });
});
byId("zoom-in").onclick = () => scope.zoom(1.4);
byId("zoom-out").onclick = () => scope.zoom(1 / 1.4);
byId("fit").onclick = () => scope.fit();

let pins = kept("pins"); // until there are aircraft to give them to
addEventListener("pagehide", () => keep("pins", pins ?? scope.pins));
scope.onpicture = () => {
  if (pins && scope.tracks.size) [scope.pins, pins] = [pins, null];
};

let listed = "";
scope.onalerts = (alerts) => {
  const rows = alerts
    .slice(0, ALERTS_LISTED)
    .map(({ pair, seconds }) => [pair.map((track) => track.aircraft.callsign).sort(), seconds]);
  const now = JSON.stringify([rows, alerts.length]);
  if (now === listed) return;
  listed = now;
  byId("alerts").replaceChildren(
    ...rows.map(([callsigns, seconds]) =>
      button(
        seconds ? ".warning" : ".alarm",
        () => scope.configure({ selected: callsigns[0] }),
        element("b", seconds ? t("alert_soon", seconds) : t("alert_now")),
        callsigns.join(" · "),
      ),
    ),
    alerts.length > ALERTS_LISTED ? element("span", t("more", alerts.length - ALERTS_LISTED)) : "",
  );
};
showChart(null);
setVector(kept("vector") ?? byId("vector").value);
