// The radar scope. Live traffic, replays, similar scenes and scenes to label are all drawn by this one class.

import { isHeardOn } from "../frequencies.js";
import { findAlerts } from "./alerts.js";
import { blockLines } from "./blocks.js";
import { Viewport, centreOf, distance, projection } from "./geometry.js";
import { EMPTY, framed, layOut, outlinesOf, roomyFixes } from "./map.js";
import { font, paintAlerts, paintChart, paintRuler, paintScale, paintTracks } from "./paint.js";
import { boxOf, placeBlocks } from "./placement.js";
import { followPointer } from "./pointer.js";
import { Tiles } from "./tiles.js";

const TRAIL_DOTS = 8;
const TRAIL_STEP_S = 10;
// With less screen than this for each aircraft, blocks are cut to two lines; then kept for the picked and alerted alone.
const FULL_BLOCK_PX2 = 11000;
const BRIEF_BLOCK_PX2 = 1500;
const HIT_PX = 10;
const LEAST_RADAR_NM = 3; // for traffic whose own minima are not known

export class Scope {
  view = new Viewport();
  options = { unit: "ft", vectorMin: 1, selected: null, marked: [], horizontalNm: LEAST_RADAR_NM, verticalFt: 1000 };
  tracks = new Map();
  alerts = [];
  ruler = null;
  fitted = true; // the view follows the chart until the user pans or zooms
  onclick = (callsign) => this.configure({ selected: callsign });
  onalerts = () => {};
  onpicture = () => {};
  #chart = null;
  #map = EMPTY;
  #tiles = new Tiles();
  #named = { pxPerNm: null, fixes: [] }; // the fixes that have room at this scale
  #project = null;
  #picture = { time: 0, aircraft: [] };
  #shown = [];
  #due = null;

  /** A `small` scope is a still thumbnail, with blocks for the marked aircraft alone. */
  constructor(canvas, { small = false } = {}) {
    Object.assign(this, { canvas, small, pen: canvas.getContext("2d", { alpha: false }) });
    const fontPx = small ? 9 : 12;
    this.pen.font = font(fontPx);
    this.type = { fontPx, linePx: fontPx + 2, charPx: this.pen.measureText("0").width };
    new ResizeObserver(() => this.#resize()).observe(canvas);
    if (!small) followPointer(this);
  }

  /** Start on another airspace. `chart` is the wire's, or null; it may hold several `outlines` for its `sector`. */
  setChart(chart) {
    this.#chart = chart;
    this.#project = null;
    this.#map = EMPTY;
    this.#repaint();
    this.fitted = true;
    const { pins } = this;
    this.tracks.clear();
    this.setPicture(this.#picture);
    this.pins = pins;
  }

  /** Show `{time, aircraft}`, with `cleared` by callsign. `trails` of `[lat, lon]` replace those gathered here. */
  setPicture(picture) {
    const { time, cleared = {}, trails } = picture;
    const placed = picture.aircraft.filter(({ lat, lon }) => lat != null && lon != null);
    const anchored = !this.#project && this.#anchor(placed);
    const before = this.tracks;
    const rewound = time < this.#picture.time;
    this.#picture = picture;
    this.tracks = new Map(
      placed.map((aircraft) => {
        const track = before.get(aircraft.callsign) ?? { trail: [], dottedAt: time };
        if (trails || rewound) {
          track.trail = (trails?.[aircraft.callsign] ?? []).map((place) => this.#project(...place));
          track.dottedAt = time;
        } else if (time - track.dottedAt >= TRAIL_STEP_S) {
          track.trail = [...track.trail.slice(1 - TRAIL_DOTS), track.position];
          track.dottedAt = time;
        }
        track.aircraft = aircraft;
        track.position = this.#project(aircraft.lat, aircraft.lon);
        track.cleared = cleared[aircraft.callsign] ?? {};
        track.clearedFt = track.cleared.level?.feet ?? track.cleared.cross?.feet;
        return [aircraft.callsign, track];
      }),
    );
    this.onpicture();
    if (anchored) this.fit();
    this.configure({});
  }

  /** What can be hidden: each has a `kind`, perhaps a `name`, and whether it is `shown`. */
  get layers() {
    return this.#map.layers;
  }

  get runways() {
    return this.#map.runways;
  }

  /** Where the user has put data blocks, by callsign. */
  get pins() {
    const pinned = [...this.tracks].filter(([, track]) => track.pinned);
    return Object.fromEntries(pinned.map(([callsign, { offset }]) => [callsign, offset]));
  }

  set pins(offsets) {
    for (const [callsign, offset] of Object.entries(offsets)) {
      if (this.tracks.has(callsign)) Object.assign(this.tracks.get(callsign), { pinned: true, offset });
    }
    this.redraw({ place: true });
  }

  show(layers, shown) {
    for (const layer of layers) layer.shown = shown;
    this.#repaint();
    this.redraw({ place: true });
  }

  configure(options) {
    if (options.unit && options.unit !== this.options.unit) this.#repaint();
    Object.assign(this.options, options);
    this.alerts = findAlerts([...this.tracks.values()], this.options);
    this.onalerts(this.alerts);
    this.redraw({ place: true });
  }

  /** Show the whole chart; without an outline or with `allTraffic`, all the traffic too. */
  fit() {
    const { outlines } = this.#map;
    const tracks = [...this.tracks.values()];
    const points = [
      ...framed(this.#map, tracks),
      ...(this.options.allTraffic ? tracks.map((one) => one.position) : []),
    ];
    if (points.length && this.view.width) this.view.fit(points, this.small ? 16 : outlines.length ? 38 : 64);
    this.fitted = true;
    this.redraw({ place: true });
  }

  /** Show a `centre` on the map at `pxPerNm`. */
  look(view) {
    Object.assign(this.view, view);
    this.fitted = false;
    this.redraw({ place: true });
  }

  zoom(factor, about) {
    this.view.zoom(factor, about);
    this.fitted = false;
    this.redraw({ place: true });
  }

  trackAt(point) {
    const inBlock = (track) => {
      const { x, y, width, height } = boxOf(track);
      return point.x >= x && point.x <= x + width && point.y >= y && point.y <= y + height;
    };
    return (
      this.#shown.find((track) => distance(track.screen, point) < HIT_PX) ??
      this.#shown.findLast((track) => track.block && inBlock(track))
    );
  }

  /** Draw at the next frame, once however often it is asked. `place` also rewrites and rearranges the blocks. */
  redraw({ place = false } = {}) {
    if (!this.#due) requestAnimationFrame(() => this.draw(this.#due));
    this.#due = { place: place || Boolean(this.#due?.place) };
  }

  draw({ place }) {
    const { pen, view, small, type } = this;
    this.#due = null;
    if (!view.width || !view.height) return;
    for (const track of this.tracks.values()) track.screen = view.toScreen(track.position);
    this.#shown = [...this.tracks.values()].filter(({ screen }) => view.shows(screen, 8));
    if (this.#named.pxPerNm !== view.pxPerNm) {
      this.#named = { pxPerNm: view.pxPerNm, fixes: roomyFixes(this.#map, view.pxPerNm) };
    }
    if (place || this.#shown.some(({ ink }) => !ink)) this.#dress();
    const style = { ...this.options, small, type, variationDeg: this.#chart?.variation_deg ?? 0 };
    pen.setTransform(this.canvas.width / view.width, 0, 0, this.canvas.height / view.height, 0, 0);
    const paint = (onto, part) => paintChart(onto, part, this.#map, this.#named.fixes, style);
    if (small) paint(pen, view);
    else this.#tiles.draw(pen, view, paint);
    if (!small) paintScale(pen, view, style);
    paintAlerts(pen, view, this.alerts);
    paintTracks(pen, view, this.#shown, style);
    if (this.ruler) paintRuler(pen, view, this.ruler, style);
  }

  /** Centre the map on the chart, or else on the first traffic. False while there is neither. */
  #anchor(aircraft) {
    const chart = this.#chart ?? {};
    const { fixes = {}, runways = {} } = chart;
    const charted = [...outlinesOf(chart).flat(), ...Object.values(fixes)].map(([lat, lon]) => ({ lat, lon }));
    const places = [Object.values(runways), charted, aircraft].find(({ length }) => length);
    if (!places) return false;
    const { lat, lon } = centreOf(places);
    this.#project = projection(lat, lon);
    this.#map = layOut(chart, this.#project);
    this.#repaint();
    return true;
  }

  #repaint() {
    this.#tiles.clear();
    this.#named = { pxPerNm: null, fixes: [] };
  }

  /** Give each track on screen its ink and its data block, and place the blocks. */
  #dress() {
    const {
      view,
      small,
      type: { charPx, linePx },
      options: { unit, selected, marked, frequency },
    } = this;
    const roomPx2 = small ? 0 : (view.width * view.height) / this.#shown.length;
    const alerted = new Map(
      this.alerts
        .toReversed()
        .flatMap(({ pair, seconds }) => pair.map((track) => [track, seconds ? "warning" : "alarm"])),
    );
    for (const track of this.tracks.values()) track.ink = null;
    for (const track of this.#shown) {
      const { callsign } = track.aircraft;
      const away = !isHeardOn(track.cleared.frequency ?? track.aircraft.frequency, frequency);
      const picked = callsign === selected ? "selected" : marked.includes(callsign) ? "marked" : null;
      track.ink = alerted.get(track) ?? picked ?? (away ? "away" : "track");
      track.framed = !small && (callsign === selected || alerted.has(track));
      const lines = blockLines(track, unit, (roomPx2 < FULL_BLOCK_PX2 || away) && callsign !== selected);
      const columns = Math.max(...lines.map((runs) => runs.reduce((sum, [text]) => sum + text.length, 0)));
      const labelled = roomPx2 >= BRIEF_BLOCK_PX2 || picked || track.framed;
      track.block = labelled ? { lines, width: columns * charPx, height: lines.length * linePx } : null;
    }
    const fixNames = this.#named.fixes
      .map(({ position }) => view.toScreen(position))
      .filter((at) => view.shows(at))
      .map(({ x, y }) => ({ x: x - 15, y: y - 4, width: 30, height: 18 }));
    placeBlocks(this.#shown, fixNames, view);
  }

  #resize() {
    const { canvas, view } = this;
    Object.assign(view, { width: canvas.clientWidth, height: canvas.clientHeight });
    canvas.width = Math.round(view.width * devicePixelRatio);
    canvas.height = Math.round(view.height * devicePixelRatio);
    if (this.fitted) this.fit();
    this.redraw({ place: true });
  }
}
