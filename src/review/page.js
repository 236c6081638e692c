// @ts-check
// Draws the figures that stormlint worked out. Text only ever enters the page as text nodes.

/**
 * @typedef {{from: string, to: string, label: string}} Call
 * @typedef {{rule: string, severity: string, message: string, place: string, source: string, remarks: string[]}} Finding
 * @typedef {{from: Record<string, string>, path: string[], chain: string}} Reach
 * @typedef {{label: string, seconds: number | null, allowed: number | null, inverted: boolean}} Bar
 * @typedef {{peak_load: number, steps: {load: number, useful: number}[]}} Run
 * @typedef {{about: string, note: string, conclusions: string[], capacity: number, step: number, outage: number[], configured: Run, advised: Run}} Simulation
 * @type {{name: string, services: {name: string, kind: string}[], calls: Call[], findings: Finding[], first: {index: number, more: number}[],
 *   faults: Record<string, Record<string, Reach>>, budgets: {route: string, bars: Bar[]}[],
 *   tables: {title: string, rows: string[][]}[], simulation: Simulation | null, outcomes: string[][]}}
 */
const data = JSON.parse(byId("data").textContent ?? "");
const [service, fault, focus] = ["service", "fault", "focus"].map((id) => /** @type {HTMLInputElement} */ (byId(id)));
const [MOST_NODES, WIDTH, HEIGHT, COLUMN, ROW] = [40, 140, 42, 160, 98];
const [WIDEST_ROW, LONGEST_CHAIN] = [8, 6];
/** How many of each are shown before the rest is folded away. */
const UNFOLDED = { budgets: 6, rows: 20, findings: 40 };
const MOST_PRINTED = 100;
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

/** Counts too long to read at a glance become powers of ten. @param {string} text */
function rounded(text) {
  return text.replace(/(?<=^| )\d{10,}(?= |,|$)/g, (digits) => {
    const [first, power] = Number(digits).toExponential(1).split("e+");
    return `${first}×10${[...power].map((digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[Number(digit)]).join("")}`;
  });
}

/** In a focused graph, one box stands for the middle of a long chain. @param {string[]} chain */
function shortened(chain) {
  if (!focus.checked || chain.length <= LONGEST_CHAIN) return { path: chain, services: data.services, calls: data.calls };
  const name = `${chain.length - 4} more services`;
  const path = [...chain.slice(0, 2), name, ...chain.slice(-2)];
  const bridges = [1, 2].map((index) => ({ from: path[index], to: path[index + 1], label: "" }));
  return { path, services: [...data.services, { name, kind: "folded" }], calls: [...data.calls, ...bridges] };
}

/** The services to draw: all with a call, or the worst chain and the picked service's nearest callers and callees. @param {string[]} path */
function shown(path) {
  if (!data.calls.length) return new Set(data.services.map(({ name }) => name));
  if (!service.value || !focus.checked) return new Set([...data.calls.flatMap(({ from, to }) => [from, to]), ...path.filter(Boolean)]);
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

/** Moves each service that nothing calls down to just above its first callee. @param {string[][]} rows @param {Call[]} calls */
function sunk(rows, calls) {
  const level = (/** @type {string} */ name) => rows.findIndex((row) => row.includes(name));
  for (const name of rows.flat().filter((name) => calls.every(({ to }) => to !== name))) {
    const [now, above] = [level(name), Math.min(...calls.filter(({ from }) => from === name).map(({ to }) => level(to))) - 1];
    if (above > now && rows[above].length < WIDEST_ROW) rows[above].push(...rows[now].splice(rows[now].indexOf(name), 1));
  }
  return rows.filter((row) => row.length);
}

/** Puts each service below its callers, and near them. @param {Set<string>} names @param {Call[]} calls */
function layOut(names, calls) {
  const callers = (/** @type {string} */ name) => calls.filter(({ to }) => to === name).map(({ from }) => from);
  const linked = new Set(calls.flatMap(({ from, to }) => [from, to]).sort());
  const rows = sunk(tiers(linked, calls), calls);
  const columns = Math.max(5, ...rows.map((row) => row.length));
  const alone = [...names].filter((name) => !linked.has(name));
  while (alone.length) rows.push(alone.splice(0, columns));
  /** @type {Map<string, number[]>} */
  const at = new Map();
  const pull = (/** @type {string} */ name) => callers(name).reduce((sum, from, _, all) => sum + (at.get(from)?.[0] ?? 0) / all.length, 0);
  rows.forEach((row, level) => {
    const pitch = (columns * COLUMN) / row.length;
    row.sort((a, b) => pull(a) - pull(b)).forEach((name, index) => at.set(name, [(index + 0.5) * pitch, level * ROW + 24]));
  });
  return { at, width: columns * COLUMN, height: Math.max(0, rows.length - 1) * ROW + HEIGHT + 44 };
}

/** A line that ran behind a service would look like that service's call, so it goes between them. @param {number} x @param {number} y @param {Map<string, number[]>} at */
function clearOf(x, y, at) {
  const [middle] = [...at.values()].find((node) => node[1] === y && Math.abs(node[0] - x) < COLUMN / 2) ?? [];
  return middle === undefined ? x : middle + ((x < middle ? -1 : 1) * (COLUMN - 2)) / 2;
}

/** @param {Call} call @param {Map<string, number[]>} at @param {boolean} hot @param {boolean} labelled */
function edge({ from, to, label }, at, hot, labelled) {
  const [[x1, top], [x2, y2]] = [at.get(from) ?? [], at.get(to) ?? []];
  let [x, y, d] = [x1, top + HEIGHT, `M${x1} ${top + HEIGHT}`];
  const isBack = y2 <= top;
  for (let row = isBack ? top : top + ROW; isBack ? row >= y2 : row < y2; row += isBack ? -ROW : ROW) {
    const next = clearOf(x1 + ((x2 - x1) * (row - top)) / (y2 - top || 1), row, at);
    const [enters, leaves] = isBack ? [row + HEIGHT, row] : [row, row + HEIGHT];
    const bend = y === enters ? [y + 18, y + 18] : [(y + enters) / 2, (y + enters) / 2];
    d += `C${x} ${bend[0]} ${next} ${bend[1]} ${next} ${enters}V${leaves}`;
    [x, y] = [next, leaves];
  }
  d += `C${x} ${y + (isBack ? -30 : 30)} ${x2} ${y2 - (isBack ? 30 : 56)} ${x2} ${y2}m-4 -7l4 7l4 -7`;
  const text = labelled || hot ? [make("text", { x: x2, y: y2 - 14 }, label.replace(", timeout ", " · "))] : [];
  return make("g", { class: hot ? "edge hot" : "edge" }, make("title", {}, `${from} → ${to}: ${label}`), make("path", { d, class: y2 - top === ROW ? "" : "far" }), ...text);
}

/** @param {{name: string, kind: string}} service @param {number[]} at @param {boolean} hot @param {string | undefined} load */
function node({ name, kind }, [x, y], hot, load) {
  const note = name === service.value ? `fails: ${fault.value}` : load ? `1 → ${rounded(load)}` : kind === "folded" ? "⋮" : kind;
  const element = make(
    "g",
    { class: `node ${kind}${hot ? " hot" : ""}` },
    make("title", {}, name),
    make("rect", { x: x - WIDTH / 2, y, width: WIDTH, height: HEIGHT, rx: kind === "proxy" ? 20 : 6 }),
    make("text", { x, y: y + 17 }, name.length > 19 ? `${name.slice(0, 18)}…` : name),
    make("text", { x, y: y + 34, ...(load || hot ? { class: "load" } : { opacity: 0.55 }) }, note),
  );
  element.addEventListener("click", () => {
    if (kind === "folded") focus.checked = false;
    else service.value = name;
    draw();
  });
  return element;
}

function draw() {
  const reach = service.value ? data.faults[service.value]?.[fault.value] : undefined;
  const { path, ...all } = shortened([...(reach?.path ?? []), service.value]);
  const [names, loads] = [shown(path), new Map(Object.entries(reach?.from ?? {}))];
  const calls = all.calls.filter(({ from, to }) => names.has(from) && names.has(to));
  const { at, width, height } = layOut(names, calls);
  const isHot = (/** @type {Call} */ { from, to }) => path.some((name, index) => name === from && path[index + 1] === to);
  // Labels sit above the callee, so they are written only where they can't be mistaken for another call's.
  const isPlain = (/** @type {Call} */ call) => calls.every((other) => other.to !== call.to || (other.label === call.label && !isHot(other)));
  const edges = calls.sort((a, b) => +isHot(a) - +isHot(b)).map((call) => edge(call, at, isHot(call), isPlain(call)));
  const nodes = all.services.filter(({ name }) => names.has(name)).map((it) => node(it, at.get(it.name) ?? [], path.includes(it.name), loads.get(it.name)));
  const style = `max-width:${width * 1.1}px;min-width:${width * 0.6}px`;
  byId("graph").replaceChildren(make("svg", { viewBox: `0 0 ${width} ${height}`, style }, ...edges, ...nodes));
  byId("chain").textContent = rounded(reach?.chain ?? "") || (service.value ? "No call that was read reaches it." : "Pick a service to see what reaches it when it fails.");
  const drawn = data.services.filter(({ name }) => names.has(name)).length;
  const rest = drawn < data.services.length && !(focus.checked && service.value) ? "; the rest have no known call" : "";
  byId("legend").textContent = `${drawn} of ${data.services.length} services${rest}. “1 → 9”: one request here becomes 9 at the failing service. Calls show their attempts and timeout; point at one, or see the table of calls.`;
}

/** @param {Element[]} parts @param {number} most @param {(rest: Element[]) => Element[]} wrap */
function folded(parts, most, wrap = (rest) => rest) {
  if (parts.length <= most) return wrap(parts);
  const summary = make("summary", {}, `${parts.length - most} more`);
  return [...wrap(parts.slice(0, most)), make("details", { class: parts.length <= MOST_PRINTED ? "printed" : "" }, summary, ...wrap(parts.slice(most)))];
}

/** @param {string[][]} rows */
function table([heading, ...rows]) {
  const row = (/** @type {string} */ tag, /** @type {string[]} */ cells) => make("tr", {}, ...cells.map((cell) => make(tag, {}, rounded(cell))));
  const wrap = (/** @type {Element[]} */ body) => [make("table", {}, make("thead", {}, row("th", heading)), make("tbody", {}, ...body))];
  return rows.length ? folded(rows.map((cells) => row("td", cells)), UNFOLDED.rows, wrap) : [];
}

/** A bar with no limit runs off the scale. @param {{route: string, bars: Bar[]}} budget */
function budget({ route, bars }) {
  const known = Math.max(...bars.map((bar) => bar.seconds ?? bar.allowed ?? 0)) || 1;
  const longest = bars.some((bar) => bar.seconds === null) ? 1.5 * known : known;
  const rows = bars.flatMap(({ label, seconds, allowed, inverted }) => {
    const [length, outlasts] = [seconds ?? longest, inverted || (seconds === null && allowed !== null)];
    const waited = make("div", { style: `width:${(100 * (allowed ?? seconds ?? 0)) / length}%` });
    return [
      make("div", { class: outlasts ? "error" : "muted" }, outlasts ? `${label}, but its caller waits ${allowed} s` : label),
      make("div", { class: seconds === null ? "bar open" : "bar", style: `width:${(100 * length) / longest}%` }, waited),
    ];
  });
  return make("article", {}, make("h3", {}, route), ...rows);
}

/** @param {Simulation} simulation */
function storm({ about, note, conclusions, capacity, step, outage, configured, advised }) {
  const top = Math.max(capacity, configured.peak_load, advised.peak_load);
  const chart = (/** @type {string} */ title, /** @type {Run} */ { steps }) => {
    const x = (/** @type {number} */ seconds) => (600 * seconds) / step / steps.length;
    const lines = Object.entries({ capacity: steps.map(() => capacity * step), load: steps.map((it) => it.load), useful: steps.map((it) => it.useful) });
    const drawn = lines.map(([name, counts]) => make("polyline", { class: name, points: counts.map((count, index) => `${x(index * step)},${165 - (160 * count) / step / top}`).join(" ") }));
    const band = make("rect", { class: "outage", x: x(outage[0]), width: x(outage[1] - outage[0]), height: 170 });
    const end = +(steps.length * step).toFixed(2);
    const scale = [[-6, 10, `${top}/s`], [-6, 169, "0"], [x(outage[1]), 186, `${outage[1]} s`], [600, 186, `${end} s`]];
    const labels = scale.map(([x, y, text]) => make("text", { class: "scale", x, y }, String(text)));
    return make("div", {}, make("h3", {}, title), make("svg", { viewBox: "-64 0 668 190" }, band, ...drawn, ...labels));
  };
  const charts = make("div", { class: "pair" }, chart("As configured", configured), chart("With stormlint's advice", advised));
  const legend = make("p", { class: "muted" }, `Red is load, blue useful work, dashed capacity and grey the outage. ${note}`);
  return [make("p", {}, about), charts, legend, ...table(data.outcomes), ...conclusions.map((text) => make("p", {}, text))];
}

/** @param {string} title @param {Node[]} parts */
function section(title, parts) {
  byId("rest").append(make("section", {}, make("h2", {}, title), ...(parts.length ? parts : [make("p", { class: "muted" }, "None.")])));
}

/** Text, with what it has in backticks as code. @param {string} text */
function prose(text) {
  return rounded(text).split(/`([^`]+)`/).map((part, index) => (index % 2 ? make("code", {}, part) : part));
}

/** @param {Finding} finding */
function tag({ severity, rule }) {
  return make("span", { class: `tag ${severity}` }, `${severity} · ${rule}`);
}

/** @param {{index: number, more: number}} first */
function firstItem({ index, more }) {
  const it = data.findings[index];
  const where = make("span", { class: "place" }, more ? `${it.place} and ${more} more` : it.place);
  return make("li", {}, make("a", { href: `#finding-${index}` }, tag(it), ...prose(it.message), where));
}

/** @param {Finding} it @param {number} index */
function finding(it, index) {
  const remarks = it.remarks.map((remark) => make("p", { class: "muted" }, ...prose(remark)));
  return make("article", { id: `finding-${index}` }, tag(it), ...prose(it.message), make("pre", {}, it.source), ...remarks);
}

document.title = byId("name").textContent = `Resilience review of ${data.name}`;
byId("counts").textContent = `Services: ${data.services.length} · Calls: ${data.calls.length} · Findings: ${data.findings.length}`;
byId("first").append(...data.first.map(firstItem));
if (!data.findings.length) byId("first").replaceWith(make("p", { class: "muted" }, "Nothing was found in what could be read."));
if (data.simulation) section("Simulation", storm(data.simulation));
section("Timeout budgets", folded(data.budgets.map(budget), UNFOLDED.budgets));
for (const { title, rows } of data.tables) section(title, table(rows));
section("Findings", folded(data.findings.map(finding), UNFOLDED.findings));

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
