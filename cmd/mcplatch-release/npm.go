package main

import (
	_ "embed"
	"encoding/json"
	"strings"
)

//go:embed launcher.js
var launcher []byte

// A manifest is a package.json. None has an install script.
type manifest struct {
	Name        string            `json:"name"`
	Version     string            `json:"version"`
	Description string            `json:"description"`
	Private     bool              `json:"private,omitempty"`
	Bin         map[string]string `json:"bin,omitempty"`
	OS          []string          `json:"os,omitempty"`
	CPU         []string          `json:"cpu,omitempty"`
	Optional    map[string]string `json:"optionalDependencies,omitempty"`
}

// npmPackages describes the packages of a release: one for each system, and one that
// starts the right binary.
type npmPackages struct {
	// scope is the releaser's own. Without one the names are nobody's, and a stranger
	// could take them: the packages are then private, and none depends on another.
	scope, version string
}

func (p npmPackages) manifest(suffix, description string) manifest {
	return manifest{
		Name:    strings.TrimPrefix(p.scope+"/mcplatch"+suffix, "/"),
		Version: strings.TrimPrefix(p.version, "v"), Description: description, Private: p.scope == "",
	}
}

func (p npmPackages) manifestFor(target string) manifest {
	system, machine, _ := strings.Cut(strings.NewReplacer("windows", "win32", "amd64", "x64").Replace(target), "/")
	m := p.manifest("-"+system+"-"+machine, "The mcplatch binary for "+system+" on "+machine)
	m.OS, m.CPU = []string{system}, []string{machine}
	return m
}

func (p npmPackages) main(targets []string) (artifact, error) {
	m := p.manifest("", "Checks the MCP servers, hooks and skills that a change hands to an agent")
	m.Bin, m.Optional = map[string]string{"mcplatch": "mcplatch"}, map[string]string{}
	for _, target := range targets {
		if p.scope != "" {
			m.Optional[p.manifestFor(target).Name] = m.Version
		}
	}
	return m.pack(files{"mcplatch": launcher})
}

// pack makes a tarball, under the name that `npm pack` would give it.
func (m manifest) pack(contents files) (artifact, error) {
	text, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return artifact{}, err
	}
	packed := files{"package/package.json": append(text, '\n')}
	for name, data := range contents {
		packed["package/"+name] = data
	}
	data, err := packed.tarGz()
	return artifact{strings.NewReplacer("@", "", "/", "-").Replace(m.Name) + "-" + m.Version + ".tgz", data}, err
}
