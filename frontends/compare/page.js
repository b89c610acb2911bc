"use strict";

const { llvm, loops } = JSON.parse(document.getElementById("data").textContent);
const STANDINGS = ["better", "equal", "worse", "conflict", "unanswered"].filter(
  name => name !== "unanswered" || loops.some(row => row.standing === name));
const GRADES = ["exact", "bounded", "open"];
const PAGE = 200;
const byId = id => document.getElementById(id);

// Strings among the children become text nodes, so nothing from the IR is ever parsed as markup.
function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

const tag = name => element("span", { className: `tag ${name}` }, name);
const count = (rows, pick, name) => rows.filter(row => pick(row) === name).length;

function bar(rows, names, pick) {
  const parts = names.map(name => [name, count(rows, pick, name)]).filter(([, size]) => size > 0);
  const segments = parts.map(([name, size]) => {
    const label = size > rows.length / 14 ? String(size) : "";
    const segment = element("div", { className: name, title: `${size} ${name}` }, label);
    segment.style.flexGrow = size;
    return segment;
  });
  const ariaLabel = segments.map(segment => segment.title).join(", ");
  return element("div", { className: "bar", role: "img", ariaLabel }, ...segments);
}

function drawCharts(projects) {
  byId("standing-key").append(...STANDINGS.map(tag));
  byId("grade-key").append(...GRADES.map(tag));
  for (const [name, rows] of projects) {
    byId("standings").append(element("span", {}, name), bar(rows, STANDINGS, row => row.standing));
    const sides = [["backedge", row => row.ours.grade], ["LLVM", row => row.llvm.grade]];
    const bars = sides.flatMap(([side, pick]) => [element("span", {}, side), bar(rows, GRADES, pick)]);
    byId("grades").append(element("span", {}, name), element("div", { className: "pair" }, ...bars));
  }
}

const COLUMNS = [
  { title: "Standing", width: "7rem", key: row => -STANDINGS.indexOf(row.standing), cell: row => tag(row.standing) },
  { title: "Project", width: "8rem", key: row => row.project },
  { title: "Function", key: row => row.function },
  { title: "Header", width: "8rem", key: row => row.header },
  { title: "backedge", width: "7rem", key: row => GRADES.indexOf(row.ours.grade), cell: row => tag(row.ours.grade) },
  { title: "LLVM", width: "6rem", key: row => GRADES.indexOf(row.llvm.grade), cell: row => tag(row.llvm.grade) },
  { title: "Difference", key: row => row.difference },
];
const FIELDS = [
  ["Exact", "exact"],
  ["Constant max", "constant_max"],
  ["Symbolic max", "symbolic_max"],
  ["Predicated", "predicated"],
  ["Trip multiple", "trip_multiple"],
  ["Reason", "reason"],
];

function detail(row) {
  const line = (title, cell, pick) =>
    element("tr", {}, element("th", {}, title), ...[row.ours, row.llvm].map((side, at) => element(cell, {}, pick(side, at))));
  const shared = side => (side.shared ?? []).map((formula, at) => `$${at + 1} = ${formula}`).join("; ");
  const answers = element("table", { className: "answers" },
    line("Backedges", "th", (_, at) => ["backedge", "LLVM"][at]),
    ...FIELDS.map(([title, field]) => line(title, "td", side => side[field] ?? "–")),
    ...(row.ours.shared || row.llvm.shared ? [line("Where", "td", shared)] : []));
  const conflict = row.conflict && [`${row.difference}. ${row.conflict.evidence}`, ...row.conflict.input].join("\n");
  const blocks = [["Conflict", conflict], ["Code", row.code], ["Our proof", row.proof]].filter(([, text]) => text);
  return element("tr", { className: "detail" }, element("td", { colSpan: COLUMNS.length },
    element("p", {}, `${row.function} at ${row.location}`), answers,
    ...blocks.flatMap(([title, text]) => [element("h3", {}, title), element("pre", {}, text)])));
}

function tableRow(row) {
  const cells = COLUMNS.map(({ key, cell }) => cell ? element("td", {}, cell(row)) : element("td", { title: key(row) }, key(row)));
  const line = element("tr", { className: "loop", tabIndex: 0, ariaExpanded: "false" }, ...cells);
  line.onclick = () => {
    const wasOpen = line.ariaExpanded === "true";
    if (wasOpen) line.nextSibling.remove();
    else line.after(detail(row));
    line.ariaExpanded = String(!wasOpen);
  };
  line.onkeydown = event => {
    if (event.key === "Enter") line.click();
  };
  return line;
}

const body = byId("loops").tBodies[0];
const headings = byId("loops").tHead.rows[0];
const collator = new Intl.Collator(undefined, { numeric: true });
let order = { column: 0, direction: 1 };
let chosen = [];
let shown = 0;

function showMore() {
  body.append(...chosen.slice(shown, shown + PAGE).map(tableRow));
  shown = Math.min(shown + PAGE, chosen.length);
  byId("more").hidden = shown === chosen.length;
  byId("count").textContent = `${shown} of ${chosen.length} shown`;
}

function refresh() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const allows = (id, value) => byId(id).selectedIndex === 0 || byId(id).value === value;
  const text = row => [row.function, row.header, row.file, row.location, row.difference, row.ours.reason].join(" ").toLowerCase();
  const { key } = COLUMNS[order.column];
  const compare = (a, b) => typeof a === "number" ? a - b : collator.compare(a, b);
  chosen = loops
    .filter(row => allows("project", row.project) && allows("standing", row.standing) && allows("grade", row.ours.grade))
    .filter(row => words.every(word => text(row).includes(word)))
    .sort((a, b) => order.direction * compare(key(a), key(b)));
  [...headings.cells].forEach((heading, column) => {
    heading.ariaSort = column !== order.column ? null : order.direction > 0 ? "ascending" : "descending";
  });
  body.replaceChildren();
  shown = 0;
  showMore();
}

const projects = Map.groupBy(loops, row => row.project);
const totals = STANDINGS.map(name => `${count(loops, row => row.standing, name)} ${name}`);
byId("version").textContent = llvm;
byId("summary").textContent = `${loops.length} ${loops.length === 1 ? "loop" : "loops"}: ${totals.join(", ")}.`;
drawCharts(projects);
for (const [id, names] of [["project", [...projects.keys()]], ["standing", STANDINGS], ["grade", GRADES]]) {
  byId(id).append(new Option("all"), ...names.map(name => new Option(name, name)));
}
COLUMNS.forEach(({ title, width }, column) => {
  const onclick = () => {
    order = { column, direction: order.column === column ? -order.direction : 1 };
    refresh();
  };
  const heading = element("th", { scope: "col" }, element("button", { type: "button", onclick }, title));
  heading.style.width = width ?? "auto";
  headings.append(heading);
});
byId("filters").oninput = refresh;
byId("filters").onsubmit = event => event.preventDefault();
byId("more").onclick = showMore;
refresh();
