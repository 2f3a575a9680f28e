// What follows from the page's own address.

export const DEFAULT_EXERCISE = "default";

/** Null if the address names none. */
export const askedExercise = new URLSearchParams(location.search).get("exercise");

export const socketAddress = (path) => `${location.protocol.replace("http", "ws")}//${location.host}${path}`;
