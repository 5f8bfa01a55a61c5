// The panel: it draws the bridge's state and sends clicks. It computes no score.
(function () {
  "use strict";
  const { h, button, call, grid } = Emclean;

  const IDLE_MS = 1500;
  const HEADER = ["other", "time", "clock"];
  const TABS = {
    links: ["figures", "policy", "question", "browse", "deliver", "pairing", "labels"],
    clean: ["score", "chart", "verdict", "advice", "repairs", "ranking", "recipe", "steps"],
  };
  const BODY = ["messages", "setup", ...TABS.links, ...TABS.clean];
  const slots = Object.fromEntries([...HEADER, "tabs", ...BODY].map((name) => [name, { element: h("div." + name + "-slot") }]));
  const choiceKey = () => "emclean-open-" + theProject.id;
  const tabKey = () => "emclean-tab-" + theProject.id;

  let state = { mode: "loading" };
  let received = 0;
  let error = null; // the last refusal: its text, and perhaps a way out
  let shownHead = null;
  let tab = null; // until the user chooses, the bridge does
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
    // The bridge cannot follow the tables, or has not yet seen what the grid shows.
    const behind = job && (state.faults.length > 0 || grid.head() !== state.head);
    const measuring = job && (!state.judged || behind);
    draw("other", pick("tables", "side"), otherTable);
    draw("clock", pick("clock"), Emclean.clockButton);
    draw("messages", [error && error.text, state.notice, state.faults, state.lost, state.refine], messages);
    draw("setup", state.mode === "set-up" && { projects: state.projects }, Emclean.setUpForm);
    draw("tabs", job && { tab }, tabs);
    Object.entries(TABS).forEach(([name, own]) => own.forEach((slot) => { slots[slot].element.hidden = name !== tab; }));
    renderLinks(job && state.links && { ...state.links, current: state.links.current && !behind });
    draw("score", job && { measuring, ...pick("evaluation", "current", "problem", "f1_start", "hand_gain", "chosen") }, Emclean.score);
    draw("verdict", pick("rounds", "offers", "reversible"), Emclean.verdict);
    draw("advice", pick("focus", "ranking", "clock", "tables", "side", "evaluation", "solutions", "f1", "f1_start", "rounds", "current"), Emclean.advice);
    draw("repairs", state.repairs && pick("repairs", "tables", "side"), Emclean.repairs);
    draw("ranking", pick("ranking", "rounds", "focus", "clock"), Emclean.ranking);
    draw("recipe", pick("steps", "tables", "side"), Emclean.recipe);
    draw("steps", pick("steps", "tables"), Emclean.steps);
    tick();
    const choice = sessionStorage.getItem(choiceKey());
    setOpen(choice ? choice === "true" : state.mode !== "loading");
  }

  function renderLinks(links) {
    const { tables, side, pairing } = state;
    const figures = links && links.figures;
    const other = side === "left" ? "right" : "left";
    draw("figures", links && { links, tables }, Emclean.figures);
    draw("policy", figures && { policy: links.policy, relation: figures.relation }, Emclean.policy);
    draw("question", figures && { question: links.question, answers: links.answers, settled: figures.settled, tables }, Emclean.question);
    draw("browse", figures && { basis: links.basis, review: figures.review, tables }, Emclean.browse);
    draw("deliver", figures && { tables, side, columns: pairing.columns[other].filter((name) => name !== pairing.ids[other]) }, Emclean.deliver);
    draw("pairing", links && { pairing, tables }, Emclean.pairingForm);
    draw("labels", links && {}, Emclean.labelsForm);
  }

  const tabs = () => [["links", "Links"], ["clean", "Clean"]].map(([name, label]) => button(label, async () => {
    tab = name;
    sessionStorage.setItem(tabKey(), tab);
    render();
    accept(await call("state", { tab }));
  }, { kind: "tab", "aria-pressed": String(name === tab) }));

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

  function down(refine) {
    const usual = location.port === "3333" ? "" : " --url " + location.origin;
    const again = ["run the same ", h("code", "emclean-refine"), " command again."];
    if (refine === "down") {
      return ["OpenRefine does not answer: start it or, if it came with the job, ", again];
    }
    return ["The bridge is not running: ", hadJob
      ? again
      : ["start it with ", h("code", "emclean-refine bridge" + usual), ", or rerun your ", h("code", "clean"), " command."]];
  }

  function messages([refusal, notice, faults, lost, refine]) {
    return [
      state.mode === "down" && h("p", { id: "emclean-down" }, down(refine)),
      lost && lost.length > 0 && h("p.warning",
        `OpenRefine stopped before it had saved, and has lost ${Emclean.count(lost.length, "step")}. `,
        button("Bring back the lost work", () => act("bring-back"), { kind: "link" })),
      refusal && h("p.warning", { role: "alert" }, refusal, " ", error.remedy),
      [notice, ...(faults || [])].map((text) => text && h("p.warning", text)),
    ];
  }

  function accept(answer) {
    // A slow answer must not replace a newer one.
    const outdated = answer.run === state.run && answer.revision < state.revision;
    if (answer.mode && !outdated && !(tab && answer.tab && answer.tab !== tab)) {
      state = answer;
      tab = tab || answer.tab;
      received = Date.now();
      hadJob = hadJob || state.mode === "job";
    }
    render();
  }

  let acting = null; // the click whose answer is awaited

  async function act(action, details) {
    const exclusive = action !== "propose"; // a double click must not do a thing twice
    if (acting && exclusive) {
      return {};
    }
    const asked = call(action, { ...details, tab });
    acting = exclusive ? asked : acting;
    root.setAttribute("aria-busy", Boolean(acting));
    const answer = await asked;
    acting = exclusive ? null : acting;
    root.setAttribute("aria-busy", Boolean(acting));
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
      const answer = document.hidden ? {} : await call("state", { revision: state.revision, tab });
      await acting; // or the next question would show while its keys still do nothing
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
    tab = sessionStorage.getItem(tabKey());
    const element = (name) => slots[name].element;
    toggle = button("Matching", () => {
      sessionStorage.setItem(choiceKey(), toggle.getAttribute("aria-expanded") !== "true");
      render();
    }, { kind: "toggle", title: "Show or hide the panel", "aria-controls": "emclean-body" });
    element("score").setAttribute("aria-live", "polite");
    element("verdict").setAttribute("aria-live", "polite");
    root = h("aside", { id: "emclean-panel", "aria-label": "Matching" },
      h("header", toggle, HEADER.map(element)), element("tabs"),
      h("div.body", { id: "emclean-body" }, BODY.map(element)));
    document.body.append(root);
    window.name = "emclean-" + theProject.id; // links from the other table reuse this tab
    grid.makeRoom(root);
    render();
    Refine.registerUpdateFunction(() => {
      if (state.mode === "job") {
        call("nudge");
        render();
      }
    });
    // That comes only once the grid is redrawn, and matching need not wait for it.
    $(document).ajaxSuccess((event, request, settings, answer) => {
      if (state.mode === "job" && answer && answer.historyEntry) {
        call("nudge");
      }
    });
    window.addEventListener("hashchange", showLinkedRow);
    showLinkedRow();
    setInterval(tick, 200);
    watch();
  }

  // Another site could frame the page and steer the user's clicks. Only our own origin may.
  if (window === window.top || window.frameElement) {
    $(() => grid.whenReady(mount));
  }
})();
