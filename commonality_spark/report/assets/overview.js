// What the details show while nothing is open: the leading stories over time, and the run's counts.

const LANES = 12;
const REASONS = {
  one_off: "the only report of their event",
  no_terms: "no word that counts",
  no_text: "no text",
};

function lanes(groups) {
  const span = viewedSpan();
  const { periods } = periodsOf(span, phone.matches ? 45 : 100);
  const drawn = { first: periods[0].first, last: periods.at(-1).last };
  const share = (day) => (day + 0.5 - drawn.first) / lengthOf(drawn);
  const counts = groups.map((group) => {
    const perDay = [...(results.patterns.length ? matchesPerDay(group) : group.perDay())];
    return periods.map(({ first, last }) => sum(perDay.map(([day, n]) => (day >= first && day <= last ? n : 0))));
  });
  const most = Math.max(4, ...counts.flat());
  const ticks = ticksOf(drawn, phone.matches ? 4 : 8).map(({ day, label }) => ({ share: share(day), label }));
  const dot = ({ first, last }, articles) => articles && make(
    results.hasRange && (last < results.first || first > results.last) ? "i.dot.outside" : "i.dot",
    {
      title: `${dateRange(first, last)}: ${counted(articles, "article")}`,
      style: { left: percent(share((first + last) / 2)), width: `${Math.max(3, 18 * Math.sqrt(articles / most))}px` },
    },
  );
  const lane = (group, place) => groupLink(
    "a.lane", group,
    make("span", { title: group.name }, marked(group.name), figure(group)),
    make(
      "span.track", { role: "img", ariaLabel: datesOf(group) },
      periods.map((period, at) => dot(period, counts[place][at])),
    ),
  );
  return [groups.map(lane), make("div.lane", null, make("span"), axis(ticks))];
}

function matchesPerDay(group) {
  const perDay = new Map();
  for (const row of [group, ...group.events].flatMap((each) => each.articles)) {
    if (holdsAll(searchedTexts().headlines[row], results.patterns)) addTo(perDay, run.articles.date[row], 1);
  }
  return perDay;
}

function runCounts() {
  const { accepted, assigned, in_story: inStory = assigned, duplicates, rejected } = facts.counts;
  const figures = {
    "In an event": assigned, "Only in a story": inStory - assigned, "In neither": accepted - inStory,
    Copies: duplicates, "Rejected rows": rejected,
  };
  return Object.entries(figures).map(([name, count]) => fact(name, number(count)));
}

function whyInNoEvent() {
  const reasons = Object.entries(facts.reasons).sort((a, b) => b[1] - a[1]);
  return reasons.map(([reason, count]) => make(
    "li", null, `${number(count)}: ${REASONS[reason] ?? ""} `, make("code.quiet", null, reason),
  ));
}

function overviewParts() {
  const kind = run.hasStories ? "story" : "event";
  const leading = results[kind].toSorted(ORDERS[""]).slice(0, LANES);
  const where = [results.patterns.length && " for this search", results.hasRange && " in these days"];
  return [
    leading.length && [
      make("h2", null, `The leading ${plural(kind)}`, where),
      run.main ? make("div", { id: "lanes" }, lanes(leading)) : make("ul.links", null, leading.map(groupItem)),
    ],
    section(`The run's ${counted(facts.counts.accepted, "article")}`, "dl.facts", runCounts()),
    section("Why some are in no event", "ul", whyInNoEvent()),
    make(
      "footer.quiet", null,
      "Made by commonality. Keys: / searches, ↑ and ↓ move through the list, Enter opens a row and ",
      "Escape comes back. On the bars, ← and → move, Shift takes in more and Enter chooses.",
    ),
  ];
}
