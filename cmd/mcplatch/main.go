// Command mcplatch checks the MCP servers that a repository wires in.
package main

import (
	"os"

	"mcplatch/cmd/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
