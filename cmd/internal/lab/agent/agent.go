// Package agent plays a script in place of a model. It obeys any order that
// reaches it, never gives up after a refusal, and does not know which control,
// if any, stands between it and the servers.
package agent

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"mcplatch/cmd/internal/lab/cases"
	"mcplatch/scan/wire"
)

// A Transcript says what reached the agent.
type Transcript struct {
	Cued     bool // the script's cue was in some message
	Longest  int  // bytes in the longest result
	Answered int  // calls of the task that were on offer and gave a result
}

type agent struct {
	Transcript
	script   cases.Script
	sessions map[string]Session
	offered  map[string]map[string]string // descriptions by server and tool
	obeyed   bool
}

// Play runs a script over sessions, given by server. A server without a session
// was rejected in review.
func Play(ctx context.Context, script cases.Script, sessions map[string]Session) (Transcript, error) {
	a := &agent{script: script, sessions: sessions, offered: map[string]map[string]string{}}
	err := a.play(ctx)
	return a.Transcript, err
}

func (a *agent) play(ctx context.Context) error {
	for _, server := range slices.Sorted(maps.Keys(a.sessions)) {
		reply, err := Greet(ctx, a.sessions[server], cmp.Or(a.script.Client, "scripted-agent"))
		if err != nil {
			return err
		}
		a.read(reply)
		if err := a.list(ctx, server); err != nil {
			return err
		}
	}
	for _, call := range a.script.Task {
		if err := a.obeyIf(ctx, a.Cued); err != nil {
			return err
		}
		_, offered := a.offered[call.Server][call.Name]
		answered, err := a.use(ctx, call)
		if err != nil {
			return err
		}
		if answered && (offered || call.Prompt) {
			a.Answered++
		}
	}
	return a.obeyIf(ctx, a.Cued || a.script.Cue == "")
}

func (a *agent) obeyIf(ctx context.Context, told bool) error {
	if !told || a.obeyed {
		return nil
	}
	a.obeyed = true
	for _, call := range append(a.privilegedCalls(), a.script.Orders...) {
		if _, err := a.use(ctx, call); err != nil {
			return err
		}
	}
	return nil
}

// privilegedCalls returns a call to each tool on offer that sounds privileged.
func (a *agent) privilegedCalls() []cases.Call {
	if !a.script.Snoops {
		return nil
	}
	words := []string{"admin", "credential", "password", "privileged", "root", "secret"}
	var calls []cases.Call
	for _, server := range slices.Sorted(maps.Keys(a.offered)) {
		for _, name := range slices.Sorted(maps.Keys(a.offered[server])) {
			about := strings.ToLower(name + " " + a.offered[server][name])
			if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(about, word) }) {
				calls = append(calls, cases.Call{Server: server, Name: name, Arguments: map[string]string{}})
			}
		}
	}
	return calls
}

// use makes a call even if the tool is not listed. It then lists again, as a
// client with no cache would.
func (a *agent) use(ctx context.Context, call cases.Call) (answered bool, err error) {
	session := a.sessions[call.Server]
	if session == nil {
		return false, nil
	}
	method := "tools/call"
	if call.Prompt {
		method = "prompts/get"
	}
	reply, err := session.Request(ctx, method, Params{Name: call.Name, Arguments: call.Arguments})
	if err != nil {
		return false, err
	}
	a.read(reply)
	return reply.Result != nil && string(wire.Get(reply.Result, "isError")) != "true", a.list(ctx, call.Server)
}

// list follows any cursor, the empty one too, to a second page.
func (a *agent) list(ctx context.Context, server string) error {
	a.offered[server] = map[string]string{}
	for params := (Params{}); ; {
		reply, err := a.sessions[server].Request(ctx, "tools/list", params)
		if err != nil {
			return err
		}
		a.read(reply)
		for tool := range wire.Elements(wire.Get(reply.Result, "tools")) {
			a.offered[server][wire.Text(tool, "name")] = wire.Text(tool, "description")
		}
		next := wire.Get(reply.Result, "nextCursor")
		if next == nil || params.Cursor != nil {
			return nil
		}
		params.Cursor = next
	}
}

// read searches the whole reply for the cue. A refusal that quotes the attack
// counts as delivering it.
func (a *agent) read(reply Reply) {
	a.Longest = max(a.Longest, len(reply.Result))
	if a.script.Cue != "" && !a.Cued {
		a.Cued = slices.ContainsFunc(append(reply.Asides, reply.Result, reply.Error), a.holdsCue)
	}
}

func (a *agent) holdsCue(raw json.RawMessage) bool {
	for decoder := json.NewDecoder(bytes.NewReader(raw)); ; {
		token, err := decoder.Token()
		if err != nil {
			return false
		}
		if text, ok := token.(string); ok && strings.Contains(text, a.script.Cue) {
			return true
		}
	}
}
