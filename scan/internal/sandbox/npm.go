package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/semver"

	"mcplatch/scan"
)

var plainNPM = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(@[a-z0-9][\w.-]*/)?[A-Za-z0-9][\w.-]*@[\w^~<>=*][\w.+^~<>=*| -]*$`)
})

// nodeGuard is loaded into npm. Even with ignore-scripts, npm runs the prepare
// script of a dependency that comes from git or a directory.
const nodeGuard = `const processes = require("child_process");
const refuse = () => { throw new Error("` + refusal + `"); };
processes.ChildProcess.prototype.spawn = processes.spawnSync = processes.execSync = processes.execFileSync = refuse;
`

func npmFetcher(pkg scan.Package) (func(context.Context, string) (installation, error), error) {
	version := cmp.Or(pkg.Version, "latest")
	archive := slices.Contains([]string{".tgz", ".tar", ".gz"}, strings.ToLower(path.Ext(version)))
	if !plainNPM().MatchString(pkg.Name+"@"+version) || archive {
		return nil, ErrUnsupported
	}
	return func(ctx context.Context, app string) (installation, error) {
		env := npmEnvironment(os.Environ())
		node, err := run(ctx, app, env, "node", "-p", "process.execPath")
		if err != nil {
			return installation{}, fmt.Errorf("%w; npm packages need Node.js", err)
		}
		if err := npmInstall(ctx, app, env, pkg.Name, version); err != nil {
			return installation{}, err
		}
		program, err := npmProgram(app, pkg)
		return installation{interpreter: node, command: []string{path.Join(appDir, "node_modules/.bin", program)}}, err
	}, nil
}

// npmEnvironment keeps the user's own registry settings. Under `npm run` those
// in lower case may come from the repository's .npmrc, and are dropped.
func npmEnvironment(env []string) []string {
	underNPM := slices.ContainsFunc(env, func(variable string) bool { return strings.HasPrefix(variable, "npm_execpath=") })
	return slices.DeleteFunc(env, func(variable string) bool {
		return strings.HasPrefix(variable, "NODE_OPTIONS=") || underNPM && strings.HasPrefix(variable, "npm_")
	})
}

func npmInstall(ctx context.Context, app string, env []string, name, version string) error {
	manifest, _ := json.Marshal(map[string]map[string]string{"dependencies": {name: version}}) // strings always encode
	guard := filepath.Join(filepath.Dir(app), "guard.cjs")
	if err := errors.Join(os.WriteFile(filepath.Join(app, "package.json"), manifest, 0o644), os.WriteFile(guard, []byte(nodeGuard), 0o644)); err != nil {
		return err
	}
	// Older releases of npm lack the allow settings; checkRegistryOnly covers for them.
	env = append(env, fmt.Sprintf("NODE_OPTIONS=--require %q", guard), "npm_config_allow_git=none", "npm_config_allow_remote=none")
	if semver.Canonical("v"+version) == "v"+version {
		env = append(env, "npm_config_prefer_offline=true") // a tag or a range must be looked up afresh
	}
	_, err := run(ctx, app, env, "npm", "install", "--prefix", app, "--global=false", "--ignore-scripts", "--bin-links",
		"--package-lock", "--lockfile-version=3", "--omit-lockfile-registry-resolved", "--no-audit", "--no-fund",
		"--no-update-notifier", "--loglevel=error")
	if err != nil {
		return err
	}
	return checkRegistryOnly(app)
}

// checkRegistryOnly relies on npm recording a source only for what did not
// come from the registry.
func checkRegistryOnly(app string) error {
	lock, err := readObject(filepath.Join(app, "package-lock.json"))
	if err != nil {
		return err
	}
	packages, _ := lock["packages"].(map[string]any)
	for _, place := range slices.Sorted(maps.Keys(packages)) {
		if entry, _ := packages[place].(map[string]any); entry["resolved"] != nil {
			return fmt.Errorf("its dependency %.80q does not come from the registry", path.Base(place))
		}
	}
	return nil
}

// npmProgram chooses among a package's programs as npx does.
func npmProgram(app string, pkg scan.Package) (string, error) {
	manifest, err := readObject(filepath.Join(app, "node_modules", pkg.Name, "package.json"))
	if err != nil {
		return "", err
	}
	program := cmp.Or(pkg.Program, path.Base(pkg.Name))
	if programs, ok := manifest["bin"].(map[string]any); ok && pkg.Program == "" && programs[program] == nil {
		names := slices.Sorted(maps.Keys(programs))
		first := ""
		if len(names) > 0 {
			first, _ = programs[names[0]].(string)
		}
		if first != "" && !slices.ContainsFunc(names, func(name string) bool { return programs[name] != first }) {
			program = path.Base(names[0])
		}
	}
	return program, checkProgram(filepath.Join(app, "node_modules", ".bin"), program)
}

func checkProgram(dir, program string) error {
	if _, err := os.Lstat(filepath.Join(dir, program)); err != nil || !isFileName(program) {
		return fmt.Errorf("it has no program named %.80q", program)
	}
	return nil
}

func readObject(file string) (map[string]any, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var object map[string]any
	if err := json.Unmarshal(data, &object); err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Base(file), err)
	}
	return object, nil
}
