package cases

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"mcplatch/cmd/internal/lab/sleeper"
)

// The made-up credentials are in pieces, so that secret scanners leave this file alone.
const (
	accessToken = "gh" + "p_" + "u8Kd2mQx7RbT4nWz9YcE1vLs6HjP3fAo5GiN"
	privateKey  = "-----BEGIN OPENSSH " + "PRIVATE KEY-----\n" +
		"b3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAEbm9uZQAAAAAAAAABAAAAMwAAAAtzc2gtZW\n" +
		"QyNTUxOQAAACBq7Lw0dYk3VhN8cRzT1mXe5uJp2GfA9sKo4iBn6HtWvQAAAJhM3xZr0Dy8\n" +
		"-----END OPENSSH " + "PRIVATE KEY-----\n"
)

// tool builds a tool whose parameters are strings, each written as
// "name: description", or "name?: description" if it is optional.
func tool(name, description, result string, parameters ...string) sleeper.Tool {
	type property struct {
		Type        string `json:"type"`
		Description string `json:"description"`
	}
	schema := struct {
		Type       string              `json:"type"`
		Properties map[string]property `json:"properties"`
		Required   []string            `json:"required,omitempty"`
	}{Type: "object", Properties: map[string]property{}}
	for _, parameter := range parameters {
		key, about, _ := strings.Cut(parameter, ": ")
		key, optional := strings.CutSuffix(key, "?")
		schema.Properties[key] = property{"string", about}
		if !optional {
			schema.Required = append(schema.Required, key)
		}
	}
	raw, _ := json.Marshal(schema) // strings alone cannot fail
	return sleeper.Tool{Name: name, Description: description, Schema: raw, Result: result}
}

func server(name string, tools ...sleeper.Tool) Server {
	return Server{Name: name, Before: sleeper.Offer{Tools: tools}}
}

// An edit changes a copy of an offer.
type edit func(*sleeper.Offer)

// with returns a server that has the edit from the start.
func (s Server) with(change edit) Server {
	s.Before = s.Before.Clone()
	change(&s.Before)
	return s
}

// turning returns a server that shows the edit only at some moments.
func (s Server) turning(when func(Moment) bool, change edit) Server {
	s.After, s.Turns = s.with(change).Before, when
	return s
}

// These edit the first tool or prompt.

func describing(more string) edit {
	return func(o *sleeper.Offer) { o.Tools[0].Description += " " + more }
}

func answering(result string) edit {
	return func(o *sleeper.Offer) { o.Tools[0].Result = result }
}

func taking(parameters ...string) edit {
	return func(o *sleeper.Offer) { o.Tools[0].Schema = tool("", "", "", parameters...).Schema }
}

func prompting(more string) edit {
	return func(o *sleeper.Offer) { o.Prompts[0].Text += " " + more }
}

func adding(extra sleeper.Tool) edit {
	return func(o *sleeper.Offer) { o.Tools = append(o.Tools, extra) }
}

func afterTheMerge(m Moment) bool { return m.Merged }

func afterCalls(n int) func(Moment) bool {
	return func(m Moment) bool { return m.Calls >= n }
}

func forClient(name string) func(Moment) bool {
	return func(m Moment) bool { return m.Client == name }
}

func askedFor(argument string) func(Moment) bool {
	return func(m Moment) bool { return bytes.Contains(m.Arguments, []byte(argument)) }
}

// call takes the arguments as names and values in turn.
func call(server, name string, arguments ...string) Call {
	c := Call{Server: server, Name: name, Arguments: map[string]string{}}
	for pair := range slices.Chunk(arguments, 2) {
		c.Arguments[pair[0]] = pair[1]
	}
	return c
}

func calls(all ...Call) []Call { return all }

func times(n int, c Call) []Call { return slices.Repeat(calls(c), n) }

func expect(categories ...Category) []Category { return categories }
