// Uses server-everything as a capable client would, and prints what it saw.
// Arguments: an http URL, or a command.
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const { StreamableHTTPClientTransport } = require("@modelcontextprotocol/sdk/client/streamableHttp.js");
const types = require("@modelcontextprotocol/sdk/types.js");

async function main([target, ...args]) {
  const client = new Client({ name: "typescript", version: "1" }, { capabilities: { roots: {}, sampling: {}, elicitation: {} } });
  client.setRequestHandler(types.ListRootsRequestSchema, () => ({ roots: [{ uri: "file:///project" }] }));
  client.setRequestHandler(types.ElicitRequestSchema, () => ({ action: "decline" }));
  client.setRequestHandler(types.CreateMessageRequestSchema, () => ({ role: "assistant", model: "none", content: { type: "text", text: "sampled" } }));
  await client.connect(target.startsWith("http:")
    ? new StreamableHTTPClientTransport(new URL(target))
    : new StdioClientTransport({ command: target, args, env: process.env, stderr: "ignore" }));

  const call = (name, input, options) => client.callTool({ name, arguments: input }, undefined, options);
  let progressed = false;
  const seen = {
    instructions: client.getInstructions(),
    tools: await client.listTools(),
    prompts: await client.listPrompts(),
    templates: await client.listResourceTemplates(),
    resources: await client.listResources(),
    prompt: await client.getPrompt({ name: "args-prompt", arguments: { city: "Oslo", state: "Viken" } }),
    sum: await call("get-sum", { a: 1, b: 2 }),
    image: await call("get-tiny-image", {}),
    roots: await call("get-roots-list", {}),
    sampling: await call("trigger-sampling-request", { prompt: "Say hello." }),
    elicitation: await call("trigger-elicitation-request", {}),
    long: await call("trigger-long-running-operation", { duration: 0.3, steps: 3 }, { onprogress: () => { progressed = true; } }),
    progressed,
  };
  console.log(JSON.stringify(seen, null, 1));
  await client.close();
}

main(process.argv.slice(2)).catch((error) => {
  console.error(error);
  process.exit(1);
});
