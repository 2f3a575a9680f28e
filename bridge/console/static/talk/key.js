// The transmit key: a button or a key that is held, the microphone behind it, and its level meter.

import { t } from "../words.js";
import { about, beginSound, sendSound, watch } from "./link.js";

const CTRL = "ControlRight";
const KEYS = ["F2", CTRL];
const TAIL_MS = 100; // the last syllable is still on its way when the key comes up
const QUIET_DB = -60;
const SHORTEST_S = 0.3;

/** How long Ctrl may be down before the other key of a shortcut. */
export const SHORTCUT_MS = 800;

export class TransmitKey {
  /** With true if it may yet turn out to be the start of a shortcut. */
  onpress = () => {};
  /** With `{rate}` once the sound has been sent, or with null if there is none to hear. */
  onrelease = () => {};
  onfault = () => {};
  #button;
  #meter;
  #opening = null;
  #rate = 0;
  #holders = new Set(); // the keys that are down, and the pointer
  #samples = null; // how many have been sent; null between transmissions, when none leave the page

  get #held() {
    return this.#holders.size > 0;
  }

  constructor(button, meter) {
    [this.#button, this.#meter] = [button, meter];
    watch((voice) => {
      button.ariaDisabled = String(!voice);
      if (!voice) this.#abandon(t("talk_lost"));
    });
    button.onpointerdown = (event) => {
      if (event.button) return;
      event.preventDefault(); // the input line keeps the focus
      button.setPointerCapture(event.pointerId);
      this.#press("pointer");
    };
    button.onpointerup = () => this.#release("pointer");
    button.onpointercancel = () => this.#holders.has("pointer") && this.#interrupt();
    button.oncontextmenu = (event) => event.preventDefault();
    const ours = (event) => KEYS.includes(event.code) || (event.target === button && event.code === "Space");
    addEventListener("keydown", (event) => {
      if (!ours(event)) return this.#shortcut();
      event.preventDefault();
      if (!event.repeat) this.#press(event.code);
    });
    addEventListener("keyup", (event) => this.#release(event.code));
    addEventListener("blur", () => this.#interrupt());
  }

  async #press(holder) {
    if (!about) return this.onfault(t("talk_absent"));
    const begun = this.#held || this.#samples !== null;
    this.#holders.add(holder);
    if (begun) return;
    this.onpress(holder === CTRL);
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

  #release(holder) {
    if (!this.#holders.delete(holder) || this.#held) return;
    if (this.#samples === null) return this.#end(null);
    setTimeout(() => {
      if (this.#held || this.#samples === null) return;
      this.#end(this.#samples > SHORTEST_S * this.#rate ? { rate: this.#rate } : null);
    }, TAIL_MS);
  }

  /** Ctrl with another key is no transmit key. */
  #shortcut() {
    if (this.#holders.size > 1) this.#holders.delete(CTRL);
    else if (this.#holders.has(CTRL)) this.#abandon(this.#samples > (SHORTCUT_MS / 1000) * this.#rate && t("talk_shortcut"));
  }

  #interrupt() {
    this.#abandon(this.#samples !== null && t("talk_interrupted"));
  }

  /** Half an instruction is never sent. */
  #abandon(why) {
    if (!this.#held && this.#samples === null) return;
    this.#holders.clear();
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
