// Sorting, filtering and narrow screens. Without scripts the tables are still whole.
for (const table of document.querySelectorAll("table[data-sorts]")) {
  const heads = [...table.tHead.rows[0].cells];
  const rows = [...table.tBodies[0].rows];
  const key = `${table.id}.sort`;
  const order = (a, b) =>
    "value" in a.dataset ? a.dataset.value - b.dataset.value : a.textContent.localeCompare(b.textContent);
  // The address has the number of the column, from 1. It is negative for a descending order.
  let shown = 0;
  const sort = () => {
    const given = Number(address.get(key));
    const column = Math.abs(given) - 1;
    const wanted = heads[column] ? given : 0;
    if (wanted === shown) return;
    shown = wanted;
    const sign = Math.sign(wanted);
    heads.forEach((each) => each.removeAttribute("aria-sort"));
    heads[column]?.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const sorted = sign ? rows.toSorted((a, b) => sign * order(a.cells[column], b.cells[column])) : rows;
    for (const row of sorted) table.tBodies[0].append(row);
  };
  heads.forEach((head, column) => {
    const button = document.createElement("button");
    button.append(...head.childNodes);
    head.append(button);
    button.addEventListener("click", () => {
      const first = table.dataset.sorts === "largest-first" && head.matches(".number") ? -column - 1 : column + 1;
      address.set({ [key]: shown === first ? -first : first });
      sort();
    });
  });
  address.watch(sort);
}

for (const filter of document.querySelectorAll("form[data-table]")) {
  const rows = [...document.getElementById(filter.dataset.table).tBodies[0].rows];
  const texts = rows.map((row) => [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase());
  const { text, open } = filter.elements;
  address.bind(filter, `${filter.dataset.table}.`, () => {
    const words = text.value.toLowerCase().split(/\s+/);
    rows.forEach((row, n) => {
      row.hidden = !words.every((word) => texts[n].includes(word)) || Boolean(open?.checked && !("open" in row.dataset));
    });
    filter.querySelector("output").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
  });
}

// A table that is wider than its place is stacked: each row wraps, and each cell has its heading.
for (const table of document.querySelectorAll(".scroll > table")) {
  const place = table.parentElement;
  const labels = [...table.tHead.rows[0].cells].map((head) => head.textContent);
  let width = 0;
  const fit = () => {
    if (place.offsetWidth === width) return;
    width = place.offsetWidth;
    table.classList.remove("stacked");
    if (place.scrollWidth <= place.clientWidth) return;
    for (const row of table.tBodies[0].rows) labels.forEach((label, n) => (row.cells[n].dataset.label = label));
    table.classList.add("stacked");
  };
  addEventListener("resize", fit);
  place.closest("details")?.addEventListener("toggle", fit);
  fit();
}
