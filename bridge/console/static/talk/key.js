// The transmit key: a button or a key that is held, the microphone behind it, and its level meter.

import { t } from "../words.js";
import { about, beginSound, sendSound, watch } from "./link.js";

const KEYS = ["F2", "ControlRight"];
const TAIL_MS = 100; // the last syllable is still on its way when the key comes up
const QUIET_DB = -60;
const SHORTEST_S = 0.3;

export class TransmitKey {
  onpress = () => {};
  /** With `{rate}` once the sound has been sent, or with null if there is none to hear. */
  onrelease = () => {};
  onfault = () => {};
  #button;
  #meter;
  #opening = null;
  #rate = 0;
  #held = false;
  #samples = null; // how many have been sent; null between transmissions, when none leave the page

  constructor(button, meter) {
    [this.#button, this.#meter] = [button, meter];
    watch((voice) => {
      button.ariaDisabled = String(!voice);
      if (!voice) this.#abandon(t("talk_absent"));
    });
    button.onpointerdown = (event) => {
      if (event.button) return;
      event.preventDefault(); // the input line keeps the focus
      button.setPointerCapture(event.pointerId);
      this.#press();
    };
    button.onpointerup = () => this.#release();
    button.onpointercancel = () => this.#abandon();
    button.oncontextmenu = (event) => event.preventDefault();
    const ours = (event) => KEYS.includes(event.code) || (event.target === button && event.code === "Space");
    addEventListener("keydown", (event) => {
      if (!ours(event)) return event.ctrlKey && this.#abandon(); // it was the start of a shortcut
      event.preventDefault();
      if (!event.repeat) this.#press();
    });
    addEventListener("keyup", (event) => ours(event) && this.#release());
    addEventListener("blur", () => this.#abandon());
  }

  async #press() {
    if (this.#held || this.#samples !== null) return;
    if (!about) return this.onfault(t("talk_absent"));
    this.#held = true;
    this.onpress();
    try {
      await (this.#opening ??= this.#open());
    } catch (error) {
      this.#opening = null;
      this.#abandon();
      return this.onfault(t(!isSecureContext ? "talk_insecure" : error.name === "NotAllowedError" ? "talk_denied" : "talk_no_microphone"));
    }
    if (!this.#held || this.#samples !== null) return;
    this.#samples = 0;
    this.#button.ariaPressed = "true";
    beginSound();
  }

  #release() {
    if (!this.#held) return;
    this.#held = false;
    if (this.#samples === null) return this.#end(null);
    setTimeout(() => {
      if (this.#samples !== null) this.#end(this.#samples > SHORTEST_S * this.#rate ? { rate: this.#rate } : null);
    }, TAIL_MS);
  }

  /** Half an instruction is never sent. */
  #abandon(why) {
    if (!this.#held && this.#samples === null) return;
    this.#held = false;
    this.#end(null);
    if (why) this.onfault(why);
  }

  #end(sound) {
    this.#samples = null;
    this.#meter.value = 0;
    this.#button.ariaPressed = "false";
    this.onrelease(sound);
  }

  async #open() {
    const audio = { channelCount: 1, echoCancellation: false, noiseSuppression: false };
    const stream = await navigator.mediaDevices.getUserMedia({ audio });
    const context = new AudioContext();
    await context.audioWorklet.addModule(new URL("capture.js", import.meta.url));
    const capture = new AudioWorkletNode(context, "capture", { numberOfOutputs: 0 });
    capture.port.onmessage = ({ data }) => this.#take(data);
    context.createMediaStreamSource(stream).connect(capture);
    stream.getTracks()[0].onended = () => {
      this.#opening = null;
      context.close();
      this.#abandon(t("talk_no_microphone"));
    };
    this.#rate = context.sampleRate;
  }

  #take(block) {
    if (this.#samples === null) return;
    this.#samples += block.length;
    if (this.#samples > about.max_seconds * this.#rate) return this.#abandon(t("talk_too_long", about.max_seconds));
    sendSound(block);
    const peak = block.reduce((most, sample) => Math.max(most, Math.abs(sample)), 1) / 0x8000;
    this.#meter.value = 1 - (20 * Math.log10(peak)) / QUIET_DB;
  }
}
