"use strict";
// The page's data, and the helpers that all its parts use.
// Articles' text only ever becomes text nodes: nothing here parses it as markup.

const DAY = 864e5;
const byId = (id) => document.getElementById(id);
const dataOf = (name) => JSON.parse(byId(`${name}-data`).textContent);
const dayOf = (date) => Date.parse(date) / DAY;

const overview = dataOf("overview");
const events = dataOf("listed").map(([id, parent, name, size, first, last, story]) => (
  { id, parent, name, size, first, last, story, detail: null, words: null }
));
const eventById = new Map();
for (const event of events) eventById.set(event.id, event);
for (const row of dataOf("details")) {
  const [id, distinct, sources, commonality, terms, pairs, sentences, articles, periods, step,
    related] = row;
  if (!eventById.has(id)) continue;
  eventById.get(id).detail = {
    distinct, sources, commonality, terms, pairs, sentences, articles, periods, step, related,
  };
}

function make(tag, properties, ...children) {
  const [name, ...classes] = tag.split(".");
  const { style, ...others } = properties ?? {};
  const element = Object.assign(document.createElement(name), others);
  element.classList.add(...classes);
  Object.assign(element.style, style);
  element.append(...children.flat().filter(Boolean));
  return element;
}

const numbers = new Intl.NumberFormat("en");
const number = (value) => numbers.format(value);
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const percent = (share) => `${100 * share}%`;
// Browsers draw kanji in their Chinese shapes unless told that the text is Japanese.
const lang = events.slice(0, 50).some((event) => /[ぁ-ヿ]/.test(event.name)) ? "ja" : "";
const text = (content) => make("bdi", { lang }, content);
const fact = (name, value) => make("div", null, make("dt", null, name), make("dd", null, value));

const dateFormat = (parts) => new Intl.DateTimeFormat("en-GB", { ...parts, timeZone: "UTC" });
const fullDates = dateFormat({ day: "numeric", month: "short", year: "numeric" });
const date = (day) => fullDates.format(day * DAY);
const dateRange = (first, last) => (
  first === null ? "" : fullDates.formatRange(first * DAY, last * DAY)
);

function eventLink(tag, event, ...children) {
  return make(tag, { href: `#event-${event.id}` }, ...children);
}
