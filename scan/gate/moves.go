package gate

import (
	"path"
	"slices"
	"strings"
	"sync"

	"mcplatch/scan"
)

// moves finds the earlier place of an autorun or a setting. Their place is part
// of their identity, since a copy elsewhere runs for other people. One that has
// only been renamed, or has moved with its whole folder, runs for the same.
type moves struct {
	gone           map[trait][]*scan.Ref // what the head no longer has in its place, by content
	inBase, inHead func() map[string]bool
}

func newMoves(baseFiles, headFiles []scan.File) moves {
	return moves{map[trait][]*scan.Ref{}, lazyFolders(baseFiles), lazyFolders(headFiles)}
}

// lazyFolders lists folders in lower case, since some file systems merge those that differ by it.
func lazyFolders(files []scan.File) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		folders := map[string]bool{}
		for _, file := range files {
			for dir := strings.ToLower(path.Dir(file.Path)); dir != "." && !folders[dir+"/"]; dir = path.Dir(dir) {
				folders[dir+"/"] = true
			}
		}
		return folders
	})
}

// contentOf is all of a subject but its place. It is empty for a server or an instruction, whose identity has no place.
func contentOf(s *scan.Subject) trait {
	ref := &s.Ref
	if s.Kind == scan.ServerSubject || s.Kind == scan.InstructionSubject {
		return trait{}
	}
	var fields, files []string
	for _, field := range ref.Fields {
		if field.Role == scan.RoleOther && field.Value == ref.At.File { // the file is the program
			field.Value = ""
		}
		fields = append(fields, digest(string(field.Role), field.Name, field.Value))
	}
	slices.Sort(fields)
	for _, file := range ref.Launch.Files {
		if !file.Indirect {
			files = append(files, file.Digest)
		}
	}
	return trait{kind: s.Kind, value: digest(string(ref.Kind), ref.Client, digest(ref.Args...), digest(fields...), digest(files...))}
}

func (m moves) add(gone *scan.Subject) {
	if key := contentOf(gone); key.value != "" {
		m.gone[key] = append(m.gone[key], &gone.Ref)
	}
}

// take returns what a subject was before it moved, or nil. Each is given out once.
func (m moves) take(subject *scan.Subject) *scan.Ref {
	if len(m.gone) == 0 {
		return nil
	}
	key, now := contentOf(subject), &subject.Ref
	i := slices.IndexFunc(m.gone[key], func(before *scan.Ref) bool {
		sameRoute := before.Via == now.Via || before.Via != "" && now.Via != "" && m.folderMoved(before.Via, now.Via)
		moved := sameRoute && (renamed(before.At.File, now.At.File) || m.folderMoved(before.At.File, now.At.File)) ||
			isDirect(before) && isDirect(now) && m.pluginRearranged(before.At.File, now.At.File)
		return moved && exposure(before) >= exposure(now)
	})
	if i < 0 {
		return nil
	}
	before := m.gone[key][i]
	m.gone[key] = slices.Delete(m.gone[key], i, i+1)
	return before
}

// renamed reports whether a client loads two files alike: they lie side by side,
// or are pages or dev containers of the same project. A page that leaves Claude's
// folder for the shared one runs for nobody new, since other clients run nothing in it.
func renamed(before, now string) bool {
	alike := func(end string) bool { return strings.HasSuffix(before, end) && strings.HasSuffix(now, end) }
	if project, wasClaudes := strings.CutSuffix(clientFolder(before), ".claude"); wasClaudes && alike(".md") && clientFolder(now) == project+".agents" {
		return true
	}
	return before != now && (path.Dir(before) == path.Dir(now) || (alike(".md") || alike("devcontainer.json")) && clientFolder(before) == clientFolder(now))
}

// isDirect is false for a file that a link or a setting leads to. A marketplace only lists a plugin.
func isDirect(ref *scan.Ref) bool { return ref.Via == "" || path.Base(ref.Via) == "marketplace.json" }

// pluginRearranged reports whether a hook went from one of a plugin's files to the other, or with
// its plugin from the top of the repository into a new folder.
func (m moves) pluginRearranged(before, now string) bool {
	rootOf := func(name string) (string, bool) {
		root, found := strings.CutSuffix("/"+name, "/hooks/hooks.json")
		if !found {
			root, found = strings.CutSuffix("/"+name, "/.claude-plugin/plugin.json")
		}
		return root, found
	}
	from, was := rootOf(before)
	to, is := rootOf(now)
	return was && is && before != now && (from == to || from == "" && !strings.Contains(to, "/.") && !m.inBase()[strings.ToLower(to[1:])+"/"])
}

// clientFolder cuts a path after its first hidden name. One that has none stays whole.
func clientFolder(name string) string {
	start := strings.Index("/"+name, "/.")
	if start < 0 {
		return name
	}
	hidden, _, _ := strings.Cut(name[start:], "/")
	return name[:start] + strings.TrimSuffix(hidden, ".json")
}

// folderMoved reports whether two paths differ only by a folder that is gone and
// one that is new. Clients load from hidden folders by themselves, so those do not count.
func (m moves) folderMoved(before, now string) bool {
	from, to := renamedFolder(before, now)
	if !strings.HasSuffix(from, "/") || !strings.HasSuffix(to, "/") || strings.Contains("/"+from+to, "/.") {
		return false
	}
	// The folders may end alike, as apps/web and packages/web do.
	for rest := before[len(from):]; m.inHead()[strings.ToLower(from)] || m.inBase()[strings.ToLower(to)]; {
		name, below, nested := strings.Cut(rest, "/")
		if !nested || name[0] == '.' {
			return false
		}
		from, to, rest = from+name+"/", to+name+"/", below
	}
	return true
}
