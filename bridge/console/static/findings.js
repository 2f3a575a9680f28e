// The debrief's findings and the instructor's notes in a replay: a list, and marks on the timeline.

import { button, byId, element, request } from "./dom.js";
import { line } from "./transcript.js";
import { language, t } from "./words.js";

const REFRESH_MS = 10000; // while the recording grows; each time, the whole run is read again

export class Findings {
  grown = false; // the recording, since it was last read
  #source = "";
  #found = [];
  #read = false;
  #readAt = 0;

  constructor(goTo, annotate, onchange) {
    Object.assign(this, { goTo, annotate, onchange });
  }

  async open(source) {
    [this.#source, this.grown] = [source, false];
    if (!this.#read) byId("findings").dataset.empty = t("findings_loading");
    const found = await request(`/api/findings?${source}&language=${language}`).catch((error) => {
      byId("findings").dataset.empty = "";
      throw error;
    });
    this.#readAt = performance.now();
    if (source !== this.#source) return;
    this.#read = true;
    byId("findings").dataset.empty = t("findings_empty");
    this.#show(found);
  }

  async refresh() {
    if (this.#source && this.grown && performance.now() - this.#readAt > REFRESH_MS) await this.open(this.#source);
  }

  close() {
    [this.#source, this.#read] = ["", false];
    byId("findings").dataset.empty = "";
    this.#show([]);
  }

  marks(endS) {
    return this.#found
      .filter(({ kind }) => kind)
      .map(({ at, kind, title, callsigns }) => {
        const mark = element(kind === "loss_of_separation" ? "i.finding.loss" : "i.finding");
        mark.style.left = `${(100 * at) / (endS || 1)}%`;
        return Object.assign(mark, {
          title: `${title}: ${callsigns.join(" · ")}`,
          onclick: () => this.goTo(at, callsigns[0]),
        });
      });
  }

  #show(found) {
    this.#found = found.toSorted((one, other) => one.at - other.at);
    byId("findings").replaceChildren(...this.#found.map((each) => this.#row(each)));
    this.onchange();
  }

  #row({ at, note, title, text, callsigns = [note.callsign], excuse, key, waived }) {
    const waiver = { text: t("waived", title), callsign: callsigns[0] || null, waive: true, finding: key };
    const parts = note
      ? [line("note", at, t("note_note"), note.text, note.points ? String(note.points) : null)]
      : [
          line(excuse ? "aside" : "failure", at, `${title} ${callsigns.join(" · ")}`, text, excuse),
          !excuse && button("", () => this.annotate("note", waiver, at), t("waive")),
          waived && button("", () => this.annotate("unwaive", { key, callsigns }, at), t("undo")),
        ];
    return Object.assign(element("li", ...parts), { onclick: () => this.goTo(at, callsigns[0]) });
  }
}
