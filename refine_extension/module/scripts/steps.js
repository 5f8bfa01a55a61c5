// The steps, newest first. Those that were measured together stand under one effect.
(function () {
  "use strict";
  const { h, button, percent, points, count } = Emclean;

  function pairs(step) {
    const list = (verb) => step[verb].count > 0 && h("p", h("b", verb + ": "),
      step[verb].pairs.map((pair) => pair.join(" \u2194 ")).join(", "),
      step[verb].count > step[verb].pairs.length && ", \u2026");
    return step.fixed.count + step.broken.count > 0 && h("details",
      h("summary", { "data-key": "pairs " + step.number },
        `${count(step.fixed.count, "pair")} fixed, ${step.broken.count} broken`, step.chance && " (could be chance)"),
      list("fixed"), list("broken"));
  }

  function effect(step) {
    if (!step.measured || step.f1_before === null || step.f1_after === null) {
      return h("div.effect", step.measured ? "Could not be measured" : "Measuring\u2026");
    }
    return h("div.effect", points(step.f1_after - step.f1_before),
      ` F1 ${percent(step.f1_before)} \u2192 ${percent(step.f1_after)}`,
      step.together.length > 0 && h("span.tag", `${step.together.length + 1} steps measured together`));
  }

  const line = (step, tables, act) => h(step.state && step.state !== "kept" ? "div.step.gone" : "div.step",
    h("span.description", `${step.number}. `, h("span.where", tables[step.table].name), " ",
      // OpenRefine's description repeats the expression, which has its own line here.
      step.expression ? step.description.replace(": " + step.expression, "") : step.description),
    step.state && step.state !== "kept" && h("span.tag", step.state),
    step.labelled && h("span.tag", "hand edit of a labelled row"),
    step.expression && h("code", step.expression.replace(/^grel:/, "")),
    step.mirror && h("div", button("Do the same in the other table", () => act("mirror", { step: step.number }),
      { kind: "link", key: "mirror " + step.number })));

  function group(steps, tables, act) {
    const kept = steps.filter((step) => step.state === "kept" && step.undoable).map((step) => step.number);
    return h("li",
      kept.length > 0 && button("Roll back", () => act("roll-back", { steps: kept }),
        { kind: "link.aside", key: "roll back " + kept, "aria-label": "Roll back step " + kept.join(", ") }),
      effect(steps[0]), steps.map((step) => line(step, tables, act)), pairs(steps[0]));
  }

  Emclean.steps = function ({ steps, tables }, act) {
    const groups = steps
      .filter((step) => step.together.every((number) => number > step.number))
      .map((step) => [step, ...step.together.map((number) => steps[number - 1])]);
    return [
      h("h3", "Steps"),
      steps.length
        ? h("ol.steps", groups.reverse().map((each) => group(each, tables, act)))
        : h("p.note", "Each change to a table appears here, with what it did to F1."),
    ];
  };
})();
