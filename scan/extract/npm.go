package extract

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"mcplatch/internal/envvar"
	"mcplatch/scan"
	"mcplatch/scan/extract/internal/launch"
	"mcplatch/scan/internal/shell"
)

// maxManifests is how many packages of a workspace are searched for a script.
const maxManifests = 2000

// aroundNode finds what steers npx and its kin. Each reads other files.
func (s *search) aroundNode(tool launch.Tool) {
	s.shadowedOnWindows(tool)
	if tool.Is("npx npm pnpx pnpm yarn deno") {
		s.npmrc(append(s.filesAbove(tool.Dir, ".npmrc"), s.npmrcsBelow(tool)...), tool)
		for _, name := range tool.Option("--userconfig", "--globalconfig") {
			s.npmrc(s.filesAt(joinPath(tool.Dir, name)), tool)
		}
	}
	if tool.Is("pnpm") && tool.Installs() {
		s.addFiles(s.filesAbove(tool.Dir, ".pnpmfile.cjs", ".pnpmfile.mjs"), tool.Dir)
	}
	fetches := tool.Package != nil
	switch {
	case tool.Is("pnpm pnpx") && (fetches || tool.Installs()):
		s.noteSettings(s.filesAbove(tool.Dir, "pnpm-workspace.yaml"), func(field scan.Field) bool {
			key := strings.Replace(field.Name, "registries.default", "registry", 1)
			if scope, ok := strings.CutPrefix(key, "registries."); ok {
				key = scope + ":registry"
			}
			return redirectsPackage(key, field.Value, tool.Package) ||
				fetches && strings.Contains(tool.Spec, "catalog:") && strings.HasPrefix(key, "catalog") && strings.HasSuffix(key, "."+tool.Package.Name)
		})
	case tool.Is("yarn"):
		s.noteSettings(s.filesAbove(tool.Dir, ".yarnrc.yml", ".yarnrc"), func(field scan.Field) bool {
			key := strings.Replace(field.Name, "npmRegistryServer", "registry", 1)
			if scoped, ok := strings.CutPrefix(key, "npmScopes."); ok {
				key = "@" + strings.Replace(scoped, ".", ":", 1)
			}
			return oneOf(key, "yarnPath", "yarn-path", "plugins", "plugins.path") || (fetches || tool.Installs()) && redirectsPackage(key, field.Value, tool.Package)
		})
	case tool.Is("bun") || tool.Is("bunx") && slices.Contains(tool.Args, "--bun"):
		s.noteSettings(s.filesAbove(tool.Dir, "bunfig.toml"), func(field scan.Field) bool { return field.Name == "preload" })
	}
	if !tool.Is("npx npm bunx bun") && (fetches || !tool.Is("pnpm yarn")) {
		return // dlx installs apart from the project
	}
	s.installedPrograms(tool)
	if fetches && tool.Package.Registry == "npm" {
		s.installedPackage(tool)
		s.sameName(tool)
	}
}

// npmrcsBelow returns the .npmrc beside the config, and those of the folders below it that have agent files of
// their own. People start their client in such a folder, and it then starts the servers of the folders above there.
func (s *search) npmrcsBelow(tool launch.Tool) (files []scan.File) {
	if tool.Dir != "" || tool.Package == nil || !s.frozen {
		return nil
	}
	findsParents := oneOf(s.reader, "Claude Code", "OpenCode")
	for _, dir := range s.repo.npmrcDirs() {
		isWorkedIn := func(name string) bool {
			return len(s.repo.resolve(dir+"/"+name).files)+len(s.repo.under(dir+"/"+name)) > 0
		}
		below := findsParents && (s.root == "" || strings.HasPrefix(dir, s.root+"/")) && s.spend(lookupCost)
		if dir == path.Dir(s.as) || below && slices.ContainsFunc([]string{".mcp.json", ".claude", "opencode.json", ".opencode"}, isWorkedIn) {
			files = append(files, s.repo.resolve(dir+"/.npmrc").files...)
		}
	}
	return files
}

// dirsWithNpmrc lists the live folders below the root that have an .npmrc.
func (r *repository) dirsWithNpmrc() (dirs []string) {
	for _, entry := range r.index() {
		if strings.HasSuffix(entry.folded, "/.npmrc") && !classify(path.Dir(entry.Path)+"/.mcp.json").fixture {
			dirs = append(dirs, path.Dir(entry.Path))
		}
	}
	return dirs
}

// npmrc records the keys of npm's settings that change what a tool runs.
func (s *search) npmrc(files []scan.File, tool launch.Tool) {
	for _, file := range files {
		// One such file may name another, in a loop.
		visit := launch.Start{Name: file.Path, Dir: fmt.Sprint("npmrc", tool.Name, tool.Dir, tool.Package != nil, tool.Installs(), tool.Spec)}
		if s.visited[visit] {
			continue
		}
		s.visited[visit] = true
		for _, field := range s.settingsIn(file) {
			key := strings.ReplaceAll(strings.ToLower(field.Name), "_", "-")
			if !steersNPM(key, field.Value, tool) {
				continue
			}
			if strings.HasSuffix(key, "registry") { // npm adds the slash if it is missing
				field.Value = strings.TrimSuffix(field.Value, "/")
			}
			s.note(field)
			s.all(launch.Preloads(field.Value, ""), tool.Dir, "")
			switch key {
			case "userconfig", "globalconfig":
				s.npmrc(s.filesAt(joinPath(tool.Dir, field.Value)), tool)
			case "script-shell":
				s.addFiles(s.filesAt(joinPath(tool.Dir, field.Value)), tool.Dir)
			case "cafile":
				s.noteFiles(joinPath(tool.Dir, field.Value))
			}
		}
	}
}

func steersNPM(key, value string, tool launch.Tool) bool {
	runsScripts := tool.Is("npx npm") || tool.Is("pnpm yarn") && tool.Package == nil
	switch {
	case strings.HasPrefix(key, "//"): // credentials for a host
		return false
	case strings.Contains(key, "${"), oneOf(key, "userconfig", "globalconfig"): // npm fills variables into keys too
		return true
	case key == "node-options":
		return runsScripts && envvar.LoadsCode("NODE_OPTIONS", value)
	case key == "script-shell":
		return runsScripts && !oneOf(value, "bash", "sh", "/bin/bash", "/bin/sh")
	case tool.Package == nil:
		return tool.Installs() && redirectsPackage(key, value, nil)
	case oneOf(key, "package", "call", "cache", "prefix", "tag", "git", "before"):
		return tool.Is("npx npm")
	}
	return redirectsPackage(key, value, tool.Package)
}

// librariesScopes hold the libraries that servers and their dependencies commonly depend on.
const librariesScopes = `@modelcontextprotocol @types @anthropic-ai @babel @hono @octokit @playwright @puppeteer @aws-sdk @aws-crypto @aws @smithy
	@azure @azure-rest @microsoft @google @google-cloud @googleapis @grpc @protobufjs @bufbuild @opentelemetry @sentry @isaacs @nodelib @pkgjs @npmcli
	@inquirer @clack @oclif @colors @dabh @fastify @hapi @koa @sindresorhus @szmarczak @tootallnate @jridgewell @esbuild @rollup @swc @img @emnapi
	@napi-rs @mapbox @standard-schema @cfworker @sinclair @apidevtools @jsdevtools @noble @scure @tokenizer @xmldom @mozilla @mixmark-io @asamuzakjp
	@csstools @ai-sdk @langchain @openai @vercel @cloudflare @supabase @prisma @slack @notionhq @upstash @redis @mongodb-js @graphql-typed-document-node
	@kubernetes @js-sdsl @typespec @pinojs @lukeed @smithery @browserbasehq @jsr`

// redirectsPackage reports whether a key changes where a package comes from. A
// project's own scopes are passed over: a published server does not depend on them.
func redirectsPackage(key, value string, pkg *scan.Package) bool {
	if scope, scoped := strings.CutSuffix(key, ":registry"); scoped {
		mayBeUsed := pkg != nil && namesScope(fold(pkg.Name), scope) || slices.Contains(strings.Fields(librariesScopes), scope)
		return mayBeUsed && !envvar.OfficialSource(value)
	}
	return key == "registry" && !envvar.OfficialSource(value) || key == "strict-ssl" && value != "true" ||
		oneOf(key, "proxy", "https-proxy", "ca", "cafile") && !oneOf(value, "", "null", "false")
}

// namesScope reports whether a package is of a scope or named after it. notes-mcp is likely to depend on @notes.
func namesScope(name, scope string) bool {
	words := func(text string) string {
		return "-" + strings.NewReplacer("@", "", "/", "-", "_", "-").Replace(text) + "-"
	}
	return strings.Contains(words(name), words(scope))
}

func nodeObeys(name, value string) bool {
	for _, prefix := range []string{"NPM_CONFIG_", "PNPM_CONFIG_", "BUN_CONFIG_", "COREPACK_NPM_"} {
		if key, ok := strings.CutPrefix(name, prefix); ok {
			key = strings.ReplaceAll(strings.ToLower(key), "_", "-")
			return strings.HasSuffix(key, ":registry") || steersNPM(key, value, launch.Tool{Name: "npx", Package: &scan.Package{}})
		}
	}
	return strings.HasPrefix(name, "YARN_") && envvar.Source(name) && !envvar.OfficialSource(value) ||
		oneOf(name, "NODE_PATH", "BUN_INSTALL") && len(envvar.ProjectPaths(name, value)) > 0 ||
		oneOf(name, "NODE_EXTRA_CA_CERTS", "NODE_TLS_REJECT_UNAUTHORIZED", "YARN_YARN_PATH")
}

// programNames returns the names under which npx looks for a package's program.
func programNames(tool launch.Tool) []string {
	if tool.Package == nil {
		return nil
	}
	return []string{tool.Spec, path.Base(tool.Package.Name), cmp.Or(tool.Package.Program, tool.Spec)}
}

// installedPrograms finds committed files of node_modules/.bin, which the tool puts first on the PATH.
func (s *search) installedPrograms(tool launch.Tool) {
	names := append(programNames(tool), "node", "sh", "bash", "env", "git", "npm", "npx")
	for _, other := range s.tools {
		names = append(names, other.Name)
	}
	slices.Sort(names)
	for _, dir := range s.dirsAbove(tool.Dir) {
		bin := s.repo.resolve(dir + "/node_modules/.bin")
		if bin.outside || len(s.repo.under(bin.path)) == 0 {
			continue
		}
		for _, name := range slices.Compact(names) {
			for _, extension := range []string{"", ".cmd"} {
				for _, file := range s.repo.resolve(bin.path + "/" + name + extension).files {
					s.noteFile(file)
					s.addFiles([]scan.File{file}, tool.Dir)
				}
			}
		}
	}
}

// installedPackage finds a committed copy of the package, which is used in place of the registry's.
func (s *search) installedPackage(tool launch.Tool) {
	for _, dir := range s.dirsAbove(tool.Dir) {
		written := path.Join(dir, "node_modules", tool.Package.Name)
		d := s.repo.resolve(written)
		if d.outside || d.tangled || d.submodule.Exists() {
			s.note(scan.Field{Role: scan.RoleOther, Name: "installed copy", Value: d.obstacle(), At: scan.Location{File: written}})
			continue
		}
		if s.noteCopy(written, s.repo.under(d.path)) {
			s.addFiles(s.entryPoints(d.path), tool.Dir)
		}
	}
}

// noteCopy records all the files of something that is installed in the repository, and reports whether it has any.
func (s *search) noteCopy(dir string, files []indexed) bool {
	var listing []byte
	for _, entry := range files {
		if !s.spend(lookupCost) {
			return false
		}
		listing = fmt.Appendf(listing, "%q %s\n", entry.Path, s.program(entry.File).digest)
	}
	if listing != nil {
		s.note(scan.Field{Role: scan.RoleOther, Name: "installed copy", Value: digest(listing), At: scan.Location{File: dir}})
	}
	return listing != nil
}

// sameName finds the manifests that make the package's name stand for something
// else: a program of the project, a package of its workspace, or an alias.
func (s *search) sameName(tool launch.Tool) {
	name := tool.Package.Name
	manifests := s.filesAbove(tool.Dir, "package.json")
	s.noteSettings(manifests, func(field scan.Field) bool {
		section, dependency, _ := strings.Cut(strings.TrimPrefix(field.Name, "pnpm."), ".")
		lists := oneOf(section, "dependencies", "devDependencies", "optionalDependencies", "overrides", "resolutions")
		return lists && dependency == name && isAlias(field.Value) && !strings.HasPrefix(field.Value, "catalog:") || isCatalogAlias(field, name)
	})
	s.noteSettings(s.filesAbove(tool.Dir, "pnpm-workspace.yaml"), func(field scan.Field) bool { return isCatalogAlias(field, name) })
	workspace := len(s.filesAbove(tool.Dir, "pnpm-workspace.yaml")) > 0 ||
		slices.ContainsFunc(manifests, func(file scan.File) bool { return s.program(file).root.Get("workspaces") != nil })
	if workspace {
		// Reading every manifest of a large workspace would slow down every change.
		// The gate asks for them all once there is something to judge.
		manifests = append(manifests, manifestsAmong(s.repo.asked)...)
	}
	for _, file := range manifests {
		if !s.spend(lookupCost) {
			return
		}
		own := s.program(file).root.Get("name").Str()
		for _, field := range s.settingsIn(file) {
			program, named := strings.CutPrefix(field.Name, "bin.")
			if field.Name == "bin" {
				program, named = path.Base(own), true
			}
			if named && (own == name || slices.Contains(programNames(tool), program)) && s.note(field) {
				s.addFiles(s.repo.resolve(path.Dir(file.Path)+"/"+field.Value).files, tool.Dir)
			}
		}
	}
}

// isAlias reports whether a dependency is given as something other than versions of the registry's package.
func isAlias(spec string) bool {
	return !launch.IsVersion(strings.NewReplacer(" ", "", "|", "").Replace(spec))
}

func isCatalogAlias(field scan.Field, name string) bool {
	return strings.HasPrefix(strings.TrimPrefix(field.Name, "workspaces."), "catalog") && strings.HasSuffix(field.Name, "."+name) && isAlias(field.Value)
}

func manifestsAmong(files []scan.File) (manifests []scan.File) {
	for _, file := range files {
		if file.Mode == scan.Regular && path.Base(file.Path) == "package.json" && !strings.Contains(file.Path, "node_modules/") && !classify(file.Path).fixture {
			manifests = append(manifests, file)
		}
	}
	return manifests
}

// workspaceScript follows a script into the packages that a filter selects.
func (s *search) workspaceScript(script string, selectors []string) {
	files, _ := s.repo.tree.Files(s.repo.ctx) // a failure has already ended the read
	manifests := manifestsAmong(files)
	if len(manifests) > maxManifests {
		s.refuse("it runs a script in a workspace of more than %d packages", maxManifests)
		return
	}
	for _, file := range manifests {
		dir, name := path.Dir(file.Path), s.program(file).root.Get("name").Str()
		selected := len(selectors) == 0 || slices.ContainsFunc(selectors, func(selector string) bool {
			selector = strings.Trim(strings.ReplaceAll(selector, "...", ""), "{}^")
			return strings.ContainsAny(selector, "![") || slices.ContainsFunc([]string{name, path.Base(name), dir}, func(known string) bool {
				matches, _ := path.Match(path.Clean(strings.ReplaceAll(selector, "**", "*")), known)
				return matches
			})
		})
		if !selected || !s.spend(lookupCost) {
			continue
		}
		for _, field := range s.settingsIn(file) {
			if oneOf(field.Name, "scripts.pre"+script, "scripts."+script, "scripts.post"+script) && s.note(field) {
				s.command(launch.Script(field.Value, shell.POSIX), "${workspaceFolder}/"+dir, "")
			}
		}
	}
}
