// An event, a story or an article as a row of a list.

const datesOf = (group) => dateRange(group.first, group.last);

// A story may be named for one of its events.
const storyName = ({ name, story }) => (
  story.name === name ? `a story of ${counted(story.size, "article")}` : text(story.name)
);

// Its size, or where the search or the range leaves only some, "12 of 629".
function figure(group) {
  const part = weightOf(group);
  if (part === group.size || !part) return make("span.figure", { title: "Articles" }, number(group.size));
  const title = `Articles ${results.patterns.length ? "that match" : "in these days"}, of all`;
  return make("span.figure", { title }, number(part), make("small", null, ` of ${number(group.size)}`));
}

// Why it is in a search's results, where its name does not show that.
function evidence(group) {
  if (!results.patterns.length || holdsAll(fold(group.name), results.patterns)) return null;
  const row = results.firstMatch.get(group);
  if (row !== undefined) return make("small", null, marked(headlineOf(row)));
  const words = groupTexts(group).find((each) => holdsAll(fold(each), results.patterns));
  return make("small", null, marked(words.replace(`${group.name} | `, "Terms: ").replaceAll(" |", ",")));
}

function groupRow(group) {
  const context = group.kind === "story"
    ? group.eventCount && counted(group.eventCount, "event")
    : group.widerStory && storyName(group);
  const about = make("small", null, dotted(changeTags(group), datesOf(group), context));
  const words = make("span", null, marked(group.name), about, evidence(group));
  return make("li", null, groupLink("a.row", group, words, figure(group)));
}

// Only web addresses become links. An article with none shows its id.
function headline(row) {
  const [title, reference, source] = [headlineOf(row), run.articles.reference.at(row), run.articles.source.at(row)];
  const words = marked(title || reference);
  const isWeb = /^https?:\/\//i.test(reference);
  return [
    isWeb ? make("a", { href: reference, target: "_blank", rel: "noopener noreferrer" }, words) : words,
    " ",
    make("small", null, dotted(source && text(source), title && !isWeb && text(reference))),
  ];
}

function articleRow(row) {
  const group = run.groups[run.articles.group[row]];
  const home = group ? [`${capital(group.kind)}: `, groupLink("a", group, text(group.name))] : "In no event or story";
  const about = make("small", null, dotted(dateRange(run.articles.date[row]), home));
  return make("li", null, make("div.row.article", { tabIndex: 0 }, make("span", null, headline(row), about)));
}

function groupItem(group) {
  const about = dotted(counted(group.size, "article"), datesOf(group));
  return make("li", null, groupLink("a", group, text(group.name)), " ", make("small", null, about));
}
