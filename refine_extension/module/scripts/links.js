// The links of the whole tables: their figures, and the question that would teach the most.
(function () {
  "use strict";
  const { h, button, count, pieces, select } = Emclean;

  const RELATIONS = ["one-to-one", "many-to-one", "one-to-many", "many-to-many"];
  const PRECISIONS = [0.9, 0.95, 0.99];
  const KEYS = { y: "Yes", n: "No", u: "Unsure", b: "Back" };
  const whole = (share) => Math.round(100 * share);

  // Two records beside each other. A field with a weight shows how far it argues for or against.
  Emclean.sideBySide = function ({ pair, fields }, tables) {
    const weight = (value) => typeof value === "number" && h(value < 0 ? "div.down" : "div.up",
      { title: "Log-odds that this attribute adds" }, (value < 0 ? "\u2212" : "+") + Math.abs(value).toFixed(1));
    const head = (table, id) => h("th", { title: id }, table.name, " ", h("span.where", id));
    return h("table.beside",
      h("thead", h("tr", h("td"), head(tables.left, pair[0]), head(tables.right || tables.left, pair[1]))),
      h("tbody", fields.map((field) => h("tr", h("th", field.name, weight(field.weight)),
        h("td.value", pieces(field.left)), h("td.value", pieces(field.right))))));
  };

  Emclean.figures = function ({ links: { figures, current, problem }, tables }) {
    if (!figures || problem) {
      return h(problem ? "p.warning" : "p.note", problem || "Matching the whole tables\u2026");
    }
    const { estimate } = figures;
    const single = figures.relation === "clusters";
    const alone = Object.entries(figures.unmatched).map(([side, rows]) => `${count(rows, "row")} of ${tables[side].name}`);
    const blind = Object.values(figures.without_candidates).reduce((a, b) => a + b);
    return [
      h(current ? "div.score" : "div.score.stale",
        h("span.f1", { id: "emclean-links" }, (single ? figures.clusters : figures.links).toLocaleString("en")),
        h("span.f1-name", single ? "clusters" : "links"),
        estimate && h("span.since", {
          title: `Precision about ${whole(estimate.precision)}, recall about ${whole(estimate.recall)}. ` +
            "Each candidate pair counts by its score, which your answers correct.",
        }, h("b", `F1 about ${whole(estimate.f1)}`), h("br"), current ? "estimated for all rows" : "renewing\u2026")),
      h("p.note", `Without a link: ${alone.join(", ")}`, blind > 0 && ` (${blind} had no candidate)`, "."),
    ];
  };

  Emclean.policy = function ({ policy, relation }, act) {
    const change = (details) => act("policy", { ...policy, ...details });
    const targets = [...new Set([...PRECISIONS, policy.precision].filter(Boolean))];
    return h("div.buttons",
      relation !== "clusters" && select(
        [["", policy.relation ? "infer the relation" : `${relation} (inferred)`], ...RELATIONS.map((name) => [name, name])],
        policy.relation || "",
        { "aria-label": "Relation", "data-key": "relation", onchange: ({ target }) => change({ relation: target.value || null }) }),
      select(
        [["", `score ${policy.threshold || 0.5} or more`], ...targets.map((share) => [String(share), `aim at ${100 * share}% right`])],
        String(policy.precision || ""),
        { "aria-label": "Which pairs to link", "data-key": "precision",
          onchange: ({ target }) => change({ precision: Number(target.value) || null, threshold: null }) }));
  };

  Emclean.question = function ({ question, answers, settled, tables }, act) {
    const key = (letter, onclick, kind) => button([h("u", KEYS[letter][0]), KEYS[letter].slice(1)], onclick,
      { kind, key: "answer " + letter, "aria-keyshortcuts": letter });
    const answer = (label) => () => act("answer", { pair: question.pair, label });
    return h("div.card", { id: "emclean-question" },
      h("h3", question ? h("b", "Are these the same?") : "No pair is left to ask about",
        h("span.note.aside", count(answers, "answer"))),
      h("div.buttons",
        question && [key("y", answer(true), "button.primary"), key("n", answer(false), "button.primary"), key("u", answer(null))],
        answers > 0 && key("b", () => act("back"), "link")),
      settled && h("p.verdict.good", "The last answers have hardly changed the links. This is a good time to stop."),
      question && Emclean.sideBySide(question, tables));
  };

  // A key answers only where it could mean nothing else.
  document.addEventListener("keydown", (event) => {
    const letter = (event.key || "").toLowerCase();
    const typing = event.target.closest("input, textarea, select, [contenteditable]");
    const covered = document.querySelector(".dialog-container, .menu-container");
    const target = KEYS[letter] && document.querySelector(`#emclean-panel [data-key="answer ${letter}"]`);
    if (target && target.offsetParent && !(typing || covered || event.repeat || event.ctrlKey || event.metaKey || event.altKey)) {
      target.click();
    }
  });
})();
