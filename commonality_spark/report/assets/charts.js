// The timeline of events, one event's articles over time, and the unassigned by reason.

const LANES = 14;
const REASONS = {
  one_off: "One-offs: the only report of their event, though maybe in a story",
  no_terms: "No words in common with other articles",
  no_text: "No text",
};

// Round dates for an axis: some days, months or years apart.
function ticks(first, last) {
  const span = last - first;
  const found = [];
  if (span < 150) {
    const step = [1, 2, 7, 14, 28].find((days) => span / days <= 8);
    const format = dateFormat({ day: "numeric", month: "short" });
    for (let day = first; day <= last; day += step) found.push([day, format.format(day * DAY)]);
    return found;
  }
  const step = [1, 2, 3, 6, 12, 24, 60, 120, 600, 12000].find((n) => span / 30.4 / n <= 8) ?? 24000;
  const format = dateFormat(step < 12 ? { month: "short", year: "numeric" } : { year: "numeric" });
  const at = new Date(first * DAY);
  at.setUTCFullYear(at.getUTCFullYear(), 0, 1);
  for (; at / DAY <= last; at.setUTCMonth(at.getUTCMonth() + step)) {
    if (at / DAY >= first) found.push([at / DAY, format.format(at)]);
  }
  return found;
}

function periodTitle(day, step, articles) {
  return `${dateRange(day, day + step - 1)}: ${counted(articles, "article")}`;
}

// `matches` are largest first.
function drawTimeline(matches) {
  const dated = matches.filter((event) => event.first !== null);
  const shown = dated.slice(0, LANES).sort((a, b) => a.first - b.first);
  byId("timeline").hidden = !shown.length;
  if (!shown.length) return;
  const first = shown[0].first;
  const last = Math.max(...shown.map((event) => event.last));
  const share = (day) => (last > first ? (day - first) / (last - first) : 0.5);
  const at = (day) => ({ left: percent(share(day)) });
  const most = Math.max(4, ...shown.flatMap((e) => e.detail?.periods.map((p) => p.articles) ?? []));
  const axis = ticks(first, last);

  const dots = ({ detail, first: start, last: end }) => {
    if (!detail) return [start, end].map((day) => make("i.dot", { style: { ...at(day), width: "5px" } }));
    return detail.periods.map(({ date: from, articles }) => make("i.dot", {
      title: periodTitle(dayOf(from), detail.step, articles),
      style: {
        ...at(Math.min(dayOf(from) + (detail.step - 1) / 2, end)),
        width: `${Math.max(4, 2 * Math.round(11 * (articles / most) ** 0.4))}px`,
      },
    }));
  };
  const lane = (event) => eventLink(
    "a.lane", event,
    make("bdi", { lang, title: event.name }, event.name),
    make(
      "span.track", { role: "img", ariaLabel: dateRange(event.first, event.last) },
      axis.map(([day]) => make("i.grid", { style: at(day) })),
      make("i.span", {
        style: { ...at(event.first), width: percent(share(event.last) - share(event.first)) },
      }),
      dots(event),
    ),
  );
  const labels = axis.map(([day, label]) => make("span", { style: at(day) }, label));
  byId("lanes").replaceChildren(
    ...shown.map(lane),
    make("div.lane", { ariaHidden: "true" }, make("span"), make("span.track.axis", null, labels)),
  );
  const which = dated.length > LANES ? `the ${LANES} largest of ${number(dated.length)}; ` : "";
  byId("timeline-note").textContent = `${which}a larger dot is more articles`;
}

function articlesOverTime({ first, last, detail: { periods, step } }) {
  const counts = Array(Math.floor((last - first) / step) + 1).fill(0);
  for (const period of periods) counts[(dayOf(period.date) - first) / step] = period.articles;
  const most = Math.max(...counts);
  const peak = `most: ${number(most)} ${step === 1 ? "in a day" : `in ${step} days`}`;
  const bars = counts.map((articles, place) => make("span", {
    title: periodTitle(first + place * step, step, articles),
    style: { height: articles ? `max(2px, ${percent(articles / most)})` : "0" },
  }));
  return [
    make("div.bars", { role: "img", ariaLabel: `${dateRange(first, last)}, ${peak}` }, bars),
    make("div.ends.axis", null, [date(first), peak, date(last)].map((s) => make("span", null, s))),
  ];
}

function drawReasons() {
  const rows = Object.entries(overview.reasons).sort((a, b) => b[1] - a[1]).map(([reason, count]) => {
    const width = percent(count / overview.counts.accepted);
    return make(
      "div.reason", null,
      make("span", null, `${REASONS[reason] ?? ""} `, make("code.quiet", null, reason)),
      make("span.meter", null, make("span", { style: { width } })),
      make("span.figure", null, number(count)),
    );
  });
  byId("reasons").append(...(rows.length ? rows : ["None: every article is in an event."]));
}
