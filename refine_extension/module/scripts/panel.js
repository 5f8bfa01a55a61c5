// The panel: it draws the bridge's state and sends clicks. It computes no score.
(function () {
  "use strict";
  const { h, button, call, grid } = Emclean;

  const IDLE_MS = 1500;
  const SLOTS = ["other", "time", "clock", "messages", "score", "chart", "labels", "verdict", "advice", "ranking", "recipe", "steps"];
  const slots = Object.fromEntries(SLOTS.map((name) => [name, { element: h("div." + name + "-slot") }]));
  const choiceKey = () => "emclean-open-" + theProject.id;

  let state = { mode: "loading" };
  let received = 0;
  let error = null; // the last refusal: its text, and perhaps a way out
  let shownHead = null;
  let hadJob = false;
  let root, toggle;

  // Redraws a slot only when its data has changed, which keeps selections and open lists.
  function draw(name, data, build) {
    const slot = slots[name];
    const drawn = JSON.stringify([state.mode, data]);
    if (slot.drawn === drawn) {
      return;
    }
    slot.drawn = drawn;
    const focused = slot.element.contains(document.activeElement) && document.activeElement.dataset.key;
    slot.element.replaceChildren(...h("div", data && build(data, act, showRow)).childNodes);
    if (focused) {
      const keyed = [...root.querySelectorAll("[data-key]")];
      const heir = [focused, "go"].map((key) => keyed.find((each) => each.dataset.key === key)).find(Boolean);
      (heir || toggle).focus({ preventScroll: true });
    }
  }

  const pick = (...names) => state.mode === "job" && Object.fromEntries(names.map((name) => [name, state[name]]));

  function render() {
    const job = state.mode === "job";
    const measuring = job && (!state.current || state.faults.length > 0);
    draw("other", pick("tables", "side"), otherTable);
    draw("clock", pick("clock"), Emclean.clockButton);
    draw("messages", [error && error.text, state.notice, state.faults], messages);
    draw("score", job && { measuring, ...pick("evaluation", "current", "problem", "f1_start", "hand_gain") }, Emclean.score);
    draw("labels", pick("labelled"), Emclean.labelsForm);
    draw("verdict", pick("rounds", "offers", "reversible"), Emclean.verdict);
    if (state.mode === "set-up") {
      draw("advice", { projects: state.projects }, Emclean.setUpForm);
    } else {
      draw("advice", pick("focus", "clock", "tables", "side", "evaluation", "solutions", "f1", "f1_start", "rounds", "current"), Emclean.advice);
    }
    draw("ranking", pick("ranking", "rounds", "focus", "clock"), Emclean.ranking);
    draw("recipe", pick("steps", "tables", "side"), Emclean.recipe);
    draw("steps", pick("steps", "tables"), Emclean.steps);
    tick();
    const choice = sessionStorage.getItem(choiceKey());
    setOpen(choice ? choice === "true" : state.mode !== "loading");
  }

  function tick() {
    const job = state.mode === "job";
    const seconds = job && Math.floor(state.seconds + (state.clock.running ? (Date.now() - received) / 1000 : 0));
    draw("time", job && { budget: state.budget, seconds }, Emclean.time);
    draw("chart", job && { ...pick("curve", "budget"), seconds: Math.max(seconds, state.seconds) }, Emclean.chart);
    if (job && state.head !== shownHead && grid.catchUp(state.head)) {
      shownHead = state.head;
    }
  }

  function otherTable({ tables, side }) {
    const table = tables[side === "left" ? "right" : "left"];
    return table
      ? ["with ", Emclean.projectLink(table.project, { title: "Open the other table" }, table.name)]
      : "duplicates";
  }

  function messages([refusal, notice, faults]) {
    const usual = location.port === "3333" ? "" : " --url " + location.origin;
    return [
      state.mode === "down" && h("p", { id: "emclean-down" }, "The bridge is not running: ", hadJob
        ? ["run the same ", h("code", "emclean-refine"), " command again."]
        : ["start it with ", h("code", "emclean-refine bridge" + usual), ", or rerun your ", h("code", "clean"), " command."]),
      refusal && h("p.warning", { role: "alert" }, refusal, " ", error.remedy),
      [notice, ...(faults || [])].map((text) => text && h("p.warning", text)),
    ];
  }

  function accept(answer) {
    // A slow answer must not replace a newer one.
    if (answer.mode && !(answer.run === state.run && answer.revision < state.revision)) {
      state = answer;
      received = Date.now();
      hadJob = hadJob || state.mode === "job";
    }
    render();
  }

  let acting = false;

  async function act(action, details) {
    const exclusive = action !== "propose"; // a double click must not do a thing twice
    if (acting && exclusive) {
      return {};
    }
    acting = exclusive;
    root.setAttribute("aria-busy", acting);
    const answer = await call(action, details);
    acting = false;
    root.setAttribute("aria-busy", false);
    error = answer.error ? { text: answer.error } : null;
    accept(answer);
    if (error) {
      slots.messages.element.scrollIntoView({ block: "nearest" });
    }
    return answer;
  }

  function showRow({ row, column }) {
    error = null;
    grid.showRow(Number(row), column, () => {
      const remedy = button("Reset them and show it", () => grid.showAllRows(() => showRow({ row, column })), { kind: "link" });
      error = { text: `Facets, sorting or records mode hide row ${Number(row) + 1}.`, remedy };
      render();
    });
    render();
  }

  function showLinkedRow() {
    if (location.hash.startsWith("#emclean-")) {
      showRow(Object.fromEntries(new URLSearchParams(location.hash.slice("#emclean-".length))));
      history.replaceState(null, "", location.pathname + location.search);
    }
  }

  function setOpen(open) {
    if (toggle.getAttribute("aria-expanded") !== String(open)) {
      root.classList.toggle("emclean-collapsed", !open);
      toggle.setAttribute("aria-expanded", open);
      resizeAll();
    }
  }

  async function watch() {
    for (;;) {
      // A hidden tab would hold one of the few connections that a browser allows a server.
      const answer = document.hidden ? {} : await call("state", { revision: state.revision });
      accept(answer);
      if (answer.mode !== "job") {
        await new Promise((resume) => {
          setTimeout(resume, IDLE_MS);
          document.onvisibilitychange = resume;
        });
      }
    }
  }

  function mount() {
    const element = (name) => slots[name].element;
    toggle = button("Matching", () => {
      sessionStorage.setItem(choiceKey(), toggle.getAttribute("aria-expanded") !== "true");
      render();
    }, { kind: "toggle", title: "Show or hide the panel", "aria-controls": "emclean-body" });
    element("score").setAttribute("aria-live", "polite");
    element("verdict").setAttribute("aria-live", "polite");
    root = h("aside", { id: "emclean-panel", "aria-label": "Matching" },
      h("header", toggle, SLOTS.slice(0, 3).map(element)),
      h("div.body", { id: "emclean-body" }, SLOTS.slice(3).map(element)));
    document.body.append(root);
    window.name = "emclean-" + theProject.id; // links from the other table reuse this tab
    grid.makeRoom(root);
    render();
    Refine.registerUpdateFunction(() => state.mode === "job" && call("nudge"));
    window.addEventListener("hashchange", showLinkedRow);
    showLinkedRow();
    setInterval(tick, 200);
    watch();
  }

  $(() => grid.whenReady(mount));
})();
