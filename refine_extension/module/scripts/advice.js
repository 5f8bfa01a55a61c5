// The loop: the last verdict, what to clean next and why, and the ranking.
(function () {
  "use strict";
  const { h, button, percent, points, count, grid } = Emclean;

  Emclean.projectLink = (project, attributes, ...children) => h("a", {
    ...attributes,
    href: `project?project=${project}${attributes.href || ""}`,
    target: "emclean-" + project,
  }, ...children);

  const pieces = (record) => (record.pieces.length ? Emclean.pieces(record.pieces) : h("i", "blank"));

  function example(pair, { tables, side, focus }, showRow) {
    const line = (of) => {
      const holder = tables[of] ? of : "left";
      const place = { row: pair[of].row, column: focus.columns[of] };
      const attributes = {
        href: "#emclean-" + new URLSearchParams({ ...place, visit: Date.now() }),
        title: `Show row ${place.row + 1} of ${tables[holder].name}`,
        "data-key": `${of} ${pair.left.id} ${pair.right.id}`,
      };
      if (holder === side) {
        attributes.onclick = (event) => {
          event.preventDefault();
          showRow(place);
        };
      }
      return Emclean.projectLink(tables[holder].project, attributes,
        h("span.where", tables[holder].name), h("span.value", pieces(pair[of])));
    };
    return h("li.example", h("div.kind", pair.missed ? "Same, but not linked" : "Different, but linked"),
      line("left"), line("right"));
  }

  const lasting = (row) => `${Math.max(1, Math.round(row.minutes))} min`;

  const range = (row) => `${percent(row.low)} to ${percent(row.high)}`.replace("-", "\u2212");

  const forecast = (row) => h("p", { id: "emclean-forecast" },
    "Expect ", points(row.gain), " F1 ", h("span.note", `(${range(row)})`),
    ` in about ${lasting(row)}`, row.fits ? "." : ", which is more than you have left: begin with the worst rows.");

  function recommendation(state, act, showRow) {
    const { focus, side } = state;
    const row = state.ranking.find(({ key }) => key === focus.key);
    const start = () => focus.cleaning || act("start", { attribute: focus.key });
    const tool = (label, open) => button(label, () => {
      start();
      open(focus.columns[side]);
    });
    return h(focus.cleaning ? "div.card.active" : "div.card",
      h("h3", focus.cleaning ? "Cleaning " : "Clean next: ", h("b", { id: "emclean-focus" }, focus.attribute)),
      row && "gain" in row && !focus.cleaning && forecast(row),
      h("p", focus.reason),
      h("div.buttons",
        focus.cleaning
          ? [button("Done", () => act("done"), { kind: "button.primary", key: "go" }),
            focus.steps.length > 0 && h("span.note", count(focus.steps.length, "step"), " so far ",
              focus.gain !== null && points(focus.gain))]
          : [button("Start", start, { kind: "button.primary", key: "go" }),
            button("Skip", () => act("skip", { attribute: focus.key }), { title: "No time for this one" })]),
      focus.columns && h("div.buttons",
        tool("Transform\u2026", grid.transform), tool("Cluster\u2026", grid.cluster), tool("Facet", grid.facet)),
      focus.mirror && h("p", `Step ${focus.mirror} changed one table. `,
        button("Do the same in the other table", () => act("mirror", { step: focus.mirror }), { kind: "link", key: "mirror" })),
      focus.examples.length > 0 && [
        h("h4", "Pairs that are matched wrongly"),
        h("ul.examples", focus.examples.map((pair) => example(pair, state, showRow))),
      ],
      state.evaluation && state.evaluation.wrong === 0 &&
        h("p.note", "No labelled pair is matched wrongly, so these labels can show no more gain."),
    );
  }

  const outcome = ({ clock, solutions, f1, f1_start, ranking, rounds }, act) => h("div.card", { id: "emclean-outcome" },
    h("h3", clock.over ? "Time is up" : ranking.some((row) => !row.empty) ? "Nothing looks worth cleaning" : "No attribute is left"),
    (clock.over || rounds.length > 0) && h("p", solutions.length ? ["Cleaning paid for ", h("b", solutions.join(", then ")), ". "] : "No attribute became a solution. ",
      f1 !== null && `F1 went from ${percent(f1_start)} to ${percent(f1)}.`),
    !clock.over && ranking.filter((row) => !row.empty).slice(0, 1).map(({ attribute, key }) => h("p",
      "The likeliest to help is ", h("b", attribute), ". ",
      button("Clean it all the same", () => act("start", { attribute: key }), { kind: "link", key: "go" }))),
    h("p.note", "Further changes are still recorded and measured."));

  Emclean.advice = function (state, act, showRow) {
    if (state.focus && !state.clock.over) {
      return recommendation(state, act, showRow);
    }
    return (state.clock.over || (state.current && state.rounds.length + state.ranking.length > 0)) && outcome(state, act);
  };

  Emclean.verdict = function ({ rounds, offers, reversible }, act) {
    const offer = offers.length > 0;
    const last = rounds[offer ? offers[0] - 1 : rounds.length - 1];
    const name = last && h("b", last.attribute);
    if (offer) {
      return h("div.verdict.bad",
        h("p", "Cleaning ", name, " did not raise F1 (", points(last.gain), ")."),
        h("div.buttons",
          button("Roll back", () => act("settle", { roll_back: true }), { kind: "button.primary", key: "settle" }),
          button("Keep", () => act("settle", { roll_back: false }))));
    }
    if (reversible) {
      return h("div.verdict", h("p", `Rolled back step ${reversible.join(", ")}. `,
        button("Reverse the rollback", () => act("reverse"), { kind: "link", key: "settle" })));
    }
    const said = last && {
      solution: () => h("div.verdict.good", h("p", "Cleaning ", name, " raised F1 by ", points(last.gain), ".")),
      unchanged: () => h("div.verdict", h("p", "Nothing was changed in ", name, ".")),
      unjudged: () => h("div.verdict", h("p", "The cleaning of ", name, " could not be judged, and is kept.")),
    }[last.verdict];
    return said && said();
  };

  Emclean.ranking = function ({ ranking, rounds, focus, clock }, act) {
    const top = Math.max(0, ...ranking.map((row) => row.score)) || 1;
    const free = !clock.over && !(focus && focus.cleaning);
    const name = ({ attribute, key }) => h("td.name", free
      ? button(attribute, () => act("start", { attribute: key }), { kind: "link", key: "rank " + key, title: "Start on " + attribute })
      : attribute);
    const ranked = new Set(ranking.map((row) => row.key));
    const closed = new Map(rounds.filter((round) => !ranked.has(round.key)).map((round) => [round.key, round]));
    const forecasts = ranking.some((row) => "gain" in row);
    const figures = (row) => (forecasts
      ? [h("td.number", { title: "Likely " + range(row) }, "+" + percent(row.gain)), h(row.fits ? "td.number" : "td.number.down", { title: !row.fits && "More than you have left" }, lasting(row))]
      : h("td.number", row.score.toFixed(3)));
    return ranking.length + closed.size > 0 && [
      h("h3", "Ranking"),
      forecasts && h("p.note", "By the F1 that each minute is expected to add."),
      h("table.ranking", h("tbody",
        ranking.map((row) => h(row.worth === false ? "tr.closed" : "tr", name(row),
          h("td.bar", row.empty ? "empty" : row.worth === false ? "not worth it" : h("span", { style: `width: ${(100 * Math.max(0, row.score)) / top}%` })),
          figures(row))),
        [...closed.values()].map((round) => h("tr.closed", name(round), h("td", round.verdict),
          h("td.number", ["solution", "no gain"].includes(round.verdict) && points(round.gain)),
          forecasts && h("td.number"))))),
    ];
  };
})();
