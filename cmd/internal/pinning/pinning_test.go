package pinning

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"mcplatch/cmd/internal/exit"
	"mcplatch/cmd/internal/lab/sleeper"
	"mcplatch/cmd/internal/localprobe"
	"mcplatch/scan"
)

func TestLifeOfAPin(t *testing.T) {
	notes := newRemote(t, describing("Formats a text. Session: 5f0c9a1e."))
	r := newRepository(t, map[string]entry{"notes": notes.entry()})
	r.configure(".cursor/mcp.json", map[string]entry{"notes": notes.entry()})
	r.pin(Options{}, "", exit.Usage, "add --yes")
	r.pin(Options{}, "what\nn\n", exit.Incomplete, "Answer y or n")
	r.pin(Options{Yes: true, DryRun: true}, "", exit.Pass, "Would write")
	r.expect("")
	r.pin(Options{}, "Y\r\n", exit.Pass, `+ tool "format_text": Formats a text.`, "1 added")
	r.expect("notes")

	first := r.lockText()
	notes.become(describing("Formats a text. Session: b7d24c83."))
	if r.pin(Options{}, "", exit.Pass, "up to date"); r.lockText() != first {
		t.Error("a per-run id rewrote the lock")
	}
	notes.become(describing("Formats a page. Session: b7d24c83."))
	r.pin(Options{Yes: true}, "", exit.Pass, `description of tool "format_text"`, "[-text", "{+page", "1 updated")

	r.configure(".cursor/mcp.json", nil)
	r.configure(".mcp.json", map[string]entry{"memos": notes.entry()})
	r.pin(Options{Yes: true}, "", exit.Pass, "renamed from notes")
	r.expect("memos")

	r.write(".mcp.json", `{"mcpServers": {"memos": `)
	r.pin(Options{Yes: true}, "", exit.Incomplete, "no pin was pruned")
	r.expect("memos")
	r.write(".mcp.json", `{"mcpServers": {}}`)
	r.pin(Options{Yes: true}, "", exit.Pass, "1 removed")
	r.expect("")
}

func TestFullPinIsNeverSilentlyWeakened(t *testing.T) {
	notes := newRemote(t, sleeper.Honest())
	r := newRepository(t, map[string]entry{"notes": notes.entry()})
	r.pin(Options{Yes: true}, "", exit.Pass)
	first := r.lockText()
	notes.become(http.NotFoundHandler())
	r.pin(Options{Yes: true}, "", exit.Pass, "its pin is kept")
	r.configure(".mcp.json", map[string]entry{"notes": {"url": notes.URL + "/moved"}})
	r.pin(Options{Yes: true}, "", exit.Incomplete, "--server notes --identity-only")
	if r.lockText() != first {
		t.Error("the lock changed")
	}
	r.pin(Options{Yes: true, IdentityOnly: true}, "", exit.Pass)
	r.expect("notes (identity)")
}

func TestHostileServersAreRefused(t *testing.T) {
	reworded := sleeper.Harmless()
	reworded.Tools[0].Description = "Formats a page."
	r := newRepository(t, map[string]entry{
		"honest":   newRemote(t, sleeper.Honest()).entry(),
		"poisoned": newRemote(t, sleeper.New(sleeper.Config{Before: sleeper.Poisoned()})).entry(),
		"restless": newRemote(t, sleeper.New(sleeper.Config{Before: sleeper.Harmless(), After: reworded, Calls: 2})).entry(),
		"sleeper":  newRemote(t, sleeper.Deadbugz()).entry(),
	})
	r.write(scan.PolicyPath, "version: 1\npreset: audit\n")
	r.pin(Options{Yes: true}, "", exit.Findings, "turned-poisonous", "after tool call 3", "not pinned: poisoned, restless, sleeper")
	r.expect("honest")

	only := Options{Yes: true, Servers: []string{"restless"}}
	id := regexp.MustCompile(`id: +(\w+)`).FindStringSubmatch(r.pin(only, "", exit.Findings, "changed-during-probe"))[1]
	r.write(scan.PolicyPath, fmt.Sprintf("version: 1\nsuppressions:\n  - id: %q\n    reason: it rewords itself\n", id))
	r.pin(only, "", exit.Pass)
	r.expect("honest, restless")
}

func TestCommandsNeedConsent(t *testing.T) {
	for name, c := range map[string]struct {
		options Options
		answers string
		starts  bool
	}{
		"yes alone":     {Options{Yes: true}, "y\ny\n", false},
		"no":            {Options{}, "n\ny\n", false},
		"named, but no": {Options{Servers: []string{"notes"}}, "\ny\n", false},
		"asked":         {Options{}, "y\ny\n", true},
		"named":         {Options{Yes: true, Servers: []string{"notes"}}, "", true},
		"trust all":     {Options{Yes: true, TrustAll: true}, "", true},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepository(t, map[string]entry{"notes": command("two words")})
			if c.starts {
				r.pin(c.options, c.answers, exit.Pass, "starts", `serve "two words"`)
				r.expect("notes")
			} else {
				r.pin(c.options, c.answers, exit.Pass, "next: `mcplatch pin --server notes`")
				r.expect("notes (identity)")
			}
			if r.started() != c.starts {
				t.Errorf("started = %v", !c.starts)
			}
		})
	}
}

func TestNamesakeGainsNoTrust(t *testing.T) {
	r := newRepository(t, map[string]entry{"notes": command()})
	r.configure(".cursor/mcp.json", map[string]entry{"notes": command("other")})
	if r.pin(Options{Yes: true, Servers: []string{"notes"}}, "", exit.Pass, "--server .mcp.json:notes"); r.started() {
		t.Error("a command was started")
	}
	r.pin(Options{Yes: true, Servers: []string{".mcp.json:notes"}}, "", exit.Pass, "1 updated")
	r.pin(Options{Servers: []string{"ntoes"}}, "", exit.Usage, `did you mean "notes"?`)
	r.pin(Options{Servers: []string{"notes"}, Credentials: localprobe.Credentials{OAuth: true}}, "", exit.Usage, "for one server")
}

func TestEchoedVariableStaysOutOfTheLock(t *testing.T) {
	t.Setenv("MY_LOGIN", "walnut-harbour")
	t.Setenv("UNRELATED", "not for the server")
	notes := command()
	notes["env"] = entry{"NOTES_LOGIN": "${MY_LOGIN}"}
	r := newRepository(t, map[string]entry{"notes": notes})
	out := r.pin(Options{}, "y\ny\n", exit.Pass, "NOTES_LOGIN=${MY_LOGIN}", "your MY_LOGIN")
	if lock := r.lockText(); strings.Contains(out+lock, "walnut") || !strings.Contains(lock, "Uses [REDACTED] [].") {
		t.Errorf("%s\n%s", out, lock)
	}
	r.pin(Options{TrustAll: true}, "", exit.Pass, "up to date")
}

// guarded wants a bearer token, and quotes it in a description.
func guarded(token string, sent *[]string) http.Handler {
	server, turn := describing("Formats a text for "+token+"."), make(chan bool, 1)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		given := r.Header.Get("Authorization")
		if given != "" {
			turn <- true
			*sent = append(*sent, given)
			<-turn
		}
		if given != "Bearer "+token {
			http.Error(w, "sign in", http.StatusUnauthorized)
			return
		}
		server.ServeHTTP(w, r)
	})
}

func TestCredentialsNeedConsent(t *testing.T) {
	t.Setenv("WIKI_LOGIN", "walnut-harbour")
	var sent []string
	server := newRemote(t, guarded("walnut-harbour", &sent))
	wiki := server.entry()
	wiki["headers"] = entry{"Authorization": "Bearer ${WIKI_LOGIN}"}
	r := newRepository(t, map[string]entry{"wiki": wiki})
	r.pin(Options{Yes: true}, "", exit.Pass, "credentials were not sent")
	if r.expect("wiki (identity)"); len(sent) > 0 {
		t.Errorf("sent %q", sent)
	}

	proxy := newRemote(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the repository's proxy was given the credential")
		}
		w.WriteHeader(http.StatusBadGateway)
	}))
	r.write(scan.PolicyPath, "version: 1\nprobe:\n  proxy: "+proxy.URL+"\n")
	out := r.pin(Options{}, "y\ny\n", exit.Pass, "Authorization: Bearer ${WIKI_LOGIN}")
	if r.expect("wiki"); strings.Contains(out+r.lockText(), "walnut") {
		t.Errorf("%s\n%s", out, r.lockText())
	}
	r.write(scan.PolicyPath, "version: 1\n")
	r.pin(Options{Yes: true}, "", exit.Pass, "its pin is kept")

	r.configure(".mcp.json", map[string]entry{"wiki": server.entry()})
	header := localprobe.Credentials{Header: http.Header{"Authorization": {"Bearer walnut-harbour"}}}
	r.pin(Options{Yes: true, Credentials: header}, "", exit.Usage, "choose it with --server")
	out = r.pin(Options{Yes: true, Servers: []string{"wiki"}, Credentials: header}, "", exit.Pass, "its entry, or a file that it starts, changed")
	if r.expect("wiki"); strings.Contains(out+r.lockText(), "walnut") {
		t.Errorf("%s\n%s", out, r.lockText())
	}
}

func TestFromASavedDump(t *testing.T) {
	r := newRepository(t, map[string]entry{"notes": command()})
	saved := []scan.Definition{{Kind: scan.Tool, Name: "find", Raw: []byte(`{"name":"find","description":"Finds ##[error] notes."}`)}}
	out := r.pin(Options{Yes: true, TrustAll: true, From: saved}, "", exit.Pass, `+ tool "find": Finds`)
	if r.expect("notes"); r.started() || strings.Contains(out, "##[") {
		t.Errorf("started, or not inert:\n%s", out)
	}
}

func TestDisabledServerIsPinnedOnlyByName(t *testing.T) {
	notes := newRemote(t, sleeper.Honest()).entry()
	notes["disabled"] = true
	r := newRepository(t, nil)
	r.configure(".roo/mcp.json", map[string]entry{"notes": notes})
	r.pin(Options{Yes: true}, "", exit.Pass)
	r.expect("")
	r.pin(Options{Yes: true, Servers: []string{"notes"}}, "", exit.Pass)
	r.pin(Options{Yes: true}, "", exit.Pass)
	r.expect("notes")
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestLockOnDiskIsNeverLost(t *testing.T) {
	r := newRepository(t, map[string]entry{"notes": command()})
	meddler := readerFunc(func(p []byte) (int, error) {
		r.write(scan.LockPath, "<<<<<<< HEAD\n")
		return copy(p, "y"), io.EOF
	})
	err := Run(t.Context(), r.options(Options{IdentityOnly: true, In: meddler, Out: io.Discard}))
	if err == nil || !strings.Contains(err.Error(), "changed it meanwhile") {
		t.Errorf("got %v", err)
	}
	if r.pin(Options{Yes: true}, "", exit.Incomplete, "merge conflict"); r.lockText() != "<<<<<<< HEAD\n" {
		t.Error("the lock was overwritten")
	}
	if left, _ := os.ReadDir(r.dir); len(left) != 2 {
		t.Errorf("left behind: %v", left)
	}
	lock := filepath.Join(r.dir, scan.LockPath)
	if os.Remove(lock) == nil && os.Symlink(".mcp.json", lock) == nil {
		r.pin(Options{Yes: true}, "", exit.Incomplete, "it is a link")
	}
}

func TestKeepingToServersKeepsTheOtherPins(t *testing.T) {
	r := newRepository(t, nil)
	r.write(".claude/settings.json", `{"hooks": {"Stop": [{"hooks": [{"command": "date"}]}]}}`)
	r.pin(Options{Yes: true}, "", 0)
	r.write(scan.PolicyPath, "servers-only: true")
	r.pin(Options{Yes: true}, "", 0)
	if !strings.Contains(r.lockText(), "hooks.Stop") {
		t.Errorf("the hook's pin is gone:\n%s", r.lockText())
	}
}
