// What the instructor's notes add up to.

/** Injected errors that are still open, and conflicts that are still ahead. */
export function openNotes(notes, time) {
  const closing = notes.filter(({ event }) => ["error_corrected", "error_missed"].includes(event));
  const closed = new Set(closing.map((note) => note.error_id));
  return notes.filter(
    (note) =>
      (note.event === "error_injected" && !closed.has(note.error_id)) ||
      (note.event === "conflict" && time <= note.time + note.in_s),
  );
}

/** The emergencies going on, as kinds by callsign, after one more note. */
export function emergenciesAfter(going, note) {
  if (note.event === "settings") return note.emergencies ?? {};
  if (!["emergency", "emergency_ended"].includes(note.event)) return going;
  const others = (going[note.callsign] ?? []).filter((kind) => kind !== note.kind);
  return { ...going, [note.callsign]: note.event === "emergency" ? [...others, note.kind] : others };
}

/** The error that is ordered for the next readback, after one more note. */
export function orderedAfter(ordered, note) {
  if (note.event === "settings") return note.next_error;
  return note.event === "error_injected" && note.error === ordered ? null : ordered;
}
