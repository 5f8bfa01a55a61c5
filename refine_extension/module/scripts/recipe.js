// Downloading the kept steps: as a recipe for `replay`, or as operations for OpenRefine's "Apply".
(function () {
  "use strict";
  const { h, button, save } = Emclean;

  const notes = h("div", { role: "status" }); // about the last download; it outlasts a redraw

  Emclean.recipe = function ({ steps, tables, side }, act) {
    async function download(table) {
      const { file } = await act("recipe", { table });
      if (file) {
        save(file.name, file.text);
        notes.replaceChildren(...file.notes.map((note) => h("p.warning", note)));
      }
    }

    const kept = steps.filter((step) => step.state === "kept");
    return kept.length > 0 && [
      h("h3", "Recipe"),
      h("p.note", "The kept steps, to ", h("code", "emclean-refine replay"), " on the full data or on next month\u2019s file."),
      h("div.buttons",
        button("Download recipe", () => download(null)),
        kept.some((step) => step.table === side) && button("As OpenRefine operations", () => download(side),
          { kind: "link", title: `The steps of ${tables[side].name}, to paste into Undo / Redo, Apply` })),
      notes,
    ];
  };
})();
