// Everything that reaches into OpenRefine's own page.
(function () {
  "use strict";

  // From 3.9 paging takes an object, and clustering takes the column instead of its name.
  const since39 = () => !("_onChangeGotoPage" in DataTableView.prototype);

  function transform(name) {
    const column = Refine.columnNameToColumn(name);
    const sample = DataTableView.sampleVisibleRows(column);
    const apply = (expression) => Refine.postCoreProcess(
      "text-transform",
      { columnName: name, onError: "keep-original", repeat: false, repeatCount: 0 },
      { expression },
      { cellsChanged: true },
    );
    const title = "Custom text transform on column " + name;
    const dialog = new ExpressionPreviewDialog(title, column.cellIndex, sample.rowIndices, sample.values, null, apply);
    // OpenRefine reads the box a moment after a key goes up, and so misses a paste by mouse.
    dialog._elmts.expressionPreviewTextarea.on("input", (event) => {
      dialog._previewWidget.expression = event.target.value;
      dialog._previewWidget._scheduleUpdate();
    });
  }

  function cluster(name) {
    new ClusteringDialog(since39() ? Refine.columnNameToColumn(name) : name, "value");
  }

  function showFacets() {
    Refine.showLeftPanel();
    ui.leftPanelTabs.tabs("option", "active", 0);
  }

  function facet(name) {
    showFacets();
    ui.browsingEngine.addFacet("list", { name, columnName: name, expression: "value" });
  }

  // A list facet with one choice made. It replaces the last: two would show only the rows in both.
  function narrow(config, choice) {
    showFacets();
    const engine = ui.browsingEngine;
    engine._facets.filter((each) => each.emclean).forEach((each) => engine.removeFacet(each.facet));
    // As `addFacet` does, but that takes no selection.
    const elmt = engine._createFacetContainer();
    const list = new ListFacet(elmt, config, { sort: "name" }, [{ v: { v: choice, l: choice } }]);
    engine._facets.push({ elmt, facet: list, emclean: true });
    if (list.prepareUI) {
      list.prepareUI(); // older releases do this in the constructor
    }
    Refine.update({ engineChanged: true });
  }

  // Turns to a row's page. A facet on its id would confine the user's next transform to that row.
  function showRow(row, name, onHidden) {
    const size = ui.dataTableView._pageSize;
    const records = ui.browsingEngine.getMode() !== "row-based";
    const start = records ? 0 : row - (row % size);
    ui.dataTableView._currentPageNumber = start / size + 1;
    ui.dataTableView._showRows(since39() ? { start } : start, () => {
      const at = theProject.rowModel.rows.findIndex((shown) => shown.i === row);
      if (at < 0) {
        ui.dataTableView.update(onHidden);
        return;
      }
      const line = document.querySelectorAll("#view-panel .data-table tbody tr")[at];
      const columns = theProject.columnModel.columns;
      const cell = line.cells[line.cells.length - columns.length + Refine.columnNameToColumnIndex(name)];
      line.classList.add("emclean-shown-row");
      cell.classList.add("emclean-shown-cell");
      cell.scrollIntoView({ block: "center", inline: "nearest" });
    });
  }

  function showAllRows(then) {
    ui.dataTableView._sorting = { criteria: [] };
    ui.browsingEngine._facets.forEach((each) => each.facet.reset());
    ui.browsingEngine._mode = "row-based";
    Refine.update({ engineChanged: true }, then);
  }

  // The last history entry that the page knows of.
  function head() {
    const { past } = ui.historyPanel._data;
    return past.length ? past[past.length - 1].id : 0;
  }

  // Changes made over HTTP leave the page stale.
  function catchUp(latest) {
    if (document.body.getAttribute("ajax_in_progress") === "true") {
      return false;
    }
    if (head() !== latest) {
      Refine.update({ everythingChanged: true });
    }
    return true;
  }

  // OpenRefine gives the grid all the width that the facets leave; take the panel's out of it.
  function makeRoom(panel) {
    const original = window.resize;
    window.resize = function () {
      original();
      panel.style.top = ui.rightPanelDiv.css("top");
      ui.rightPanelDiv.width(ui.rightPanelDiv.width() - panel.offsetWidth);
    };
  }

  function whenReady(then) {
    if (window.ui && ui.dataTableView && ui.browsingEngine && ui.historyPanel && ui.historyPanel._data && theProject.rowModel) {
      then();
    } else {
      setTimeout(whenReady, 50, then);
    }
  }

  Emclean.grid = { transform, cluster, facet, narrow, showRow, showAllRows, head, catchUp, makeRoom, whenReady };
})();
