// Finding whole words, by the rules that `commonality show --search` has too.

const LETTER = "\\p{L}\\p{N}\\p{M}";
const APOSTROPHES = "'’‘ʼ`";
// Scripts that put no space, or a particle, beside a word.
const UNSPACED = ["Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar"]
  .map((script) => `\\p{scx=${script}}`).join("");
const isUnspaced = new RegExp(`[${UNSPACED}]`, "u");
const SYLLABLE_END = "(?![\\u3099\\u309a\\u11a8-\\u11ff])"; // decomposed, ガ starts with カ, and 한 with 하
const spacedLetter = `(?![${UNSPACED}${APOSTROPHES}])[${LETTER}]`;

const fold = (words) => (
  words.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase().replaceAll("ς", "σ")
);

function wordPattern(word) {
  const runs = word.match(new RegExp(`[${LETTER}]+`, "gu"))?.map((letters) => [...letters]);
  if (!runs) return null;
  const body = runs.map((letters) => letters.join(`[${APOSTROPHES},]?`)).join(`[^${LETTER}]*`);
  const before = isUnspaced.test(runs[0][0]) ? "" : `(?<!${spacedLetter})`;
  const after = isUnspaced.test(runs.at(-1).at(-1)) ? SYLLABLE_END : `(?!${spacedLetter})`;
  return before + body + after;
}

// A pattern for each word, to try on folded text.
function patternsOf(query) {
  const plain = fold(query).replace(new RegExp(`[${APOSTROPHES}]|(?<=\\d),(?=\\d)`, "g"), "");
  return plain.split(/[\s,、。・]+/).map(wordPattern).filter(Boolean).map((each) => new RegExp(each, "u"));
}

const holdsAll = (folded, patterns) => patterns.every((pattern) => pattern.test(folded));

// Besides its headlines: its name with its terms, and its key sentences if headlines are lacking.
function groupTexts(group) {
  const isUntitled = [group, ...group.events].some((each) => each.articles.some(run.articles.title.isEmpty));
  return [[group.name, ...group.described("terms")].join(" | "), ...isUntitled ? group.described("sentences") : []];
}

let foldedTexts = null;

function searchedTexts() {
  return foldedTexts ??= {
    headlines: Array.from(run.articles.date, (_, row) => fold(headlineOf(row))),
    groups: run.groups.map((group) => groupTexts(group).map(fold)),
  };
}

// The text, with the words that were searched for marked.
function marked(words) {
  if (!results.patterns.length) return text(words);
  const letters = [...words];
  const pieces = letters.map(fold);
  const letterAt = pieces.flatMap((piece, place) => Array(piece.length).fill(place));
  const anyWord = new RegExp(results.patterns.map((each) => each.source).join("|"), "gu");
  const parts = [];
  let done = 0;
  for (const { 0: found, index } of pieces.join("").matchAll(anyWord)) {
    const [start, end] = [Math.max(done, letterAt[index]), letterAt[index + found.length - 1] + 1];
    parts.push(letters.slice(done, start).join(""), make("mark", null, letters.slice(start, end).join("")));
    done = end;
  }
  return text(parts, letters.slice(done).join(""));
}
