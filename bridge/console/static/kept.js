// What a tab keeps through a reload, for each exercise apart.

const keyOf = (name) => `${name} ${new URLSearchParams(location.search).get("exercise") ?? "default"}`;

export const kept = (name) => JSON.parse(sessionStorage.getItem(keyOf(name)));

export const keep = (name, value) => sessionStorage.setItem(keyOf(name), JSON.stringify(value));
