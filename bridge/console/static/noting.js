// The form in which an instructor writes a note for the debrief.

import { byId, request, setOptions } from "./dom.js";
import { language, t } from "./words.js";

/** `save(note)` says, perhaps later, whether it was taken. */
export function takeNotes(save) {
  const [form, competence, points] = ["noting", "note-competence", "note-points"].map(byId);
  const allowPoints = () => (points.disabled = !competence.value);
  competence.onchange = allowPoints;
  form.onsubmit = async (event) => {
    event.preventDefault();
    const marked = competence.value ? { competence: competence.value, points: Number(points.value) } : {};
    if (await save({ text: byId("note-text").value, ...marked })) form.reset();
    allowPoints();
  };
}

/** Those of the rubric of `which.recording`, or else of the one being written. */
export async function listCompetences(which = {}) {
  const query = new URLSearchParams({ ...which, language });
  const names = await request(`/api/competences?${query}`).catch(() => ({})); // the banner tells why
  setOptions(byId("note-competence"), ["", ...Object.keys(names)], (key) => names[key] ?? t("no_points"));
}
