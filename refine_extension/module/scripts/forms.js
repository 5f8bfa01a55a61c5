// Setting up a job, and uploading labels.
(function () {
  "use strict";
  const { h } = Emclean;

  const LABELS_HELP = "A CSV file with the columns left_id, right_id and label (1 for a match, 0 for not).";

  const field = (label, control) => h("label.field", h("span", label), control);
  const fileInput = () => h("input", { type: "file", accept: ".csv,.tsv,.txt" });

  function select(options, chosen, attributes = {}) {
    return h("select", attributes,
      options.map(([value, text]) => h("option", { value, selected: value === chosen }, text)));
  }

  function upload(input) {
    const [file] = input.files;
    return file ? new Promise((resolve, reject) => {
      const reader = new FileReader();
      reader.onload = () => resolve({ name: file.name, content: reader.result.split(",")[1] || "" });
      reader.onerror = reject;
      reader.readAsDataURL(file);
    }) : null;
  }

  Emclean.labelsForm = function ({ labelled }, act) {
    const input = fileInput();
    input.addEventListener("change", async () => input.value && act("labels", { labels: await upload(input) }));
    return !labelled && h("div.card", field("Labels", input), h("p.note", LABELS_HELP));
  };

  Emclean.setUpForm = function ({ projects }, act) {
    const partner = select([
      ...projects.map(({ project, name }) => [String(project), name]),
      ["", "itself (find duplicates)"],
    ]);
    const columns = h("div");
    const labels = fileInput();
    const budget = h("input", { type: "number", min: 0, step: "any", value: 30 });
    const submit = h("button.button.primary", { type: "submit" }, "Set up the job");
    let ids = {};
    let partners = [];

    async function propose() {
      const asked = partner.value;
      submit.disabled = true;
      const proposal = await act("propose", { partner: asked });
      if (!proposal.columns || asked !== partner.value) {
        return;
      }
      const options = (side, none) => [["", none], ...proposal.columns[side].map((name) => [name, name])];
      const idSelect = (side) => select(options(side, "row numbers").slice(proposal.ids[side] ? 1 : 0), proposal.ids[side] || "");
      const paired = new Map(proposal.attributes);
      ids = { left: idSelect("left"), right: idSelect("right") };
      partners = proposal.columns.left.map((name) => [name, select(options("right", "leave out"), paired.get(name) || "")]);
      const rows = partners.map(([name, control]) => field(name, control));
      const hideId = () => rows.forEach((row, at) => { row.hidden = partners[at][0] === ids.left.value; });
      ids.left.addEventListener("change", hideId);
      hideId();
      columns.replaceChildren(h("div",
        field("Ids here", ids.left),
        asked && field("Ids there", ids.right),
        h("fieldset", h("legend", "Compare each column with"), rows)));
      submit.disabled = false;
    }

    async function onsubmit(event) {
      event.preventDefault();
      submit.disabled = true;
      await act("set-up", {
        partner: partner.value,
        ids: { left: ids.left.value, right: ids.right.value },
        attributes: partners
          .filter(([name, control]) => control.value && name !== ids.left.value)
          .map(([name, control]) => [name, control.value]),
        labels: await upload(labels),
        budget: budget.value,
      });
      submit.disabled = false;
    }

    partner.addEventListener("change", propose);
    propose();
    return h("form.card", { onsubmit },
      h("h3", "Find what to clean for matching"),
      field("Match this with", partner), columns,
      field("Labels", labels), h("p.note", LABELS_HELP, " This project is the left one."),
      field("Budget, minutes", budget),
      h("div.buttons", submit));
  };
})();
