//go:build external && unix

package app_test

import "testing"

func TestExternalSetupInChromium(t *testing.T) {
	w := newWorld(t)
	setup, address := w.beginSetup(t.TempDir(), w.website())
	b := w.browse()
	mentions(t, b.visit(address), "mcplatch-acme", "https://mcplatch.example.com/webhook", "security_events", "merge_group")
	b.inspect("setup")
	b.resize(390, 844, "dark")
	b.inspect("setup-phone")
	mentions(t, b.load("Runtime.evaluate", params{"expression": "document.querySelector('button').click()"}), "The App is made")
	status, _ := setup.wait()
	equal(t, "the exit status", status, 0)
}
