// The verdicts that a reviewer gives on this page. The browser keeps them until they are saved
// as a file for `corpora judge --from`. Rows with one subject share one verdict.
const DEFAULT_REASON = "Judged on the review page";

class Verdicts {
  constructor({ review, texts }, changed) {
    Object.assign(this, { review, texts, changed, key: `corpora-verdicts-${review.key}`, history: [], kept: true });
    this.load();
    addEventListener("storage", (event) => {
      if (event.key !== this.key) return;
      this.load(); // The same page is open in another tab.
      changed();
    });
    addEventListener("beforeunload", (event) => {
      if (!this.kept && !this.saved && this.given.size) event.preventDefault();
    });
  }

  load() {
    this.given = new Map();
    try {
      for (const [answer, reason, subjects] of JSON.parse(localStorage.getItem(this.key)) ?? []) {
        const verdict = { answer, reason };
        for (const subject of subjects) this.given.set(subject, verdict);
      }
    } catch {
      this.kept = false;
    }
  }

  store() {
    const alike = Map.groupBy(this.given.keys(), (subject) => this.given.get(subject));
    try {
      localStorage.setItem(this.key, JSON.stringify([...alike].map(([{ answer, reason }, subjects]) => [answer, reason, subjects])));
      this.kept = true;
    } catch {
      this.kept = false;
    }
    this.saved = false;
    this.changed();
  }

  // A verdict from this page takes the place of one that the workspace had.
  outcome(row) {
    const verdict = this.given.get(row.subject);
    if (!verdict) return this.texts[row.outcome];
    return (verdict.answer === "right") === Boolean(row.right_is_good) ? "improvement" : "regression";
  }

  answer(row) {
    const outcome = this.outcome(row);
    return outcome && ((outcome === "improvement") === Boolean(row.right_is_good) ? "right" : "wrong");
  }

  reason = (row) => this.given.get(row.subject)?.reason ?? "";

  // `verdictFor` gives a row's new verdict, or nothing to take it back. `undo` returns `at`.
  change(rows, verdictFor, at) {
    const before = rows.map((row) => [row.subject, this.given.get(row.subject)]);
    this.history.push({ before, at });
    this.apply(rows.map((row) => [row.subject, verdictFor(row)]));
  }

  undo() {
    const last = this.history.pop();
    if (last) this.apply(last.before);
    return last?.at;
  }

  apply(verdicts) {
    for (const [subject, verdict] of verdicts) {
      if (verdict) this.given.set(subject, verdict);
      else this.given.delete(subject);
    }
    this.store();
  }

  download() {
    const verdicts = {};
    for (const [subject, { answer, reason }] of this.given) {
      const [code, names, line, ...numbers] = this.review.subjects[subject];
      const [repo, path, kind, of, source] = numbers.map((number) => this.texts[number]);
      const why = reason.toWellFormed() || DEFAULT_REASON;
      (verdicts[repo] ??= []).push({ path, kind, of, code, names, verdict: answer, reason: why, line, source, sampled: this.review.sampled });
    }
    const file = new Blob([JSON.stringify({ measurer: this.review.measurer, verdicts }), "\n"], { type: "application/json" });
    Object.assign(element("a"), { href: URL.createObjectURL(file), download: "verdicts.json" }).click();
    this.saved = true;
  }
}

// The buttons and the reason with which a card is judged. A card shows a group or one change.
class JudgeBox {
  constructor(verdicts, rows, at, question, card) {
    Object.assign(this, { verdicts, at, card, rows: rows.filter((row) => row.subject), draft: "" });
    this.buttons = ["right", "wrong"].map((answer) => button(answer, answer === "right" ? "Right" : "Wrong", () => this.toggle(answer)));
    this.outcome = element("span", "outcome");
    this.field = Object.assign(element("input", "reason"), { placeholder: "Why? Enter keeps it", ariaLabel: "Reason", hidden: true });
    this.field.addEventListener("change", () => this.giveReason(this.field.value.trim()));
    this.field.addEventListener("keydown", (event) => {
      if (event.isComposing || (event.key !== "Enter" && event.key !== "Escape")) return;
      if (event.key === "Escape") this.field.value = this.reason();
      card.focus({ preventScroll: true });
      this.refresh();
    });
    const asks = question && element("span", "question", question);
    this.root = element("span", "judge", this.outcome, asks, this.buttons, button("note", "Reason", () => this.askReason()));
  }

  // The value that all rows share, or "".
  shared(valueOf) {
    const first = valueOf(this.rows[0]);
    return this.rows.every((row) => valueOf(row) === first) ? first : "";
  }

  reason = () => this.draft || this.shared(this.verdicts.reason);

  // Changes that were judged one by one keep their verdicts, unless nothing else is left to judge.
  judge(answer) {
    const open = this.rows.filter((row) => !this.verdicts.outcome(row));
    const rows = open.length ? open : this.rows.filter((row) => this.verdicts.answer(row) !== answer);
    const verdict = { answer, reason: this.draft };
    this.draft = "";
    if (rows.length) this.verdicts.change(rows, () => verdict, this.at);
  }

  toggle(answer) {
    if (this.shared((row) => this.verdicts.answer(row)) === answer) this.verdicts.change(this.rows, () => null, this.at);
    else this.judge(answer);
  }

  askReason() {
    this.field.hidden = false;
    this.field.focus();
  }

  // Before a verdict, the reason waits for it. After one, it replaces the verdict's reason.
  giveReason(reason) {
    const isOpen = this.rows.some((row) => !this.verdicts.outcome(row));
    this.draft = isOpen ? reason : "";
    const verdicts = { right: { answer: "right", reason }, wrong: { answer: "wrong", reason } };
    if (!isOpen) this.verdicts.change(this.rows, (row) => verdicts[this.verdicts.answer(row)], this.at);
  }

  refresh() {
    const answer = this.shared((row) => this.verdicts.answer(row));
    for (const each of this.buttons) each.ariaPressed = each.classList.contains(answer);
    const tally = tallyOf(this.verdicts, this.rows);
    this.card.dataset.outcome = tally.state;
    this.outcome.textContent = tally.state === "partly" || tally.state === "mixed" ? tally.words : tally.state;
    if (document.activeElement === this.field) return;
    this.field.value = this.reason();
    this.field.hidden = !this.field.value || (!this.draft && this.card.matches(".change") && this.card.closest(".group")?.box?.reason() === this.field.value);
  }
}

// How many changes have each outcome, and one word for all of them.
function tallyOf(verdicts, rows) {
  const tally = { improvement: 0, regression: 0, "": 0 };
  for (const row of rows) if (row.subject) tally[verdicts.outcome(row)] += row.group.weight;
  const { improvement, regression, "": open } = tally;
  let state = improvement ? "improvement" : "";
  if (regression) state = improvement ? "mixed" : "regression";
  if (state && open) state = "partly";
  const words = `${counted(improvement, "improvement")}, ${counted(regression, "regression")}, ${figure(open)} not judged`;
  return { improvement, regression, open, state, words };
}
