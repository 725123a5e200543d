// The run's tables, which packing.py wrote, as events, stories and articles.

const MISSING = -(2 ** 31);
// These marks of direction can reach out of a <bdi>, and into the tab's title.
const OVERRIDES = /[\u202a-\u202e\u2066-\u2069]/g;
const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

// `articles` and `counts` are columns. An article is its row, so rows are in date order.
const run = { groups: [], articles: null, counts: null, perDay: new Map() };
const levels = {
  event: { groups: [], byId: new Map(), former: new Map(), total: facts.counts.clusters },
  story: { groups: [], byId: new Map(), former: new Map(), total: facts.counts.stories ?? 0 },
};

// Text is decoded a row at a time, when it is wanted.
async function unpack({ textContent, dataset }) {
  const letters = atob(textContent);
  const packed = new Uint8Array(letters.length);
  for (let i = 0; i < packed.length; i++) packed[i] = letters.charCodeAt(i);
  const stream = new Response(packed).body.pipeThrough(new DecompressionStream("gzip"));
  const buffer = await new Response(stream).arrayBuffer();
  const values = new Int32Array(buffer, 0, Number(dataset.rows));
  if (dataset.kind === "numbers") {
    return new Float64Array(values).map((value) => (value === MISSING ? NaN : value));
  }
  const bytes = new Uint8Array(buffer, values.byteLength);
  const starts = new Int32Array(values.length + 1);
  values.forEach((length, row) => { starts[row + 1] = starts[row] + length; });
  const at = (row) => utf8.decode(bytes.subarray(starts[row], starts[row + 1])).replace(OVERRIDES, "");
  return { length: values.length, at, isEmpty: (row) => !values[row] };
}

async function readTables() {
  const tables = {};
  await Promise.all([...document.querySelectorAll("script[data-table]")].map(async (element) => {
    const { table, column } = element.dataset;
    (tables[table] ??= {})[column] = await unpack(element);
    element.remove();
  }));
  return tables;
}

function rowsOf(table) {
  const columns = Object.entries(table ?? {});
  return Array.from({ length: table?.id.length ?? 0 }, (_, row) => {
    const values = {};
    for (const [name, column] of columns) values[name] = column.at(row);
    return values;
  });
}

// An event or a story.
class Group {
  story = null;
  events = [];
  articles = []; // those in the file; a story's own are those in no event
  lineage = [];
  first = NaN;
  last = NaN;

  constructor(kind, row, table, descriptions) {
    this.kind = kind;
    this.row = row;
    this.index = run.groups.length;
    this.table = table;
    this.descriptions = descriptions;
    this.id = table.id.at(row);
    this.size = table.size[row];
  }

  get name() { return this.table.name.at(this.row); }

  get eventCount() { return this.table.events?.[this.row] ?? 0; } // in the file or not

  get key() { return `${this.kind}-${this.id}`; }

  // An event that stands alone is a story of its own, which is not worth naming.
  get widerStory() { return this.story?.size > this.size ? this.story : null; }

  // Empty if the file had no room to describe it.
  described(column) { return this.descriptions[column].at(this.row).split("\n").filter(Boolean); }

  perDay() {
    const { group, date, articles } = run.counts;
    const own = new Set([this, ...this.events].map((each) => each.index));
    const days = new Map();
    group.forEach((index, row) => own.has(index) && addTo(days, date[row], articles[row]));
    return days;
  }
}

const headlineOf = (row) => run.articles.title.at(row) || run.articles.opening.at(row);

function addTo(perDay, day, articles) {
  if (!Number.isNaN(day)) perDay.set(day, (perDay.get(day) ?? 0) + articles);
}

// The event and the story, as far as there are any, of an article or a count.
function holders(index) {
  const group = run.groups[index];
  if (!group) return [];
  return group.story ? [group, group.story] : [group];
}

function readLevel(kind, tables) {
  const level = levels[kind];
  for (let row = 0; row < (tables[kind]?.id.length ?? 0); row++) {
    const group = new Group(kind, row, tables[kind], tables[`${kind}_descriptions`]);
    run.groups.push(group);
    level.groups.push(group);
    level.byId.set(group.id, group);
  }
  level.hasChanges = `${kind}_lineage` in tables;
  for (const row of rowsOf(tables[`${kind}_lineage`])) level.byId.get(row.id).lineage.push(row);
  for (const row of rowsOf(tables[`${kind}_former`])) level.former.set(row.id, { kind, ...row });
}

async function readRun() {
  const tables = await readTables();
  readLevel("event", tables);
  readLevel("story", tables);
  for (const event of levels.event.groups) {
    event.story = levels.story.byId.get(tables.event.parent.at(event.row)) ?? null;
    event.story?.events.push(event);
  }
  const { articles, counts } = Object.assign(run, { articles: tables.articles, counts: tables.counts });
  articles.group.forEach((index, row) => run.groups[index]?.articles.push(row));
  counts.date.forEach((day, row) => {
    if (Number.isNaN(day)) return;
    addTo(run.perDay, day, counts.articles[row]);
    for (const group of holders(counts.group[row])) {
      if (!(group.first <= day)) group.first = day;
      if (!(group.last >= day)) group.last = day;
    }
  });
  // Browsers draw kanji in their Chinese shapes unless told that the text is Japanese.
  run.language = run.groups.slice(0, 50).some(({ name }) => /[ぁ-ヿ]/.test(name)) ? "ja" : "";
  run.whole = spanOf([...run.perDay.keys()]);
  run.main = mainSpan(run.perDay);
  // Where every event is a story of its own, stories are not worth a list.
  run.hasStories = levels.story.groups.some((story) => story.size !== story.events[0]?.size);
  run.isWhole = articles.date.length === facts.counts.accepted;
}
