// Connects to a URL as the TypeScript SDK does by default, and lists its tools.
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StreamableHTTPClientTransport } = require("@modelcontextprotocol/sdk/client/streamableHttp.js");

async function main(url, name, version) {
  const capabilities = { sampling: {}, elicitation: { form: {}, url: {} }, roots: { listChanged: true } };
  const client = new Client({ name, version }, { capabilities });
  await client.connect(new StreamableHTTPClientTransport(new URL(url)));
  await client.listTools();
}

main(...process.argv.slice(2));
