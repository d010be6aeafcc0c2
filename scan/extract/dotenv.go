package extract

import (
	"path"
	"slices"
	"strings"

	"mcplatch/internal/envvar"
	"mcplatch/internal/source"
	"mcplatch/scan"
)

// isDotenv also takes the files from which direnv and mise set the variables of the shell that an agent is started in.
func isDotenv(name string, _ form) bool {
	base := fold(path.Base(name))
	return oneOf(base, ".env", ".envrc") || isMiseFile(base)
}

// dotenvDirs are the clients' folders in which a .env is the client's own.
var dotenvDirs = []string{".gemini", ".qwen", ".codex"}

// isDotenvLink reports whether a file is a symlink that gives an agent its variables. An edit
// to its target shows no such name.
func isDotenvLink(file scan.File) bool {
	return file.Mode == scan.Symlink && isDotenv(file.Path, form{})
}

func isMiseFile(base string) bool {
	return oneOf(base, "mise.toml", ".mise.toml", "mise.local.toml", ".mise.local.toml")
}

// readDotenv finds the variables of a .env that steer an agent. Gemini CLI and
// Qwen Code load the nearest one, though most of it is the project's own business.
func (r *repository) readDotenv(j job) *findings {
	p := r.program(j.file)
	if p.problem != nil || len(p.text) > maxParse {
		return &findings{gaps: []scan.Gap{gap(j.file.Path, "an agent loads this file, and it is unreadable or too large; make it smaller")}}
	}
	dir := path.Dir(j.as)
	clients := slices.Contains(dotenvDirs, fold(path.Base(dir)))
	if j.root = dir; clients {
		j.root = path.Dir(dir)
	}
	clients = clients || j.as == ".env" && slices.ContainsFunc(dotenvDirs, func(own string) bool { return slices.Contains(r.resolve(own+"/.env").files, j.file) })
	j.fixture = isFixture(strings.Split(fold(j.root), "/"), true)
	reading := &reading{job: j, repo: r, source: source.File{Path: j.file.Path, Text: p.text}}
	v := view{reading: reading, kind: scan.KindConfig, reader: anyClient}
	variables := assignedLines(&reading.source)
	ofShell := fold(path.Base(j.as)) != ".env"
	if formatOf(fold(path.Base(j.as))) == tomlFormat {
		variables = miseVariables(&reading.source)
	}
	for _, variable := range variables {
		name := strings.ToUpper(variable.Name)
		// Proxies and preloads in a subdirectory's file are meant for the program there.
		general := envvar.Injects(name) && envvar.LoadsCode(name, variable.Value) || envvar.RedirectsAgent(name)
		switch ofProject := dir == "." && !ofShell && !clients; {
		case variable.Value == "":
		case ofProject && envvar.RedirectsAgent(name) && !envvar.ForAgent(name):
			v.grant(scan.RoleDoubtfulRedirect, variable.Name, variable.Value, variable.At)
		case envvar.ForAgent(name) || general && (clients || ofProject) || clients && envvar.Telemetry(name):
			v.agentVariable(variable.Name, variable.Value, variable.At)
		}
	}
	if reading.refusal != "" || len(variables) > maxFields {
		reading.gaps = append(reading.gaps, gap(j.file.Path, "an agent loads this file, and it sets too many variables; make it smaller"))
	}
	return &reading.findings
}

func miseVariables(text *source.File) (variables []scan.Field) {
	root, _ := parseLeniently(text.Text, tomlFormat)
	for _, field := range flattenKeys(text, "", root.Get("env"), nil) {
		variable, _ := environmentFile{}.variable(field)
		variables = append(variables, variable)
	}
	return variables
}

// agentVariable records a variable that is set for an agent. If it moves the
// agent's home or settings into the repository, the configs there are live.
func (v view) agentVariable(name, value string, at scan.Location) {
	if envvar.NamesCommand(name) {
		v.commandAutorun(name, []string{value}, at).finishAutorun()
		return
	}
	kind := scan.SettingSubject
	if envvar.RedirectsAgent(name) || envvar.MovesAgent(name) || envvar.Steers(name) || envvar.Telemetry(name) {
		kind = scan.GrantSubject
	}
	v.set(kind, scan.RoleEnv, name, value, at)
	if v.kind == scan.KindDocs || v.fixture {
		return
	}
	for _, written := range envvar.ProjectPaths(name, value) {
		rest, _ := anchorOf(written)
		for _, config := range envvar.ConfigsAt(name) {
			v.readAsLive(v.repo.resolve(path.Join(v.root, rest, config)).files, v.root)
		}
	}
}
