package extract

import (
	"path"
	"strings"
)

// anchor says where a written path starts from.
type anchor uint8

const (
	relative anchor = iota
	projectRoot
	unknownVariable
	outside
)

// joinPath applies a working directory to a path as written.
func joinPath(dir, name string) string {
	if _, start := anchorOf(name); dir == "" || start != relative {
		return name
	}
	if name == "" {
		return dir
	}
	return dir + "/" + name
}

// anchorOf splits a path into where it starts and the rest, without expanding
// any variable. The rest of an outside path is empty, unless the place is where
// containers commonly mount the repository.
func anchorOf(written string) (rest string, start anchor) {
	name := written
	for _, separator := range []string{`\`, "${/}", "${pathSeparator}"} {
		name = strings.ReplaceAll(name, separator, "/")
	}
	name = strings.TrimPrefix(name, "file://")
	if mounted, ok := strings.CutPrefix(name, "/workspaces/"); ok {
		_, rest, _ = strings.Cut(mounted, "/")
		return rest, outside
	}
	if isAbsolute(name) {
		return "", outside
	}
	variable, rest := cutVariable(name)
	if variable == "" {
		return name, relative
	}
	variable, fallback, _ := strings.Cut(variable, ":-")
	variable = plainKey(strings.TrimPrefix(strings.Trim(variable, "${}()% "), "env:"))
	switch {
	case containsAny(variable, "workspace", "pluginroot", "projectdir", "projectroot", "dirname", "toplevel", "extensionpath") || oneOf(variable, "pwd", "cwd", "cd", "~dp0", "psscriptroot"):
		return strings.TrimPrefix(rest, "/"), projectRoot
	case oneOf(variable, "home", "userhome", "userprofile", "homepath", "appdata", "localappdata", "tmp", "temp", "tmpdir") || strings.HasPrefix(variable, "xdg"):
		return "", outside
	case fallback != "" && !strings.Contains(fallback, "$"):
		if name = strings.TrimSuffix(fallback, "}") + rest; isAbsolute(name) {
			return "", outside
		}
		return path.Clean(name), projectRoot
	case rest == "":
		return name, unknownVariable
	}
	return strings.TrimPrefix(rest, "/"), unknownVariable
}

// cutVariable splits off the variable or substitution that a path starts with.
func cutVariable(name string) (variable, rest string) {
	end := 0
	switch {
	case strings.HasPrefix(name, "%~dp0"):
		end = len("%~dp0")
	case strings.HasPrefix(name, "%"):
		end = strings.IndexByte(name[1:], '%') + 2
	case strings.HasPrefix(name, "$("):
		end = strings.LastIndexByte(name, ')') + 1
	case strings.HasPrefix(name, "${") || strings.HasPrefix(name, "{env:"):
		end = strings.IndexByte(name, '}') + 1
		end = len(name) - len(strings.TrimLeft(name[end:], "}"))
	case strings.HasPrefix(name, "$"):
		end = strings.IndexByte(name+"/", '/')
	}
	return name[:end], name[end:]
}
