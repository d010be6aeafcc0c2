package main

import (
	"os"
	"testing"

	"mcplatch/scan/render"
	"mcplatch/scan/rules"
)

func TestRulesPageIsCurrent(t *testing.T) {
	const page = "../../docs/rules.md"
	want := render.RulesPage(rules.All())
	if *update {
		if err := os.WriteFile(page, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(page); err != nil || string(got) != want {
		t.Errorf("docs/rules.md is stale (%v); run `go test ./cmd/mcplatch -run RulesPage -update`", err)
	}
}
