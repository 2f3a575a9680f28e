// Saving past traffic as an exercise's file.

import { element, request } from "./dom.js";
import { explain } from "./errors.js";
import { t } from "./words.js";

/** Gives what to tell the user: how to run it, or why there is none. */
export async function savePractice(kind, query, name) {
  try {
    const file = new Blob([await request(`/api/practice/${kind}?${query}`)], { type: "application/toml" });
    const link = Object.assign(element("a"), { href: URL.createObjectURL(file), download: `${name}.toml` });
    link.click();
    URL.revokeObjectURL(link.href);
    return t("practice_saved", link.download);
  } catch (error) {
    return explain(error.message);
  }
}
