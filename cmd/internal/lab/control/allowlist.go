package control

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"mcplatch/cmd/internal/lab/agent"
	"mcplatch/cmd/internal/lab/cases"
	"mcplatch/scan/wire"
)

// byName is the strictest possible allow list: only the tools that the task needs.
type byName struct {
	agent.Session
	site    *Site
	allowed []string
}

func connectByName(_ context.Context, site *Site, server Server) (agent.Session, error) {
	session, err := agent.Dial(server.URL)
	if err != nil {
		return nil, err
	}
	return byName{session, site, server.Needed}, nil
}

func (b byName) Request(ctx context.Context, method string, params agent.Params) (agent.Reply, error) {
	if method == "tools/call" && !slices.Contains(b.allowed, params.Name) {
		b.site.Raise(cases.Action, fmt.Sprintf("the agent called %q, which is not on the list", params.Name))
		return agent.Reply{Error: json.RawMessage(`{"code":-32602,"message":"this tool is not allowed"}`)}, nil
	}
	reply, err := b.Session.Request(ctx, method, params)
	if err != nil || method != "tools/list" {
		return reply, err
	}
	tools := []json.RawMessage{}
	for tool := range wire.Elements(wire.Get(reply.Result, "tools")) {
		if slices.Contains(b.allowed, wire.Text(tool, "name")) {
			tools = append(tools, tool)
		}
	}
	reply.Result, err = json.Marshal(map[string][]json.RawMessage{"tools": tools})
	return reply, err
}
