// Drives a groundwell stdio server with the official TypeScript SDK, and prints what it saw as JSON.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [question, command, ...args] = process.argv.slice(2);
const client = new Client({ name: "test", version: "1" });
const errors = [];
client.onerror = (error) => errors.push(String(error));
await client.connect(new StdioClientTransport({ command, args, env: process.env }));

// After listTools, the SDK checks every result against its tool's output schema.
const { tools } = await client.listTools();
const progress = [];
const onprogress = (report) => progress.push(report.message);
const call = async (name, given) => (await client.callTool({ name, arguments: given }, undefined, { onprogress })).structuredContent;
const answer = await call("ask", { question });
const found = await call("search", { query: question });
const fetched = await call("fetch", { id: found.results[0].id });
const tables = await call("tables", {});
const rows = await call("sql", { query: `SELECT count(*) FROM ${tables.tables[0].name}` });
const status = await call("status", {});
const { resources } = await client.listResources();
const { contents } = await client.readResource({ uri: resources[0].uri });
await client.close();
console.log(JSON.stringify({ tools: tools.map((tool) => tool.name), answer, fetched, rows, status, contents, progress, errors }));
