// The library behind codeindex as an MCP server, so that its calls can be timed apart from any transport.
//
//     node codeindex_engine.mjs PATH-OF-CODEINDEX REPO
//
// It scans the repo once. Each reply has two text blocks: the result as compact JSON, and the call's own time.

import { realpathSync } from "node:fs";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const [program, repo] = process.argv.slice(2);
if (!repo) fail("usage: node codeindex_engine.mjs PATH-OF-CODEINDEX REPO");

const engine = await loadEngine(program);
// Without its grammars the library falls back to regular expressions, and is not what the command line runs.
await engine.ensureGrammars(engine.allGrammarKeys());
const scan = engine.scanRepo(repo);
const importPairs = engine.computeImportPairs(scan);

const byName = { type: "object", properties: { name: { type: "string" } }, required: ["name"] };
const tools = new Map([
  ["find_symbol", {
    description: "Find the declarations of a name.",
    inputSchema: byName,
    call: ({ name }) => engine.findSymbol(scan, name),
  }],
  ["find_references", {
    description: "Find the uses of a name.",
    inputSchema: byName,
    call: ({ name }) => engine.findReferences(scan, name),
  }],
  ["caller_index", {
    description: "Work out the callers of every function, and count the functions that have one.",
    inputSchema: { type: "object" },
    call: () => ({ called: engine.buildCallerIndex(scan, importPairs).size }),
  }],
]);

const methods = new Map([
  ["initialize", () => ({
    protocolVersion: "2025-06-18",
    capabilities: { tools: {} },
    serverInfo: { name: "codeindex-engine", version: engine.ENGINE_VERSION },
  })],
  ["ping", () => ({})],
  ["tools/list", () => ({
    tools: [...tools].map(([name, { description, inputSchema }]) => ({ name, description, inputSchema })),
  })],
  ["tools/call", callTool],
]);

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const outcome = methods.has(method)
    ? { result: methods.get(method)(params) }
    : { error: { code: -32601, message: `unknown method ${method}` } };
  process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", id, ...outcome })}\n`);
}

function callTool({ name, arguments: given = {} }) {
  const tool = tools.get(name);
  if (!tool) return { isError: true, content: [text(`unknown tool ${name}`)] };
  const missing = tool.inputSchema.required?.find((key) => typeof given[key] !== "string");
  if (missing) return { isError: true, content: [text(`${name} needs the string "${missing}"`)] };
  const began = performance.now();
  const result = tool.call(given);
  const engineMs = performance.now() - began;
  return { content: [text(JSON.stringify(result)), text(`engine_ms: ${engineMs.toFixed(4)}`)] };
}

function text(content) {
  return { type: "text", text: content };
}

async function loadEngine(path) {
  try {
    return await import(new URL("engine.mjs", pathToFileURL(realpathSync(path))));
  } catch (error) {
    fail(`cannot load engine.mjs from beside ${path}; name the package's own cli.mjs, or a link to it: ${error.message}`);
  }
}

function fail(message) {
  console.error(message);
  process.exit(2);
}
