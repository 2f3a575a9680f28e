// The page's link to the voice process, which may start, end or be absent at any time.

import { socketAddress } from "../address.js";

const RETRY_MS = 2000;
const PATIENCE_MS = 60000;

const waiting = new Map(); // by id: what takes each answer
const watchers = [];
let socket;
let requests = 0;

/** What the voice process said of itself, or null while there is none. */
export let about = null;
/** Whether there was one, and now is none. */
export let stopped = false;

export function watch(watcher) {
  watchers.push(watcher);
  watcher(about);
}

/** Resolves with the last answer, after giving each to `onanswer`. An error's `code` is the voice process's. */
export function ask(topic, fields = {}, onanswer = () => {}) {
  const id = String(++requests);
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => take({ topic: "error", code: "no_voice", last: true }), PATIENCE_MS);
    const take = (answer) => {
      if (answer.last) {
        clearTimeout(timer);
        waiting.delete(id);
      }
      if (answer.topic === "error") return reject(Object.assign(new Error(answer.message), { code: answer.code }));
      onanswer(answer);
      if (answer.last) resolve(answer);
    };
    waiting.set(id, take);
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ ...fields, topic, id }));
    else failAll();
  });
}

export const beginSound = () => sendSound(JSON.stringify({ topic: "key" }));

export function sendSound(samples) {
  if (socket.readyState === WebSocket.OPEN) socket.send(samples);
}

function failAll() {
  for (const take of [...waiting.values()]) take({ topic: "error", code: "no_voice", last: true });
}

function learn(news) {
  if (Boolean(news) === Boolean(about)) return;
  [about, stopped] = [news, !news];
  if (!about) failAll();
  for (const watcher of watchers) watcher(about);
}

async function keepAsking(asked) {
  while (asked.readyState === WebSocket.OPEN) {
    learn(await ask("about").catch((error) => (error.code === "queue_full" ? about : null)));
    await new Promise((due) => setTimeout(due, about ? RETRY_MS : RETRY_MS / 4));
  }
}

function connect() {
  socket = new WebSocket(socketAddress("/voice"));
  socket.onopen = () => keepAsking(socket);
  socket.onmessage = ({ data }) => JSON.parse(data).forEach((answer) => waiting.get(answer.id)?.(answer));
  socket.onclose = () => {
    failAll();
    learn(null);
    setTimeout(connect, RETRY_MS);
  };
}

connect();
