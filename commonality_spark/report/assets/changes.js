// What a recluster changed.

const CHANGES_SHOWN = 4;

function changeItem(kind, { cluster, previous, previous_name: previousName, articles }) {
  const event = eventById.get(cluster);
  const before = previousName ?? eventById.get(previous)?.name ?? `cluster ${previous}`;
  if (kind === "ended") return make("li", null, text(before));
  const origin = { merged: "took in ", split: "from " }[kind];
  return make(
    "li", null,
    make(
      "span", { title: event?.name ?? "" },
      event ? eventLink("a", event, text(event.name)) : `cluster ${cluster}`,
      origin && make("small", null, origin, text(before)),
    ),
    make("span.figure", null, (kind === "growing" || kind === "merged" ? "+" : "") + number(articles)),
  );
}

function drawChanges() {
  if (!overview.changes) return;
  byId("changes").hidden = false;
  for (const [kind, { count, rows }] of Object.entries(overview.changes)) {
    const items = rows.map((row) => changeItem(kind, row));
    const rest = items.splice(CHANGES_SHOWN);
    const leftOut = count - rows.length;
    byId("change-lists").append(make(
      "div", { id: `changes-${kind}` },
      make("h3", null, `${kind} · ${number(count)}`),
      count ? make("ul.links", null, items) : make("small", null, "None"),
      rest.length && make(
        "details", null,
        make("summary", null, `${rest.length} more`),
        make("ul.links", null, rest),
        leftOut && make("small", null, `and ${number(leftOut)} others, in lineage/`),
      ),
    ));
  }
}
