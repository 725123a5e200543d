// One event with its articles, or one story as a timeline of its events.

const MOST_UNFOLDED = 2; // articles in no event, between two of a story's events
const monthNames = dateFormat({ month: "long", year: "numeric" });
const dayNames = dateFormat({ day: "numeric", month: "short" });

const isOnly = () => Boolean(view.only) && results.isNarrowed;
const matchClass = (matches) => (results.isNarrowed && !isOnly() && matches ? ".match" : "");

// Entries are { first, item }, in date order. Each month has a heading.
function chronology(entries, toItems = (month) => month.map((entry) => entry.item)) {
  const months = Map.groupBy(entries, ({ first }) => (Number.isNaN(first) ? "" : monthNames.format(first * DAY)));
  return [...months].map(([month, within]) => [
    run.main && make("h4", null, month || "Undated"),
    make("ol.chronology", null, toItems(within)),
  ]);
}

function entry(tag, first, ...content) {
  const when = Number.isNaN(first) ? make("span") : make("time", { dateTime: isoOf(first) }, dayNames.format(first * DAY));
  return { first, item: make(tag, null, when, content) };
}

function articleEntries(group) {
  return group.articles.filter((row) => !isOnly() || results.holdsArticle(row)).map((row) => {
    const matches = results.holdsArticle(row);
    const tag = `li.article${matchClass(matches)}`;
    return { ...entry(tag, run.articles.date[row], make("span", null, headline(row))), matches };
  });
}

function eventEntries(story) {
  const most = story.events.reduce((size, event) => Math.max(size, event.size), 0);
  return story.events.filter((event) => !isOnly() || results.holds(event)).map((event) => {
    const until = event.last > event.first && make("small", null, ` to ${dayNames.format(event.last * DAY)}`);
    const tag = `li.event${event.size >= Math.max(5, most / 4) ? ".major" : ""}${matchClass(results.holds(event))}`;
    const made = entry(
      tag, event.first,
      make("span", null, groupLink("a", event, marked(event.name)), until, " ", changeTags(event)),
      figure(event),
    );
    made.item.style.setProperty("--dot", `${6 + 10 * Math.sqrt(event.size / most)}px`);
    return { ...made, isEvent: true };
  });
}

// A long stretch of lone articles is folded, so that the events can be read one after another.
function withLoneFolded(entries) {
  const stretches = [];
  for (const each of entries) {
    if (each.isEvent || !stretches.length || stretches.at(-1)[0].isEvent) stretches.push([]);
    stretches.at(-1).push(each);
  }
  return stretches.map((stretch) => {
    const items = stretch.map((each) => each.item);
    if (items.length <= MOST_UNFOLDED) return items;
    const open = results.isNarrowed && stretch.some((each) => each.matches);
    const summary = make("summary", null, `${counted(items.length, "article")} in no event`);
    return make("li.folded", null, make("details", { open }, summary, make("ol", null, items)));
  });
}

// The heading of a group's list, with the choice between all of it and what the view leaves.
function listHeading(group, title) {
  const some = weightOf(group);
  const which = results.patterns.length ? "that match" : "in these days";
  const choice = isOnly() ? linkTo("a", { only: "" }, "Show all")
    : results.isNarrowed && some && some < group.size && linkTo("a", { only: "1" }, `Only the ${counted(some, "article")} ${which}`);
  return make("h3", null, title, choice && Object.assign(choice, { id: "only" }));
}

function leftOutNotice(group) {
  const held = sum([group, ...group.events].map((each) => each.articles.length));
  const command = group.kind === "story" ? ["--story", group.id, "--articles"] : [group.id, "--articles", "--by-date"];
  return held < group.size && make(
    "p.notice", { id: "left-out" },
    `This file has room for ${number(held)} of ${counted(group.size, "article")}. For all of them: `,
    showCommand(command, "--limit", "0"),
  );
}

function storyTimeline(story) {
  const entries = [...eventEntries(story), ...articleEntries(story)].sort(byDate);
  const title = run.main ? "Timeline" : "Events and articles";
  return [listHeading(story, title), leftOutNotice(story), chronology(entries, story.events.length ? withLoneFolded : undefined)];
}

function eventArticles(event) {
  const siblings = event.story?.events.toSorted(byDate) ?? [];
  const place = siblings.indexOf(event);
  const beside = (heading, other) => other && section(heading, "ul.links", groupItem(other));
  return [
    listHeading(event, "Articles"), leftOutNotice(event), chronology(articleEntries(event)),
    beside("Before it in the story", siblings[place - 1]), beside("After it in the story", siblings[place + 1]),
  ];
}

function groupChart(group) {
  const perDay = group.perDay();
  const span = mainSpan(perDay);
  if (!span || lengthOf(span) < 3) return null;
  const choose = (chosen) => {
    go({ ...asRange(chosen), only: "1" });
    byId("detail").querySelector(".bars [tabindex='0']").focus({ preventScroll: true });
  };
  return barChart({ perDay, span, withStrays: true, width: byId("detail").clientWidth - 48, choose }).element;
}

function groupFacts(group) {
  const [distinct, sources] = [group.table.distinct_articles[group.row], group.table.sources[group.row]];
  const [commonality] = group.described("commonality");
  return make(
    "dl.facts", null,
    fact("Articles", number(group.size)),
    group.kind === "story" && fact("Events", number(group.events.length)),
    datesOf(group) && fact("Dates", datesOf(group)),
    distinct < group.size && fact("Without copies", number(distinct)),
    sources > 1 && fact("Sources", number(sources)),
    commonality && Object.assign(
      fact("Commonality", Number(commonality).toFixed(2)),
      { title: "How much two of its articles share on average, from 0 (nothing) to 1 (all)" },
    ),
  );
}

function groupParts(group) {
  const { kind, widerStory: story } = group;
  const [lead, ...sentences] = group.described("sentences");
  const quote = (sentence) => make("li", { dir: "auto" }, text(sentence));
  const term = (q) => linkTo("a", { q, open: "", only: "" }, text(q));
  const others = group.described("related").map((id) => levels[kind].byId.get(id)).filter(Boolean);
  return [
    make("p.quiet", null, `${capital(kind)} ${group.id}`, story && [" in ", story.name !== group.name && "the story ", groupLink("a.story", story, storyName(group))]),
    make("h2", null, text(group.name)),
    groupFacts(group),
    kind === "event" && lead && make("ul.quotes", null, quote(lead)),
    groupChart(group),
    whatChanged(group),
    kind === "story" ? storyTimeline(group) : eventArticles(group),
    section("Key sentences", "ul.quotes", (kind === "story" ? present([lead, sentences]) : sentences).map(quote)),
    section("Specific terms", "div.chips", group.described("terms").map(term)),
    section(`Related ${plural(kind)}`, "ul.links", others.map(groupItem)),
  ];
}

// Returns the title of what is open, if anything is.
function drawDetail() {
  if (!view.open) return void fill(byId("detail"), overviewParts());
  const [, kind, id] = /^(event|story)-(\d+)$/.exec(view.open) ?? [];
  const group = levels[kind]?.byId.get(id);
  const { title, parts } = group ? { title: group.name, parts: groupParts(group) } : missingDetail(kind, id);
  const close = linkTo("a", { open: "", only: "" }, phone.matches ? "‹ Back to the list" : "Close");
  fill(byId("detail"), Object.assign(close, { id: "close" }), parts);
  return title;
}
