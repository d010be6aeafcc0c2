#!/usr/bin/env node
// Starts the binary from the package for this system.
"use strict";
const { spawn } = require("node:child_process");
const { name } = require("./package.json");

const system = `${name}-${process.platform}-${process.arch}`;
let binary;
try {
  binary = require.resolve(`${system}/mcplatch${process.platform === "win32" ? ".exe" : ""}`);
} catch {
  // npm skips an optional package in silence, so this is the first that the user hears of it.
  console.error(`mcplatch: the package ${system}, which holds the binary for this system, is not installed.`);
  console.error("Install it from where you got this package, and without --omit=optional.");
  process.exit(3);
}

const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
// A client stops the proxy with a signal, which must reach it and its server.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, () => child.kill(signal));
}
child.on("error", (error) => {
  console.error(`mcplatch: ${error.message}`);
  process.exit(3);
});
child.on("exit", (status) => process.exit(status ?? 3));
