// The overview, and the list with its search, sorting and keys. This part starts the page.

const PAGE = 100;
const collator = new Intl.Collator();
const ORDERS = {
  largest: (a, b) => b.size - a.size,
  latest: (a, b) => (b.last ?? -1e9) - (a.last ?? -1e9),
  earliest: (a, b) => (a.first ?? 1e9) - (b.first ?? 1e9),
  tightest: (a, b) => (b.detail?.commonality ?? -1) - (a.detail?.commonality ?? -1),
  name: (a, b) => collator.compare(a.name, b.name),
};
let entries = []; // the list's events, and stories of several
let chosen = null;

const fold = (words) => words.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

function wordsOf(event) {
  const { terms = [], pairs = [], sentences = [], articles = [] } = event.detail ?? {};
  const parts = [event.name, event.story, terms, ...pairs, sentences, articles.map((a) => a.headline)];
  return event.words ??= fold(parts.flat().join(" "));
}

function matching(query) {
  const words = fold(query).split(/\s+/).filter(Boolean);
  const holds = (event, word) => String(event.id) === word || wordsOf(event).includes(word);
  return events.filter((event) => words.every((word) => holds(event, word)));
}

// A story takes the place of its first event, except that by size it has their sum.
function byStory(sorted, order) {
  const stories = new Map();
  for (const event of sorted) {
    if (!stories.has(event.parent)) stories.set(event.parent, []);
    stories.get(event.parent).push(event);
  }
  const grouped = Array.from(stories.values(), (children) => (children.length === 1 ? children[0] : {
    ...children[0], children, name: children[0].story || children[0].name,
    size: children.reduce((n, e) => n + e.size, 0),
  }));
  return grouped.sort(order);
}

function row(entry, inStory) {
  const { children } = entry;
  const headline = entry.detail?.articles.find((a) => fold(a.headline) !== fold(entry.name))?.headline;
  const about = children
    ? [counted(children.length, "event"), children.slice(0, 4).map((e) => e.name).join(" · ")]
    : [dateRange(entry.first, entry.last), !inStory && entry.story && `Story: ${entry.story}`, headline];
  const parts = [
    make("span", null, text(entry.name), make("small", null, about.filter(Boolean).join(" · "))),
    make("span.figure", { title: children ? "Articles in these events" : "Articles" }, number(entry.size)),
  ];
  if (!children) return make("li", null, eventLink("a.row", entry, parts));
  const list = make("ul");
  const story = make("details", null, make("summary.row", null, parts), list);
  const fill = () => list.children.length || children.forEach((child) => list.append(row(child, true)));
  story.ontoggle = () => { fill(); markChosen(); };
  story.open = children.length <= 4 || entry === entries[0];
  if (story.open) fill();
  return make("li", null, story);
}

function showMore() {
  const shown = byId("list").children.length;
  byId("list").append(...entries.slice(shown, shown + PAGE).map((entry) => row(entry, false)));
  byId("more").hidden = shown + PAGE >= entries.length;
  markChosen();
}

function markChosen() {
  for (const link of document.querySelectorAll("a.row, a.lane")) {
    link.ariaCurrent = link.hash === `#event-${chosen?.id}` ? "true" : null;
  }
}

function choose(event) {
  chosen = event;
  if (event) drawDetail(event);
  else byId("detail").replaceChildren(make("p.quiet", null, "No event to show."));
  markChosen();
}

function refresh() {
  const query = byId("search").value.trim();
  const matches = query ? matching(query) : events;
  const order = ORDERS[byId("sort").value];
  const sorted = [...matches].sort(order);
  entries = byId("grouped").checked ? byStory(sorted, order) : sorted;
  byId("found").textContent = (query ? `${number(matches.length)} of ` : "") + number(events.length);
  byId("list").replaceChildren();
  byId("scroller").scrollTop = 0;
  drawTimeline(matches);
  showMore();
  if (!matches.includes(chosen)) choose(entries[0]?.children?.[0] ?? entries[0]);
}

function searchFor(query) {
  byId("search").value = query;
  refresh();
  byId("search").focus();
}

const eventAt = (hash) => eventById.get(Number(hash.replace("#event-", "") || NaN));

function openEvent(hash) {
  const event = eventAt(hash);
  if (!event) return;
  choose(event);
  const { top } = byId("detail").getBoundingClientRect();
  if (top < 0 || top > innerHeight * 0.6) byId("detail").scrollIntoView();
  byId("detail").focus({ preventScroll: true });
}

function onKey(key) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[key.key];
  if (key.key === "/" && !key.target.matches("input[type=search], select")) {
    key.preventDefault();
    byId("search").focus();
  } else if (key.key === "Escape" && key.target.closest("#detail")) {
    (document.querySelector("a.row[aria-current]") ?? byId("search")).focus();
  } else if (step && key.target.closest("#list, #search")) {
    key.preventDefault();
    const rows = [...document.querySelectorAll("#list .row")]
      .filter((each) => each.matches("summary") || !each.closest("details:not([open])"));
    const next = rows[rows.indexOf(key.target) + step] ?? (step < 0 ? byId("search") : null);
    next?.focus();
    if (next?.hash) choose(eventAt(next.hash));
  }
}

function drawOverview() {
  const { counts, inputs, method, dates: [first, last] } = overview;
  const title = `${counted(counts.clusters, "event")} in ${counted(counts.accepted, "article")}`;
  document.title = byId("title").textContent = title;
  const dates = first && dateRange(dayOf(first), dayOf(last));
  byId("subtitle").textContent = [inputs.join(", "), dates, `method: ${method}`].filter(Boolean).join(" · ");
  const figures = {
    Articles: counts.accepted, Events: counts.clusters, "In an event": counts.assigned,
    "In no event": counts.unassigned, Stories: counts.stories, "In a story": counts.in_story,
    Copies: counts.duplicates, "Rejected rows": counts.rejected,
  };
  const known = Object.entries(figures).filter(([, n]) => n !== undefined); // format 1 has no stories
  byId("counts").append(...known.map(([name, n]) => fact(name, number(n))));
  byId("grouping").hidden = new Set(events.map((event) => event.parent)).size === events.length;

  const detailed = events.filter((event) => event.detail).length;
  const unlisted = counts.clusters - events.length;
  byId("left-out").hidden = detailed === counts.clusters;
  byId("left-out").append(
    `To stay small, this page describes ${counted(detailed, "event")} in full, largest first. `,
    `${number(events.length - detailed)} more have only a name, story, size and dates`,
    unlisted ? `, and ${number(unlisted)} are left out. ` : ". ",
    make("code", null, "commonality show"), " has them all.",
  );
}

function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  byId("theme").textContent = dark ? "Light" : "Dark";
  byId("theme").onclick = () => setTheme(!dark);
}

const darkSystem = matchMedia("(prefers-color-scheme: dark)");
darkSystem.onchange = () => setTheme(darkSystem.matches);
setTheme(darkSystem.matches);
events.sort(ORDERS.largest);
drawOverview();
drawChanges();
drawReasons();
refresh();
openEvent(location.hash);
byId("search").oninput = byId("sort").onchange = byId("grouped").onchange = refresh;
byId("more").onclick = showMore;
addEventListener("keydown", onKey);
addEventListener("hashchange", () => openEvent(location.hash));
// A link to the address already shown changes no hash, yet another event may be open by now.
addEventListener("click", ({ target }) => {
  if (location.hash && target.closest("a")?.getAttribute("href") === location.hash) openEvent(location.hash);
});
