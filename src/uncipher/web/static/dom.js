// Making elements. All text goes in as text nodes, so nothing that a user brings is ever markup.

export const byId = (id) => document.getElementById(id);
export const on = (id, type, listener) => byId(id).addEventListener(type, listener);

function filled(node, properties, children) {
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") for (const pair of Object.entries(value)) node.style.setProperty(...pair);
    else node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

export const html = (tag, properties = {}, ...children) => filled(document.createElement(tag), properties, children);

export const svg = (tag, properties = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), properties, children);

export function download(name, text) {
  const address = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  html("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

export const number = (value) => value.toLocaleString("en");
export const percent = (share) => (share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

// A symbol or a meaning as it can be seen.
export const visible = (text) => (text === "" ? "∅" : text.replaceAll(" ", "␣"));
