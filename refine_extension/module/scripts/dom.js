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

  const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

  const select = (options, chosen, attributes = {}) => h("select", attributes,
    options.map(([value, text]) => h("option", { value, selected: value === chosen }, text)));

  // A text in pieces, with those marked that the text beside it lacks.
  const pieces = (parts) => parts.map(({ text, differs }) => (differs ? h("mark", text) : text));

  function save(name, content) {
    // Before 3.8 OpenRefine takes the name `URL` for itself. Every browser has this other one.
    const href = webkitURL.createObjectURL(new Blob([content]));
    h("a", { href, download: name }).click();
    setTimeout(() => webkitURL.revokeObjectURL(href), 60000);
  }

  Object.assign(Emclean, { h, button, select, pieces, save, percent, points, minutes, count });
})();
