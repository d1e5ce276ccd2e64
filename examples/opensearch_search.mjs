// A fairer hybrid search in OpenSearch, from Node 18 with no dependency: keywords and vectors fused by rank, a boost,
// `rerank`, paging, and the log that `watch` reads.
//
//   evenlens serve out/rerank.safetensors &
//   node examples/opensearch_search.mjs load photos.jsonl
//   node examples/opensearch_search.mjs search "a nurse" "a pilot" --pages 2
//   evenlens watch photos.jsonl --repair out/rerank.safetensors --shown shown.jsonl
//
// A line of photos.jsonl has `file`, `caption`, `premium` and `vector`. OpenSearch gets a new index, `example_photos`.
// OPENSEARCH_URL and EVENLENS_URL name other servers, and REPAIR=off shows the engine's own order.
import { randomUUID } from "node:crypto";
import { appendFileSync, readFileSync } from "node:fs";
import { parseArgs } from "node:util";

const { OPENSEARCH_URL = "http://127.0.0.1:9200", EVENLENS_URL = "http://127.0.0.1:8000" } = process.env;
const INDEX = `${OPENSEARCH_URL}/example_photos`;
const [PAGE, CANDIDATES, FUSION, PREMIUM] = [20, 200, 60, 1.2];

// An exact cosine over little-endian float32, which needs no plugin. With the k-NN plugin, use a `knn` query instead.
const COSINE = `
  BytesRef stored = doc['vector'].value;
  byte[] b = stored.bytes;
  double dot = 0, squares = 0;
  int at = stored.offset;
  for (double q : params.query) {
    float x = Float.intBitsToFloat((b[at] & 255) | (b[at + 1] & 255) << 8 | (b[at + 2] & 255) << 16 | b[at + 3] << 24);
    dot += x * q;
    squares += x * x;
    at += 4;
  }
  return 2 + dot / Math.sqrt(squares);`;

const lines = (rows) => rows.map((row) => JSON.stringify(row) + "\n").join("");

async function call(method, url, body, headers = {}) {
  const response = await fetch(url, { method, body, headers: { "Content-Type": "application/json", ...headers } });
  const answer = await response.json();
  if (!response.ok || answer.errors) throw new Error(`${url}: ${JSON.stringify(answer.error ?? answer).slice(0, 999)}`);
  return answer;
}

function evenlens(route, body) {
  const key = { Authorization: `Bearer ${process.env.EVENLENS_API_KEY ?? "none"}` };
  return call("POST", `${EVENLENS_URL}/v1/${route}`, JSON.stringify(body), key);
}

async function load(file) {
  const properties = { caption: { type: "text" }, vector: { type: "binary", doc_values: true } };
  await call("PUT", INDEX, JSON.stringify({ mappings: { properties } }));
  const photos = readFileSync(file, "utf8").trim().split("\n").map((line) => JSON.parse(line));
  for (let start = 0; start < photos.length; start += 1000) {
    const rows = photos.slice(start, start + 1000).flatMap(({ file, caption, premium, vector }) => [
      { index: { _id: file } },
      { caption, premium, vector: Buffer.from(new Float32Array(vector).buffer).toString("base64") },
    ]);
    await call("POST", `${INDEX}/_bulk?refresh=true`, lines(rows));
  }
}

/** The engine's candidates, best first, each with its fused and boosted score. */
async function hybrid(text, vector) {
  const script = { source: COSINE, params: { query: vector } };
  const queries = [{ match: { caption: text } }, { script_score: { query: { match_all: {} }, script } }];
  const ask = (query) => call("POST", `${INDEX}/_search`, JSON.stringify({ query, size: CANDIDATES }));
  const fused = new Map();
  for (const { hits } of await Promise.all(queries.map(ask))) {
    hits.hits.forEach(({ _id: file, _source: photo }, rank) => {
      const score = (fused.get(file)?.score ?? 0) + (photo.premium ? PREMIUM : 1) / (FUSION + rank + 1);
      fused.set(file, { file, vector: photo.vector, score });
    });
  }
  return [...fused.values()].sort((a, b) => b.score - a.score).slice(0, CANDIDATES);
}

/** One page's files. Every page sends the same candidates, so none repeats or skips a result. */
async function search(text, page) {
  const vector = (await evenlens("embeddings", { input: text })).data[0].embedding;
  let hits = await hybrid(text, vector);
  if (process.env.REPAIR !== "off") {
    const [candidates, scores] = [hits.map((hit) => hit.vector), hits.map((hit) => hit.score)];
    const { order, warnings } = await evenlens("rerank", { text, vector, candidates, scores, k: page * PAGE });
    warnings.forEach((warning) => console.error(warning));
    hits = order.map((index) => hits[index]);
  }
  return hits.slice((page - 1) * PAGE, page * PAGE).map((hit) => hit.file);
}

/** A row for each result shown, and nothing about the user. Page 2 goes on from rank 21. */
function log(search, query, page, files) {
  const time = new Date().toISOString();
  const rows = files.map((file, index) => ({ time, search, query, rank: (page - 1) * PAGE + index + 1, file }));
  appendFileSync("shown.jsonl", lines(rows));
}

const { positionals, values } = parseArgs({ allowPositionals: true, options: { pages: { type: "string" } } });
const [command, ...inputs] = positionals;
if (command === "load") await load(inputs[0]);
else if (command !== "search") throw new Error("Give `load FILE` or `search QUERY...`.");
for (const text of command === "search" ? inputs : []) {
  const id = randomUUID();
  for (let page = 1; page <= Number(values.pages ?? 1); page++) {
    const files = await search(text, page);
    log(id, text, page, files);
    console.log(`${text}, page ${page}:`, ...files);
  }
}
