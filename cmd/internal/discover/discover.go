// Package discover finds the MCP servers, hooks and instructions in the user's own client configs.
package discover

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"mcplatch/internal/decode"
	"mcplatch/internal/jsontree"
	"mcplatch/internal/memtree"
	"mcplatch/internal/safefile"
	"mcplatch/scan"
	"mcplatch/scan/extract"
)

// maxSize leaves room for the history that Claude Code keeps in its file.
const maxSize = 64 << 20

// A place is where a client keeps servers. A * in path matches a directory.
type place struct {
	client string
	path   string
	keys   []string // lead to the servers
}

// Servers reads the configs of Claude Desktop, Claude Code, Cursor, VS Code and
// Windsurf. Locations are absolute paths. A server that belongs to one project
// has that project as its working directory.
func Servers(ctx context.Context) (scan.Inventory, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return scan.Inventory{}, err
	}
	return read(ctx, places(runtime.GOOS, home, os.Getenv))
}

// settingsDir returns the directory in which a system's applications keep their settings.
func settingsDir(system, home string, getenv func(string) string) string {
	switch system {
	case "darwin":
		return filepath.Join(home, "Library", "Application Support")
	case "windows":
		return cmp.Or(getenv("APPDATA"), filepath.Join(home, "AppData", "Roaming"))
	}
	return cmp.Or(getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
}

func places(system, home string, getenv func(string) string) []place {
	settings := settingsDir(system, home, getenv)
	usual := []string{"mcpServers"}
	all := []place{
		{"Claude Desktop", filepath.Join(settings, "Claude", "claude_desktop_config.json"), usual},
		{"Claude Code", filepath.Join(cmp.Or(getenv("CLAUDE_CONFIG_DIR"), home), ".claude.json"), usual},
		{"Cursor", filepath.Join(home, ".cursor", "mcp.json"), usual},
		{"Windsurf", filepath.Join(home, ".codeium", "windsurf", "mcp_config.json"), usual},
	}
	if system == "windows" { // the packaged app has a Roaming directory of its own
		local := cmp.Or(getenv("LOCALAPPDATA"), filepath.Join(home, "AppData", "Local"))
		all = append(all, place{"Claude Desktop", filepath.Join(local, "Packages", "*", "LocalCache", "Roaming", "Claude", "claude_desktop_config.json"), usual})
	}
	for _, edition := range []string{"Code", "Code - Insiders"} {
		for _, profile := range []string{"", "profiles/*"} {
			dir := filepath.Join(settings, edition, "User", profile)
			all = append(all,
				place{"VS Code", filepath.Join(dir, "mcp.json"), []string{"servers"}},
				place{"VS Code", filepath.Join(dir, "settings.json"), []string{"mcp", "servers"}})
		}
	}
	return all
}

// files expands the *. A glob would trip over brackets in the home directory's name.
func (p place) files() []string {
	parent, rest, many := strings.Cut(p.path, string(filepath.Separator)+"*"+string(filepath.Separator))
	if !many {
		return []string{p.path}
	}
	var files []string
	entries, _ := os.ReadDir(parent) // most clients are not installed
	for _, entry := range entries {
		if entry.IsDir() {
			files = append(files, filepath.Join(parent, entry.Name(), rest))
		}
	}
	return files
}

func read(ctx context.Context, all []place) (scan.Inventory, error) {
	var found scan.Inventory
	for _, p := range all {
		for _, file := range p.files() {
			refs, err := p.read(ctx, file)
			found.Refs = append(found.Refs, refs...)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				found.Gaps = append(found.Gaps, scan.Gap{What: p.client + "'s config", Why: err.Error(), At: scan.Location{File: file}})
			}
		}
	}
	return found, ctx.Err()
}

// read returns what it could recover along with any error.
func (p place) read(ctx context.Context, file string) ([]scan.Ref, error) {
	data, err := readText(file)
	if err != nil {
		return nil, err
	}
	root, broken := jsontree.Parse(data)
	refs, err := readServers(ctx, data, root.Get(p.keys...))
	for _, project := range root.Get("projects").Pairs() {
		own, ownErr := readServers(ctx, data, project.Value.Get(p.keys...))
		off := project.Value.Get("disabledMcpServers").List()
		for _, ref := range own {
			ref.Fields = slices.Insert(ref.Fields, 0, scan.Field{Role: scan.RoleDir, Name: "project", Value: project.Key})
			ref.Disabled = ref.Disabled || slices.ContainsFunc(off, func(name *jsontree.Node) bool { return name.Str() == ref.Name })
			refs = append(refs, ref)
		}
		err = cmp.Or(err, ownErr)
	}
	for i := range refs {
		ref := &refs[i]
		ref.Client, ref.At.File = p.client, file
		// Each file was read as Claude Code's, which ignores an entry's own switch.
		ref.Disabled = ref.Disabled || ref.SwitchIgnored && p.client != "Claude Code"
		for j := range ref.Fields {
			ref.Fields[j].At.File = file
		}
	}
	return refs, cmp.Or(broken, err)
}

func readText(name string) ([]byte, error) {
	data, err := safefile.Read(name, maxSize)
	if err != nil {
		return nil, err
	}
	if len(data) > maxSize {
		return nil, fmt.Errorf("it is larger than %d MiB", maxSize>>20)
	}
	return decode.Text(data)
}

// readServers extracts one map of servers as if it were a whole config, keeping
// its line numbers. The rest of the file holds history and sign-ins, which must
// stay out of reports.
func readServers(ctx context.Context, data []byte, servers *jsontree.Node) ([]scan.Ref, error) {
	if len(servers.Pairs()) == 0 {
		return nil, nil
	}
	lines := strings.Repeat("\n", bytes.Count(data[:servers.Start], []byte("\n")))
	tree := memtree.Of(map[string]string{".mcp.json": lines + `{"mcpServers": ` + string(data[servers.Start:servers.End]) + "}"})
	files, err := tree.Files(ctx)
	if err != nil {
		return nil, err
	}
	found, err := extract.Read(ctx, tree, files)
	for _, gap := range found.Gaps {
		if err == nil && !gap.Expected {
			err = errors.New(gap.Why)
		}
	}
	return found.Refs, err
}
