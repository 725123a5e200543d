// What changed since the run before, and what became of an id that this run does not have.

const related = (group, relation) => group.lineage.filter((row) => row.relation === relation);
const CHANGES = {
  new: (group) => related(group, "new").length > 0,
  // Not by taking in another's articles alone, nor while losing more than arrive.
  growing: (group) => related(group, "continued").some((row) => row.added > 0 && group.size > row.previous_size),
  merged: (group) => related(group, "merged").length > 0,
  split: (group) => related(group, "split").length > 0,
  ended: () => false, // they are no groups of this run
};

const hasChange = (group, change) => !change || CHANGES[change](group);

function ended(kind) {
  return [...levels[kind].former.values()].filter((each) => each.last_run === facts.run - 1 && !each.merged_into);
}

function changeTags(group) {
  const changes = Object.keys(CHANGES).filter((change) => hasChange(group, change));
  return changes.length && make("span.tag", null, changes.join(", "));
}

function endedRow(former) {
  const words = make("span", null, text(former.name), make("small", null, make("span.tag", null, "ended")));
  return make("li", null, groupLink("a.row", former, words, make("span.figure", null, number(former.size))));
}

function lastRun() {
  const created = facts.previousRun?.created;
  return `the last run${created ? `, of ${dateRange(Math.floor(dayOf(created)))}` : ` (run ${facts.run - 1})`}`;
}

function drawChanges() {
  byId("changes").hidden = !levels.event.hasChanges;
  if (!levels.event.hasChanges) return;
  const kind = listedKind() === "story" ? "story" : "event";
  const chips = Object.keys(CHANGES).map((change) => {
    const count = (change === "ended" ? ended(kind) : levels[kind].groups.filter(CHANGES[change])).length;
    const isOn = view.change === change;
    const label = [make("b", null, number(count)), ` ${change}`];
    if (!count && !isOn) return make("span.quiet", null, label);
    const link = linkTo("a", { change: isOn ? "" : change, open: "" }, label);
    return Object.assign(link, { id: `change-${change}`, ariaCurrent: isOn ? "true" : null });
  });
  const heading = make("h2", { id: "since" }, `${capital(plural(kind))} since ${lastRun()}`);
  fill(byId("changes"), heading, make("div.chips", null, chips));
}

function whatChanged(group) {
  const earlier = ({ previous: id, previous_name: name }) => groupLink("a", { kind: group.kind, id }, text(name));
  const sentences = {
    new: ({ added }) => `New, with ${counted(added, "article")} that arrived since.`,
    split: (row) => [
      "Split from ", earlier(row), `, with ${number(row.shared)} of its ${counted(row.previous_size, "article")}.`,
    ],
    merged: (row) => [
      `Took in ${counted(row.shared, "article")} of `, text(row.previous_name), ` (${group.kind} ${row.previous}).`,
    ],
    continued: (row) => [
      howItContinued(group, row),
      row.previous_name !== group.name && [" It was named ", text(row.previous_name), "."],
    ],
  };
  const items = group.lineage.map((row) => make("li", null, sentences[row.relation](row)));
  return section(`Since ${lastRun()}`, "ul.notice", items);
}

function howItContinued({ size }, { previous_size: before, shared, added }) {
  const moves = Object.entries({ arrived: added, "moved in": size - shared - added, left: before - shared })
    .filter(([, count]) => count > 0).map(([verb, count]) => `${number(count)} ${verb}`);
  if (!moves.length) return "It has the same articles.";
  const trend = size === before ? "Stayed at" : `${size > before ? "Grew" : "Fell"} from ${number(before)} to`;
  return `${trend} ${counted(size, "article")}: ${moves.join(", ")}.`;
}

// The group that an id was merged into, through any number of merges.
function successor(level, id) {
  const seen = new Set();
  for (; level.former.has(id) && !seen.has(id); id = level.former.get(id).merged_into) seen.add(id);
  return level.byId.get(id);
}

function missingDetail(kind, id) {
  const level = levels[kind];
  const former = level?.former.get(id);
  const heir = former && successor(level, id);
  const namesake = level && levels[kind === "event" ? "story" : "event"].byId.get(id);
  const search = former && linkTo("a", { ...viewAt(""), q: former.name }, "Search for its name");
  const title = !level ? "This address names no event or story"
    : !former ? `This report has no ${kind} ${id}`
      : `${capital(kind)} ${id} ${former.merged_into ? "was merged" : "has ended"}`;
  const mayExist = level && !former && level.groups.length < level.total;
  return {
    title,
    parts: [
      make("h2", null, title),
      former && make(
        "p", null, `In run ${former.last_run} it was `, text(former.name), `, with ${counted(former.size, "article")}.`,
      ),
      mayExist && make(
        "p.notice", null, `Smaller ${plural(kind)} are left out of this file. Try `, showCommand(idArguments(kind, id)),
      ),
      level && !former && make("p", null, "The link may be to another run's report."),
      heir && section("It is now part of", "ul.links", groupItem(heir)),
      !former && namesake && section(`The ${namesake.kind} with that id`, "ul.links", groupItem(namesake)),
      make("p", null, dotted(!heir && search, linkTo("a", viewAt(""), "All events"))),
    ],
  };
}
