// The controller's input line: history, and completion of callsigns and fixes. Keys that belong to an input method are left to it.

import { byId, element } from "./dom.js";
import { keepTypingIn } from "./focus.js";
import { toast } from "./frame.js";
import { keep, kept } from "./kept.js";
import { t } from "./words.js";

const MOST_SUGGESTIONS = 6;
const MOST_HISTORY = 100;
const IME_KEY_CODE = 229; // Safari ends the composition before the keydown that ended it, which has only this mark

const plain = (text) => text.normalize("NFKC").toUpperCase().replaceAll(" ", "");

export class InputLine {
  /** `{callsign, written, names}` for each aircraft that can be called; `written` is what completion types. */
  callable = [];
  fixes = [];
  #field = byId("instruction");
  #list = byId("suggestions");
  #history = JSON.parse(sessionStorage.getItem("history") ?? "[]");
  #recalled = this.#history.length;
  #draft = "";
  #suggestions = [];
  #chosen = 0;
  #ask;
  #click = null; // that the console has yet to answer

  /** `onsend(text)` and `ask(message)` say whether it went out. A text that did not stays in the line. */
  constructor(onsend, ask) {
    this.#ask = ask;
    const field = this.#field;
    field.value ||= kept("draft") ?? "";
    addEventListener("pagehide", () => keep("draft", field.value));
    keepTypingIn(field);
    field.form.onsubmit = (event) => {
      event.preventDefault();
      if (this.#click) {
        this.#click.entered = true; // the line still has the old callsign
        return;
      }
      const text = field.value.trim();
      if (!text || !onsend(text)) return;
      this.#history = [...this.#history.filter((said) => said !== text), text].slice(-MOST_HISTORY);
      this.#recalled = this.#history.length;
      sessionStorage.setItem("history", JSON.stringify(this.#history));
      this.#write("");
    };
    field.addEventListener("input", (event) => this.#show(event.isComposing ? [] : this.#suggest()));
    field.addEventListener("compositionend", () => this.#show(this.#suggest()));
    field.addEventListener("blur", () => this.#show([]));
    field.addEventListener("keydown", (event) => {
      if (event.isComposing || event.keyCode === IME_KEY_CODE) return;
      if (!event.shiftKey && this.#press(event.key)) event.preventDefault();
    });
  }

  /** Begin the line with this aircraft's callsign, in place of any other's. */
  address(callsign) {
    const aircraft = this.callable.find((one) => one.callsign === callsign);
    if (!aircraft) return;
    const line = this.#field.value;
    this.#click = null;
    if (!line.trim()) this.#write(`${aircraft.written} `);
    else if (this.#ask({ topic: "readdress", line, callsign })) this.#click = { ...aircraft, line };
  }

  /** The console's answer to a click. With no `instruction`, it could not tell whom the line was for. */
  readdressed({ line, callsign, instruction }) {
    const [click, now] = [this.#click, this.#field.value];
    if (click?.line !== line || click.callsign !== callsign) return;
    this.#click = null;
    if (instruction == null || !now.startsWith(line)) {
      toast(t("not_readdressed", click.written));
      return;
    }
    this.#write(`${click.written} ${instruction}${now.slice(line.length)}`);
    if (click.entered) this.#field.form.requestSubmit();
  }

  /** No answer will come. */
  disconnected() {
    if (this.#click) this.readdressed(this.#click);
  }

  #press(key) {
    const step = { ArrowUp: -1, ArrowDown: 1 }[key];
    const { length } = this.#suggestions;
    if (length && key === "Tab") this.#accept(this.#suggestions[this.#chosen]);
    else if (length && step) this.#show(this.#suggestions, (this.#chosen + step + length) % length);
    else if (length && key === "Escape") this.#show([]);
    else if (key === "Escape") this.#write("");
    else if (step) this.#recall(step);
    else return false;
    return true;
  }

  #recall(step) {
    if (this.#recalled === this.#history.length) this.#draft = this.#field.value;
    this.#recalled = Math.min(Math.max(this.#recalled + step, 0), this.#history.length);
    this.#write(this.#history[this.#recalled] ?? this.#draft);
  }

  /** Callsigns while the line could be a part of one; after that, fixes for its last word. */
  #suggest() {
    const { value } = this.#field;
    const typed = plain(value);
    if (!typed || value.endsWith(" ")) return [];
    const place = ({ names }) => Math.min(...names.map((name) => plain(name).indexOf(typed)).filter((at) => at >= 0));
    const aircraft = this.callable
      .filter((one) => place(one) < Infinity)
      .sort((a, b) => place(a) - place(b) || a.callsign.localeCompare(b.callsign));
    if (aircraft.length) return aircraft.map(({ written, callsign }) => ({ from: 0, text: written, note: callsign }));
    const word = /[a-z]{2,}$/i.exec(value);
    return this.fixes
      .filter((fix) => word?.index && fix.startsWith(word[0].toUpperCase()))
      .map((fix) => ({ from: word.index, text: fix, note: "△" }));
  }

  #show(suggestions, chosen = 0) {
    this.#suggestions = suggestions.slice(0, MOST_SUGGESTIONS);
    this.#chosen = chosen;
    this.#list.replaceChildren(
      ...this.#suggestions.map((suggestion, at) =>
        Object.assign(
          element("li", suggestion.text, element("small", suggestion.note === suggestion.text ? "" : suggestion.note)),
          {
            role: "option",
            ariaSelected: String(at === chosen),
            onpointerdown: (event) => {
              event.preventDefault();
              this.#accept(suggestion);
            },
          },
        ),
      ),
    );
    this.#field.ariaExpanded = String(suggestions.length > 0);
  }

  #accept({ from, text }) {
    this.#write(`${this.#field.value.slice(0, from)}${text} `);
  }

  #write(text) {
    this.#field.value = text;
    this.#field.focus();
    this.#show([]);
  }
}
