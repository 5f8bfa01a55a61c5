// Building elements. Text only ever becomes text nodes, so a cell can never be markup.
var Emclean = {};

(function () {
  "use strict";

  const SVG = ["svg", "path", "circle", "line", "text"];

  // h("p.note", {title: "..."}, child, ...). Children that are false or null are left out.
  function h(selector, ...children) {
    const [tag, ...classes] = selector.split(".");
    const element = SVG.includes(tag)
      ? document.createElementNS("http://www.w3.org/2000/svg", tag)
      : document.createElement(tag);
    element.classList.add(...classes.map((name) => (name === "button" ? name : "emclean-" + name)));
    if (children[0] && children[0].constructor === Object) {
      for (const [name, value] of Object.entries(children.shift())) {
        if (name.startsWith("on")) {
          element.addEventListener(name.slice(2), value);
        } else if (value !== false && value !== null && value !== undefined) {
          element.setAttribute(name, value === true ? "" : value);
        }
      }
    }
    element.append(...children.flat(Infinity).filter((child) => child || child === 0));
    return element;
  }

  // `key` lets the keyboard's focus find the same button after a redraw.
  function button(label, onclick, { kind = "button", key = label, ...attributes } = {}) {
    return h("button." + kind, { type: "button", "data-key": key, onclick, ...attributes }, label);
  }

  const percent = (share) => (100 * share).toFixed(1);

  function points(change) {
    const size = percent(Math.abs(change));
    if (change === 0) {
      return h("span.change.flat", "\u00b10.0");
    }
    return change > 0 ? h("span.change.up", "+" + size) : h("span.change.down", "\u2212" + size);
  }

  const minutes = (seconds) =>
    Math.floor(seconds / 60) + ":" + String(Math.floor(seconds % 60)).padStart(2, "0");

  const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

  Object.assign(Emclean, { h, button, percent, points, minutes, count });
})();
