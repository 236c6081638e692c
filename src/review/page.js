// @ts-check
// Draws the figures that stormlint worked out. Text only ever enters the page as text nodes.

/**
 * @typedef {{from: string, to: string, label: string}} Call
 * @typedef {{rule: string, severity: string, message: string, source: string, remarks: string[]}} Finding
 * @typedef {{from: Record<string, string>, path: string[], chain: string}} Reach
 * @typedef {{label: string, seconds: number, allowed: number | null, inverted: boolean}} Bar
 * @typedef {{peak_load: number, steps: {load: number, useful: number}[]}} Run
 * @typedef {{about: string, note: string, capacity: number, step: number, outage: number[], configured: Run, advised: Run}} Simulation
 * @type {{name: string, services: {name: string, kind: string}[], calls: Call[], findings: Finding[],
 *   faults: Record<string, Record<string, Reach>>, budgets: {route: string, bars: Bar[]}[],
 *   tables: {title: string, rows: string[][]}[], simulation: Simulation | null, outcomes: string[][]}}
 */
const data = JSON.parse(byId("data").textContent ?? "");
const [service, fault, focus] = ["service", "fault", "focus"].map((id) => /** @type {HTMLInputElement} */ (byId(id)));
const [MOST_NODES, WIDTH, HEIGHT, COLUMN, ROW] = [40, 140, 42, 156, 108];
const WIDEST_ROW = 8;
const SHAPES = ["svg", "g", "path", "rect", "text", "title", "polyline"];

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {(Node | string)[]} children */
function make(tag, attributes, ...children) {
  const element = SHAPES.includes(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** The services to draw: all, or the worst chain and the picked service's nearest callers and callees. @param {string[]} path */
function shown(path) {
  if (!service.value || !focus.checked) return new Set(data.services.map(({ name }) => name));
  const names = new Set([service.value, ...path]);
  const add = (/** @type {string} */ name) => names.size < MOST_NODES && names.add(name);
  data.calls.filter(({ to }) => to === service.value).forEach(({ from }) => add(from));
  data.calls.filter(({ from }) => from === service.value).forEach(({ to }) => add(to));
  return names;
}

/** Rows of services, callers first. A cycle is entered at the service that mostly calls. @param {Set<string>} names @param {Call[]} calls */
function tiers(names, calls) {
  const rows = [];
  for (let left = [...names]; left.length; ) {
    const called = new Set(calls.map(({ to }) => to));
    const lead = (/** @type {string} */ name) => calls.reduce((sum, { from, to }) => sum + +(from === name) - 3 * +(to === name), 0);
    const free = left.filter((name) => !called.has(name));
    const row = free.length ? free.slice(0, WIDEST_ROW) : [left.reduce((a, b) => (lead(b) > lead(a) ? b : a))];
    rows.push(row);
    left = left.filter((name) => !row.includes(name));
    calls = calls.filter(({ from, to }) => !row.includes(from) && !row.includes(to));
  }
  return rows;
}

/** Puts each service below its callers, and near them. @param {Set<string>} names @param {Call[]} calls */
function layOut(names, calls) {
  const callers = (/** @type {string} */ name) => calls.filter(({ to }) => to === name).map(({ from }) => from);
  const linked = new Set(calls.flatMap(({ from, to }) => [from, to]));
  const rows = tiers(linked, calls);
  const columns = Math.max(5, ...rows.map((row) => row.length));
  const alone = [...names].filter((name) => !linked.has(name));
  while (alone.length) rows.push(alone.splice(0, columns));
  /** @type {Map<string, number[]>} */
  const at = new Map();
  const pull = (/** @type {string} */ name) => callers(name).reduce((sum, from, _, all) => sum + (at.get(from)?.[0] ?? 0) / all.length, 0);
  rows.forEach((row, level) => {
    const pitch = (columns * COLUMN) / row.length;
    row.sort((a, b) => pull(a) - pull(b)).forEach((name, index) => at.set(name, [(index + 0.5) * pitch, level * ROW + 4]));
  });
  return { at, width: columns * COLUMN, height: Math.max(0, rows.length - 1) * ROW + HEIGHT + 8 };
}

/** @param {Call} call @param {Map<string, number[]>} at @param {boolean} hot @param {boolean} labelled */
function edge({ from, to, label }, at, hot, labelled) {
  const [[x1, top], [x2, y2]] = [at.get(from) ?? [], at.get(to) ?? []];
  const y1 = top + HEIGHT;
  const d = `M${x1} ${y1}C${x1} ${y1 + 36} ${x2} ${y2 - 66} ${x2} ${y2}m-4 -7l4 7l4 -7`;
  const text = labelled || hot ? [make("text", { x: x2, y: y2 - 14 }, label.replace(", timeout ", " · "))] : [];
  return make("g", { class: hot ? "edge hot" : "edge" }, make("title", {}, `${from} → ${to}: ${label}`), make("path", { d, class: Math.abs(y2 - top) > ROW ? "far" : "" }), ...text);
}

/** @param {{name: string, kind: string}} service @param {number[]} at @param {boolean} hot @param {string | undefined} load */
function node({ name, kind }, [x, y], hot, load) {
  const note = name === service.value ? `fails: ${fault.value}` : load ? `1 → ${load}` : kind;
  const element = make(
    "g",
    { class: `node ${kind}${hot ? " hot" : ""}` },
    make("title", {}, name),
    make("rect", { x: x - WIDTH / 2, y, width: WIDTH, height: HEIGHT, rx: kind === "proxy" ? 20 : 6 }),
    make("text", { x, y: y + 17 }, name.length > 19 ? `${name.slice(0, 18)}…` : name),
    make("text", { x, y: y + 34, ...(load || hot ? { class: "load" } : { opacity: 0.55 }) }, note),
  );
  element.addEventListener("click", () => {
    service.value = name;
    draw();
  });
  return element;
}

function draw() {
  const reach = service.value ? data.faults[service.value]?.[fault.value] : undefined;
  const [path, loads] = [[...(reach?.path ?? []), service.value], new Map(Object.entries(reach?.from ?? {}))];
  const names = shown(path);
  const calls = data.calls.filter(({ from, to }) => names.has(from) && names.has(to));
  const { at, width, height } = layOut(names, calls);
  const isHot = (/** @type {Call} */ { from, to }) => path.some((name, index) => name === from && path[index + 1] === to);
  // Labels sit above the callee, so they are written only where they can't be mistaken for another call's.
  const isPlain = (/** @type {Call} */ call) => calls.every((other) => other.to !== call.to || (other.label === call.label && !isHot(other)));
  const edges = calls.sort((a, b) => +isHot(a) - +isHot(b)).map((call) => edge(call, at, isHot(call), isPlain(call)));
  const nodes = data.services.filter(({ name }) => names.has(name)).map((it) => node(it, at.get(it.name) ?? [], path.includes(it.name), loads.get(it.name)));
  const style = `max-width:${width * 1.1}px;min-width:${width * 0.6}px`;
  byId("graph").replaceChildren(make("svg", { viewBox: `0 0 ${width} ${height}`, style }, ...edges, ...nodes));
  byId("chain").textContent = reach?.chain || (service.value ? "No call that was read reaches it." : "Pick a service to see what reaches it when it fails.");
  byId("legend").textContent = `${names.size} of ${data.services.length} services. “1 → 9”: one request here becomes 9 at the failing service. Calls show their attempts and timeout; point at one for its own.`;
}

/** @param {string[][]} rows */
function table(rows) {
  if (rows.length < 2) return make("p", { class: "muted" }, "None.");
  return make("table", {}, ...rows.map((row, index) => make("tr", {}, ...row.map((cell) => make(index ? "td" : "th", {}, cell)))));
}

/** @param {{route: string, bars: Bar[]}} budget */
function budget({ route, bars }) {
  const longest = Math.max(...bars.map((bar) => bar.seconds));
  const rows = bars.flatMap(({ label, seconds, allowed, inverted }) => [
    make("div", { class: inverted ? "error" : "muted" }, inverted ? `${label}, but its caller waits ${allowed} s` : label),
    make("div", { class: "bar", style: `width:${(100 * seconds) / longest}%` }, make("div", { style: `width:${(100 * (allowed ?? seconds)) / seconds}%` })),
  ]);
  return make("article", {}, make("h3", {}, route), ...rows);
}

/** @param {Simulation} simulation */
function storm({ about, note, capacity, step, outage, configured, advised }) {
  const top = Math.max(capacity, configured.peak_load, advised.peak_load);
  const chart = (/** @type {string} */ title, /** @type {Run} */ { steps }) => {
    const x = (/** @type {number} */ seconds) => (600 * seconds) / step / steps.length;
    const lines = Object.entries({ capacity: steps.map(() => capacity * step), load: steps.map((it) => it.load), useful: steps.map((it) => it.useful) });
    const drawn = lines.map(([name, counts]) => make("polyline", { class: name, points: counts.map((count, index) => `${x(index * step)},${165 - (160 * count) / step / top}`).join(" ") }));
    const band = make("rect", { class: "outage", x: x(outage[0]), width: x(outage[1] - outage[0]), height: 170 });
    return make("div", {}, make("h3", {}, title), make("svg", { viewBox: "0 0 600 170" }, band, ...drawn));
  };
  const charts = make("div", { class: "pair" }, chart("As configured", configured), chart("With stormlint's advice", advised));
  return [make("p", {}, about), charts, make("p", { class: "muted" }, `Red is load, blue useful work, dashed capacity and grey the outage. ${note}`), table(data.outcomes)];
}

/** @param {string} title @param {Node[]} parts */
function section(title, parts) {
  byId("rest").append(make("section", {}, make("h2", {}, title), ...(parts.length ? parts : [table([])])));
}

const tag = (/** @type {Finding} */ { severity, rule }) => make("span", { class: `tag ${severity}` }, `${severity} · ${rule}`);
document.title = byId("name").textContent = `Resilience review of ${data.name}`;
byId("counts").textContent = `Services: ${data.services.length} · Calls: ${data.calls.length} · Findings: ${data.findings.length}`;
byId("first").append(...data.findings.slice(0, 5).map((it, index) => make("li", {}, make("a", { href: `#finding-${index}` }, tag(it), it.message))));
if (!data.findings.length) byId("first").replaceWith(make("p", { class: "muted" }, "Nothing was found in what could be read."));
if (data.simulation) section("Simulation", storm(data.simulation));
section("Timeout budgets", data.budgets.map(budget));
for (const { title, rows } of data.tables) section(title, [table(rows)]);
section("Findings", data.findings.map((it, index) => make("article", { id: `finding-${index}` }, tag(it), it.message, make("pre", {}, it.source), ...it.remarks.map((remark) => make("p", { class: "muted" }, remark)))));

const picks = Object.entries(data.faults).flatMap(([name, faults]) =>
  Object.entries(faults).map(([kind, reach]) => ({ name, kind, load: Math.max(0, ...Object.values(reach.from).map((count) => Number(count) || (count === "0" ? 0 : 2 ** 53))) })),
);
service.append(...data.services.map(({ name }) => make("option", { value: name }, name)));
fault.append(...[...new Set(picks.map(({ kind }) => kind))].map((kind) => make("option", {}, kind)));
const [worst] = picks.sort((a, b) => b.load - a.load || +(b.kind === "503") - +(a.kind === "503"));
focus.checked = data.services.length > MOST_NODES;
if (worst && (worst.load > 1 || focus.checked)) [service.value, fault.value] = [worst.name, worst.kind];
for (const control of [service, fault, focus]) control.addEventListener("change", draw);
draw();
