// One trainee on the class page: a small scope, and whatever needs the instructor's eye.

import { Connection } from "./connection.js";
import { button, clock, element } from "./dom.js";
import { explain } from "./errors.js";
import { toast } from "./frame.js";
import { isHeardOn } from "./frequencies.js";
import { emergenciesAfter, openNotes, orderedAfter } from "./notes.js";
import { findIncursions } from "./scope/incursions.js";
import { Scope } from "./scope/scope.js";
import { named, t } from "./words.js";

const FROZEN_MS = 5000;
const WAITING_S = 30; // a call that has had no answer for this long is shown
const MOST_NOTES = 200;

export class Tile {
  #scope;
  #connection;
  #parts;
  #state;
  #frozenTimer;
  #shown = "";

  /** `onchange` is called when its aircraft or its ordered error may have changed. */
  constructor(exercise, onchange) {
    this.exercise = exercise;
    const canvas = element("canvas");
    const href = `/instructor?${new URLSearchParams({ exercise })}`;
    this.#parts = {
      name: Object.assign(element("a", exercise), { href }),
      clock: element("time"),
      pause: button("", () => this.control({ simulator: { paused: !this.#state.simulator.paused } }), t("pause")),
      link: element("a.own", t("trainees_link")),
      alerts: element("ul"),
    };
    const { name, clock: time, pause, link, alerts } = this.#parts;
    const picture = Object.assign(element("a.picture", canvas), { href, ariaLabel: exercise });
    this.node = element("li.tile", element("header", name, time, pause), picture, alerts, link);
    this.#scope = new Scope(canvas, { small: true });
    this.#startAfresh();
    this.#connection = new Connection("instructor", exercise, (message) => {
      this.#take(message);
      this.#show();
      if (["traffic", "instructor", "reset"].includes(message.topic)) onchange();
    });
  }

  get callsigns() {
    return this.#state.picture.aircraft.map(({ callsign }) => callsign);
  }

  /** The error for the next readback. */
  get ordered() {
    return this.#state.ordered;
  }

  seat({ token, present, crash }) {
    this.#parts.link.href = `/?${new URLSearchParams({ token })}`;
    Object.assign(this, { present, crash });
    this.#show();
  }

  control(fields) {
    return this.#connection.send({ topic: "control", ...fields });
  }

  #startAfresh() {
    const fresh = { picture: { time: null, aircraft: [] }, cleared: {}, notes: [], emergencies: {}, calls: new Map() };
    this.#state = { simulator: {}, ...this.#state, ...fresh, ordered: null };
    this.#watchTraffic();
  }

  #take(message) {
    if (["open", "reset"].includes(message.topic)) this.#startAfresh();
    const state = this.#state;
    if (message.topic === "link") state.fault = message.ready ? null : (message.fault ?? t("link_no_daemon"));
    else if (message.topic === "error") toast(`${this.exercise}: ${explain(message.message)}`);
    else if (message.topic === "recalled") state.notes = [...message.notes, ...state.notes];
    else if (message.topic === "status") this.#takeStatus(message);
    else if (message.topic === "traffic") this.#takePicture(message);
    else if (message.topic === "radio") this.#takeCall(message);
    else if (message.topic === "instructor") {
      state.emergencies = emergenciesAfter(state.emergencies, message);
      state.ordered = orderedAfter(state.ordered, message);
      state.notes = [...state.notes, message].slice(-MOST_NOTES);
    }
  }

  #takeStatus({ whole, chart, cleared, simulator, minima }) {
    const state = this.#state;
    if (chart !== undefined && chart?.name !== state.chart?.name) this.#scope.setChart((state.chart = chart));
    if (minima) this.#scope.configure({ horizontalNm: minima.separation_nm, verticalFt: minima.separation_ft });
    this.#scope.configure({ unit: state.chart?.language === "zh" ? "m" : "ft" });
    state.cleared = { ...(whole ? {} : state.cleared), ...cleared };
    state.simulator = simulator ?? state.simulator;
  }

  #takePicture(picture) {
    this.#state.picture = picture;
    this.#scope.setPicture({ ...picture, cleared: this.#state.cleared });
    this.#watchTraffic();
  }

  #watchTraffic() {
    this.#state.frozen = false;
    clearTimeout(this.#frozenTimer);
    this.#frozenTimer = setTimeout(() => {
      this.#state.frozen = true;
      this.#show();
    }, FROZEN_MS);
  }

  #takeCall({ callsign, wants_answer: wantsAnswer, time, frequency, instruction, kind }) {
    const { calls } = this.#state;
    if (instruction != null && kind !== "say_again") calls.delete(callsign);
    else if (wantsAnswer && !calls.has(callsign)) calls.set(callsign, { time, frequency });
  }

  /** Each `[class, text, callsigns]`, the most urgent first. */
  #alerts() {
    const { picture, notes, emergencies, calls, chart } = this.#state;
    const here = new Set(this.callsigns);
    const ours = ({ frequency }) => isHeardOn(frequency, chart?.frequency);
    const unanswered = [...calls].filter(([, call]) => ours(call) && picture.time - call.time >= WAITING_S);
    const errors = openNotes(notes, picture.time).filter(({ event }) => event === "error_injected");
    return [
      ...this.#scope.alerts.map(({ pair, seconds }) => [
        seconds ? "warning" : "alarm",
        seconds ? t("alert_soon", seconds) : t("alert_now"),
        pair.map((track) => track.aircraft.callsign).sort(),
      ]),
      ...findIncursions([...this.#scope.tracks.values()], this.#scope.runways).map(({ runway, pair }) => [
        "alarm",
        t("runway_occupied", runway),
        pair.map((track) => track.aircraft.callsign),
      ]),
      ...Object.entries(emergencies).flatMap(([name, kinds]) =>
        kinds.map((kind) => ["alarm", named("emergency", kind), [name]]),
      ),
      ...[...new Set(errors.map(({ callsign }) => callsign))].map((name) => [
        "warning",
        t("note_error_injected"),
        [name],
      ]),
      ...(unanswered.length ? [["warning", t("unanswered"), unanswered.map(([name]) => name)]] : []),
    ]
      .map(([level, text, callsigns]) => [level, text, callsigns.filter((name) => here.has(name))])
      .filter(([, , callsigns]) => callsigns.length)
      .sort(([one], [other]) => one.localeCompare(other));
  }

  #show() {
    const { picture, simulator, fault, frozen, ordered } = this.#state;
    const crashed = this.crash && t(`crash_${this.crash}`);
    const halted = this.crash === "given_up" || frozen || !picture.time; // and not yet resumed
    const trouble = fault ?? ((halted && crashed) || (frozen && t("traffic_stopped")));
    const alerts = [...(trouble ? [["alarm", trouble, []]] : []), ...this.#alerts()];
    const asides = [
      !halted && crashed,
      ordered && `${t("next_error")}: ${named("error", ordered)}`,
      this.present === false && t("absent"),
    ];
    const rows = [...alerts, ...asides.filter(Boolean).map((text) => ["quiet", text, []])];
    const pace = simulator.paused ? ` ${t("paused")}` : (simulator.pace ?? 1) === 1 ? "" : ` ${simulator.pace}×`;
    this.#parts.clock.textContent = clock(picture.time) + pace;
    const now = JSON.stringify([rows, simulator.paused]);
    if (now === this.#shown) return;
    this.#shown = now;
    this.#parts.pause.textContent = t(simulator.paused ? "resume" : "pause");
    this.#parts.alerts.replaceChildren(
      ...rows.map(([level, text, callsigns]) => element(`li.${level}`, element("b", text), callsigns.join(" · "))),
    );
    this.node.dataset.level = alerts[0]?.[0] ?? "";
  }
}
