// Taking the links: into this project as columns, or away as a file.
(function () {
  "use strict";
  const { h, button, select, save } = Emclean;

  Emclean.deliver = function ({ tables, side, columns }, act) {
    const other = tables[side === "left" ? "right" : "left"];
    const boxes = other ? columns.map((name) => h("input", { type: "checkbox", value: name })) : [];
    const shape = select([
      ...(other ? [["joined", "joined table"]] : []), ["clusters", "clusters"], ["links", "links"], ["labels", "labels"],
    ], null, { "aria-label": "What to download" });
    const format = select([["xlsx", "Excel"], ["csv", "CSV"], ["parquet", "Parquet"]], null, { "aria-label": "Format" });

    async function download() {
      const { file } = await act("download", { shape: shape.value, format: format.value });
      if (file) {
        save(file.name, Uint8Array.from(atob(file.content), (character) => character.charCodeAt(0)));
      }
    }

    return [
      h("h3", "Take the result"),
      h("div.card",
        h("p", other ? `Add each row\u2019s partner in ${other.name}, its score and these columns:` : "Add each duplicate\u2019s cluster and score."),
        h("div.choices", boxes.map((box) => h("label", box, box.value))),
        h("div.buttons",
          button("Write into this project", () => act("write-back", { columns: boxes.filter((box) => box.checked).map((box) => box.value) }),
            { title: "As columns named \u201cmatch: \u2026\u201d, in place of any earlier ones. Undo takes them out." }))),
      h("div.buttons", shape, format, button("Download", download)),
    ];
  };
})();
