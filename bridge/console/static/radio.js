// The live radio log: each instruction with its reply, and the pilots' own calls, on the chosen frequency.

import { byId, element, setOptions } from "./dom.js";
import { toast } from "./frame.js";
import { frequencyKey, isHeardOn } from "./frequencies.js";
import { keep, kept } from "./kept.js";
import { stopped } from "./talk/link.js";
import { asideLine, controllerLine, pilotLine } from "./transcript.js";
import { frequencyFree, hush, speak } from "./voice.js";
import { t } from "./words.js";

const MOST_EXCHANGES = 500;
const NEAR_END_PX = 60;

export class Radio {
  #log = byId("log");
  #tuner = byId("frequency");
  #chosen = kept("frequency"); // by the user; "" is all of them
  #changing = false; // a burst of lines is laid out once
  #waiting = new Map(); // this page's unanswered instructions, by id
  #failed = new Map(); // and those given up, to which a reply may yet come
  #turn = Promise.resolve(); // pilots speak in order, each after its own delay

  /** `ontune` is told each frequency that is listened on, or null for all. */
  constructor(ontune) {
    this.ontune = ontune;
    this.#tuner.onchange = () => {
      keep("frequency", (this.#chosen = this.#tuner.value));
      this.#tune();
    };
    byId("voice").checked = localStorage.getItem("voice") === "true";
    byId("voice").onchange = ({ target }) => {
      localStorage.setItem("voice", target.checked);
      hush();
    };
    this.offer([], null);
  }

  get frequency() {
    return this.#tuner.value || null;
  }

  /** List the frequencies in use. Until the user chooses one, listen on the sector's `own`. */
  offer(frequencies, own) {
    const before = this.frequency;
    const known = new Map(
      [...frequencies, own, this.#chosen].filter(Boolean).map((text) => [frequencyKey(text), text]),
    );
    setOptions(this.#tuner, ["", ...[...known.values()].sort()], (text) => text || t("all_frequencies"));
    this.#tuner.value = known.get(frequencyKey(this.#chosen ?? own)) ?? "";
    if (this.frequency !== before) this.#tune();
  }

  clear() {
    this.#log.replaceChildren();
    this.#failed.clear();
  }

  restarted() {
    if (this.#log.childElementCount) this.#add(null, asideLine(t("restarted")));
  }

  sent({ id, text, frequency }, time) {
    this.#waiting.set(id, this.#add(frequency, controllerLine(text, time)));
    this.#waiting.get(id).classList.add("waiting");
    this.#log.scrollTop = this.#log.scrollHeight;
  }

  /** Mark one instruction, or with no id all that wait, as unanswered. False if this page did not send it. */
  failed(id, message) {
    const ids = [...this.#waiting.keys()].filter((waiting) => id == null || waiting === id);
    for (const failed of ids) {
      this.#failed.set(failed, this.#waiting.get(failed));
      this.#answer(this.#waiting.get(failed), asideLine(message, "aside.failure"));
      this.#waiting.delete(failed);
    }
    return ids.length > 0;
  }

  /** Show a reply or a call. One that is `past` is shown at once and not spoken. */
  hear(message, pace) {
    const { id, instruction, frequency, time, past, speaker } = message;
    const exchange =
      this.#waiting.get(id) ??
      this.#failed.get(id) ??
      this.#add(frequency, instruction != null && controllerLine(instruction, time));
    if (speaker) exchange.querySelector(".controller b").textContent = t(speaker);
    exchange.querySelector(".failure")?.remove();
    exchange.dataset.frequency = frequency ?? "";
    this.#waiting.delete(id);
    this.#failed.delete(id);
    if (past) {
      this.#answer(exchange, pilotLine(message));
      return;
    }
    const delay = new Promise((due) => setTimeout(due, (1000 * (message.delay_s ?? 0)) / Math.max(pace, 1)));
    this.#turn = Promise.all([this.#turn, delay]).then(async () => {
      await frequencyFree();
      this.#answer(exchange, pilotLine(message));
      if (byId("voice").checked && message.spoken && !exchange.hidden && !speak(message)) {
        toast(t(stopped ? "talk_stopped" : "no_voice"));
      }
    });
  }

  #add(frequency, line) {
    const exchange = element("li", line);
    exchange.dataset.frequency = frequency ?? "";
    exchange.hidden = !this.#audible(exchange);
    this.#following(() => this.#log.append(exchange));
    if (this.#log.childElementCount > MOST_EXCHANGES) this.#log.firstElementChild.remove();
    return exchange;
  }

  #answer(exchange, line) {
    exchange.classList.remove("waiting");
    this.#following(() => exchange.append(line));
  }

  /** Keep the newest line in sight, unless the user has scrolled back to read. */
  #following(change) {
    const log = this.#log;
    if (!this.#changing) {
      const atEnd = log.scrollHeight - log.scrollTop - log.clientHeight < NEAR_END_PX;
      this.#changing = true;
      queueMicrotask(() => {
        this.#changing = false;
        if (atEnd) log.scrollTop = log.scrollHeight;
      });
    }
    change();
  }

  #audible(exchange) {
    return isHeardOn(exchange.dataset.frequency, this.frequency);
  }

  #tune() {
    this.#log.classList.toggle("tuned", Boolean(this.frequency));
    for (const exchange of this.#log.children) exchange.hidden = !this.#audible(exchange);
    this.#log.scrollTop = this.#log.scrollHeight;
    this.ontune(this.frequency);
  }
}
