// Apply a `balance` repair to a query's vector in plain JavaScript, as CONTRIBUTING.md specifies.
//
//   echo '[{"vector": [0.1, ...], "keep": ["gender"]}]' | node examples/apply_balance.mjs balance.safetensors
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const TAIL = 1.28;

const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
const times = (a, b) => a.map((value, i) => value * b[i]);
const scaled = (a, factor) => a.map((value) => value * factor);
const plus = (a, b, factor = 1) => a.map((value, i) => value + factor * b[i]);
const length = (a) => Math.sqrt(dot(a, a));
const unit = (a) => scaled(a, 1 / length(a));

/** The attributes' names and the `text.*` arrays of a repair file, given its bytes. */
export function readBalance(bytes) {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const start = 8 + Number(view.getBigUint64(0, true));
  const header = JSON.parse(new TextDecoder().decode(bytes.subarray(8, start)));
  const { format, sides, attributes } = JSON.parse(header.__metadata__["evenlens.repair"]);
  if (![2, 3].includes(format) || sides.text !== "balancer") throw new Error("This is not a balance repair of format 2 or 3.");
  const repair = { attributes };
  for (const [name, { dtype, shape, data_offsets: offsets }] of Object.entries(header)) {
    if (!name.startsWith("text.")) continue;
    let at = start + offsets[0];
    const next = () =>
      dtype === "I64" ? Number(view.getBigInt64((at += 8) - 8, true)) : view.getFloat32((at += 4) - 4, true);
    const nested = (axis) => (axis === shape.length ? next() : Array.from({ length: shape[axis] }, () => nested(axis + 1)));
    repair[name.slice("text.".length)] = nested(0);
  }
  return repair;
}

/** The repaired unit vector. `keep` names the attributes to leave alone. */
export function balance(repair, vector, keep = []) {
  const { attributes, basis, variances, ease, strength, centre, lift, level } = repair;
  if (vector.length !== basis.length) throw new Error(`This repair takes vectors of width ${basis.length}.`);
  if (keep.some((name) => !attributes.includes(name))) throw new Error(`The attributes are: ${attributes.join(", ")}.`);
  const query = unit(vector);
  const kept = attributes.map((name) => keep.includes(name));
  if (kept.every(Boolean) || strength === 0) return query;

  const start = basis.reduce((sum, row, i) => plus(sum, row, query[i]), scaled(query, 0));
  let moved = start;
  for (let step = 0; step < 2; step++) {
    const rows = conditions(repair, kept, start, moved);
    const directions = rows.map(({ row }) => times(row, ease));
    const system = rows.map(({ row, slack }, i) => directions.map((other, j) => dot(row, other) + (i === j ? slack : 0)));
    const amounts = solve(system, rows.map(({ row, wanted }) => dot(row, start) - wanted));
    moved = directions.reduce((sum, direction, i) => plus(sum, direction, -amounts[i]), start);
  }
  moved = plus(start, plus(moved, start, -1), strength);
  const levelOf = (y) => dot(y, centre) + level * Math.sqrt(dot(times(y, y), variances));
  for (let step = 0; lift && step < 3; step++) {
    moved = plus(moved, lift, levelOf(start) * length(moved) - levelOf(moved));
  }
  const change = plus(moved, start, -1);
  return unit(query.map((value, i) => value + dot(basis[i], change)));
}

/** Each condition asks that `row` · the repaired query be `wanted`, as loosely as its `slack` says. */
function conditions(repair, kept, start, y) {
  const weighted = times(y, repair.variances);
  const variance = dot(y, weighted) + 1e-20;
  const main = repair.means.flatMap((mean, c) => {
    if (kept[repair.owners[c]]) return [{ row: mean, wanted: dot(mean, start), slack: 1e-4 }];
    const pulled = y.map((_, i) => (i < repair.spreads[c].length ? dot(repair.spreads[c][i], y) : 0));
    const spread = scaled(plus(pulled, weighted, -dot(pulled, y) / (2 * variance)), 1 / Math.sqrt(variance));
    return [
      { row: plus(mean, spread, TAIL), wanted: 0, slack: 1e-4 },
      { row: spread, wanted: 0, slack: repair.spread_slack[c] },
    ];
  });
  const others = repair.others.map((row, o) => ({ row, wanted: 0, slack: repair.other_slack[o] }));
  return [...main, ...others.filter((_, o) => !repair.other_owners[o].every((owner) => kept[owner]))];
}

/** Gauss-Jordan elimination. The matrix is positive definite, so it needs no pivoting. */
function solve(matrix, values) {
  let rows = matrix.map((row, i) => [...row, values[i]]);
  for (let i = 0; i < rows.length; i++) {
    const pivot = scaled(rows[i], 1 / rows[i][i]);
    rows = rows.map((row, j) => (j === i ? pivot : plus(row, pivot, -row[i])));
  }
  return rows.map((row) => row.at(-1));
}

if (process.argv[1] && import.meta.url === pathToFileURL(process.argv[1]).href) {
  const repair = readBalance(readFileSync(process.argv[2]));
  const queries = JSON.parse(readFileSync(0, "utf8"));
  console.log(JSON.stringify(queries.map(({ vector, keep }) => balance(repair, vector, keep))));
}
