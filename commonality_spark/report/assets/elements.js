"use strict";
// The helpers that all parts of the page use.
// Articles' text only ever becomes text nodes: nothing here parses it as markup.

const DAY = 864e5;
const byId = (id) => document.getElementById(id);
const facts = JSON.parse(byId("facts").textContent);
const phone = matchMedia("(max-width: 760px)");

const present = (children) => children.flat(Infinity).filter(Boolean);
const fill = (element, ...children) => {
  element.replaceChildren();
  for (const child of present(children)) element.append(child);
  return element;
};

// `tag` is a name and classes, as in "a.row".
function make(tag, properties, ...children) {
  const [name, ...classes] = tag.split(".");
  const { style, ...others } = properties ?? {};
  const element = Object.assign(document.createElement(name), others);
  element.classList.add(...classes);
  Object.assign(element.style, style);
  return fill(element, children);
}

const numbers = new Intl.NumberFormat("en");
const number = (value) => numbers.format(value);
const plural = (noun) => (noun === "story" ? "stories" : `${noun}s`);
const counted = (count, noun) => `${number(count)} ${count === 1 ? noun : plural(noun)}`;
const capital = (words) => words[0].toUpperCase() + words.slice(1);
const percent = (share) => `${100 * share}%`;
const sum = (values) => values.reduce((total, value) => total + value, 0);

// An archive's text, isolated so that its direction marks reach nothing around it.
const text = (...content) => make("bdi", { lang: run.language }, content);
const dotted = (...parts) => parts.filter(Boolean).map((part, place) => [place && " · ", part]);
const fact = (name, value) => make("div", null, make("dt", null, name), make("dd", null, value));
const section = (heading, tag, items) => (
  present([items]).length && [make("h3", null, heading), make(tag, null, items)]
);

// A day is a number since 1970, and NaN where there is none.
const dayOf = (iso) => Date.parse(iso) / DAY;
const isoOf = (day) => new Date(day * DAY).toISOString().split("T")[0];
const dateFormat = (parts) => new Intl.DateTimeFormat("en-GB", { ...parts, timeZone: "UTC" });
const fullDates = dateFormat({ day: "numeric", month: "short", year: "numeric" });
const dateRange = (first, last = first) => (
  Number.isFinite(first) ? fullDates.formatRange(first * DAY, last * DAY) : ""
);

function shellWord(word) {
  return /^[\w.:/=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

const idArguments = (kind, id) => (kind === "story" ? ["--story", id] : [id]);

function showCommand(...words) {
  const line = ["commonality show", facts.folder, ...present(words).map(shellWord)].join(" ");
  return make("code.command", null, line);
}
