// A frequency is a number, which may be spelt in several ways, or else a name such as "tower".

/** The same for 120.35 and 120.350. */
export const frequencyKey = (frequency) => Number(frequency) || frequency;

/** Whether a call on one is heard on the other. With none, a radio is on them all. */
export const isHeardOn = (one, other) => !one || !other || frequencyKey(one) === frequencyKey(other);
