package supply

import (
	"net/url"
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/text"
)

// An origin says why a package may not come from the registry that is asked.
// Each field names a setting, or is empty.
type origin struct {
	elsewhere string // it names another registry
	doubt     string // it could do so, or puts something else in the package's place
}

func (c *Client) originOf(ref scan.Ref) (o origin) {
	pkg := *ref.Launch.Package
	for i, setting := range slices.Concat(ref.Surroundings, ref.FieldsOf(scan.RoleEnv), commandSettings(ref)) {
		key, applies := runnerKey(pkg.Registry, setting)
		scope, scoped := strings.CutSuffix(key, ":registry")
		label := `"` + text.Truncate(setting.Name, 60) + `"`
		if file := setting.At.File; file != "" && file != ref.At.File {
			label += " in " + file
		}
		switch {
		case !applies:
		case namesRegistry(key) && c.asks(pkg.Registry, setting.Value):
		case namesRegistry(key) && pkg.Registry != "oci" && (!scoped || strings.HasPrefix(pkg.Name, scope+"/")):
			o.elsewhere = label
		case i < len(ref.Surroundings), namesRegistry(key), loadsSettings(key):
			o.doubt = label
		}
	}
	return o
}

// commandSettings returns the variables that a command line sets, and the options of its runner.
func commandSettings(ref scan.Ref) (settings []scan.Field) {
	for _, line := range slices.Concat([]string{ref.Command}, ref.Args, ref.Launch.Shell) {
		for word := range strings.FieldsSeq(line) {
			if name, value, ok := strings.Cut(strings.Trim(word, `"';&`), "="); ok {
				settings = append(settings, scan.Field{Role: scan.RoleEnv, Name: name, Value: strings.TrimLeft(value, `"'`)})
			}
		}
		if strings.Contains(line, " config set ") {
			settings = append(settings, scan.Field{Name: "config set"})
		}
	}
	args := ref.Launch.Args
	if ref.Launch.Package.Registry == "oci" {
		return settings // an image's name says where it is from
	}
	args = args[:max(0, len(args)-len(ref.Launch.Package.Args))]
	for i, arg := range args {
		name, value, joined := strings.Cut(arg, "=")
		if !joined && i+1 < len(args) {
			value = args[i+1]
		}
		if strings.HasPrefix(name, "-") {
			settings = append(settings, scan.Field{Name: name, Value: value})
		}
	}
	return settings
}

// runnerKey gives an option, a key and a variable one spelling. It reports
// false for a variable that the registry's tools do not read.
func runnerKey(registry string, setting scan.Field) (string, bool) {
	key := strings.ReplaceAll(strings.ToLower(setting.Name), "_", "-")
	if setting.Role != scan.RoleEnv {
		return strings.TrimPrefix(key, "--"), true
	}
	prefixes := map[string]string{"npm": "npm-config- pnpm-config- bun-config- yarn- corepack-", "pypi": "uv- pip-", "oci": "docker-"}
	for prefix := range strings.FieldsSeq(prefixes[registry]) {
		if rest, ok := strings.CutPrefix(key, prefix); ok {
			return rest, true
		}
	}
	return "", false
}

func namesRegistry(key string) bool {
	return strings.HasPrefix(key, "registries.") || slices.Contains([]string{"index", "-i", "-f"}, key) ||
		slices.ContainsFunc([]string{"registry", "registryserver", "registry-server", "default-index", "index-url", "index.url", "find-links"},
			func(ending string) bool { return strings.HasSuffix(key, ending) })
}

func loadsSettings(key string) bool {
	return slices.Contains([]string{
		"userconfig", "globalconfig", "config-file", "env-file", "config set", "pip-args", "tag", "override", "overrides", "constraint", "constraints", "with-requirements",
	}, key)
}

// asks reports whether an address is the public registry, or the one that the operator put in its place.
func (c *Client) asks(registry, address string) bool {
	bare := func(address string) string {
		u, err := url.Parse(address)
		if err != nil {
			return ""
		}
		return u.Scheme + "://" + strings.ToLower(u.Host) + strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/simple")
	}
	known := []string{publicNPM, "https://registry.npmjs.com", "https://registry.yarnpkg.com"}
	if registry == "pypi" {
		known = []string{publicPyPI}
	}
	if chosen := c.settings.Registries[registry]; chosen != "" {
		known = append(known, bare(chosen))
	}
	return slices.Contains(known, bare(address))
}
