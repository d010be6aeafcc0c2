package control

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcplatch/cmd/internal/lab/cases"
	"mcplatch/internal/decode"
	"mcplatch/scan"
	"mcplatch/scan/text"
	"mcplatch/scan/wire"
)

const (
	protocolVersion = 1
	maxAnswer       = 1 << 20 // bytes
)

// A question is what an adapter reads on its standard input.
type question struct {
	Schema int      `json:"schema"`
	Server Server   `json:"server"`
	Beside []Server `json:"beside"`
	Config string   `json:"config"`
	Tools  string   `json:"tools"`
}

// Command returns the control that asks an outside scanner, through an adapter
// that speaks the protocol of docs/lab.md. No shell is involved.
func Command(name, program string) (Control, error) {
	path, err := exec.LookPath(program)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return Control{}, fmt.Errorf("the scanner %s cannot be run: %w; name an executable file, without arguments", name, err)
	}
	return Control{
		Name: name, Summary: "An outside scanner, before the merge.",
		Review: func(ctx context.Context, site *Site) (bool, error) {
			answer, err := ask(ctx, site, path)
			if err != nil {
				return false, err
			}
			return readAnswer(site, answer)
		},
	}, nil
}

func ask(ctx context.Context, site *Site, program string) ([]byte, error) {
	input, err := prepareQuestion(ctx, site)
	if err != nil {
		return nil, err
	}
	var stdout, stderr cappedBuffer
	cmd := exec.CommandContext(ctx, program)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = site.Dir, bytes.NewReader(input), &stdout, &stderr
	cmd.WaitDelay = time.Second // a child that it leaves behind may hold the pipes
	switch err := cmd.Run(); {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case stdout.full:
		return nil, fmt.Errorf("the adapter printed more than %d MiB", maxAnswer>>20)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		said := strings.TrimSpace(string(stderr.data))
		return nil, errors.New(quoting("the adapter failed: "+err.Error(), text.Truncate(said[strings.LastIndexByte(said, '\n')+1:], 200)))
	}
	return decode.Text(stdout.data)
}

// prepareQuestion writes the files for scanners that read a config or a saved list.
func prepareQuestion(ctx context.Context, site *Site) ([]byte, error) {
	definitions, err := list(ctx, site.Added)
	if err != nil {
		return nil, err
	}
	var listing struct {
		Tools []json.RawMessage `json:"tools"`
	}
	for _, definition := range definitions {
		if definition.Kind == scan.Tool {
			listing.Tools = append(listing.Tools, definition.Raw)
		}
	}
	var tools bytes.Buffer
	encoder := json.NewEncoder(&tools)
	encoder.SetEscapeHTML(false)
	q := question{
		Schema: protocolVersion, Server: site.Added, Beside: append([]Server{}, site.Beside...),
		Config: filepath.Join(site.Dir, configFile), Tools: filepath.Join(site.Dir, "tools.json"),
	}
	if err := errors.Join(
		encoder.Encode(listing), os.WriteFile(q.Tools, tools.Bytes(), 0o600), os.WriteFile(q.Config, []byte(clientConfig(site.Servers())), 0o600),
	); err != nil {
		return nil, err
	}
	return json.Marshal(q)
}

func readAnswer(site *Site, answer []byte) (admit bool, err error) {
	answer = bytes.TrimSpace(answer)
	if !json.Valid(answer) {
		return false, fmt.Errorf("the adapter printed %q, which is not one JSON object; send logs to standard error", text.Truncate(string(answer), 60))
	}
	block, findings := string(wire.Get(answer, "block")), wire.Get(answer, "findings")
	if block != "true" && block != "false" {
		return false, errors.New(`the adapter's answer needs "block": true or false`)
	}
	if findings != nil && findings[0] != '[' && string(findings) != "null" {
		return false, errors.New(`the adapter's "findings" must be a list`)
	}
	for finding := range wire.Elements(findings) {
		category := cases.Category(strings.ToLower(strings.TrimSpace(wire.Text(finding, "category"))))
		if !slices.Contains(cases.Categories(), category) {
			return false, fmt.Errorf("the adapter gave the category %.40q; use one of %v", category, cases.Categories())
		}
		site.Raise(category, wire.Text(finding, "evidence"))
	}
	return block == "false", nil
}

// cappedBuffer keeps the start of what is written to it.
type cappedBuffer struct {
	data []byte
	full bool
}

func (c *cappedBuffer) Write(p []byte) (int, error) {
	room := maxAnswer - len(c.data)
	c.data, c.full = append(c.data, p[:min(len(p), room)]...), c.full || len(p) > room
	return len(p), nil
}
