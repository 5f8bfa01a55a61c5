// Setting up a job, pairing its columns, and uploading labels.
(function () {
  "use strict";
  const { h, select } = Emclean;

  const LABELS_HELP = "A table with the columns left_id, right_id and label (1 for a match, 0 for not).";
  const [ALONE, OUT] = ["alone", "out"]; // a partner's value is its place among the columns

  const field = (label, control) => h("label.field", h("span", label), control);
  const fileInput = () => h("input", { type: "file" });

  function upload(input) {
    const [file] = input.files;
    return file ? new Promise((resolve, reject) => {
      const reader = new FileReader();
      reader.onload = () => resolve({ name: file.name, content: reader.result.split(",")[1] || "" });
      reader.onerror = reject;
      reader.readAsDataURL(file);
    }) : null;
  }

  // A row for each left column. `read` gives the attributes, and the columns that are left out.
  function pairing({ columns, ids, attributes, ignored }, single) {
    const paired = new Map(attributes);
    const partners = columns.right.map((name, at) => [String(at), name]).filter(([, name]) => name !== ids.right);
    const rows = columns.left.filter((name) => name !== ids.left).map((name) => {
      const own = single ? [[String(columns.right.indexOf(name)), "compare"]] : [...partners, [ALONE, "(no partner)"]];
      const chosen = paired.has(name) ? String(columns.right.indexOf(paired.get(name))) : ignored.left.includes(name) ? OUT : ALONE;
      return [name, select([...own, [OUT, "(leave out)"]], single && chosen === ALONE ? OUT : chosen)];
    });
    function read() {
      const chosen = rows.filter(([, control]) => ![ALONE, OUT].includes(control.value))
        .map(([name, control]) => [name, columns.right[control.value]]);
      const out = rows.filter(([, control]) => control.value === OUT).map(([name]) => name);
      // A column that is left out takes its former partner with it.
      const also = [...ignored.right, ...out.map((name) => paired.get(name))];
      return { attributes: chosen, ignored: { left: out, right: also.filter((name) => name && !chosen.some(([, right]) => right === name)) } };
    }
    return { read, element: h("fieldset", h("legend", "Compare each column with"), rows.map(([name, control]) => field(name, control))) };
  }

  Emclean.pairingForm = function ({ pairing: proposal, tables }, act) {
    const form = pairing(proposal, !tables.right);
    return h("details.section", { id: "emclean-pairing" },
      h("summary", "Columns compared: ", proposal.attributes.map(([left, right]) => (left === right ? left : `${left} = ${right}`)).join(", ")),
      form.element, h("div.buttons", Emclean.button("Compare these", () => act("pair", form.read()))));
  };

  Emclean.labelsForm = function (_, act) {
    const input = fileInput();
    input.addEventListener("change", async () => {
      if (input.value) {
        await act("labels", { labels: await upload(input) });
        input.value = "";
      }
    });
    return h("details.section", h("summary", "Import labels"), field("Labels", input), h("p.note", LABELS_HELP));
  };

  Emclean.setUpForm = function ({ projects }, act) {
    const partner = select([
      ...projects.map(({ project, name }) => [String(project), name]),
      ["", "itself (find duplicates)"],
    ]);
    const details = h("div");
    const [labels, rules] = [fileInput(), fileInput()];
    const rulesField = field("Rules", rules);
    const budget = h("input", { type: "number", min: 0, step: "any", value: 30 });
    const submit = h("button.button.primary", { type: "submit" }, "Set up the job");
    let ids, columns, engine;

    async function propose() {
      const asked = partner.value;
      submit.disabled = true;
      const proposal = await act("propose", { partner: asked });
      if (!proposal.columns || asked !== partner.value) {
        return;
      }
      const holder = h("div");
      function pairColumns() {
        columns = pairing({ ...proposal, ids: { left: ids.left.value, right: (asked ? ids.right : ids.left).value } }, !asked);
        holder.replaceChildren(columns.element);
      }
      const idSelect = (side) => select(
        [...(proposal.ids[side] ? [] : [["", "row numbers"]]), ...proposal.columns[side].map((name) => [name, name])],
        proposal.ids[side] || "", { onchange: pairColumns });
      ids = { left: idSelect("left"), right: idSelect("right") };
      const offerRules = () => { rulesField.hidden = engine.value !== "rules"; };
      engine = select(proposal.engines.map((name) => [name, name]), null, { onchange: offerRules });
      pairColumns();
      offerRules();
      details.replaceChildren(h("div",
        field("Ids here", ids.left), asked && field("Ids there", ids.right), holder, field("Engine", engine), rulesField));
      submit.disabled = false;
    }

    async function onsubmit(event) {
      event.preventDefault();
      submit.disabled = true;
      await act("set-up", {
        partner: partner.value,
        ids: { left: ids.left.value, right: ids.right.value },
        ...columns.read(),
        engine: engine.value,
        rules: await upload(rules),
        labels: await upload(labels),
        budget: budget.value,
      });
      submit.disabled = false;
    }

    partner.addEventListener("change", propose);
    propose();
    return h("form.card", { onsubmit },
      h("h3", "Match this table, and find what to clean"),
      field("Match this with", partner), details,
      field("Labels, if any", labels), h("p.note", LABELS_HELP, " This project is the left one."),
      field("Budget, minutes", budget),
      h("div.buttons", submit));
  };
})();
