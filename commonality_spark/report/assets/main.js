// Drawing the view, and the controls and keys that change it. This part starts the page.

const FILTERS = ["q", "from", "to", "change"];
const FIELDS = { q: "search", from: "from", to: "to", sort: "sort" };

// Draws only what the address changed, so that the list keeps its place.
function draw(everything = false) {
  const before = view;
  view = viewAt(location.hash);
  const changed = (...names) => everything || names.some((name) => view[name] !== before?.[name]);
  const focused = document.activeElement.id;
  for (const [name, id] of Object.entries(FIELDS)) {
    if (byId(id).value !== view[name]) byId(id).value = view[name];
  }
  if (changed(...FILTERS)) results = findResults();
  document.body.classList.toggle("ranged", results.hasRange);
  document.body.classList.toggle("open", Boolean(view.open));
  if (changed(...FILTERS)) drawTimeline();
  if (changed(...FILTERS, "list", "sort")) drawList();
  drawChanges();
  drawTabs();
  markOpenRow();
  byId("all-dates").href = addressWith({ from: "", to: "" });
  const title = drawDetail() ?? (view.q && `Search: ${view.q}`);
  document.title = present([title, byId("title").textContent]).join(" · ");
  if (changed("open")) byId("detail").scrollTop = 0;
  coverList(phone.matches && Boolean(view.open));
  if (focused && document.activeElement === document.body) byId(focused)?.focus({ preventScroll: true });
}

// On a phone the details lie over the page, which stays where it was.
function coverList(covered) {
  for (const part of document.querySelectorAll("header, #changes, #timeline, #results")) part.inert = covered;
}

let lastRow = null; // the row that was opened last

function focusAfterOpening() {
  const inList = lastRow?.isConnected ? lastRow : byId("scroller");
  (view.open ? byId("detail") : inList).focus({ preventScroll: true });
}

function onClick(click) {
  const link = click.target.closest("a[href^='#']");
  if (!link || click.ctrlKey || click.metaKey || click.shiftKey) return;
  click.preventDefault();
  const wasOpen = view.open;
  const isRow = link.matches(".row");
  if (byId("list").contains(link)) lastRow = link.closest(".row");
  visit(link.getAttribute("href"));
  // After the mouse chooses a row, the arrows go on from there.
  const leavesRow = phone.matches || click.detail === 0;
  if (isRow ? leavesRow : view.open !== wasOpen && !link.closest("#changes")) focusAfterOpening();
}

function openFirstResult() {
  const kind = [listedKind(), ...Object.keys(LISTS)].find(countOf);
  if (!kind) return;
  go({ list: LISTS[kind] });
  const row = byId("list").querySelector(".row");
  if (row.href) row.click();
  else (row.querySelector("a") ?? row).focus();
}

function moveInList(from, step) {
  const item = from.closest("#list > li");
  if (item && step > 0 && !item.nextSibling) showMore();
  const next = item ? item[step > 0 ? "nextSibling" : "previousSibling"] : step > 0 && byId("list").firstChild;
  (next ? next.firstChild : step < 0 ? byId("search") : from).focus();
}

const stepOf = ({ key }) => ({ ArrowDown: 1, ArrowUp: -1 })[key];

function onKeyDown(key) {
  if (key.isComposing || key.ctrlKey || key.metaKey || key.altKey) return;
  if (key.key === "/" && !key.target.matches("input, select")) {
    key.preventDefault();
    byId("search").select();
  } else if (key.key === "Enter" && key.target === byId("search")) {
    key.preventDefault();
    openFirstResult();
  } else if (key.key === "Escape" && key.target.closest("#detail")) {
    const row = openRow() ?? byId("search");
    if (phone.matches) go({ open: "", only: "" });
    row.focus();
  } else if (stepOf(key) && key.target.closest("#list, #search")) {
    key.preventDefault();
    moveInList(key.target, stepOf(key));
  }
}

// On release, since browsers refuse an address for every row that a held key passes.
function onKeyUp(key) {
  if (stepOf(key) && key.target.matches("a.row") && !phone.matches) visit(key.target.getAttribute("href"), "arrows");
}

function listen() {
  const afresh = { open: "", only: "" };
  byId("search").oninput = ({ target }) => go({ q: target.value, ...afresh }, "search");
  byId("search").onblur = () => { lastGesture = null; }; // Back returns to each finished search
  byId("search").onfocus = () => {
    searchedTexts();
    if (phone.matches) byId("results").scrollIntoView();
  };
  for (const end of ["from", "to"]) {
    byId(end).onchange = ({ target }) => go({ [end]: target.value, ...afresh }, end);
  }
  byId("earlier").onclick = () => go({ ...asRange(shifted(results, -1)), ...afresh });
  byId("later").onclick = () => go({ ...asRange(shifted(results, 1)), ...afresh });
  byId("sort").onchange = ({ target }) => go({ sort: target.value });
  byId("more").onclick = showMore;
  addEventListener("click", onClick);
  addEventListener("keydown", onKeyDown);
  addEventListener("keyup", onKeyUp);
  addEventListener("hashchange", followAddress);
  addEventListener("beforeunload", rememberScrolling);
  phone.onchange = () => draw(true);
}

function drawHeader() {
  const { accepted, clusters, stories } = facts.counts;
  const andStories = run.hasStories ? ` and ${counted(stories, "story")}` : "";
  byId("title").textContent = `${counted(clusters, "event")}${andStories} in ${counted(accepted, "article")}`;
  const dates = run.main && dateRange(run.main.first, run.main.last);
  fill(byId("subtitle"), dotted(...facts.inputs.map((name) => text(name)), dates, facts.run && `run ${facts.run}`));
}

function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  byId("theme").textContent = dark ? "Light" : "Dark";
  byId("theme").onclick = () => setTheme(!dark);
}

const darkSystem = matchMedia("(prefers-color-scheme: dark)");
darkSystem.onchange = () => setTheme(darkSystem.matches);
setTheme(darkSystem.matches);
readRun().then(() => {
  drawHeader();
  followAddress();
  listen();
  document.body.ariaBusy = "false";
}).catch((error) => {
  byId("subtitle").textContent = "This page needs a whole copy of the file, and a browser from 2024 or later.";
  throw error;
});
