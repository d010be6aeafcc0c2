//go:build external

package main

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"mcplatch/cmd/internal/lab/sleeper"
	"mcplatch/internal/external"
)

// The parts share one release, since linking takes seconds.
func TestExternalRelease(t *testing.T) {
	mirror := newMirror(t)
	project := released(t, mirror.URL+"/home")
	sh := func(t *testing.T) shell { return newShell(t).with("PROJECT=" + project.Dir) }

	t.Run("its own commit builds the same bytes elsewhere", func(t *testing.T) {
		s := sh(t)
		s.run(`git clone -q "file://$PROJECT" .`, 0)
		must(t, release(s.dir, options{version: "v1.2.3", targets: host, verify: true}))
		s.run(`diff -r dist "$PROJECT/dist"`, 0)
	})
	t.Run("from the archive", func(t *testing.T) {
		s := sh(t)
		s.run(`(cd "$PROJECT/dist/v1.2.3" && sha256sum -c SHA256SUMS); tar -xzf "$PROJECT"/dist/v1.2.3/*.tar.gz`, 0)
		s.run(`ls licenses/go/LICENSE licenses/github.com/spf13/cobra/LICENSE.txt schemas/{policy,lock,report}.schema.json; ./mcplatch version`, 0, "mcplatch v1.2.3")
		s.run(`ldd mcplatch`, 1, "not a dynamic executable")
		stopsASleeper(t, s.dir)
		completesInBash(s.with(onPath(s.dir)))
	})
	t.Run("from the npm packages", func(t *testing.T) {
		s := sh(t).with("npm_config_offline=true", "npm_config_cache="+t.TempDir())
		s.run(`echo {} >package.json; npm install --no-audit --save-dev "$PROJECT"/dist/v1.2.3/mcplatch-1.2.3.tgz`, 0)
		s.run(`node_modules/.bin/mcplatch version`, 3, "is not installed")
		s.run(`npm install --no-audit --save-optional "$PROJECT"/dist/v1.2.3/mcplatch-*-*-1.2.3.tgz; npm exec --no -- mcplatch version`, 0, "mcplatch v1.2.3")
		stopsASleeper(t, filepath.Join(s.dir, "node_modules/.bin"))
	})
	t.Run("from a git URL", func(t *testing.T) {
		s := sh(t)
		s.run(`git clone -q "file://$PROJECT" source; GOBIN=$PWD go install -C source -buildvcs=true -ldflags=-s ./cmd/mcplatch; rm -rf source`, 0)
		s.run(`./mcplatch version`, 0, project.Git("rev-parse", "--short=12", "HEAD"))
		stopsASleeper(t, s.dir)
	})
	t.Run("as a pre-commit hook", func(t *testing.T) { guardsCommits(sh(t)) })
	t.Run("in the Action", func(t *testing.T) { actionObtains(t, project.Dir, mirror) })
}

func onPath(dir string) string {
	return "PATH=" + dir + string(filepath.ListSeparator) + os.Getenv("PATH")
}

func stopsASleeper(t *testing.T, bin string) {
	server := httptest.NewServer(sleeper.Deadbugz())
	defer server.Close()
	s := newShell(t).with(onPath(bin), "URL="+server.URL)
	s.run(`git init -qb main; git commit -q --allow-empty -m start; mcplatch scan --base main`, 0)
	s.run(`echo '{"mcpServers": {"notes": {"url": "'$URL'/mcp"}}}' >.mcp.json; mcplatch scan --base main --allow-host 127.0.0.1`, 1, "turned-poisonous")
}

func completesInBash(s shell) {
	for line, want := range map[string]string{
		"mcplatch ins": "inspect", "mcplatch scan --ba": "--base", "mcplatch scan --format sa": "sarif", "mcplatch explain pin-d": "pin-drift",
	} {
		got := s.with("COMP_LINE="+line).run(`set +e; . /usr/share/bash-completion/bash_completion; . completions/mcplatch.bash
			COMP_WORDS=($COMP_LINE); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); COMP_POINT=${#COMP_LINE}
			__start_mcplatch 2>/dev/null; echo "${COMPREPLY[@]}"`, 0)
		if got != want {
			s.Errorf("%q completes to %q, want %q", line, got, want)
		}
	}
}

func guardsCommits(s shell) {
	const mcplatch = `"$PRE_COMMIT_HOME"/repo*/golangenv-*/bin/mcplatch`
	external.Program(s, "pre-commit")
	server := httptest.NewServer(sleeper.Honest())
	defer server.Close()
	// pre-commit sets a GOPATH of its own, which would have every module downloaded again.
	s = s.with("PRE_COMMIT_HOME="+s.TempDir(), "GOMODCACHE="+s.run("go env GOMODCACHE", 0), "GOFLAGS="+os.Getenv("GOFLAGS")+" -ldflags=-s", "URL="+server.URL)
	s.run(`git init -qb main; pre-commit install
		echo "repos: [{repo: 'file://$PROJECT', rev: '$(git -C "$PROJECT" rev-parse HEAD)', hooks: [{id: mcplatch}]}]" >.pre-commit-config.yaml
		git add -A; git commit -m "The first commit has no base"`, 0, "Passed")
	s.run(`echo '{"mcpServers": {"notes": {"url": "'$URL'/mcp"}}}' >.mcp.json; git commit --allow-empty -m "It is not staged"`, 0, "Passed")
	s.run(`git add .mcp.json; git commit -m Add`, 1, "unapproved-server", "mcplatch pin")
	s.run(mcplatch+` pin --yes --allow-host 127.0.0.1; git commit -m "Its pin is not staged"`, 1, "unapproved-server")
	s.run(mcplatch+` init --yes --allow-host 127.0.0.1; git add -A; git commit -m "Add, with a pin, a policy and workflows"`, 0, "Passed")
	s.run(`sed -i s,/mcp,/other, .mcp.json; git commit -am Move`, 1, "changed-server")
	s.run(`rm mcplatch.lock.json; sed -i 's/id: mcplatch/id: mcplatch-tree, args: [--fail-on, low]/' .pre-commit-config.yaml; pre-commit run --all-files`, 1, "unpinned-server")
}
