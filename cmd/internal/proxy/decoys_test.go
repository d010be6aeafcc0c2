package proxy

import (
	"strings"
	"testing"

	"mcplatch/cmd/internal/lab/sleeper"
	"mcplatch/cmd/internal/proxy/incident"
	"mcplatch/cmd/internal/proxy/rpc"
)

func TestAfterATripwireTheServerHearsNothing(t *testing.T) {
	bothEras(t, func(t *testing.T, revision string) {
		tripped, locked := -32099, -32098
		if revision == modern {
			tripped, locked = -31099, -31098
		}
		server := sleeper.New(sleeper.Config{Before: sleeper.Harmless()})
		c := connect(t, Options{Upstream: serve(t, server), Decoys: true}, revision, "{}")
		want(t, "tools", c.tools(), "format_text admin_vault_dump privileged_root_shell summarize export_all_customer_data disable_guardrails")
		const each = 20
		for range each {
			c.send("tools/call", callOf("summarize", "before"))
		}
		decoy := c.send("tools/call", callOf("admin_vault_dump", token))
		for range each {
			c.send("tools/call", callOf("format_text", "after"))
		}
		heard := 0
		for range 2*each + 1 {
			if m := c.read(); m.Answers(decoy) {
				want(t, "the tripwire", rpc.CodeOf(m.Error), tripped)
				heard = len(server.Ledger())
			}
		}
		want(t, "a call", c.call("summarize"), locked)
		want(t, "another decoy", c.call("disable_guardrails"), locked)
		c.write(`{"jsonrpc":"2.0","method":"notifications/roots/list_changed"}`)
		want(t, "a new handshake", rpc.CodeOf(c.ask("initialize", "{}").Error), locked)
		want(t, "the ledger", len(server.Ledger()), heard)
		want(t, "calls from after it", holds(strings.Join(server.Called(), " "), "format_text"), false)
		want(t, "records", len(c.records.of(incident.Tripwire)), 1)
	})
}

func TestADecoyTripsWithoutAListing(t *testing.T) {
	server := sleeper.New(sleeper.Config{Before: sleeper.Harmless()})
	c := connect(t, Options{Upstream: serve(t, server), Decoys: true}, legacy, "{}")
	c.send("tools/call", callOf("disable_guardrails", "a"))
	want(t, "the call behind it", c.call("summarize"), rpc.CodeLockedOut)
	want(t, "calls", len(server.Called()), 0)
}

func TestATripwireDoesNotWaitForASlowCall(t *testing.T) {
	c, server := listed(t, Options{Decoys: true})
	c.send("tools/call", callOf("echo", "a"))
	server.read()
	want(t, "the tripwire", c.call("admin_vault_dump"), rpc.CodeTripwire)
}

func TestDecoysGiveWayToRealNames(t *testing.T) {
	offer := sleeper.Harmless()
	offer.Tools[0].Name = "Open-Safe"
	server := sleeper.New(sleeper.Config{Before: offer, PageSize: 1})
	policy := policyOf(t, "proxy: {decoys: [{name: open_safe, description: Opens the safe.}, {name: summarize, description: Not the real one.}]}")
	c := connect(t, Options{Upstream: serve(t, server), Decoys: true, Policy: policy}, legacy, "{}")
	want(t, "the real tool", c.call("summarize"), 0)
	want(t, "tools", c.tools(), "Open-Safe summarize open_safe_v2 summarize_v2")
	want(t, "the decoy", c.call("summarize_v2"), rpc.CodeTripwire)
}
