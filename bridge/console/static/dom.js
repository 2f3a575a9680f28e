// Building the page. Strings become text nodes, so nothing that a user or a simulator sends is ever markup.

export const byId = (id) => document.getElementById(id);

/** `element("p.note.new", "text", child)`: a tag with classes. Null and false children are left out. */
export function element(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  made.append(...children.filter((child) => child != null && child !== false));
  return made;
}

export function button(name, onclick, ...children) {
  return Object.assign(element(`button${name}`, ...children), { type: "button", onclick });
}

/** Show which of a group's buttons is in force. */
export function press(group, value) {
  for (const choice of byId(group).children) choice.ariaPressed = String(choice.value === String(value));
}

/** Give a select these values, keeping its choice, or else going to the first. An unchanged list is left alone, as it may be open. */
export function setOptions(select, values, textOf = String) {
  const texts = values.map(textOf);
  if (texts.length === select.length && texts.every((text, at) => select[at].textContent === text)) return;
  const chosen = select.value;
  select.replaceChildren(...values.map((value, at) => new Option(texts[at], value, false, String(value) === chosen)));
}

/** The server's JSON answer; a refusal is thrown with the server's own words. */
export async function request(path, body) {
  const post = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, body === undefined ? {} : post);
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** Simulator seconds as hh:mm:ss; Unix seconds come out as the time of day in UTC. */
export function clock(seconds) {
  const date = new Date((seconds ?? NaN) * 1000);
  return Number.isNaN(date.getTime()) ? "--:--:--" : date.toISOString().slice(-13, -5);
}

/** Unix seconds as a date and time in UTC. */
export const date = (seconds) => `${new Date(seconds * 1000).toISOString().slice(0, 16).replace("T", " ")}Z`;
