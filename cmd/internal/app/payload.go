package app

import (
	"encoding/json"
	"maps"
	"strconv"
	"strings"

	"mcplatch/cmd/internal/app/queue"
	"mcplatch/scan/wire"
)

// A payload is a webhook's body, split at its top level.
type payload map[string]json.RawMessage

func parsePayload(body []byte) payload { return maps.Collect(wire.Members(body)) }

func (p payload) get(key string, path ...string) json.RawMessage { return wire.Get(p[key], path...) }
func (p payload) text(key string, path ...string) string         { return wire.Text(p[key], path...) }
func (p payload) number(key string, path ...string) int64        { return integer(p.get(key, path...)) }

func integer(raw []byte) int64 {
	n, _ := strconv.ParseInt(string(raw), 10, 64) // zero stands for absent
	return n
}

func (p payload) toDefaultBranch() bool {
	return p.text("ref") == "refs/heads/"+p.text("repository", "default_branch")
}

// tipBefore is empty for the push that makes a branch.
func (p payload) tipBefore() string {
	if strings.Trim(p.text("before"), "0") == "" {
		return ""
	}
	return p.text("before")
}

func pullTasks(about queue.Task, number int64) []queue.Task {
	if number <= 0 {
		return nil
	}
	about.Kind, about.Number = queue.ReviewPull, int(number)
	return []queue.Task{about}
}
