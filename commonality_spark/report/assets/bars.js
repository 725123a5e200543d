// Articles over time, as bars that choose a range by click, drag, touch or keyboard.

// `perDay` outside `span` gets a bar at that side if `withStrays`. `choose` is given a span.
function barChart({ perDay, span, withStrays, width, choose }) {
  const { periods, unit } = periodsOf(span, width / (phone.matches ? 9 : 6));
  const drawn = { first: periods[0].first, last: periods.at(-1).last };
  const strays = (side, isOutside) => {
    const outside = withStrays && spanOf([...perDay.keys()].filter(isOutside));
    return outside ? [{ ...outside, side }] : [];
  };
  const before = strays("earlier", (day) => day < drawn.first);
  const all = [...before, ...periods, ...strays("later", (day) => day > drawn.last)];
  const counts = all.map(() => 0);
  for (const [day, articles] of perDay) {
    const place = all.findIndex(({ first, last }) => day >= first && day <= last);
    if (place >= 0) counts[place] += articles;
  }
  const most = Math.max(1, ...counts);
  const bars = all.map((period, place) => bar(period, counts[place], most));
  const place = (day) => {
    const at = periods.findIndex((period) => day <= period.last);
    return (before.length + at + (day - periods[at].first) / lengthOf(periods[at])) / all.length;
  };
  const isDaily = unit === "day";
  const ticks = ticksOf(drawn, Math.min(periods.length, Math.floor(width / 85)))
    .map(({ day, label }) => ({ share: place(day) + (isDaily ? 0.5 / all.length : 0), label }));
  const strip = make("div.bars", { role: "toolbar", ariaLabel: `Articles a ${unit}` }, bars);
  (bars.find((each) => each.ariaPressed === "true") ?? bars[0]).tabIndex = 0;
  listenToBars(strip, (start, end) => choose({ first: all[start].first, last: all[end].last }));
  return { unit, most, element: make("div.chart", null, strip, axis(ticks)) };
}

function bar({ first, last, side }, articles, most) {
  const label = `${side ? `Far ${side}, ` : ""}${dateRange(first, last)}: ${counted(articles, "article")}`;
  const isChosen = results.hasRange && first <= results.last && last >= results.first;
  return make(
    side ? "button.stray" : "button",
    { type: "button", tabIndex: -1, title: label, ariaLabel: label, ariaPressed: String(isChosen) },
    articles && make("i", { style: { height: `max(2px, ${percent(articles / most)})` } }),
  );
}

// A label near an end is shifted inwards, so that none sticks out.
function axis(ticks) {
  const tick = ({ share, label }) => {
    const half = `${label.length / 2}ch`;
    return make("span", { style: { left: `clamp(${half}, ${percent(share)}, 100% - ${half})` } }, label);
  };
  return make("div.axis", { ariaHidden: "true" }, ticks.map(tick));
}

// A drag, or arrows with Shift, sweep from the anchor to the current bar.
function listenToBars(strip, choose) {
  const bars = [...strip.children];
  const within = (place) => Math.max(0, Math.min(bars.length - 1, place));
  let anchor = null;
  const ends = (place) => [Math.min(anchor ?? place, place), Math.max(anchor ?? place, place)];
  const sweep = (place) => {
    const [start, end] = ends(place);
    bars.forEach((each, at) => each.classList.toggle("swept", anchor !== null && at >= start && at <= end));
  };
  const under = ({ clientX }) => {
    const { left, width } = strip.getBoundingClientRect();
    return within(Math.floor(((clientX - left) / width) * bars.length));
  };
  const finish = (place) => {
    const chosen = ends(place);
    anchor = null;
    sweep(place);
    choose(...chosen);
  };

  strip.onpointerdown = (pointer) => {
    if (pointer.button) return;
    strip.setPointerCapture(pointer.pointerId);
    anchor = under(pointer);
    sweep(anchor);
  };
  strip.onpointermove = (pointer) => strip.hasPointerCapture(pointer.pointerId) && sweep(under(pointer));
  strip.onpointerup = (pointer) => strip.hasPointerCapture(pointer.pointerId) && finish(under(pointer));
  strip.onpointercancel = () => { anchor = null; sweep(0); };
  // With no pointer: Enter, Space or a screen reader.
  strip.onclick = ({ detail, target }) => detail === 0 && bars.includes(target) && finish(bars.indexOf(target));
  strip.onkeydown = (key) => {
    const at = bars.indexOf(key.target);
    const next = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: bars.length - 1 }[key.key];
    if (next === undefined || key.altKey || key.metaKey) return;
    key.preventDefault();
    anchor = key.shiftKey ? anchor ?? at : null;
    sweep(within(next));
    key.target.tabIndex = -1;
    Object.assign(bars[within(next)], { tabIndex: 0 }).focus();
  };
}

function drawTimeline() {
  byId("timeline").hidden = !run.main;
  if (!run.main) return;
  const hadFocus = byId("bars").contains(document.activeElement);
  const { unit, most, element } = barChart({
    perDay: results.perDay,
    span: viewedSpan(),
    withStrays: !results.hasRange,
    width: byId("bars").clientWidth,
    choose: (span) => go({ ...asRange(span), open: "", only: "" }),
  });
  fill(byId("bars"), element);
  if (hadFocus) element.querySelector("[tabindex='0']").focus({ preventScroll: true });
  fill(
    byId("timeline-title"),
    `${results.patterns.length ? "Matching headlines" : "Articles"} a ${unit}`,
    make("small", null, most > 1 && `up to ${number(most)}`),
    make("small.hint", null, "Click a bar, or drag across several"),
  );
  byId("all-dates").hidden = !results.hasRange;
  byId("earlier").disabled = !view.to || !(view.from && results.first > run.whole.first);
  byId("later").disabled = !view.from || !(view.to && results.last < run.whole.last);
}
