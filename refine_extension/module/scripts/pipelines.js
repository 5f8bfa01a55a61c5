// "Prepare for a classifier", in every column's menu. It needs a bridge, but no job.
(function () {
  "use strict";
  const { h, button, call, percent, points } = Emclean;

  const METRICS = { accuracy: "accuracy", balanced_accuracy: "balanced accuracy", f1: "F1" };

  const failure = (answer) => (answer.error || answer.mode === "down") && h("p.refusal", { role: "alert" },
    answer.error || ["The bridge is not running: start it with ", h("code", "emclean-refine bridge --url " + location.origin), "."]);

  function result({ best, unseen, tried, plain, notes, metric }) {
    const row = ({ pipeline, score }, note) => h("tr", h("td", pipeline, note), h("td", percent(score) + "%"));
    return [
      h("h3", "The pipeline"),
      h("ol", best.steps.map((step) => h("li", step))),
      h("h3", "Gain"),
      h("p",
        points(unseen.gain), ` points of ${METRICS[metric]} on ${unseen.rows} rows that did not choose it: `,
        `${percent(unseen.score)}% against ${percent(unseen.plain)}% for the plain default, which fills blanks and standardises. `,
        h("span.note", "95% interval ", points(unseen.interval[0]), " to ", points(unseen.interval[1]), ".")),
      h("p", unseen.verdict),
      h("h3", "Why"),
      best.why.map((reason) => h("p", reason)),
      notes.map((note) => h("p.note", note)),
      h("details", h("summary", "All tries"), h("table", tried.map((each) => row(each)), row(plain, " (the plain default)"))),
    ];
  }

  function open(target) {
    const others = theProject.columnModel.columns.map(({ name }) => name).filter((name) => name !== target);
    const boxes = others.map(() => h("input", { type: "checkbox" }));
    const metric = h("select", Object.entries(METRICS).map(([value, text]) => h("option", { value }, text)));
    const shown = h("div", { "aria-live": "polite" });
    const outcome = h("div", { "aria-live": "polite" });
    const chooser = button("Choose a pipeline", choose);
    const maker = button("Make the cleansed table", cleanse, { disabled: true });
    let chosen = null;

    async function ask(action, details, slot, waiting, draw) {
      chooser.disabled = maker.disabled = true;
      slot.replaceChildren(h("p.note", waiting));
      const answer = await call(action, details);
      slot.replaceChildren(h("div", failure(answer) || draw(answer)));
      outcome.hasChildNodes() && outcome.scrollIntoView({ block: "nearest" });
      chooser.disabled = false;
      maker.disabled = !chosen;
    }

    function choose() {
      const asked = { target, metric: metric.value, ignored: others.filter((_, at) => boxes[at].checked) };
      chosen = null;
      outcome.replaceChildren();
      ask("choose-pipeline", asked, shown, "Trying pipelines\u2026", (answer) => {
        chosen = { ...asked, pipeline: answer.best.pipeline, head: answer.head };
        return result(answer);
      });
    }

    function cleanse() {
      ask("cleanse", chosen, outcome, "Making a new project\u2026", ({ project, name }) =>
        h("p", "The cleansed table is a new project: ", h("a", { href: "project?project=" + project, target: "_blank" }, name)));
    }

    const body = h("div", { id: "emclean-pipelines" },
      h("p", "Finds how to fill, scale and encode the other columns so that a classifier predicts this one well. This project is not changed."),
      h("p", h("label", "Judge by ", metric)),
      h("details", h("summary", "Columns to leave out"),
        h("div.choices", others.map((name, at) => h("label", boxes[at], " ", name)))),
      shown, outcome);
    const frame = DialogSystem.createDialog();
    $("<div>").addClass("dialog-header").text(`Prepare for a classifier of "${target}"`).appendTo(frame);
    $("<div>").addClass("dialog-body").append(body).appendTo(frame);
    $("<div>").addClass("dialog-footer")
      .append(chooser, " ", maker, " ", button("Close", () => DialogSystem.dismissUntil(level - 1))).appendTo(frame);
    const level = DialogSystem.showDialog(frame);
    chooser.focus();
  }

  DataTableColumnHeaderUI.extendMenu((column, _, menu) => menu.push(
    {}, { id: "emclean/pipelines", label: "Prepare for a classifier\u2026", click: () => open(column.name) }));
})();
