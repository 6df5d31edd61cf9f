// The pieces of a list of changes. Outside text enters the page only as text nodes.
const figure = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  for (const child of children.flat()) if (child) made.append(child);
  return made;
}

function button(className, label, action) {
  const made = element("button", className, label);
  made.type = "button";
  made.addEventListener("click", action);
  return made;
}

// A long list, of which one stretch is drawn. Buttons at its ends draw more.
class Pager {
  constructor(items, draw, { first, step, noun }) {
    Object.assign(this, { items, draw, step, noun, from: 0, to: 0 });
    this.earlier = button("more", "", () => this.showMore(this.from - 1, this.from - step, this.to));
    this.later = button("more", "", () => this.showMore(this.to, this.from, this.to + step));
    this.body = element("div", "items");
    this.root = element("div", "pager", this.earlier, this.body, this.later);
    this.extend(0, first);
  }

  extend(from, to) {
    [from, to] = [Math.max(0, from), Math.min(this.items.length, to)];
    this.body.prepend(...this.items.slice(from, this.from).map((item) => this.draw(item)));
    this.body.append(...this.items.slice(this.to, to).map((item) => this.draw(item)));
    Object.assign(this, { from, to });
    const rest = this.items.length - to;
    this.later.textContent = rest > this.step ? `Show ${this.step} more of ${counted(rest, this.noun)}` : `Show ${counted(rest, `more ${this.noun}`)}`;
    this.earlier.textContent = `Show earlier ${this.noun}s (${figure(from)})`;
    [this.earlier.hidden, this.later.hidden] = [!from, !rest];
  }

  // The button may go, so the focus moves to the first item that is new.
  showMore(index, from, to) {
    this.extend(from, to);
    const item = this.reveal(index);
    item.tabIndex = -1;
    item.focus();
  }

  // The element of an item. Getting to a far one does not draw all that lie between.
  reveal(index) {
    if (index < this.from - this.step || index >= this.to + this.step) {
      this.body.replaceChildren();
      this.from = this.to = index;
    }
    if (index < this.from) this.extend(index, this.to);
    if (index >= this.to) this.extend(this.from, index + this.step);
    return this.body.children[index - this.from];
  }
}

// Each line ends in a real line break, and its number or sign is no text. So a copy is exact.
function codeLine(className, gutter, ...parts) {
  const line = element("div", `line ${className}`, ...parts, "\n");
  line.dataset.gutter = gutter;
  return line;
}

const WORDS = /[\p{L}\p{N}_]+|[ \t]+|[^]/gu;
const MOST_WORD_PAIRS = 250_000;

// For each of two lists of words, the indexes of those that are in their longest common part.
function commonWords(old, now) {
  const lengths = Array.from({ length: old.length + 1 }, () => new Uint16Array(now.length + 1));
  for (let a = old.length - 1; a >= 0; a--) {
    for (let b = now.length - 1; b >= 0; b--) {
      const same = old[a] === now[b] ? lengths[a + 1][b + 1] + (old[a].trim() ? 3 : 1) : 0;
      lengths[a][b] = Math.max(same, lengths[a + 1][b], lengths[a][b + 1]);
    }
  }
  const common = [new Set(), new Set()];
  for (let a = 0, b = 0; a < old.length && b < now.length; ) {
    if (old[a] === now[b]) {
      common[0].add(a++);
      common[1].add(b++);
    } else if (lengths[a + 1][b] >= lengths[a][b + 1]) a++;
    else b++;
  }
  return common;
}

// Lines that go and lines that come, as lists of [text, whether it differs].
function markedLines(gone, came) {
  const words = [gone, came].map((lines) => lines.join("\n").match(WORDS) ?? []);
  const pairs = words[0].length * words[1].length;
  if (!pairs || pairs > MOST_WORD_PAIRS) return [gone, came].map((lines) => lines.map((line) => [[line, false]]));
  return commonWords(...words).map((common, side) => {
    const lines = [[]];
    words[side].forEach((word, n) => {
      const joins = word === " " && n > 0 && n + 1 < words[side].length && !common.has(n - 1) && !common.has(n + 1);
      const [differs, last] = [joins || !common.has(n), lines.at(-1).at(-1)];
      if (word === "\n") lines.push([]);
      else if (last?.[1] === differs) last[0] += word;
      else lines.at(-1).push([word, differs]);
    });
    return lines;
  });
}

// Draws a diff whose lines start with "-", "+" or " ". The words that differ are marked.
function diffBlock(className, text) {
  const [lines, drawn] = [text.split("\n"), []];
  for (let at = 0; at < lines.length; ) {
    const [gone, came] = [[], []];
    while (lines[at]?.[0] === "-") gone.push(lines[at++].slice(1));
    while (lines[at]?.[0] === "+") came.push(lines[at++].slice(1));
    const [old, now] = markedLines(gone, came);
    for (const parts of old) drawn.push(["gone", "−", parts]);
    for (const parts of now) drawn.push(["came", "+", parts]);
    if (!gone.length && !came.length) {
      const line = lines[at++];
      drawn.push(line[0] === " " ? ["", "", [[line.slice(1), false]]] : ["at", "", [[line, false]]]);
    }
  }
  const draw = ([name, sign, parts]) => codeLine(name, sign, parts.map(([part, differs]) => (differs ? element("mark", "", part) : part)));
  return element("div", className, new Pager(drawn, draw, { first: 40, step: 500, noun: "line" }).root);
}

// What is shown of a row of the data, and the same as text for the search.
class RowView {
  constructor({ texts, files }) {
    Object.assign(this, { texts, files });
  }

  placeText({ file, line, column }) {
    const { path, cell } = this.files[file];
    return [this.texts[path], cell && `cell ${cell}`, line, line && column].filter(Boolean).join(":");
  }

  place(row) {
    const file = this.files[row.file];
    const url = row.line && file.anchor ? file.anchor + row.line : file.url;
    const label = element(url ? "a" : "span", "place", this.placeText(row));
    if (url) Object.assign(label, { href: url, target: "_blank", rel: "noreferrer" });
    const note = row.note && element("span", "muted", " ", this.texts[row.note]);
    return element("span", "where", element("span", "muted", file.repo), " ", label, note);
  }

  // The numbers of the quoted lines. An edit has its own lines, and needs none.
  quoted(row) {
    const { lines, context } = this.files[row.file];
    if (!(row.line in lines) || (row.group.edits && row.code_diff)) return [];
    return Array.from({ length: 2 * context + 1 }, (_, n) => row.line - context + n).filter((n) => n in lines);
  }

  source(row) {
    const { lines, stripped } = this.files[row.file];
    const drawn = this.quoted(row).map((number) => {
      const letters = [...this.texts[lines[number]]];
      const here = number === row.line;
      const rest = here && row.column && !stripped ? letters.splice(row.column - 1).join("") : "";
      const word = rest.match(WORDS)?.[0] ?? "";
      return codeLine(here ? "here" : "", number, letters.join(""), word && element("u", "", word), rest.slice(word.length));
    });
    return drawn.length && element("div", "code quoted", drawn);
  }

  // The fix of an added or removed finding is not what changed, so it is folded with the detail.
  showsCode = (row) => row.code_diff && (row.fix_changed || !row.code_heading);

  body(row) {
    const { texts } = this;
    const signed = (sign, number) => texts[number].replace(/^/gm, sign);
    const titled = (title, block) => [title && element("p", "caption", title), block];
    const code = () => titled(texts[row.code_heading], diffBlock("code diff", texts[row.code_diff]));
    const parts = [];
    if (row.old) parts.push(diffBlock("message", `${signed("-", row.old)}\n${signed("+", row.new)}`));
    else if (row.new && row.new !== row.group.title) parts.push(element("p", "message", texts[row.new]));
    parts.push(this.source(row));
    if (this.showsCode(row)) parts.push(...code());
    if (row.detail_diff) parts.push(...titled("The detail changed", diffBlock("code detail", texts[row.detail_diff])));
    const foldsFix = row.code_diff && !this.showsCode(row);
    if (foldsFix || row.detail) {
      const details = element("details", "", element("summary", "caption", foldsFix ? "Fix and detail" : "Detail"));
      const detail = () => element("pre", "code", texts[row.detail]);
      details.addEventListener("toggle", () => details.append(element("div", "", foldsFix && code(), row.detail && detail())), { once: true });
      parts.push(details);
    }
    return parts;
  }

  searchText(row) {
    if (row.searched === undefined) {
      const { repo, lines } = this.files[row.file];
      const shown = [row.group.kind, row.group.title, row.old, row.new, row.note, row.detail_diff];
      if (this.showsCode(row)) shown.push(row.code_diff);
      const numbers = [...shown, ...this.quoted(row).map((number) => lines[number])];
      row.searched = [repo, this.placeText(row), ...numbers.map((number) => this.texts[number])].join("\n").toLowerCase();
    }
    return row.searched;
  }
}
