// Finding a callsign in a typed line, however it is written: BAW12A, ba12a, Speedbird one two alpha, 东方五四两四, 5424.

const DIGITS = "zero one two three four five six seven eight nine".split(" ");
const LETTERS =
  `alpha bravo charlie delta echo foxtrot golf hotel india juliett? kilo lima mike november oscar papa quebec
  romeo sierra tango uniform victor whiske?y x-?ray yankee zulu`.split(/\s+/);
const MORE = { 3: "|tree", 4: "|fower", 5: "|fife", 9: "r?", A: "|alfa" };
const GAP = "[\\s-]*";
const PAUSE = "[\\s,，、.。:：;；]*";
const NAME_STEM = 3; // the rest of an airline's name may be mistyped

const escaped = (text) => text.replace(/[^\p{L}\p{N}]/gu, "\\W?");

function spoken(symbol) {
  const ways = /\d/.test(symbol)
    ? `[${"洞幺两三四五六拐八九"[symbol]}${"零一二三四五六七八九"[symbol]}]|${DIGITS[symbol]}`
    : LETTERS[parseInt(symbol, 36) - 10];
  return `(?:${ways}${MORE[symbol] ?? ""}|${symbol})`;
}

const spelt = (symbols) => [...symbols.toUpperCase().replace(/[^A-Z\d]/g, "")].map(spoken).join(GAP);

/** Patterns for the callsign in full, and for its flight number alone. */
function formsOf({ callsign, names }) {
  const [, code, number] = /^([A-Z]{3})(\d\w*)$/.exec(callsign) ?? [];
  const whole = [...names.map(escaped), spelt(callsign)].filter(Boolean);
  if (!number) return { whole, short: callsign.length > 3 ? [spelt(callsign[0] + callsign.slice(-2))] : [] };
  const airlines = names.map((name) => /^\D*/.exec(name)[0].trim()).filter(Boolean);
  const stems = airlines.map(
    (name) => `${escaped(name.slice(0, NAME_STEM))}[a-z]*(?: [a-z]+){0,${name.split(" ").length - 1}}`,
  );
  const before = [code, ...airlines.map(escaped)].join("|");
  return {
    whole: [...whole, `(?:${before})${GAP}${spelt(number)}`],
    short: [`(?:(?:${stems.join("|")})${GAP}|(?!fl)[a-z\\d][a-z]|[a-z]\\d)?${spelt(number)}`],
  };
}

/** The line without the callsign, of any of these aircraft, that begins or ends it. */
export function withoutCallsign(line, aircraft) {
  const forms = aircraft.map(formsOf);
  const shortest = (patterns) =>
    patterns
      .map((pattern) => line.replace(new RegExp(pattern, "i"), ""))
      .reduce((a, b) => (b.length < a.length ? b : a), line);
  line = line.replace(/[０-９Ａ-Ｚａ-ｚ]/g, (wide) => wide.normalize("NFKC"));
  line = shortest(
    forms.flatMap(({ whole, short }) =>
      [...whole, ...short].map((form) => `^\\s*${form}(?![a-z\\d])(?:\\s*(?:heavy|super|重型))?${PAUSE}`),
    ),
  );
  return shortest(forms.flatMap(({ whole }) => whole.map((form) => `[\\s,，、]*(?<![a-z\\d])${form}${PAUSE}$`)));
}
