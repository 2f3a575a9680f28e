// One line of the radio log or of the instructor's notes, the same live and in a replay.

import { clock, element } from "./dom.js";
import { describe, named, t, textOf } from "./words.js";

export const isFlagged = ({ kind }) => ["say_again", "unable", "query"].includes(kind);

export function line(classes, time, who, text, flag = null) {
  const head = element(
    "header",
    element("b", who),
    flag && element("span.flag", flag),
    time != null && element("time", clock(time)),
  );
  return element(`div.line.${classes}`, head, element("p", text));
}

export const controllerLine = (text, time, speaker) => line("controller", time, t(speaker ?? "controller"), text);

export const asideLine = (text, classes = "aside") => element(`div.line.${classes}`, element("p", text));

export function pilotLine({ kind, callsign, text, time, instruction, unflown }) {
  if (kind === "silence") return asideLine(t("kind_silence"));
  const [flagged, unprompted] = [isFlagged({ kind }), instruction == null];
  return line(
    flagged || unflown ? "pilot.flagged" : "pilot",
    time,
    callsign,
    text,
    [flagged && named("kind", unprompted ? "request" : kind), unflown && t("unflown")].filter(Boolean).join(" · ") ||
      null,
  );
}

const listed = (commands) => commands.map(describe).join(", ") || t("nothing");

const DETAILS = {
  error_injected: (note) => t("error_detail", named("error", note.error), listed(note.cleared), listed(note.flown)),
  error_corrected: (note) =>
    note.after_s == null ? named("error", note.error) : t("caught_after", Math.round(note.after_s)),
  error_missed: (note) => named("error", note.error),
  conflict: (note) =>
    t("conflict_detail", Math.round(note.in_s), note.distance_nm.toFixed(1), Math.round(note.vertical_ft)),
  emergency: (note) => named("emergency", note.kind),
  emergency_ended: (note) => named("emergency", note.kind),
  notice: (note) => textOf({ text: note.message, text_zh: note.message_zh }),
  unheard: (note) => listed(note.commands),
};

export const callsignsOf = (note) =>
  note.callsigns ?? [...new Set([note.callsign, note.other, note.addressed])].filter(Boolean);

export function noteLine(note) {
  const detail = DETAILS[note.event]?.(note) ?? note.message;
  const made = line("note", note.time, named("note", note.event), detail);
  made.lastChild.prepend(
    element(
      "b",
      callsignsOf(note)
        .map((callsign) => `${callsign} `)
        .join("· "),
    ),
  );
  made.dataset.event = note.event;
  return made;
}
