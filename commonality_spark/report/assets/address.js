// The view, which is all that decides what is on screen, and its address:
// #event-12?q=ferry&from=2024-03-01&to=2024-03-07&list=stories&sort=latest&change=new&only=1

// What each parameter may be. Any other value counts as none.
const isDate = (value) => /^\d{4}-\d\d-\d\d$/.test(value) && isoOf(dayOf(value) || 0) === value;
const oneOf = (...values) => (value) => values.includes(value);
const PARAMETERS = {
  q: () => true,
  from: isDate,
  to: isDate,
  list: oneOf("stories", "articles"),
  sort: oneOf("earliest", "latest", "name"),
  change: (value) => levels.event.hasChanges && Object.hasOwn(CHANGES, value),
  only: oneOf("1"), // the details list only what is in the search and the range
};

let view; // `open` and the parameters, each a string that is empty by default

function viewAt(hash) {
  const [, open, query] = /^#?([^?]*)\??(.*)$/s.exec(hash);
  const given = new URLSearchParams(query);
  const found = { open };
  for (const [name, allows] of Object.entries(PARAMETERS)) {
    found[name] = given.has(name) && allows(given.get(name)) ? given.get(name) : "";
  }
  return found;
}

function addressWith(changes) {
  const next = { ...view, ...changes };
  const given = Object.keys(PARAMETERS).filter((name) => next[name]);
  const query = String(new URLSearchParams(given.map((name) => [name, next[name]])));
  return `#${next.open}${query && `?${query}`}`;
}

const linkTo = (tag, changes, ...children) => make(tag, { href: addressWith(changes) }, children);
const groupLink = (tag, { kind, id }, ...children) => (
  linkTo(tag, { open: `${kind}-${id}`, only: "" }, children)
);

// Steps of one `gesture`, such as the letters of a search, make one entry in the history.
let lastGesture = null;

function visit(address, gesture = null) {
  if (address === addressWith({})) return;
  const continues = gesture !== null && gesture === lastGesture;
  lastGesture = gesture;
  if (!continues) rememberScrolling();
  history[continues ? "replaceState" : "pushState"](null, "", address);
  draw();
}

const go = (changes, gesture) => visit(addressWith(changes), gesture);

function rememberScrolling() {
  const rows = byId("list").children.length;
  history.replaceState({ rows, list: byId("scroller").scrollTop, detail: byId("detail").scrollTop }, "");
}

// After a reload, Back, Forward or a pasted address.
function followAddress() {
  lastGesture = null;
  draw();
  if (!history.state) return revealOpenRow();
  showRows(history.state.rows);
  byId("scroller").scrollTop = history.state.list;
  byId("detail").scrollTop = history.state.detail;
}
