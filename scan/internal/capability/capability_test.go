package capability

import (
	"fmt"
	"testing"

	"mcplatch/scan"
	"mcplatch/scan/internal/outline"
)

func TestCapabilitiesNeedAVerbAndAnObject(t *testing.T) {
	for _, c := range []struct {
		name, param, description string
		want                     Set
	}{
		{"read_text_file", "path", "Read a file as text. Does not execute code.", PrivateData},
		{"write_file", "path", "Write a local file.", Mutation},
		{"add_issue_comment", "body", "Add a comment to an issue.", OutboundSink | Mutation},
		{"listEmails", "folder", "", PrivateData | UntrustedInput},
		{"fetch", "url", "Fetches a URL from the internet.", UntrustedInput | OutboundSink},
		{"get_posts", "user", "Reads the posts of an account.", UntrustedInput},
		{"search_papers", "query", "Search arXiv.", 0},
		{"run_query", "sql", "Execute an SQL query.", PrivateData},
		{"stake", "amount", "Execute a staking transaction.", 0},
		{"terminal", "line", "Runs a shell command.", CodeExecution},
		{"think", "thought", "A tool for thinking that keeps a history of thoughts.", 0},
		{"delete_branch", "name", "", Destruction | Mutation},
		{"fasong", "to", "发送邮件给收件人。", OutboundSink},
	} {
		var tool outline.Outline
		raw := fmt.Appendf(nil, `{"description":%q,"inputSchema":{"properties":{%q:{}}}}`, c.description, c.param)
		tool.Read(scan.Definition{Kind: scan.Tool, Name: c.name, Raw: raw})
		if got := new(Reader).Of(&tool); got != c.want {
			t.Errorf("%s: got %06b, want %06b", c.name, got, c.want)
		}
	}
}
