{% include "drawing.js" %}

{% include "verdicts.js" %}

// A list of groups, drawn from its embedded data (see differences/page.py) as the reader comes to them.
const STATUS_WORDS = { both: "on both sides" };
const QUESTIONS = { added: "Is the finding right?", removed: "Was the finding right?" };
const EXAMPLES = 3;

function sizeWords({ group, rows }) {
  const size = rows.length < group.rows.length ? `${figure(rows.length)} of ${figure(group.rows.length)}` : figure(rows.length);
  const noun = group.edits ? "edit" : group.status === "files" && "file";
  return noun ? `${size} ${noun}${group.rows.length === 1 ? "" : "s"}` : `${size} ${STATUS_WORDS[group.status] ?? group.status}`;
}

class ChangeList {
  // `prefix` tells this list's filters and ids in the address from those of other lists on the page.
  constructor(root, prefix) {
    const data = JSON.parse(root.querySelector("script").textContent);
    const { texts, files, groups, fields } = data;
    Object.assign(this, { root, texts, files, groups, prefix, view: new RowView(data), cursor: null, isReview: Boolean(data.review) });
    [this.form, this.nav, this.list, this.bar] = ["form", "nav", ".list", ".bar"].map((selector) => root.querySelector(selector));
    for (const group of groups) {
      group.rows = group.rows.map((values) => {
        const row = { group };
        fields.forEach((field, n) => (row[field] = values[n]));
        return row;
      });
    }
    this.rows = groups.flatMap((group) => group.rows);
    this.verdicts = this.isReview && this.rows.some((row) => row.subject) ? new Verdicts(data, () => this.refresh()) : null;
    for (const each of root.querySelectorAll(".judging")) each.hidden = !this.verdicts;
    this.bar.hidden = false;
    this.bar.querySelector(".undo").addEventListener("click", () => this.undo());
    this.bar.querySelector(".save").addEventListener("click", () => this.save());
    addEventListener("focusin", (event) => {
      const card = event.target.closest?.(".card");
      if (card) this.point(root.contains(card) ? card : null);
    });
    this.fillFilters();
    address.bind(this.form, prefix, () => this.show(), { at: "" });
  }

  fillFilters() {
    const { kind, corpus, status, fixes } = this.form.elements;
    const choices = [
      [kind, this.groups.map((group) => this.texts[group.kind])],
      [corpus, this.files.map((file) => file.repo)],
      [status, this.groups.map((group) => group.status)],
    ];
    for (const [select, values] of choices) {
      for (const value of [...new Set(values)].filter(Boolean).sort()) select.add(new Option(value.slice(0, 80), value));
      select.hidden = select.length < 3;
    }
    fixes.parentElement.hidden = !this.rows.some((row) => row.fix_changed);
  }

  // Each group that has rows which pass the filters, with those rows.
  filtered({ text = "", kind, corpus, status, fixes, outcome }) {
    const words = text.toLowerCase().split(/\s+/).filter(Boolean);
    const has = (row, word) => word === row.id || word === row.moved_id || word === row.group.id || this.view.searchText(row).includes(word);
    const passes = (row) =>
      (!corpus || this.files[row.file].repo === corpus) &&
      (!fixes || row.fix_changed) &&
      (!outcome || !this.verdicts || (this.verdicts.outcome(row) || (row.group.weight && "open")) === outcome) &&
      words.every((word) => has(row, word));
    return this.groups
      .filter((group) => (!kind || this.texts[group.kind] === kind) && (!status || group.status === status))
      .map((group) => ({ group, rows: group.rows.filter(passes) }))
      .filter(({ rows }) => rows.length)
      .map((entry, index) => ({ ...entry, index }));
  }

  // Makes the list what the filters and the address say.
  show() {
    const filters = Object.fromEntries(new FormData(this.form));
    if (JSON.stringify(filters) !== this.drawnFor) {
      const isFirst = !this.drawnFor;
      this.drawnFor = JSON.stringify(filters);
      this.draw(filters);
      if (!isFirst && this.root.getBoundingClientRect().top < 0) this.root.scrollIntoView();
    }
    const at = address.get("at");
    const id = at.startsWith(this.prefix) ? at.slice(this.prefix.length) : "";
    if (!id) this.point(null);
    else if (!this.goToId(id)) this.say(`No group or change that is listed here has the id ${id}.`);
  }

  draw(filters) {
    this.entries = this.filtered(filters);
    this.cursor = null;
    const changes = (entries) => entries.reduce((sum, { group, rows }) => sum + group.weight * rows.length, 0);
    const all = counted(this.rows.reduce((sum, row) => sum + row.group.weight, 0), "change");
    const narrowed = Object.values(filters).some(Boolean);
    const groups = counted(this.entries.filter(({ group }) => group.weight).length, "group");
    this.form.querySelector("output").value = `${narrowed ? `${figure(changes(this.entries))} of ` : ""}${all} in ${groups}`;
    this.form.querySelector("[type=reset]").hidden = !narrowed;
    this.cards = new Pager(this.entries, (entry) => this.groupCard(entry), { first: 20, step: 20, noun: "group" });
    this.index = new Pager(this.entries, (entry) => this.indexLine(entry), { first: 200, step: 200, noun: "group" });
    this.list.replaceChildren(this.entries.length ? this.cards.root : element("p", "muted", "No change passes these filters."));
    this.nav.replaceChildren(this.index.root);
    this.nav.hidden = this.groups.length < 4;
    this.refresh();
  }

  link(id, className, ...children) {
    const link = element("a", className, ...children);
    link.href = address.with({ at: this.prefix + id });
    link.addEventListener("mousedown", (event) => event.preventDefault()); // Back returns to the card from before.
    link.addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      address.set({ at: this.prefix + id });
      this.goToId(id);
    });
    return link;
  }

  indexLine(entry) {
    const { id, kind, status, title } = entry.group;
    const line = this.link(id, status, element("b", "", this.texts[kind]), element("span", "size", sizeWords(entry)), element("span", "title", this.texts[title]));
    Object.assign(line, { entry, tabIndex: -1, title: this.texts[title] }); // j and k go where these lead.
    if (this.verdicts) line.dataset.outcome = tallyOf(this.verdicts, entry.rows).state;
    return line;
  }

  // A card is a group, or with `row` one of its changes. It can have the focus and be judged.
  card(className, entry, row, heading, question) {
    const id = row ? row.id : entry.group.id;
    const rows = row ? [row] : entry.rows;
    const card = Object.assign(element(row ? "article" : "section", `card ${className}`), { entry, row, at: id, tabIndex: -1 });
    if (this.verdicts && rows.some((each) => each.subject)) card.box = new JudgeBox(this.verdicts, rows, id, question, card);
    card.append(element("header", "", heading, id && this.link(id, "id", id), card.box?.root, card.box?.field));
    card.box?.refresh();
    return card;
  }

  groupCard(entry) {
    const { group, rows } = entry;
    const heading = element("h2", "", element("b", "kind", this.texts[group.kind]), " ", element("span", "size", sizeWords(entry)), " ",
      element("span", "title", this.texts[group.title]));
    const question = (!group.edits && QUESTIONS[group.status]) || "Is the change right?";
    const card = this.card(`group ${group.status}${rows.length === 1 ? " single" : ""}`, entry, null, heading, question);
    const unjudged = this.isReview && group.weight && group.status !== "new" ? rows.filter((row) => !row.subject).length : 0;
    if (unjudged) card.append(element("p", "caption", `${figure(unjudged)} of these cannot be judged, since the code at their places was not examined.`));
    const draw = (row) => {
      const change = this.card("change", entry, row, this.view.place(row));
      change.append(element("div", "", this.view.body(row)));
      return change;
    };
    card.changes = new Pager(rows, draw, { first: rows.length > EXAMPLES + 1 ? EXAMPLES : rows.length, step: 25, noun: "change" });
    card.append(card.changes.root);
    return card;
  }

  // Shows the verdicts as they are now. Nothing moves, even if it no longer passes the filters.
  refresh() {
    this.say("");
    if (!this.verdicts) return;
    for (const card of this.list.querySelectorAll(".card")) card.box?.refresh();
    for (const line of this.index.body.children) line.dataset.outcome = tallyOf(this.verdicts, line.entry.rows).state;
    const { improvement, regression, open, words } = tallyOf(this.verdicts, this.rows);
    const [good, bad] = this.bar.querySelector(".meter").children;
    good.style.width = `${(100 * improvement) / (improvement + regression + open)}%`;
    bad.style.width = `${(100 * regression) / (improvement + regression + open)}%`;
    this.bar.querySelector(".progress").textContent = words;
    this.bar.querySelector(".undo").disabled = !this.verdicts.history.length;
    this.bar.querySelector(".save").disabled = !this.verdicts.given.size;
    if (!this.verdicts.kept) this.say("This browser cannot keep your verdicts. Save them before you leave.");
  }

  say(...parts) {
    this.bar.querySelector(".said").replaceChildren(...parts);
  }

  // Makes a card the one that the keys act on.
  point(card) {
    if (card === this.cursor) return;
    this.cursor?.classList.remove("current");
    this.nav.querySelector("[aria-current]")?.removeAttribute("aria-current");
    this.cursor = card;
    if (!card) return;
    card.classList.add("current");
    address.set({ at: this.prefix + (card.at || card.entry.group.id) }, { replace: true });
    history.scrollRestoration = "manual";
    const line = this.index.reveal(card.entry.index);
    line.ariaCurrent = true;
    const [own, around] = [line, this.nav].map((each) => each.getBoundingClientRect());
    if (own.top < around.top || own.bottom > around.bottom) this.nav.scrollTop += own.top - around.top - around.height / 2;
  }

  // Goes to a group, or to the change with this index in it.
  goTo(entry, index = -1) {
    const group = this.cards.reveal(entry.index);
    const card = index < 0 ? group : group.changes.reveal(index);
    const covered = this.form.offsetHeight * (getComputedStyle(this.form).position === "sticky") + 8;
    card.style.scrollMarginTop = `${covered + (index < 0 ? 0 : group.firstChild.offsetHeight)}px`;
    card.focus({ preventScroll: true });
    this.point(card);
    card.scrollIntoView();
    return true;
  }

  goToId(id) {
    for (const entry of this.entries) {
      if (entry.group.id === id) return this.goTo(entry);
      const index = entry.rows.findIndex((row) => row.id === id || row.moved_id === id);
      if (index >= 0) return this.goTo(entry, index);
    }
    return false;
  }

  // Whether the current card is on the screen. If it is not, the first group there becomes current.
  cursorIsSeen() {
    const place = this.cursor?.getBoundingClientRect();
    if (place && place.bottom > 0 && place.top < innerHeight) return true;
    const groups = [...this.cards.body.children];
    const first = groups.find((each) => each.getBoundingClientRect().bottom > innerHeight / 4) ?? groups.at(-1);
    if (first) this.goTo(first.entry);
    return false;
  }

  // Goes to the next or the previous card of the same sort. A group follows its last change.
  step(by) {
    if (!this.cursorIsSeen()) return;
    const { entry, row } = this.cursor;
    const index = row ? entry.rows.indexOf(row) + by : -1;
    if (row && index < entry.rows.length) return this.goTo(entry, index);
    if (this.entries[entry.index + by]) return this.goTo(this.entries[entry.index + by]);
    const other = lists[lists.indexOf(this) + by];
    return other?.entries.length && other.goTo(other.entries.at(by > 0 ? 0 : -1));
  }

  judge(answer) {
    if (!this.cursorIsSeen()) return;
    const { entry, row, box } = this.cursor;
    if (!box) return this.verdicts && this.say("This cannot be judged.");
    box.judge(answer);
    const isOpen = (each) => each.subject && !this.verdicts.outcome(each);
    const after = row ? entry.rows.indexOf(row) : entry.rows.length;
    const index = entry.rows.findIndex((each, n) => n > after && isOpen(each));
    if (index >= 0) return this.goTo(entry, index);
    const next = [...this.entries.slice(entry.index + 1), ...this.entries].find(({ rows }) => rows.some(isOpen));
    return next ? this.goTo(next) : this.say("All that is listed is judged. Press d to save the verdicts.");
  }

  undo() {
    const id = this.verdicts?.undo();
    if (id) this.goToId(id);
  }

  save() {
    if (!this.verdicts?.given.size) return;
    this.verdicts.download();
    this.say("To record them in the workspace: ", element("code", "", "corpora judge --from verdicts.json"));
  }

  // The action of a key, if it has one.
  actionFor(key) {
    const { cursor } = this;
    return {
      j: () => this.step(1),
      k: () => this.step(-1),
      e: () => this.cursorIsSeen() && this.goTo(cursor.entry, cursor.row ? -1 : 0),
      Escape: () => cursor && this.goTo(cursor.entry),
      r: () => this.judge("right"),
      w: () => this.judge("wrong"),
      n: () => cursor?.box?.askReason(),
      u: () => this.undo(),
      d: () => this.save(),
      "/": () => this.form.elements.text.focus(),
    }[key];
  }
}

const listRoots = [...document.querySelectorAll(".changes")];
const lists = listRoots.map((root, n) => new ChangeList(root, listRoots.length > 1 ? `${n + 1}.` : ""));

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const list = lists.find(({ root }) => root.contains(event.target)) ?? lists.find(({ root }) => root.getBoundingClientRect().bottom > 0);
  if (!list) return;
  if (event.target === list.form.elements.text && event.key === "Enter" && list.entries.length) list.goTo(list.entries[0]);
  if (event.target.matches("select, input:not([type=checkbox])")) return;
  const action = list.actionFor(event.key);
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || "jk".includes(event.key)) action(); // A held key must not judge group after group.
});
