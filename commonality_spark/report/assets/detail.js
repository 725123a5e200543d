// One event with its articles, or one story as a timeline of its events.

const MOST_UNFOLDED = 2; // articles in no event, between two of a story's events
const SHORT_TIMELINE = 25; // entries, none of which are folded
const monthNames = dateFormat({ month: "long", year: "numeric" });
const dayNames = dateFormat({ day: "numeric", month: "short" });

const isOnly = () => Boolean(view.only) && results.isNarrowed;
// What matches stands out only where most of the group does not.
const highlights = (group) => results.isNarrowed && !isOnly() && 2 * weightOf(group) <= group.size;

// Entries are { first, item }, in date order. Each month has a heading.
function chronology(entries, toItems = (month) => month.map((entry) => entry.item)) {
  const months = Map.groupBy(entries, ({ first }) => (Number.isNaN(first) ? "" : monthNames.format(first * DAY)));
  return [...months].map(([month, within]) => [
    run.main && make("h4", null, month || "Undated"),
    make("ol.chronology", null, toItems(within)),
  ]);
}

function entry(tag, first, ...content) {
  const when = Number.isNaN(first)
    ? make("span") : make("time", { dateTime: isoOf(first) }, dayNames.format(first * DAY));
  return { first, item: make(tag, null, when, content) };
}

function articleEntries(group) {
  return group.articles.filter((row) => !isOnly() || results.holdsArticle(row)).map((row) => {
    const isMatch = highlights(group) && results.holdsArticle(row);
    const tag = isMatch ? "li.article.match" : "li.article";
    return { ...entry(tag, run.articles.date[row], make("span", null, headline(row))), isMatch };
  });
}

function eventEntries(story) {
  const most = story.events.reduce((size, event) => Math.max(size, event.size), 0);
  return story.events.filter((event) => !isOnly() || results.holds(event)).map((event) => {
    const until = event.last > event.first && make("small", null, ` to ${dayNames.format(event.last * DAY)}`);
    const made = entry(
      "li.event", event.first,
      make("span", null, groupLink("a", event, marked(event.name)), until, " ", changeTags(event)),
      figure(event),
    );
    made.item.classList.toggle("major", event.size >= Math.max(5, most / 4));
    made.item.classList.toggle("match", highlights(story) && results.holds(event));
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
    const open = isOnly() || stretch.some((each) => each.isMatch);
    const summary = make("summary", null, `${counted(items.length, "article")} in no event`);
    return make("li.folded", null, make("details", { open }, summary, make("ol", null, items)));
  });
}

// The heading of a group's list, with the choice between all of it and what the view leaves.
function listHeading(group, title) {
  const some = weightOf(group);
  const which = results.patterns.length ? "that match" : "in these days";
  const narrows = results.isNarrowed && some && some < group.size;
  const choice = isOnly() ? linkTo("a", { only: "" }, "Show all")
    : narrows && linkTo("a", { only: "1" }, `Only the ${counted(some, "article")} ${which}`);
  return make("h3", null, title, choice && Object.assign(choice, { id: "only" }));
}

function leftOutNotice(group) {
  const held = sum([group, ...group.events].map((each) => each.articles.length));
  const command = [idArguments(group.kind, group.id), "--articles", group.kind === "event" && "--by-date"];
  const events = group.events.length < group.eventCount
    && ` and ${number(group.events.length)} of ${counted(group.eventCount, "event")}`;
  return held < group.size && make(
    "p.notice", { id: "left-out" },
    `This file has room for ${number(held)} of ${counted(group.size, "article")}`, events, ". For all of them: ",
    showCommand(command, "--limit", "0"),
  );
}

function storyTimeline(story) {
  const entries = [...eventEntries(story), ...articleEntries(story)].sort(byDate);
  const folds = story.events.length > 0 && entries.length > SHORT_TIMELINE;
  const title = run.main ? "Timeline" : "Events and articles";
  return [listHeading(story, title), leftOutNotice(story), chronology(entries, folds ? withLoneFolded : undefined)];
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
    group.kind === "story" && fact("Events", number(group.eventCount)),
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
    make(
      "p.quiet", null, `${capital(kind)} ${group.id}`,
      story && [story.name === group.name ? " in " : " in the story ", groupLink("a.story", story, storyName(group))],
    ),
    make("h2", null, text(group.name)),
    groupFacts(group),
    kind === "event" && lead && make("ul.quotes", null, quote(lead)),
    groupChart(group),
    whatChanged(group),
    kind === "story" ? storyTimeline(group) : eventArticles(group),
    section("Key sentences", "ul.quotes", (kind === "story" ? present([lead, sentences]) : sentences).map(quote)),
    section("Specific terms", "div.chips", group.described("terms").map(term)),
    facts.folder && !lead && !group.described("terms").length && make(
      "p.notice", { id: "undescribed" }, "For its terms and key sentences: ", showCommand(idArguments(kind, group.id)),
    ),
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
