// F1, its course over cleaning time, and the clock.
(function () {
  "use strict";
  const { h, button, percent, points, minutes } = Emclean;

  const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [330, 76, 26, 6, 6, 16];

  function chart({ curve, budget, seconds }) {
    const scores = curve.map(([, f1]) => 100 * f1);
    const low = Math.max(0, 5 * Math.floor(Math.min(...scores) / 5 - 0.2));
    const high = Math.min(100, 5 * Math.ceil(Math.max(...scores) / 5 + 0.2));
    // The axis grows with the time spent, so that early steps do not crowd into one corner.
    const span = Math.max(seconds, Math.min(60 * (Math.floor(seconds / 60) + 1), 60 * budget || Infinity));
    const x = (time) => LEFT + ((WIDTH - LEFT - RIGHT) * time) / span;
    const y = (f1) => TOP + ((HEIGHT - TOP - BOTTOM) * (high - 100 * f1)) / (high - low);
    const path = curve.map(([time, f1], at) => (at ? `H${x(time)}V${y(f1)}` : `M${x(time)},${y(f1)}`));
    const label = `F1 over cleaning time, from ${scores[0].toFixed(1)} to ${scores[scores.length - 1].toFixed(1)}`;
    return h("svg.chart", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label },
      [low, high].map((level) => [
        h("line", { x1: LEFT, x2: WIDTH - RIGHT, y1: y(level / 100), y2: y(level / 100) }),
        h("text", { x: LEFT - 4, y: y(level / 100) + 3, "text-anchor": "end" }, String(level)),
      ]),
      h("text", { x: LEFT, y: HEIGHT - 3 }, "0:00"),
      h("text", { x: WIDTH / 2, y: HEIGHT - 3, "text-anchor": "middle" }, "cleaning time"),
      h("text", { x: WIDTH - RIGHT, y: HEIGHT - 3, "text-anchor": "end" }, minutes(span)),
      h("path", { d: `${path.join("")}H${x(seconds)}` }),
      curve.map(([time, f1]) => h("circle", { cx: x(time), cy: y(f1), r: 2.5 })),
    );
  }

  Emclean.chart = (state) => state.curve.length > 0 && chart(state);

  Emclean.score = function ({ evaluation, current, problem, f1_start, hand_gain, chosen, measuring }) {
    if (!evaluation) {
      return h("p.note", current ? [problem, " Answer some questions under Links, or import labels there."] : "Measuring\u2026");
    }
    const [low, high] = evaluation.interval.map(percent);
    const about = "F1 is 100 when every labelled match is found and no other pair is linked. " +
      `Precision ${percent(evaluation.precision)}, recall ${percent(evaluation.recall)}, by ${evaluation.method}.`;
    return [
      h(measuring ? "div.score.stale" : "div.score", { title: about },
        h("span.f1-name", "F1"),
        h("span.f1", { id: "emclean-f1" }, percent(evaluation.f1)),
        h("span.interval", `95% interval ${low}\u2013${high}`, h("br"),
          `${evaluation.wrong} of ${evaluation.pairs} pairs wrong`),
        h("span.since", measuring
          ? "measuring\u2026"
          : [points(Number((evaluation.f1 - f1_start).toFixed(9))), h("br"), "since the start"]),
      ),
      chosen && h("p.note", "This is F1 on the labelled pairs. The ones you were asked are harder than average: Links has the estimate for all rows."),
      Boolean(hand_gain) && h("p.note", { id: "emclean-hand-gain" }, "Of that, ", points(hand_gain),
        " came with hand edits of labelled rows, and will not carry over to other rows."),
      [evaluation.warning, problem].map((text) => text && h("p.warning", text)),
    ];
  };

  Emclean.time = ({ budget, seconds }) =>
    (budget ? minutes(Math.ceil(Math.max(0, 60 * budget - seconds))) + " left" : minutes(seconds) + " spent");

  Emclean.clockButton = function ({ clock }, act) {
    if (clock.over) {
      return button("Add 10 min", () => act("extend"), { key: "clock" });
    }
    return (clock.running || clock.paused) &&
      button(clock.paused ? "Resume" : "Pause", () => act("pause", { paused: !clock.paused }), { key: "clock" });
  };
})();
