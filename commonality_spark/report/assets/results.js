// What the view's search, range and kind of change leave, and in what order.

const collator = new Intl.Collator();
const undatedLast = (day) => (Number.isNaN(day) ? 1e9 : day);
const byDate = (a, b) => undatedLast(a.first) - undatedLast(b.first);
const ORDERS = {
  "": (a, b) => results.matching[b.index] - results.matching[a.index]
    || results.inRange[b.index] - results.inRange[a.index],
  earliest: byDate,
  latest: (a, b) => undatedLast(-a.last) - undatedLast(-b.last),
  name: (a, b) => collator.compare(a.name, b.name),
};

let results;

function findResults() {
  const first = view.from ? dayOf(view.from) : -Infinity;
  const last = view.to ? dayOf(view.to) : Infinity;
  const hasRange = Boolean(view.from || view.to);
  const patterns = patternsOf(view.q);
  const found = {
    first, last, hasRange, patterns,
    isNarrowed: hasRange || patterns.length > 0,
    holdsDay: (day) => !hasRange || (day >= first && day <= last),
    inRange: new Int32Array(run.groups.length), // each group's articles in the range
    matching: new Int32Array(run.groups.length), // and those of them with the words
    firstMatch: new Map(),
    articles: [],
    perDay: patterns.length ? new Map() : run.perDay, // in the range or not
  };
  countRange(found);
  findArticles(found);
  found.holds = (group) => found.inRange[group.index] > 0 && (
    !patterns.length || found.matching[group.index] > 0
    || searchedTexts().groups[group.index].some((words) => holdsAll(words, patterns))
  );
  for (const [kind, { groups }] of Object.entries(levels)) {
    found[kind] = groups.filter((group) => found.holds(group) && hasChange(group, view.change));
  }
  return found;
}

function countRange({ holdsDay, inRange }) {
  const { group, date, articles } = run.counts;
  date.forEach((day, row) => {
    if (holdsDay(day)) for (const each of holders(group[row])) inRange[each.index] += articles[row];
  });
}

function findArticles(found) {
  const { patterns, holdsDay, matching, firstMatch } = found;
  const headlines = patterns.length ? searchedTexts().headlines : null;
  found.holdsArticle = (row) => (
    holdsDay(run.articles.date[row]) && (!headlines || holdsAll(headlines[row], patterns))
  );
  run.articles.date.forEach((day, row) => {
    if (headlines && !holdsAll(headlines[row], patterns)) return;
    if (headlines) addTo(found.perDay, day, 1);
    if (!holdsDay(day)) return;
    const index = run.articles.group[row];
    if (!view.change || (index >= 0 && hasChange(run.groups[index], view.change))) found.articles.push(row);
    for (const group of headlines ? holders(index) : []) {
      if (!matching[group.index]++) firstMatch.set(group, row);
    }
  });
}

// The figure that a group is ranked by.
const weightOf = (group) => (results.patterns.length ? results.matching : results.inRange)[group.index];

// Groups come largest first and articles earliest first, and sorting keeps that among equals.
function sortedResults(kind) {
  if (kind !== "article") return results[kind].toSorted(ORDERS[view.sort]);
  const { date } = run.articles;
  if (view.sort === "latest") {
    return results.articles.toSorted((a, b) => undatedLast(-date[a]) - undatedLast(-date[b]));
  }
  if (view.sort !== "name") return results.articles;
  const titled = results.articles.map((row) => [headlineOf(row), row]);
  return titled.sort(([a], [b]) => collator.compare(a, b)).map(([, row]) => row);
}
