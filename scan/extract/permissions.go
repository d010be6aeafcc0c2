package extract

import (
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A permission is a rule of an allow list or a deny list, less its spelling.
type permission struct {
	tool string // as written; empty in a list of bare commands or paths
	// pattern has * for anything. In a path, * stays within a name and ** stands for any directories.
	pattern string
	isPath  bool
	// odd is set for a spelling that a client may not heed. Such a rule is judged, but covers no other.
	odd bool
}

// plainTool is the tool's name less the ways in which clients write it.
func (p permission) plainTool() string {
	return strings.TrimPrefix(strings.TrimSuffix(fold(p.tool), ":*"), "@builtin/")
}

func isShellTool(tool string) bool {
	return oneOf(tool, "bash", "powershell", "shell", "exec", "run_shell_command", "shelltool", "execute_bash", "execute_cmd", "@builtin")
}

func isFileTool(tool string) bool {
	return oneOf(tool, "read", "glob", "grep") || isWritingTool(tool)
}

func isWritingTool(tool string) bool {
	return oneOf(tool, "edit", "write", "multiedit", "notebookedit")
}

// permissionOf reads a rule as the list under a key means it.
func permissionOf(key, rule string) permission {
	ends := func(suffixes string) bool {
		return slices.ContainsFunc(strings.Fields(suffixes), func(suffix string) bool { return strings.HasSuffix(key, suffix) })
	}
	switch rule = strings.TrimSpace(rule); {
	case ends("Directories denyRead denyWrite allowWrite writable_roots"):
		return permission{pattern: pathPattern(rule), isPath: true, odd: isOddPath(rule)}
	case strings.HasPrefix(key, "toolsSettings."):
		return permission{pattern: regexpPattern(rule)}
	case ends("terminal.autoApprove terminal.allowList") && strings.HasPrefix(rule, "/"):
		return permission{pattern: regexpPattern(rule)}
	case ends("terminal.autoApprove terminal.allowList " + prefixRuleCall):
		return permission{pattern: prefixPattern(literal(rule))}
	case ends("Commands"):
		return permission{pattern: prefixPattern(rule)}
	case ends("permissions.allow permissions.ask permissions.deny allowed_tools tools.allowed tools.exclude Tools"):
		return toolPermission(rule)
	case ends("permission.bash edits.autoApprove urls.autoApprove allowedDomains"):
		return permission{pattern: rule}
	}
	return permission{pattern: literal(rule)}
}

// literal is the pattern of a value that has no wildcards.
func literal(value string) string { return strings.ReplaceAll(value, "*", "\x00") }

// regexpPattern reads a regular expression of plain words and a last ".*". Any other may
// have alternatives, so it is marked in a way that keeps its start from being compared.
func regexpPattern(expression string) string {
	start, open := strings.CutSuffix(expression, ".*")
	switch {
	case regexp.QuoteMeta(start) != start:
		return literal("*" + expression)
	case open:
		return start + "*"
	}
	return start
}

// toolPermission reads a rule such as Bash(git diff:*) or Read(./.env).
func toolPermission(rule string) permission {
	tool, pattern, _ := strings.Cut(strings.TrimSuffix(rule, ")"), "(")
	p := permission{tool: tool, pattern: strings.TrimSpace(pattern), odd: strings.Contains(rule, "(") != strings.HasSuffix(rule, ")")}
	tool = p.plainTool()
	switch start, anyArguments := strings.CutSuffix(p.pattern, ":*"); {
	case strings.Trim(p.pattern, "*: ") == "":
		p.pattern, p.odd = "*", p.odd || rule != p.tool && !oneOf(p.pattern, "*", "**")
	case isFileTool(tool):
		p.odd = p.odd || isOddPath(p.pattern)
		if !strings.ContainsAny(p.pattern, `/\`) { // a bare name matches at any depth
			p.pattern = "**/" + p.pattern
		}
		if !strings.HasPrefix(p.pattern, "//") { // one slash stands for the project
			p.pattern = strings.TrimPrefix(p.pattern, "/")
		}
		p.pattern, p.isPath = pathPattern(p.pattern), true
	case anyArguments || isShellTool(tool) && !oneOf(tool, "bash", "powershell"):
		p.pattern = prefixPattern(start)
	}
	return p
}

// prefixPattern is that of a command which any arguments may follow.
func prefixPattern(start string) string {
	if strings.HasSuffix(start, "*") {
		return start
	}
	return start + " *"
}

// pathPattern starts a path with "/", "~", ".." or ".", for the place that it is seen from.
// A directory stands for all that it holds.
func pathPattern(written string) string {
	written = strings.ReplaceAll(written, `\`, "/")
	first, _, _ := strings.Cut(written, "/")
	home, drive := oneOf(fold(first), "~", "$home", "${home}", "%userprofile%"), strings.HasSuffix(first, ":")
	names := slices.DeleteFunc(strings.Split(path.Clean(written), "/"), func(name string) bool { return name == "" || name == "." })
	switch {
	case strings.HasPrefix(written, "/"):
		names = slices.Insert(names, 0, "")
	case (home || drive) && (len(names) == 0 || names[0] != first): // ".." has led above it
		return ""
	case home:
		names[0] = "~"
	case drive:
		names[0] = ""
	case len(names) == 0 || names[0] != "..":
		names = slices.Insert(names, 0, ".")
	}
	for len(names) > 1 && strings.Trim(names[len(names)-1], "*") == "" {
		names = names[:len(names)-1]
	}
	return strings.Join(names, "/")
}

// isOddPath reports whether a path rests on a variable, a drive, a backslash or "..", which clients read differently.
func isOddPath(written string) bool {
	return strings.ContainsAny(written, `$%:\`) || strings.Contains(written, "..")
}

// covers reports whether p matches all that another rule does.
func (p permission) covers(other permission) bool {
	switch {
	case p.odd || !matchesAll(p.tool, other.tool):
		return false
	case !p.isPath:
		bare, anyArguments := strings.CutSuffix(p.pattern, " *")
		return matchesAll(p.pattern, other.pattern) || anyArguments && matchesAll(bare, other.pattern)
	case !other.isPath:
		return false
	}
	return p.pattern == "" || matchesNames(strings.Split(p.pattern, "/"), strings.Split(other.pattern, "/"))
}

// matchesAll reports whether a pattern matches a text. A * of the text is matched only by one of the pattern.
func matchesAll(pattern, text string) bool {
	start, pattern, wild := strings.Cut(pattern, "*")
	text, ok := strings.CutPrefix(text, start)
	if !ok || !wild {
		return ok && text == ""
	}
	for {
		part, rest, more := strings.Cut(pattern, "*")
		if !more {
			return strings.HasSuffix(text, part)
		}
		if _, text, ok = strings.Cut(text, part); !ok {
			return false
		}
		pattern = rest
	}
}

// matchesNames reports whether a pattern matches a path, or a directory above it.
func matchesNames(pattern, names []string) bool {
	afterStars, retryAt := -1, 0
	for p, n := 0, 0; p < len(pattern); {
		switch {
		case pattern[p] == "**":
			p++
			afterStars, retryAt = p, n
		case n < len(names) && names[n] != "**" && matchesAll(pattern[p], names[n]):
			p, n = p+1, n+1
		case afterStars < 0 || retryAt >= len(names):
			return false
		default:
			retryAt++
			p, n = afterStars, retryAt
		}
	}
	return true
}

// A permissionList files rules by the plain text that they start with, since one covers only what starts so too.
type permissionList struct {
	byStart map[string][]permission
	longest int // of the starts
}

func (l *permissionList) add(p permission) {
	const longestStart = 200
	start, _, _ := strings.Cut(p.pattern[:min(len(p.pattern), longestStart)], "*")
	if start = strings.TrimRight(start, " /"); l.byStart == nil {
		l.byStart = map[string][]permission{}
	}
	l.byStart[start], l.longest = append(l.byStart[start], p), max(l.longest, len(start))
}

// mayCover yields the rules that start as another does.
func (l *permissionList) mayCover(other permission) iter.Seq[permission] {
	return func(yield func(permission) bool) {
		for end := range min(len(other.pattern), l.longest) + 1 {
			for _, p := range l.byStart[other.pattern[:end]] {
				if !yield(p) {
					return
				}
			}
		}
	}
}

// A permissionSet holds rules by the list that they stand in.
type permissionSet[List comparable] struct {
	lists map[List]permissionList
	spent int
}

// maxComparing bounds the cost of comparing rules. Past it, none covers another.
const maxComparing = 1 << 28

func (s *permissionSet[List]) add(list List, p permission) {
	if s.lists == nil {
		s.lists = map[List]permissionList{}
	}
	rules := s.lists[list]
	rules.add(p)
	s.lists[list] = rules
}

func (s *permissionSet[List]) covers(list List, p permission) bool {
	const overhead = 8
	rules := s.lists[list]
	for wider := range rules.mayCover(p) {
		if s.spent > maxComparing {
			return false
		}
		s.spent += (overhead + len(wider.tool) + len(wider.pattern)) * (overhead + len(p.tool) + len(p.pattern))
		if wider.covers(p) {
			return true
		}
	}
	return false
}
