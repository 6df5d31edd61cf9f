// The state of a page is in its address, after the "#". So every view has a link, and Back works.
const address = {
  get: (key) => new URLSearchParams(location.hash.slice(1)).get(key) ?? "",

  // The address with these values in place of its own. An empty value is left out.
  with(values) {
    const merged = { ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))), ...values };
    return `#${new URLSearchParams(Object.entries(merged).filter(([, value]) => value))}`;
  },

  set(values, { replace = false } = {}) {
    const next = address.with(values);
    if (next === (location.hash || "#")) return;
    try {
      history[replace ? "replaceState" : "pushState"](null, "", next);
    } catch {
      // Safari refuses when a held key changes the address too often. The page goes on without.
    }
  },

  // Calls `show` now, and whenever Back or a link changes the address.
  watch(show) {
    addEventListener("popstate", show);
    show();
  },

  // Keeps the fields of a form and the address alike, and calls `show` when either changes.
  bind(form, prefix, show, dropped = {}) {
    const fields = [...form.elements].filter((field) => field.name);
    const valueOf = (field) => (field.type === "checkbox" ? (field.checked ? "1" : "") : field.value);
    let typedIn = null;
    const store = (field) => {
      const values = Object.fromEntries(fields.map((each) => [prefix + each.name, valueOf(each)]));
      address.set({ ...values, ...dropped }, { replace: field === typedIn }); // A typed word is one step back.
      typedIn = field.type === "search" ? field : null;
      show();
    };
    const fill = (valueFor) => {
      for (const field of fields) {
        const value = valueFor(prefix + field.name);
        field[field.type === "checkbox" ? "checked" : "value"] = value;
        if (field.selectedIndex === -1) field.selectedIndex = 0;
      }
    };
    form.addEventListener("input", (event) => store(event.target));
    form.addEventListener("focusout", () => (typedIn = null));
    form.addEventListener("submit", (event) => event.preventDefault());
    form.addEventListener("reset", (event) => {
      event.preventDefault();
      fill(() => "");
      store(form);
      fields[0].focus();
    });
    form.hidden = false;
    address.watch(() => {
      typedIn = null;
      fill(address.get);
      show();
    });
  },
};
