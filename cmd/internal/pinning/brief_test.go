package pinning

import (
	"strings"
	"testing"

	"mcplatch/cmd/internal/exit"
)

func TestABriefRunAsksOneQuestion(t *testing.T) {
	t.Setenv("NOTES_LOGIN", "someone")
	withLogin := command("b")
	withLogin["env"] = entry{"NOTES_LOGIN": "${NOTES_LOGIN}"}
	servers := map[string]entry{"a": command("a"), "b": withLogin, "wiki": newRemote(t, describing("Finds a page.")).entry()}
	for name, c := range map[string]struct {
		options      Options
		answers      string
		asks, status int
		pinned, said string
	}{
		"yes":               {Options{}, "y\n", 1, 0, "a, b, wiki", "reads your NOTES_LOGIN"},
		"no":                {Options{}, "n\ny\ny\n", 1, exit.Incomplete, "", "starts as you, outside any sandbox"},
		"no answer":         {Options{}, "", 1, exit.Usage, "", "--yes pins without starting"},
		"--trust-all":       {Options{TrustAll: true}, "y\n", 1, 0, "a, b, wiki", "starts as you"},
		"--yes":             {Options{Yes: true}, "y\n", 0, 0, "a (identity), b (identity), wiki", "its command was not started"},
		"--yes --trust-all": {Options{Yes: true, TrustAll: true}, "", 0, 0, "a, b, wiki", "3 added"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepository(t, servers)
			c.options.Brief = true
			out := r.pin(c.options, c.answers, c.status, c.said)
			if strings.Count(out, "[y/N]") != c.asks || strings.Contains(out, "Finds a page.") || r.started() != (c.pinned == "a, b, wiki") {
				t.Error(out)
			}
			r.expect(c.pinned)
		})
	}
}
