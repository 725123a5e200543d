// One event in full.

const MOST_SIBLINGS = 8;

function section(heading, tag, items) {
  return items.length ? [make("h3", null, heading), make(tag, null, items)] : [];
}

function chip(words) {
  const onclick = () => searchFor(words.join(" "));
  return make("button", { type: "button", lang, title: "Search for this", onclick }, words.join(" + "));
}

function headlineItem({ id, headline, url, source, date: day }) {
  const words = text(headline || id);
  const isWeb = /^https?:\/\//i.test(url ?? "");
  const link = isWeb ? make("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, words) : words;
  const about = [source, day && date(dayOf(day))].filter(Boolean).join(", ");
  return make("li", { title: `Article ${id}` }, link, " ", make("small", null, about));
}

function eventItem(event) {
  const about = [counted(event.size, "article"), dateRange(event.first, event.last)];
  const note = make("small", null, about.filter(Boolean).join(", "));
  return make("li", null, eventLink("a", event, text(event.name)), " ", note);
}

function detailParts(event) {
  const { detail } = event;
  const siblings = events.filter((other) => other.parent === event.parent && other !== event);
  const related = (detail?.related ?? []).map((id) => eventById.get(id))
    .filter((other) => other && other.parent !== event.parent);
  const unlisted = siblings.length - MOST_SIBLINGS;
  const inOrder = siblings.slice(0, MOST_SIBLINGS).sort(ORDERS.earliest).map(eventItem);
  if (unlisted > 0) inOrder.push(make("li", null, make("small", null, `and ${number(unlisted)} smaller`)));
  const others = [
    section("In the same story", "ul.links", inOrder),
    section("Related events", "ul.links", related.map(eventItem)),
  ];
  const head = [
    make("h2", null, text(event.name)),
    make("p.quiet", null, `Cluster ${event.id} · story ${event.parent}`, event.story && [": ", text(event.story)]),
    make(
      "dl.facts", null,
      fact("Articles", number(event.size)),
      detail && detail.distinct < event.size && fact("Without copies", number(detail.distinct)),
      detail?.sources && fact("Sources", number(detail.sources)),
      event.first !== null && fact("Dates", dateRange(event.first, event.last)),
      detail && detail.commonality !== null && Object.assign(
        fact("Commonality", detail.commonality.toFixed(2)),
        { title: "How much two of its articles share on average, from 0 (nothing) to 1 (all)" },
      ),
    ),
  ];
  if (!detail) {
    const command = make("code", null, `commonality show RUN ${event.id}`);
    const note = ["Left out to keep this file small. See ", command, "."];
    return [head, section("Details", "p.notice", note), ...others];
  }
  return [
    head,
    section("Articles over time", "div", event.first < event.last ? articlesOverTime(event) : []),
    section("Key sentences", "ul.quotes", detail.sentences.map((s) => make("li", { lang, dir: "auto" }, s))),
    section("Representative articles", "ul.links", detail.articles.map(headlineItem)),
    section("Specific terms", "div.chips", detail.terms.map((term) => chip([term]))),
    section("Specific pairs", "div.chips", detail.pairs.map(chip)),
    ...others,
  ];
}

function drawDetail(event) {
  byId("detail").replaceChildren(...detailParts(event).flat());
}
