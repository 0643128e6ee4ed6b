// The interface's language, and numbers and dates in it.

import { h } from "./dom.js";
import { prefer, preference } from "./preferences.js";
import en from "./words/en.js";
import ko from "./words/ko.js";

const WORDS = { en, ko };
const locale = [preference("language"), ...navigator.languages, "en"].find((tag) => WORDS[tag?.slice(0, 2)]);

export const language = locale.slice(0, 2);
export const t = WORDS[language];

export function switchLanguage() {
  prefer("language", language === "ko" ? "en" : "ko");
  location.reload();
}

export const number = (value) => value.toLocaleString(locale);

// The day is the one where it was said, as the page has it. The reader's own zone could make it another.
export function day(time) {
  const shown = new Date(time.slice(0, 10)).toLocaleDateString(locale, { dateStyle: "medium", timeZone: "UTC" });
  return h("time", { datetime: time, title: time.replace("T", " ") }, shown);
}
