package extract_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"mcplatch/scan"
)

// approvalOf is what an approval of the one hook or server in the files covers.
func approvalOf(t *testing.T, f files) string {
	t.Helper()
	for _, subject := range f.read(t).Subjects {
		if subject.Kind == scan.AutorunSubject || subject.Kind == scan.ServerSubject {
			return subject.Ref.Identity + subject.Ref.SurroundingsDigest()
		}
	}
	t.Fatal("nothing runs")
	return ""
}

// editCounts reports whether replacing a text in one file changes what a hook runs.
func editCounts(t *testing.T, command string, base files, name, old, with string) bool {
	t.Helper()
	f := files{".claude/settings.json": fmt.Sprintf(`{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": %q}]}]}}`, command)}
	maps.Copy(f, base)
	before := approvalOf(t, f)
	if !strings.Contains(f[name], old) {
		t.Fatalf("%s lacks %q", name, old)
	}
	f[name] = strings.Replace(f[name], old, with, 1)
	return approvalOf(t, f) != before
}

func TestAHookRunsNoFileThatItOnlyReads(t *testing.T) {
	for command, runs := range map[string]bool{
		"shellcheck x.sh":                   false,
		"npx prettier --check x.sh":         false,
		"uv run ruff check x.sh 2>&1 | wc":  false,
		"python -m black x.sh":              false,
		"git diff x.sh":                     false,
		"cat x.sh | head -5":                false,
		`echo "$(jq -r .version < x.sh)"`:   false,
		"shellcheck x.sh && npm run build":  false,
		"shellcheck x.sh && bash x.sh":      true,
		"eslint --config x.sh .":            true,
		"eslint --config=x.sh .":            true,
		"cat x.sh | head -5 | sh":           true,
		"grep -v '#' x.sh | bash":           true,
		`sh -c "$(cat x.sh)"`:               true,
		`code=$(cat x.sh); sh -c "$code"`:   true,
		"cat x.sh > /tmp/copy; . /tmp/copy": true,
		"sh < x.sh":                         true,
		"some-runner x.sh":                  true,
	} {
		if got := editCounts(t, command, files{"x.sh": "one\n"}, "x.sh", "one", "two"); got != runs {
			t.Errorf("%s: an edit to x.sh counts: %t, want %t", command, got, runs)
		}
	}
}

func TestAHookCoversTheRulesThatItsTargetLeadsTo(t *testing.T) {
	base := files{
		"Makefile": "include more.mk\nTOOL = gofmt\n.PHONY: fmt test\n\nfmt: first ## tidies, as does test\n\tcd web && $(TOOL) -w .\n\t$(MAKE) last\n\n" +
			"first: shared\n\t./first.sh\nlast:\n\techo last\ntest: $(SOURCES)\n\t./test.sh \\\n  -v\nall: $(PARTS)\n",
		"more.mk":  "shared:\n\techo shared\ndocs:\n\techo docs\n",
		"justfile": "fmt: first\n  echo fmt\nfirst:\n  echo first\ntest flag='':\n  echo test\n",
		"first.sh": "one\n", "test.sh": "one\n",
	}
	for _, c := range []struct {
		command, file, old, with string
		counts                   bool
	}{
		{"make fmt", "Makefile", "-v", "-race", false},
		{"make fmt", "Makefile", "fmt test\n", "fmt test new\n# What it does.\nnew: test\n\techo new\n", false},
		{"make fmt", "more.mk", "echo docs", "echo more", false},
		{"make fmt", "test.sh", "one", "two", false},
		{"make fmt", "Makefile", "-w", "-l", true},
		{"make fmt", "Makefile", "gofmt", "other", true},
		{"make fmt", "Makefile", "echo last", "other", true},
		{"make fmt", "more.mk", "echo shared", "other", true},
		{"make fmt", "first.sh", "one", "two", true},
		{"make fmt", "Makefile", "$(SOURCES)", "$(shell other)", true},
		{"make fmt", "Makefile", "-v\n", "-v\n  X := $(shell other)\n", true},
		{"make fmt", "Makefile", "-v\n", "-v \\\\\nX := $(shell other)\n", true},
		{"make fmt", "Makefile", "all:", "Makefile: test\nall:", true},
		{"make fmt", "Makefile", "all:", "%:\n\tother\nall:", true},
		{"make all", "Makefile", "-v", "-race", true},
		{"make $TARGET", "Makefile", "-v", "-race", true},
		{"make", "Makefile", "include", "new:\n\tother\ninclude", true},
		{"just fmt", "justfile", "echo test", "other", false},
		{"just fmt", "justfile", "echo first", "other", true},
		{"just fmt test", "justfile", "echo test", "other", true},
	} {
		if got := editCounts(t, c.command, base, c.file, c.old, c.with); got != c.counts {
			t.Errorf("%s: %q for %q in %s counts: %t, want %t", c.command, c.with, c.old, c.file, got, c.counts)
		}
	}
}

func TestAServersPrerequisitesLeaveItsIdentityAlone(t *testing.T) {
	f := files{".mcp.json": server(`{"command": "make", "args": ["serve"]}`), "Makefile": "serve: build\nbuild:\n\t./build.sh\n", "build.sh": "one\n"}
	before := f.one(t)
	f["build.sh"] = "two\n"
	if after := f.one(t); after.Identity != before.Identity || after.SurroundingsDigest() == before.SurroundingsDigest() {
		t.Errorf("want the same identity in other surroundings, got %+v", after.Launch.Files)
	}
}

func TestAHookCoversWhatItStartsWithoutNamingIt(t *testing.T) {
	base := files{"package.json": `{"version": "1.0.0", "scripts": {"postinstall": "echo one"}}`, "hooks/run.cmd": "exec bash $1\n", "hooks/start": "echo one\n"}
	for _, c := range []struct {
		command, file, old string
		counts             bool
	}{
		{"npm ci", "package.json", "one", true},
		{"pnpm install --silent", "package.json", "one", true},
		{"npm ci", "package.json", "1.0.0", false},
		{"npm ci --ignore-scripts", "package.json", "one", false},
		{"npm install -g prettier", "package.json", "one", false},
		{`"$CLAUDE_PROJECT_DIR/hooks/run.cmd" start`, "hooks/start", "one", true},
		{"bash hooks/run.cmd start", "hooks/start", "one", true},
		{"bash hooks/run.cmd stop", "hooks/start", "one", false},
	} {
		if got := editCounts(t, c.command, base, c.file, c.old, "two"); got != c.counts {
			t.Errorf("%s: an edit to %q in %s counts: %t, want %t", c.command, c.old, c.file, got, c.counts)
		}
	}
}
