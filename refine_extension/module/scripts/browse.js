// Looking through the links and the review queue. Each pair opens to the reasons for its score.
(function () {
  "use strict";
  const { h, button, select, call } = Emclean;

  const wanted = { query: "", doubtful: false, page: 0 };
  const list = h("div");
  const kind = select([["", "all links"], ["doubtful", "ties and doubtful pairs"]], "", {
    "aria-label": "Which pairs to list",
    onchange: ({ target }) => load({ doubtful: Boolean(target.value), page: 0 }),
  });
  const search = h("input", {
    type: "search", placeholder: "id or text", "aria-label": "Find a link",
    onchange: ({ target }) => load({ query: target.value, page: 0 }),
  });
  const section = h("details.section", { id: "emclean-browse", ontoggle: () => load() },
    h("summary", "Look through the links"), h("div.buttons", kind, search), list);
  let context = null;
  let asked = 0;

  function entry(row) {
    const [{ left, right } = { left: [], right: [] }] = [...row.fields].sort((a, b) => (b.weight || 0) - (a.weight || 0));
    const text = (parts) => parts.map((part) => part.text).join("");
    const answer = (label) => () => context.act("answer", { pair: row.pair, label });
    return h("li", h("details",
      h("summary", h("b", row.score.toFixed(2)), row.status !== "linked" && h("span.tag", row.status), " ", text(left), " \u2194 ", text(right)),
      Emclean.sideBySide(row, context.tables),
      h("div.buttons", button("The same", answer(true)), button("Different", answer(false)))));
  }

  async function load(change) {
    Object.assign(wanted, change);
    const turn = ++asked;
    const found = section.open && await call("browse", wanted);
    if (!found || !found.rows || turn !== asked) {
      return;
    }
    const { rows, start, total, size } = found;
    const go = (label, step) => button(label, () => load({ page: start / size + step }), { kind: "link" });
    list.replaceChildren(h("ol.steps", rows.map(entry)), h("div.buttons",
      h("span.note", total ? `${start + 1}\u2013${start + rows.length} of ${total.toLocaleString("en")}` : "None."),
      start > 0 && go("Previous", -1), start + size < total && go("Next", 1)));
  }

  // The same element each time, so that a redraw keeps what is typed and what is open.
  Emclean.browse = function ({ tables, review }, act) {
    context = { tables, act };
    kind.options[1].text = `ties and doubtful pairs (${review.toLocaleString("en")})`;
    load();
    return section;
  };
})();
