// What a tab keeps through a reload, for each exercise apart.

import { DEFAULT_EXERCISE, askedExercise } from "./address.js";

const keyOf = (name) => `${name} ${askedExercise ?? DEFAULT_EXERCISE}`;

export const kept = (name) => JSON.parse(sessionStorage.getItem(keyOf(name)));

export const keep = (name, value) => sessionStorage.setItem(keyOf(name), JSON.stringify(value));
