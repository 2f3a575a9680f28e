// One exercise's live messages, through any restart of the console.

import { socketAddress } from "./address.js";
import { explain } from "./errors.js";
import { t } from "./words.js";

const RECONNECT_MS = 1000;

export class Connection {
  ready = false; // the daemon is answering
  #socket;

  /** `deliver` gets each message, and two of the connection's own: `open` and `closed`. */
  constructor(role, exercise, deliver) {
    const address = socketAddress(`/live/${role}?${new URLSearchParams({ exercise })}`);
    let fault = null;
    const take = (message) => {
      if (message.topic === "link") this.ready = message.ready;
      deliver(message);
    };
    const connect = () => {
      this.#socket = new WebSocket(address);
      this.#socket.onopen = () => take({ topic: "open" });
      this.#socket.onmessage = ({ data }) => JSON.parse(data).forEach(take);
      this.#socket.onclose = async ({ reason }) => {
        const down = () =>
          take({ topic: "link", ready: false, fault: explain(reason) || fault || t("link_no_console") });
        take({ topic: "closed" });
        down();
        // A browser does not say why a socket was refused, so ask for the page itself.
        const status = (await fetch(location.href).catch(() => null))?.status;
        fault = [401, 403].includes(status) ? t("link_expired") : null;
        down();
        setTimeout(connect, RECONNECT_MS);
      };
    };
    connect();
  }

  /** False if it could not go out. */
  send(message) {
    if (this.ready) this.#socket.send(JSON.stringify(message));
    return this.ready;
  }
}
