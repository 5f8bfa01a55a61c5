// Proposed repairs, and what is wrong in each attribute.
(function () {
  "use strict";
  const { h, button, points, count } = Emclean;

  const LONGEST = 90;
  const LISTED = 4; // findings, before the rest is folded away
  // What cannot be seen: odd spaces, marks without width, and spaces at an end or in a row.
  const UNSEEN = /([^\S ]|[\u00ad\u200b-\u200f\u2060\ufeff]|^ +| +$| {2,})/;
  // Folds stay open through a redraw, which each new proposal causes.
  const opened = new Set();

  const fold = (key, label, ...children) => h("details", {
    open: opened.has(key),
    ontoggle: (event) => (event.target.open ? opened.add(key) : opened.delete(key)),
  }, h("summary", { "data-key": key }, label), ...children);

  function shown(text) {
    if (!text) {
      return h("i", "blank");
    }
    const cut = text.length > LONGEST ? text.slice(0, LONGEST / 2) + "\u2026" + text.slice(-LONGEST / 2) : text;
    const code = (piece) => "U+" + piece.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0");
    return cut.split(UNSEEN).map((piece, at) => (at % 2
      ? h("span.unseen", piece[0] === " " ? "\u2423".repeat(piece.length) : code(piece))
      : piece));
  }

  const examples = (list) => h("ul.changes", list.map(({ source, before, after }) => h("li",
    h("span.before", shown(source || before)), " \u2192 ", h("span.after", shown(after)))));

  function effect({ verdict, gain, interval, pairs, shared }) {
    if (gain === null) {
      return h("p.note", "Tidying; not measured so far.");
    }
    return verdict === "gain"
      ? h("p", "F1 ", points(gain), h("span.note", " (95%: ", points(interval[0]), " to ", points(interval[1]),
        `) on ${count(pairs, "pair")} that did not choose it`))
      : h("p.note", "Tidying; no gain is claimed. F1 ", points(gain), shared && " with the other tidying", ".");
  }

  const grel = ({ id, grel: rules }, tables) => fold("grel " + id, "GREL", rules.map(({ table, column, expression }) => [
    h("div.where", `${tables[table].name}, ${column}`), h("code", expression)]));

  const apply = (label, list, act) => button(label, () => act("repair", { repairs: list.map((each) => each.id) }), {
    kind: list[0].verdict === "gain" ? "button.primary" : "button",
    key: "apply " + list.map((each) => each.id),
    title: list.map((each) => each.description).join("\n"),
  });

  const rows = (each) => h("span.note", "Changes " + count(each.rows, "row"));

  const proposal = (each, tables, act) => h("li.proposal", h("p", h("b", each.description)), effect(each),
    examples(each.preview), h("div.buttons", apply("Apply", [each], act), rows(each)), grel(each, tables));

  // Their gain was measured together, and holds for none alone.
  const team = (list, tables, act) => h("li.proposal", h("p", h("b", `${list.length} repairs together`)), effect(list[0]),
    list.map((each) => fold("mate " + each.id, each.description, examples(each.preview), rows(each), grel(each, tables))),
    h("div.buttons", apply("Apply", list, act)));

  function facet({ attribute, pattern, facets }) {
    const { column, expression, choice } = facets[0];
    Emclean.grid.narrow({ name: `${attribute}: ${pattern}`, columnName: column, expression, omitBlank: true }, choice);
  }

  function finding(each, { tables, side }) {
    const key = `${each.attribute} ${each.pattern}`;
    const places = Object.entries(each.rows).filter(([, rows]) => rows > 0).map(([table, rows], at) => [
      at > 0 && ", ",
      table === side
        ? button(count(rows, "row") + " here", () => facet(each), { kind: "link", key: "facet " + key, title: "Facet the grid to them" })
        : Emclean.projectLink(tables[table].project, {}, `${count(rows, "row")} in ${tables[table].name}`),
    ]);
    return h("li.finding", h("p", h("b", each.attribute), ": ", each.pattern),
      h("p.note", places, each.wrong > 0 && ["; may explain ", h("b", count(each.wrong, "wrong pair"))]),
      examples(each.examples.slice(0, 2)));
  }

  // `state` needs `repairs`, `tables` and `side`.
  Emclean.repairs = function (state, act) {
    const { searching, problem, proposals, findings } = state.repairs;
    const [gains, tidyings] = ["gain", "tidying"].map((verdict) => proposals.filter((each) => each.verdict === verdict));
    const offered = (list) => h("ul", list.map((each) => proposal(each, state.tables, act)));
    const found = (list) => h("ul", list.map((each) => finding(each, state)));
    return h("div", { id: "emclean-repairs", "data-searching": String(searching) },
      h("h3", "Proposed repairs"),
      gains.some((each) => each.shared)
        ? h("ul", team(gains, state.tables, act))
        : offered(gains.sort((a, b) => b.gain - a.gain)),
      problem && h("p.note", problem),
      searching
        ? h("p.note", "Looking for repairs\u2026")
        : !problem && gains.length === 0 && h("p.note", "None shows a gain on pairs that did not choose it."),
      tidyings.length > 0 && fold("tidying", `Harmless tidying (${tidyings.length})`, offered(tidyings),
        tidyings.length > 1 && h("div.buttons", apply("Apply all tidying", tidyings, act))),
      findings.length > 0 && [
        h("h3", "What is wrong"),
        found(findings.slice(0, LISTED)),
        findings.length > LISTED && fold("findings", `${findings.length - LISTED} more`, found(findings.slice(LISTED))),
      ]);
  };
})();
