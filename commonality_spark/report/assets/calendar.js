// Spans of days, as { first, last }: which to draw, and their division into bars and ticks.

const MONDAY = 4; // 5 January 1970
const MONTHS = [1, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000, 12000, 60000];
const UNIT_NAMES = { 1: "month", 3: "quarter", 6: "half year", 12: "year" };
const lengthOf = ({ first, last }) => last - first + 1;
const modulo = (value, divisor) => ((value % divisor) + divisor) % divisor;

function monthOf(day) {
  const at = new Date(day * DAY);
  return 12 * at.getUTCFullYear() + at.getUTCMonth();
}

const startOfMonth = (month) => new Date(0).setUTCFullYear(Math.floor(month / 12), modulo(month, 12)) / DAY;

// At most about `most` whole days, weeks, months or years that cover the span.
function periodsOf(span, most) {
  const periods = [];
  const days = [1, 7].find((step) => lengthOf(span) / step <= most);
  if (days) {
    for (let first = span.first - modulo(span.first - MONDAY, days); first <= span.last; first += days) {
      periods.push({ first, last: first + days - 1 });
    }
    return { periods, unit: days === 1 ? "day" : "week", months: 0 };
  }
  const months = MONTHS.find((step) => lengthOf(span) / 30.4 / step <= most) ?? MONTHS.at(-1);
  const start = monthOf(span.first);
  for (let month = start - modulo(start, months); startOfMonth(month) <= span.last; month += months) {
    periods.push({ first: startOfMonth(month), last: startOfMonth(month + months) - 1 });
  }
  return { periods, unit: UNIT_NAMES[months] ?? `${months / 12} years`, months };
}

// Round dates for an axis. Where the roundest are too few, every second or third of finer ones.
function ticksOf(span, most) {
  const roundest = periodsOf(span, most);
  const { periods, months } = roundest.periods.length > 3 ? roundest : periodsOf(span, 3 * most);
  const step = Math.max(1, Math.ceil((periods.length - 1) / most));
  const format = dateFormat(
    months >= 12 ? { year: "numeric" }
      : months ? { month: "short", year: "numeric" } : { day: "numeric", month: "short" },
  );
  return periods.filter(({ first }) => first >= span.first).filter((_, place) => place % step === 0)
    .map(({ first }) => ({ day: first, label: format.format(first * DAY) }));
}

const spanOf = (days) => (
  days.length ? { first: days.reduce((a, b) => Math.min(a, b)), last: days.reduce((a, b) => Math.max(a, b)) } : null
);

// The span without stray dates: those far outside the middle four fifths of the articles.
function mainSpan(perDay) {
  const days = [...perDay.keys()].sort((a, b) => a - b);
  const total = sum([...perDay.values()]);
  const quantile = (share) => {
    let seen = 0;
    return days.find((day) => (seen += perDay.get(day)) >= share * total);
  };
  const [low, high] = [quantile(0.1), quantile(0.9)];
  const reach = 2 * (high - low) + 60;
  return spanOf(days.filter((day) => day >= low - reach && day <= high + reach));
}

// What the timeline shows: the range with some room on both sides, or else all but the strays.
function viewedSpan() {
  const { main, whole } = run;
  const first = Math.max(view.from ? results.first : Math.min(main.first, results.last), whole.first);
  const last = Math.min(view.to ? results.last : Math.max(main.last, results.first), whole.last);
  if (!results.hasRange || first > last) return main;
  const room = Math.max(phone.matches ? 7 : 14, Math.round((last - first) / 3));
  return {
    first: Math.max(first - room, Math.min(first, main.first)),
    last: Math.min(last + room, Math.max(last, main.last)),
  };
}

// The range of the same length before or after; whole months move by months.
function shifted({ first, last }, direction) {
  const [start, end] = [monthOf(first), monthOf(last + 1)];
  if (startOfMonth(start) !== first || startOfMonth(end) !== last + 1) {
    const days = direction * lengthOf({ first, last });
    return { first: first + days, last: last + days };
  }
  const months = direction * (end - start);
  return { first: startOfMonth(start + months), last: startOfMonth(end + months) - 1 };
}

const asRange = ({ first, last }) => ({ from: isoOf(first), to: isoOf(last) });
