// Start the page, and connect its controls to the workbench.

import { ask } from "./api.js";
import { Bench } from "./bench.js";
import { byId, download, html, on } from "./dom.js";
import { listenToSheet } from "./keyboard.js";
import { OPTIONS, Page, TABS, titled } from "./page.js";
import { toFile } from "./work.js";

const root = document.documentElement;
root.dataset.theme = localStorage.getItem("theme") ?? "";

const about = await ask("about");
const bench = new Bench(() => page.draw(), about.limit);
const page = new Page(bench, about);
const reported = (action) => async (event) => {
  try {
    await action(event);
  } catch (error) {
    bench.report(error);
  }
};

const choices = {
  cipher: Object.entries(about.titles),
  lang: about.languages.toSorted((a, b) => a[1].localeCompare(b[1])),
  format: about.formats.map((name) => [name, titled(name)]),
  example: about.examples.map(({ name }, number) => [number, name]),
};
for (const [id, pairs] of Object.entries(choices))
  byId(id).append(...pairs.map(([value, name]) => html("option", { value }, name)));
if (about.model) byId("lang").options[0].textContent = about.model;

for (const [name, id] of Object.entries(OPTIONS)) {
  const parse =
    { format: (value) => value || null, word_breaks: (value) => (value ? value === "true" : null), time_limit: Number }[
      name
    ] ?? String;
  on(id, "input", () => bench.setOption(name, parse(byId(id).value)));
}
on("crib", "keydown", (event) => event.key === "Enter" && !event.ctrlKey && !event.metaKey && bench.solve());

// A cipher that is pasted in place of all that was there is solved at once.
let replacing = false;
on(
  "text",
  "beforeinput",
  ({ target }) => (replacing = target.selectionEnd - target.selectionStart === target.value.length),
);
on("text", "input", ({ target, inputType }) => {
  const taken = bench.setText(target.value, replacing ? "replaced" : "edited");
  if (taken && replacing && inputType === "insertFromPaste") bench.solve();
});
addEventListener("pagehide", () => bench.leave());
on("example", "change", ({ target }) => {
  bench.setText(about.examples[target.value].text);
  target.value = "";
  bench.solve();
});
on(
  "file",
  "change",
  reported(({ target }) => {
    const [file] = target.files;
    target.value = "";
    return file && bench.open(file);
  }),
);

const carriesFiles = (event) => event.dataTransfer.types.includes("Files");
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(
    type,
    reported((event) => {
      if (!carriesFiles(event)) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") return bench.open(event.dataTransfer.files[0]);
    }),
  );
}

const actions = {
  solve: () => (bench.running ? bench.stop() : bench.solve()),
  new: () => {
    bench.setText("");
    byId("text").focus();
  },
  open: () => byId("file").click(),
  save: () => download("cipher.uncipher.json", toFile(bench.snapshot)),
  undo: () => bench.step(-1),
  redo: () => bench.step(1),
  unlock: () => bench.unlock(),
  "unlock-all": () => bench.setLocks([]),
  download: async () => download("key.toml", (await ask("export", bench.request())).key),
  copy: async () => {
    const text = ask("export", bench.request()).then(({ segmented }) => new Blob([segmented], { type: "text/plain" }));
    await navigator.clipboard.write([new ClipboardItem({ "text/plain": text })]);
    byId("copy").textContent = "Copied";
    setTimeout(() => (byId("copy").textContent = "Copy plaintext"), 1200);
  },
  theme: () => {
    const dark = root.dataset.theme
      ? root.dataset.theme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    localStorage.setItem("theme", (root.dataset.theme = dark ? "light" : "dark"));
  },
};
for (const [id, action] of Object.entries(actions)) on(id, "click", reported(action));

on("lock-form", "submit", (event) => {
  event.preventDefault();
  const typed = byId("lock-as").value.normalize("NFC").toLowerCase();
  if (/[^\p{L}\p{M} ]/u.test(typed)) return bench.report(new Error("a symbol can be locked as letters or a space"));
  bench.lock([typed.trim() || typed.slice(0, 1) || null], false);
  byId("lock-as").value = "";
});

function showTab(name) {
  sessionStorage.setItem("tab", (page.tab = name));
  page.draw();
  byId(`tab-${name}`).focus();
}
TABS.forEach((name, number) => {
  on(`tab-${name}`, "click", () => showTab(name));
  on(`tab-${name}`, "keydown", ({ key }) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (step) showTab(TABS.at((number + step) % TABS.length));
  });
});

addEventListener("keydown", (event) => {
  if (event.key === "Escape") return bench.stop();
  if (!event.ctrlKey && !event.metaKey) return;
  const key = event.key.toLowerCase();
  const id = {
    enter: "solve",
    s: "save",
    o: "open",
    y: "redo",
    z: event.shiftKey ? "redo" : "undo",
    c: event.target.id === "keys" && "copy",
  }[key];
  if (!id || event.altKey) return;
  event.preventDefault();
  byId(id).click();
});

listenToSheet(bench, page);
bench.refresh();
if (!bench.state.text) byId("text").focus();
document.body.dataset.ready = "";
