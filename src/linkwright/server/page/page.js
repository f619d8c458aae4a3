// Texts and names only ever enter the page as text nodes.

import { drawGraph } from "./graph.js";

const TYPING_PAUSE_MS = 150;
const LISTED_CANDIDATES = 6;
const EXAMPLES = {
  text: "Michael Jordan left the Chicago Bulls before Apple released the iPhone. " +
    "Nokia, based in Espoo near Helsinki, later sold its phones to Microsoft, and Amazon grew up in Seattle, Washington.",
  query: "total recall movie",
};

const byId = (id) => document.getElementById(id);
const form = byId("form");
const drafts = { ...EXAMPLES };
const marks = new Map();
let threshold = null; // null leaves it to the pipeline
let explanation, answer, chosen, shown, underWay, timer;

function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function say(message, failed = false) {
  byId("status").textContent = message;
  byId("status").classList.toggle("failed", failed);
}

async function ask(path, body, signal) {
  const post = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body), signal };
  const response = await fetch(`api/${path}`, body && post);
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

async function link() {
  underWay?.abort();
  const { signal } = (underWay = new AbortController());
  const text = byId("text").value.toWellFormed(), query = form.elements.kind.value === "query";
  const pipeline = byId("pipeline").selectedOptions[0];
  const request = { text, pipeline: pipeline.defaultSelected ? null : pipeline.value, min_score: threshold };
  try {
    [explanation, answer] = await Promise.all([
      ask("explain", { ...request, query }, signal),
      ask(query ? "interpret" : "link", request, signal),
    ]);
    const count = (answer.mentions ?? answer.interpretations).length;
    say(text.trim() ? `${count || "No"} ${query ? "interpretation" : "mention"}${count === 1 ? "" : "s"}` : "");
  } catch (error) {
    if (signal.aborted) return;
    [explanation, answer] = [{ mentions: [], edges: [] }, null];
    say(error instanceof TypeError ? "The server does not answer." : error.message, true);
  }
  showMentions([...text]); // offsets count code points
}

function linkSoon() {
  clearTimeout(timer);
  timer = setTimeout(link, TYPING_PAUSE_MS);
}

function showMentions(letters) {
  marks.clear();
  const readings = answer?.interpretations?.length ? answer.interpretations : [{ mentions: answer?.mentions ?? [] }];
  byId("marked").replaceChildren(...(answer ? readings.map((reading) => markedText(letters, reading)) : []));
  const types = new Set([...marks.keys()].map((mark) => mark.dataset.type));
  byId("legend").replaceChildren(...[...types].sort().map(typeTag));
  byId("copy").disabled = !answer;
  const all = [...marks.values()];
  choose(...(all.find(([mention]) => mention.start === chosen?.start) ?? all[0] ?? []));
}

function markedText(letters, { mentions, score }) {
  const explained = new Map(explanation.mentions.map((mention) => [`${mention.start}-${mention.end}`, mention]));
  const line = element("p", {});
  let position = 0;
  for (const found of mentions.toSorted((a, b) => a.start - b.start)) {
    if (found.start < position) continue;
    const mention = explained.get(`${found.start}-${found.end}`) ?? { ...found, candidates: [] };
    const candidate = mention.candidates.find(({ entity }) => entity.id === found.entity?.id);
    const attributes = { role: "button", tabindex: 0, title: found.entity?.title ?? "Not in the KB" };
    const mark = element("mark", { ...attributes, "data-type": found.entity?.type ?? "not in the KB" }, found.text);
    marks.set(mark, [mention, candidate]);
    line.append(letters.slice(position, found.start).join(""), mark);
    position = found.end;
  }
  line.append(letters.slice(position).join(""));
  if (score !== undefined) {
    const titles = mentions.map((mention) => mention.entity?.title).join(" + ");
    line.append(element("span", { class: "note" }, `${titles} · ${score.toFixed(2)}`));
  }
  return line;
}

function choose(mention, candidate) {
  [chosen, shown] = [mention, candidate];
  for (const [mark, [its]] of marks) mark.setAttribute("aria-pressed", its === mention);
  const wasOpen = byId("detail").querySelector("details")?.open;
  const hint = element("p", { class: "note" }, "Choose a mention to see its entity, the runners-up and the evidence.");
  byId("detail").replaceChildren(...(mention ? detail(mention, candidate) : [hint]));
  byId("detail").querySelector("details")?.toggleAttribute("open", Boolean(wasOpen));
  byId("network").hidden = !mention?.candidates.length;
  redraw();
}

function redraw() {
  if (!byId("network").hidden) drawGraph(byId("graph"), explanation, chosen, shown, choose);
}

function typeTag(type) {
  return element("span", { class: "tag", "data-type": type }, type);
}

function barRow(tag, attributes, label, share, figure) {
  const bar = element("span", { class: "bar" });
  bar.style.setProperty("--share", `${100 * share}%`);
  return element(tag, attributes, element("span", {}, label), bar, element("span", {}, figure));
}

function detail(mention, candidate) {
  const parts = [element("h2", {}, `“${mention.text}”`)];
  parts.push(...(candidate ? entityCard(candidate.entity) : [element("h3", {}, "Not in the KB")]));
  if (mention.candidates.length) parts.push(element("h2", {}, "Candidates"));
  for (const other of mention.candidates.slice(0, LISTED_CANDIDATES)) {
    const attributes = { class: "row", "data-type": other.entity.type, "aria-pressed": other === candidate };
    const row = barRow("button", attributes, other.entity.title, other.score, other.score.toFixed(2));
    row.addEventListener("click", () => {
      choose(mention, other);
      byId("detail").querySelector("[aria-pressed=true]").focus();
    });
    parts.push(row);
  }
  return candidate ? [...parts, ...evidence(candidate)] : parts;
}

function entityCard({ title, url, type, description, ids, extra }) {
  const name = /^https?:\/\//i.test(url) ? element("a", { href: url, target: "_blank" }, title) : title;
  const facts = Object.entries({ ...ids, ...extra }).map(([key, value]) =>
    `${key} ${typeof value === "object" ? JSON.stringify(value) : value}`);
  return [
    element("h3", { dir: "auto" }, name),
    element("p", { dir: "auto" }, description),
    element("p", { class: "note" }, typeTag(type), ` ${facts.join(" · ")}`),
  ];
}

function evidence({ reasons, evidence: measured }) {
  const largest = Math.max(1, ...reasons.map(([, push]) => Math.abs(push)));
  const pushes = reasons.map(([name, push]) =>
    barRow("div", { class: `row ${push < 0 ? "against" : "for"}` }, name, Math.abs(push) / largest,
      `${push < 0 ? "−" : "+"}${Math.abs(push).toFixed(1)}`));
  const figures = element("dl", {}, ...Object.entries(measured).flatMap(([name, value]) =>
    [element("dt", {}, name.replaceAll("_", " ")), element("dd", {}, value === null ? "–" : +value.toFixed(3))]));
  const folded = element("details", {}, element("summary", {}, "Everything measured"), figures);
  return [element("h2", {}, "Evidence"), ...pushes, pushes.length ? folded : figures];
}

function setThreshold(value) {
  threshold = value;
  byId("threshold-value").value = value?.toFixed(2) ?? "auto";
  byId("auto").hidden = value === null;
  linkSoon();
}

async function copy() {
  const json = JSON.stringify(answer, null, 2);
  if (navigator.clipboard) return navigator.clipboard.writeText(json);
  // A page over plain HTTP from another machine has no clipboard API.
  const holder = document.body.appendChild(element("textarea", {}, json));
  holder.select();
  document.execCommand("copy");
  holder.remove();
  byId("copy").focus();
}

byId("marked").addEventListener("click", ({ target }) => marks.has(target) && choose(...marks.get(target)));
byId("marked").addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1, Enter: 0, " ": 0 }[event.key];
  const all = [...marks.keys()], next = all[all.indexOf(event.target) + step];
  if (!next || !marks.has(event.target)) return;
  event.preventDefault();
  next.focus();
  choose(...marks.get(next));
});
byId("text").addEventListener("input", () => {
  drafts[form.elements.kind.value] = byId("text").value;
  linkSoon();
});
form.querySelector(".switch").addEventListener("change", ({ target }) => {
  byId("text").value = drafts[target.value];
  link();
});
byId("pipeline").addEventListener("change", link);
byId("threshold").addEventListener("input", ({ target }) => setThreshold(target.valueAsNumber));
byId("auto").addEventListener("click", () => {
  setThreshold(null);
  byId("threshold").focus();
});
byId("copy").addEventListener("click", () => copy().then(() => say("Copied"), (error) => say(error.message, true)));
addEventListener("resize", redraw);

const about = await ask("kb");
byId("kb").textContent = `${about.name} · ${about.manifest.counts.entities.toLocaleString("en")} entities`;
byId("pipeline").append(...about.pipelines.map((name) => new Option(name, name, name === about.pipeline, name === about.pipeline)));
byId("text").value ||= drafts[form.elements.kind.value];
link();
