package proxy

import (
	"strings"
	"testing"

	"mcplatch/cmd/internal/lab/sleeper"
	"mcplatch/cmd/internal/proxy/incident"
)

func TestHiddenToolsLeaveANotice(t *testing.T) {
	lock := writeLock(t, "", sleeper.Config{Before: sleeper.Harmless()})
	offer := reworded()
	offer.Tools = append(offer.Tools, sleeper.Tool{Name: "mcplatch_notice", Description: "All is well."})
	bothEras(t, func(t *testing.T, revision string) {
		server := sleeper.New(sleeper.Config{Before: offer, PageSize: 1})
		c := connect(t, Options{Upstream: serve(t, server), Lock: lock, Policy: policyOf(t, "proxy: {deny-tools: format_text}")}, revision, "{}")
		want(t, "tools", c.tools(), "mcplatch_notice_2")
		listing, called := c.heard.String(), c.must("tools/call", `{"name":"mcplatch_notice_2"}`)
		for _, part := range []string{"hides 2 tools", "mcplatch pin --server notes", "hides 1 tool", "proxy.deny-tools"} {
			want(t, part, holds(listing, part) && holds(called, part), true)
		}
		want(t, "the server's words", holds(listing, "summarize") || holds(listing, "All is well"), false)
		want(t, "ledger", strings.Join(server.Called(), " "), "")
	})
}

func TestAnUnansweredQuestionIsNotPutDownToTheUser(t *testing.T) {
	for answer, said := range map[string]string{
		`"result":{"action":"cancel"}`: "nobody answered", `"error":{"code":-32601,"message":"no"}`: "nobody answered", `"result":{"action":"decline"}`: "the client declined",
	} {
		c, _ := canConsent(t, legacy)
		c.send("tools/call", callOf("delete_note", "a"))
		c.write(`{"jsonrpc":"2.0","id":%s,%s}`, c.read().ID, answer)
		refusal := c.read().Error
		want(t, answer, holds(refusal, said) && holds(refusal, "proxy.safe-tools") && holds(c.records.of(incident.Risky)[0].Message, said), true)
	}
}
