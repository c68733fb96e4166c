// Tie each edit to its quote, and keep the diff true to what the person has changed.

import { fetchPage, isBusy } from "./swapping.js";

const all = (selector) => [...document.querySelectorAll(selector)];
const marksOf = (claim) => all(`mark[data-marks~="${CSS.escape(claim)}"]`);
const linesOf = (claim) => all(`.line[data-claim="${CSS.escape(claim)}"]`);
const after = (list, current) => list[(list.indexOf(current) + 1) % list.length];

export const currentEdit = () => document.activeElement.closest("[data-edit]");

export function light(claim, { reveal } = {}) {
  for (const element of all(".lit")) element.classList.remove("lit");
  if (!claim) return;
  const [marks, lines] = [marksOf(claim), linesOf(claim)];
  for (const element of [...marks, ...lines]) element.classList.add("lit");
  if (reveal === "quote") centre(marks[0]);
  if (reveal === "edit") lines[0]?.scrollIntoView({ block: "nearest" });
}

// Within its pane, so that the page itself stays where it is.
function centre(mark) {
  if (!mark) return;
  const pane = mark.closest(".pane");
  const [inner, outer] = [mark.getBoundingClientRect(), pane.getBoundingClientRect()];
  if (inner.top < outer.top + 48 || inner.bottom > outer.bottom) {
    pane.scrollTop += inner.top - outer.top - outer.height / 3;
  }
}

export function showQuote(claim) {
  light(claim, { reveal: "quote" });
  marksOf(claim)[0]?.scrollIntoView({ block: "nearest" });
}

let lastQuote;

export function nextQuote() {
  const claims = [...new Set(all("mark[data-marks]").flatMap((mark) => mark.dataset.marks.split(" ")))];
  if (!claims.length) return;
  lastQuote = after(claims, lastQuote);
  light(lastQuote, { reveal: "edit" });
  centre(marksOf(lastQuote)[0]);
}

let lastEdit;

export function nextEdit() {
  const edits = all("[data-edit]");
  after(edits, currentEdit() ?? lastEdit)?.focus();
}

document.addEventListener("focusin", () => {
  lastEdit = currentEdit() ?? lastEdit;
  if (currentEdit()) light(currentEdit().dataset.claim, { reveal: "quote" });
});

const fieldsOf = (form) => new URLSearchParams(new FormData(form));

export async function updateDiff(form) {
  const body = fieldsOf(form);
  const fetched = await fetchPage(form.getAttribute("action"), { method: "POST", body });
  if (!fetched || !form.isConnected || isBusy()) return;
  if (fetched.isPlace) return location.assign(fetched.address); // somebody else has decided it
  const now = fieldsOf(form);
  for (const fields of [body, now]) fields.delete("note");
  const [old, fresh] = [document, fetched.page].map((page) => page.getElementById("changes"));
  if (!fresh || String(now) !== String(body)) return; // a later change brings its own diff
  const focused = old.contains(document.activeElement) && document.activeElement.id;
  const [opened, scrolled] = [all("#changes details[open]").map((shown) => shown.id), old.scrollTop];
  old.replaceWith(fresh);
  for (const id of opened) document.getElementById(id)?.setAttribute("open", "");
  fresh.scrollTop = scrolled;
  document.getElementById(focused)?.focus({ preventScroll: true });
}
