// The list of events, stories or articles, and what it says when it is empty or not whole.

const PAGE = 100;
const MOST_REVEALED = 2000; // rows drawn to reach the one that a link opens
const LISTS = { event: "", story: "stories", article: "articles" };

let listed = { entries: [], toRow: null };

const listedKind = () => Object.keys(LISTS).find((kind) => LISTS[kind] === view.list);

function countOf(kind) {
  if (kind === "article") return results.articles.length;
  return (view.change === "ended" ? endedResults(kind) : results[kind]).length;
}

const endedResults = (kind) => ended(kind).filter(({ name }) => holdsAll(fold(name), results.patterns));
const listLink = (kind, ...children) => linkTo("a", { list: LISTS[kind] }, children);

function drawTabs() {
  const kinds = Object.keys(LISTS).filter((kind) => kind !== "story" || run.hasStories || listedKind() === kind);
  fill(byId("tabs"), kinds.map((kind) => Object.assign(
    listLink(kind, capital(plural(kind)), " ", make("small", null, number(countOf(kind)))),
    { id: `tab-${kind}`, ariaCurrent: kind === listedKind() ? "true" : null },
  )));
}

function drawList() {
  const kind = listedKind();
  if (kind === "article") listed = { entries: sortedResults(kind), toRow: articleRow };
  else if (view.change === "ended") listed = { entries: endedResults(kind), toRow: endedRow };
  else listed = { entries: sortedResults(kind), toRow: groupRow };
  byId("found").textContent = counted(listed.entries.length, kind);
  byId("sort").options[0].text = kind === "article" ? "By date" : "Most articles";
  fill(byId("list-note"), partialNote(kind), !listed.entries.length && emptyNote(kind));
  fill(byId("list"));
  byId("scroller").scrollTop = 0;
  showRows(PAGE);
}

function showRows(count) {
  const { entries, toRow } = listed;
  byId("list").append(...entries.slice(byId("list").children.length, count).map((each) => toRow(each)));
  byId("more").hidden = byId("list").children.length === entries.length;
  markOpenRow();
}

const showMore = () => showRows(byId("list").children.length + PAGE);
const openRow = () => byId("list").querySelector("[aria-current]");

function markOpenRow() {
  for (const row of byId("list").querySelectorAll("a.row")) {
    row.ariaCurrent = row.hash.split("?")[0] === `#${view.open}` ? "true" : null;
  }
}

function revealOpenRow() {
  const place = listed.entries.findIndex((each) => each.key === view.open);
  if (place < 0 || place > MOST_REVEALED) return;
  showRows(place + PAGE);
  const { offsetTop, offsetHeight } = openRow();
  byId("scroller").scrollTop = offsetTop + offsetHeight > byId("scroller").clientHeight ? offsetTop - 100 : 0;
}

function partialNote(kind) {
  if (run.isWhole) return null;
  const of = (held, total, noun) => held < total && `${number(held)} of ${counted(total, noun)}`;
  const shares = present([
    Object.entries(levels).map(([noun, { groups, total }]) => of(groups.length, total, noun)),
    of(run.articles.date.length, facts.counts.accepted, "headline"),
  ]);
  const command = showCommand(
    kind === "story" && "--stories", results.patterns.length && `--search=${view.q}`,
    view.from && ["--from", view.from], view.to && ["--to", view.to],
  );
  const words = `This file holds and searches ${shares.join(", ")}. For the whole run: `;
  return make("p.notice", { id: "partial" }, words, command);
}

function emptyNote(kind) {
  const elsewhere = Object.keys(LISTS).filter((other) => other !== kind && countOf(other))
    .map((other) => listLink(other, `See ${counted(countOf(other), other)}`));
  const wider = [
    results.hasRange && linkTo("a", { from: "", to: "" }, "Try all dates"),
    view.change && linkTo("a", { change: "" }, `Not only the ${view.change}`),
    results.patterns.length && linkTo("a", { q: "" }, "Clear the search"),
  ];
  const advice = kind === "event" && !levels.event.total ? noEventsAdvice() : [
    make("b", null, results.first > results.last ? "The range ends before it starts." : `No ${plural(kind)} here.`),
    results.patterns.length && " A search finds whole words, all in one headline.",
  ];
  return make("div.empty", null, make("p", null, advice), make("p", null, dotted(...elsewhere, ...wider)));
}

function noEventsAdvice() {
  const code = (words) => make("code", null, words);
  const { no_text: noText = 0, no_terms: noTerms = 0 } = facts.reasons;
  const cure = 2 * (noText + noTerms) > facts.counts.accepted
    ? ["Most articles have no usable words. Check ", code("--text-column"), " and ", code("--language"), "."]
    : [
      "An event needs two reports of one happening. Try more articles from the same days, or ",
      code("--granularity -1"), " for broader groups.",
    ];
  return [make("b", null, "This run found no events. "), cure];
}
