// Drawing: the chart, then the traffic. Every function takes a 2D context scaled to CSS pixels.

import { FACTS } from "../facts.js";
import { rangeText } from "./blocks.js";
import { KM_PER_NM, along, bearingDeg, distance } from "./geometry.js";
import { boxOf } from "./placement.js";

const INK = {
  outside: "#090e14",
  sector: "#0f1822",
  outline: "#3b566d",
  ring: "#16222e",
  fix: "#617b91",
  runway: "#b9c9d6",
  track: "#8fe8b4",
  away: "#72889a",
  selected: "#ffffff",
  marked: "#ffd479",
  cleared: "#6ec6ff",
  warning: "#ffb648",
  alarm: "#ff6b6b",
  plate: "#090e14d9",
};
const LAYER_INK = {
  maps: "#2c4052",
  minimum_altitudes: "#5c5640",
  restricted: "#7a4046",
  airways: "#27394a",
  sids: "#2c5d73",
  stars: "#6b5a34",
  holds: "#6b5a34",
};
const CENTRELINE_NM = 12;
const DOTS_APART_PX = 4;

export const font = (px) => `${px}px ui-monospace, "SF Mono", Consolas, "DejaVu Sans Mono", monospace`;

function trace(pen, points) {
  points.forEach(({ x, y }, at) => (at ? pen.lineTo(x, y) : pen.moveTo(x, y)));
}

function stroke(pen, points, ink, width = 1, dash = null) {
  pen.beginPath();
  trace(pen, points);
  pen.strokeStyle = ink;
  pen.lineWidth = width;
  if (dash) pen.setLineDash(dash);
  pen.stroke();
  if (dash) pen.setLineDash([]);
}

function plate(pen, text, { x, y }, ink) {
  const { width } = pen.measureText(text);
  pen.fillStyle = INK.plate;
  pen.fillRect(x - width / 2 - 4, y - 9, width + 8, 17);
  pen.fillStyle = ink;
  pen.fillText(text, x - width / 2, y + 4);
}

/** A round range of at least `leastPx` on screen, in nautical miles. */
function roundRange(view, unit, leastPx) {
  const perNm = unit === "m" ? KM_PER_NM : 1;
  const least = (leastPx / view.pxPerNm) * perNm;
  const decade = 10 ** Math.floor(Math.log10(least));
  return ([1, 2, 5, 10].find((step) => step * decade >= least) * decade) / perNm;
}

/** Parallel runways are named on their outer sides. */
function onWestSide(runway, courseDeg) {
  const southbound = courseDeg > 90 && courseDeg < 270;
  return runway.endsWith(southbound ? "R" : "L");
}

/** Lines that cross the view, without the points that fall on the same pixel as the last. */
function traceLines(pen, view, lines) {
  const [near, far] = [view.toMap({ x: -2, y: -2 }), view.toMap({ x: view.width + 2, y: view.height + 2 })];
  for (const { points, west, east, south, north } of lines) {
    if (east < near.x || west > far.x || north < far.y || south > near.y) continue;
    let last = view.toScreen(points[0]);
    pen.moveTo(last.x, last.y);
    for (let at = 1; at < points.length; at++) {
      const next = view.toScreen(points[at]);
      if (at < points.length - 1 && Math.abs(next.x - last.x) + Math.abs(next.y - last.y) < 1.5) continue;
      pen.lineTo(next.x, next.y);
      last = next;
    }
  }
}

function paintLayers(pen, view, layers, unit) {
  pen.lineWidth = 1;
  for (const { kind, lines, labels } of layers.filter(({ shown }) => shown)) {
    pen.beginPath();
    traceLines(pen, view, lines);
    pen.strokeStyle = pen.fillStyle = LAYER_INK[kind];
    pen.stroke();
    for (const { position, box, text, feet } of labels) {
      const label = text ?? (unit === "m" ? `${Math.round((feet * FACTS.metres_per_foot) / 50) * 50} m` : `${feet} ft`);
      const { x, y } = view.toScreen(position);
      if ((box.east - box.west) * view.pxPerNm > 4 * label.length) pen.fillText(label, x - label.length * 3, y + 3);
    }
  }
}

const ringRange = (view, { unit, small }) => roundRange(view, unit, small ? 40 : 70);

export function paintChart(pen, view, { outlines, holed, runways, layers }, fixes, style) {
  const screen = (point) => view.toScreen(point);
  pen.fillStyle = outlines.length ? INK.outside : INK.sector;
  pen.fillRect(0, 0, view.width, view.height);
  Object.assign(pen, { fillStyle: INK.sector, strokeStyle: INK.outline, lineWidth: 1.25 });
  const shapes = (holed ? [outlines] : outlines.map((outline) => [outline])).map((rings) => {
    const shape = new Path2D();
    for (const ring of rings) trace(shape, [...ring, ring[0]].map(screen));
    return shape;
  });
  for (const shape of shapes) pen.fill(shape, "evenodd");
  for (const shape of shapes) pen.stroke(shape);

  const ringNm = ringRange(view, style);
  const origin = screen({ x: 0, y: 0 });
  Object.assign(pen, { strokeStyle: INK.ring, lineWidth: 1 });
  for (let ring = 1; ring <= 12; ring++) {
    pen.beginPath();
    pen.arc(origin.x, origin.y, ring * ringNm * view.pxPerNm, 0, 2 * Math.PI);
    pen.stroke();
  }

  pen.font = font(10);
  paintLayers(pen, view, layers, style.unit);
  pen.fillStyle = INK.fix;
  for (const { name, position, courseDeg, lengthNm, centreline } of runways) {
    stroke(pen, [position, along(position, courseDeg, lengthNm)].map(screen), INK.runway, 2);
    if (!centreline) continue;
    const far = screen(along(position, courseDeg, -CENTRELINE_NM));
    stroke(pen, [screen(position), far], INK.outline, 1, [view.pxPerNm, view.pxPerNm]);
    pen.fillText(name, far.x + (onWestSide(name, courseDeg) ? -22 : 2), far.y - 4);
  }
  for (const { name, position } of fixes) {
    const { x, y } = screen(position);
    if (!view.shows({ x, y }, 40)) continue;
    stroke(
      pen,
      [
        { x, y: y - 4.5 },
        { x: x + 4, y: y + 3 },
        { x: x - 4, y: y + 3 },
        { x, y: y - 4.5 },
      ],
      INK.fix,
    );
    pen.fillText(name, x - name.length * 3, y + 15);
  }
}

export function paintScale(pen, view, style) {
  const { unit } = style;
  const ringNm = ringRange(view, style);
  Object.assign(pen, { font: font(10), fillStyle: INK.fix });
  const [left, right, base] = [12, 12 + ringNm * view.pxPerNm, view.height - 10];
  for (const x of [left, right]) pen.fillRect(x, base - 4, 1, 5);
  pen.fillRect(left, base, right - left, 1);
  pen.fillText(rangeText(ringNm, unit, ringNm < 0.5 ? 2 : 0), left + 5, base - 5);
}

function paintBlock(pen, track, ink, { fontPx, charPx, linePx }) {
  const box = boxOf(track);
  const { x, y } = track.screen;
  const end = {
    x: Math.min(Math.max(x, box.x - 2), box.x + box.width + 2),
    y: Math.min(Math.max(y, box.y), box.y + box.height),
  };
  const start = Math.min(1, 7 / distance(track.screen, end));
  pen.globalAlpha = 0.7;
  stroke(pen, [{ x: x + (end.x - x) * start, y: y + (end.y - y) * start }, end], ink);
  pen.globalAlpha = 1;
  if (track.framed) {
    const frame = [Math.round(box.x) - 3.5, Math.round(box.y) - 2.5, Math.round(box.width) + 7, box.height + 5];
    pen.fillStyle = INK.plate;
    pen.fillRect(...frame);
    pen.strokeRect(...frame);
  }
  track.block.lines.forEach((runs, line) => {
    let left = box.x;
    for (const [text, kind] of runs) {
      pen.fillStyle = kind === "track" || (kind === "cleared" && track.ink === "away") ? ink : INK[kind];
      pen.fillText(text, Math.round(left), Math.round(box.y) + line * linePx + fontPx - 1);
      left += text.length * charPx;
    }
  });
}

export function paintTracks(pen, view, tracks, { vectorMin, small, type }) {
  const half = small ? 2 : 3.5;
  for (const { trail, screen, ink } of tracks) {
    pen.fillStyle = INK[ink];
    let last = screen;
    for (let age = 1; age <= trail.length; age++) {
      const dot = view.toScreen(trail.at(-age));
      if (Math.abs(dot.x - last.x) + Math.abs(dot.y - last.y) < DOTS_APART_PX) continue;
      pen.globalAlpha = 0.65 - (0.45 * age) / trail.length;
      pen.fillRect(Math.round(dot.x) - 1, Math.round(dot.y) - 1, 2, 2);
      last = dot;
    }
  }
  pen.globalAlpha = 1;
  for (const { aircraft, position, screen, ink } of tracks) {
    if (aircraft.track_deg != null && vectorMin) {
      const ahead = along(position, aircraft.track_deg, ((aircraft.groundspeed_kt ?? 0) * vectorMin) / 60);
      stroke(pen, [screen, view.toScreen(ahead)], INK[ink]);
    }
    pen.fillStyle = INK[ink];
    pen.fillRect(screen.x - half, screen.y - half, 2 * half, 2 * half);
  }
  pen.font = font(type.fontPx);
  for (const framed of [false, true]) {
    for (const track of tracks) {
      if (track.block && track.framed === framed) paintBlock(pen, track, INK[track.ink], type);
    }
  }
}

export function paintAlerts(pen, view, alerts) {
  for (const { pair, seconds } of alerts) {
    const ends = pair.map(({ position }) => view.toScreen(position));
    stroke(pen, ends, seconds ? INK.warning : INK.alarm, 1.25, seconds ? [4, 3] : null);
  }
}

export function paintRuler(pen, view, [from, to], { unit, variationDeg }) {
  const ends = [from, to].map((point) => view.toScreen(point));
  const magnetic = Math.round(bearingDeg(from, to) - variationDeg + 360) % 360 || 360;
  stroke(pen, ends, INK.cleared, 1, [6, 3]);
  pen.font = font(12);
  const text = `${String(magnetic).padStart(3, "0")}° ${rangeText(distance(from, to), unit)}`;
  plate(pen, text, { x: ends[1].x, y: ends[1].y - 18 }, INK.cleared);
}
