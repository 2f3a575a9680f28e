// A chart laid out on the flat map: its outlines, fixes and runways, and the layers that can each be hidden.

import { along, distance } from "./geometry.js";

const VECTOR_NM = 4; // how much of a leg on a heading is drawn
const HOLD_NM = { leg: 4, radius: 1.3 };

export const EMPTY = { outlines: [], fixes: [], runways: [], layers: [] };

/** A fix whose name starts with _ is flown through, but never shown. */
export const isNamed = (fix) => !fix.startsWith("_");

/** Points with the box around them, so that a line which is off the screen costs nothing. */
function line(points) {
  const box = { west: Infinity, east: -Infinity, south: Infinity, north: -Infinity };
  for (const { x, y } of points) {
    box.west = Math.min(box.west, x);
    box.east = Math.max(box.east, x);
    box.south = Math.min(box.south, y);
    box.north = Math.max(box.north, y);
  }
  return { points, ...box };
}

const middle = ({ west, east, south, north }) => ({ x: (west + east) / 2, y: (south + north) / 2 });

/** Those of a procedure's runways that are in use, or else all of them. */
function runwaysOf({ runways = {} }, inUse) {
  return inUse in runways ? [inUse] : Object.keys(runways);
}

function procedureLines(procedure, kind, chart, { fixes, runways }) {
  const { route = [], transitions = {} } = procedure;
  const inUse = kind === "sids" ? chart.departure_runway : chart.arrival_runway;
  const ends = runwaysOf(procedure, inUse).map((name) => [name, procedure.runways[name]]);
  const ways = new Map();
  for (const [runway, near] of ends.length ? ends : [[inUse, []]]) {
    for (const far of Object.keys(transitions).length ? Object.values(transitions) : [[]]) {
      const start = kind === "sids" && runways.get(runway);
      const points = start ? [along(start.position, start.courseDeg, start.lengthNm)] : [];
      for (const leg of kind === "sids" ? [...near, ...route, ...far] : [...far, ...route, ...near]) {
        if (fixes.has(leg.fix)) points.push(fixes.get(leg.fix));
        else if (points.length && leg.heading_deg != null) {
          points.push(along(points.at(-1), leg.heading_deg + (chart.variation_deg ?? 0), VECTOR_NM));
          if (leg.above_ft == null) ways.set(JSON.stringify(points), points.splice(0)); // vectors from there
        }
      }
      ways.set(JSON.stringify(points), points);
    }
  }
  return [...ways.values()].filter(({ length }) => length > 1).map(line);
}

function holdLine(fix, { inbound_deg: magnetic, turns, leg_nm: legNm }, variationDeg) {
  const inbound = magnetic + variationDeg;
  const side = turns === "left" ? -1 : 1;
  const near = along(fix, inbound + 90 * side, HOLD_NM.radius);
  const far = along(near, inbound, -(legNm ?? HOLD_NM.leg));
  const turn = (centre, from) =>
    Array.from({ length: 13 }, (_, step) => along(centre, from + side * 15 * step, HOLD_NM.radius));
  return line([...turn(near, inbound - 90 * side), ...turn(far, inbound + 90 * side), fix]);
}

/** Each is `{kind, name, shown, lines, labels, fixes}`; a label has a `position`, and `text` or `feet`. */
function layersOf(chart, project, places) {
  const { maps = [], airways = {}, holds = {}, restricted = [], minimum_altitudes: minima = [] } = chart;
  const ring = (outline) => line([...outline, outline[0]].map((place) => project(...place)));
  const layer = (kind, name, shown, lines, more) => ({ kind, name, shown, lines, labels: [], fixes: [], ...more });
  const areas = (kind, list, shown, label) => {
    const outlined = list.filter(({ outline }) => outline?.length);
    const lines = outlined.map(({ outline }) => ring(outline));
    const labels = lines.map((each, at) => ({ position: middle(each), box: each, ...label(outlined[at]) }));
    return layer(kind, null, shown, lines, { labels });
  };
  const mapLine = (row) => line(row.split(",").map((point) => project(...point.trim().split(/ +/).map(Number))));
  const procedures = ["sids", "stars"].flatMap((kind) =>
    Object.entries(chart[kind] ?? {}).map(([name, procedure]) => {
      const { runways = {}, route = [], transitions = {} } = procedure;
      const inUse = kind === "sids" ? chart.departure_runway : chart.arrival_runway;
      const shown = !inUse || !Object.keys(runways).length || inUse in runways;
      const legs = [route, ...runwaysOf(procedure, inUse).map((each) => runways[each]), ...Object.values(transitions)];
      const fixes = legs.flat().map(({ fix }) => fix);
      return layer(kind, name, shown, procedureLines(procedure, kind, chart, places), { fixes });
    }),
  );
  const patterns = Object.entries(holds)
    .filter(([fix, hold]) => places.fixes.has(fix) && hold.inbound_deg != null)
    .map(([fix, hold]) => holdLine(places.fixes.get(fix), hold, chart.variation_deg ?? 0));
  return [
    ...maps.map(({ name, hidden, lines }) => {
      const rows = lines.split("\n").filter((row) => row.trim());
      return layer("maps", name, !hidden, rows.map(mapLine));
    }),
    areas("minimum_altitudes", minima, true, (area) => ({ feet: area.altitude_ft })),
    areas("restricted", restricted, true, (area) => ({ text: area.name })),
    ...Object.entries(airways).map(([name, fixes]) => {
      const points = fixes.map((fix) => places.fixes.get(fix)).filter(Boolean);
      return layer("airways", name, !maps.length, points.length > 1 ? [line(points)] : [], { fixes });
    }),
    ...procedures,
    layer("holds", null, true, patterns),
  ].filter(({ lines }) => lines.length);
}

/** The chart's outlines in degrees. One for a past scene has `outlines` of its own, of which some may be holes. */
export function outlinesOf({ sector = [], airspace = [], outlines } = {}) {
  return outlines ?? [sector, ...airspace.map(({ outline }) => outline)].filter(({ length }) => length);
}

export function layOut(chart, project) {
  const fixes = new Map(Object.entries(chart.fixes ?? {}).map(([name, place]) => [name, project(...place)]));
  const runways = new Map(
    Object.entries(chart.runways ?? {}).map(([name, runway]) => {
      const { lat, lon, course_deg: courseDeg, length_m: metres = 3000, elevation_ft: elevationFt = 0 } = runway;
      return [name, { name, position: project(lat, lon), courseDeg, lengthNm: metres / 1852, elevationFt }];
    }),
  );
  const inUse = [chart.arrival_runway, chart.departure_runway];
  for (const runway of runways.values()) runway.centreline = !inUse[0] || runways.size < 3 || inUse.includes(runway.name);
  const named = [...fixes].filter(([name]) => isNamed(name)).map(([name, position]) => ({ name, position }));
  return {
    outlines: outlinesOf(chart).map((outline) => outline.map((place) => project(...place))),
    holed: Boolean(chart.outlines),
    fixes: named,
    runways: [...runways.values()],
    layers: [
      ...layersOf(chart, project, { fixes, runways }),
      ...(named.length ? [{ kind: "fixes", name: null, shown: true, lines: [], labels: [], fixes: [] }] : []),
    ],
  };
}

/** The fixes whose names have room at this scale, those of the procedures on show first. */
export function roomyFixes({ fixes, layers }, pxPerNm) {
  if (!layers.some(({ kind, shown }) => kind === "fixes" && shown)) return [];
  const onShow = new Set(layers.flatMap((layer) => (layer.shown ? layer.fixes : [])));
  const rank = ({ name }) => (onShow.has(name) ? 0 : 2) + /\d/.test(name);
  const kept = [];
  const [wideNm, highNm] = [(fixes.length > 40 ? 56 : 32) / pxPerNm, (fixes.length > 40 ? 34 : 12) / pxPerNm];
  for (const fix of fixes.toSorted((one, other) => rank(one) - rank(other))) {
    const { x, y } = fix.position;
    if (!kept.some(({ position }) => Math.abs(position.x - x) < wideNm && Math.abs(position.y - y) < highNm)) kept.push(fix);
  }
  return kept;
}

/** What **Fit** shows: the airspace, and whatever else is not far outside it. */
export function framed({ outlines, fixes, runways }, others) {
  const corners = outlines.flat();
  const points = [...fixes, ...runways, ...(corners.length ? [] : others)].map(({ position }) => position);
  if (!corners.length) return points;
  const box = line(corners);
  const reachNm = 0.6 * Math.max(box.east - box.west, box.north - box.south);
  const extremes = [
    { x: box.west, y: box.south },
    { x: box.east, y: box.north },
  ];
  return [...extremes, ...points.filter((point) => distance(middle(box), point) < reachNm)];
}
