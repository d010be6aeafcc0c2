package extract

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mcplatch/internal/jsontree"
	"mcplatch/scan"
	"mcplatch/scan/extract/internal/launch"
)

// A dotfiles repository keeps a client's files under other names than they have
// in the home directory: claude/settings.json, or chezmoi's dot_claude/private_settings.json.tmpl.

// undotted are the clients whose name, as a directory's, is unlikely to mean anything else.
var undotted = []string{"claude", "cursor", "gemini", "codex", "qwen", "windsurf"}

// installedName takes the marks of chezmoi and Stow off one folded segment of a path.
func installedName(segment string) string {
	for _, mark := range []string{"create_", "exact_", "private_", "readonly_", "empty_", "executable_"} {
		segment = strings.TrimPrefix(segment, mark)
	}
	if strings.HasPrefix(segment, "dot_") || strings.HasPrefix(segment, "dot-") {
		segment = "." + segment[len("dot_"):]
	}
	return strings.TrimSuffix(segment, ".tmpl")
}

// installedPath returns the segments of a path as it is installed, folded. marked
// is set if a directory is spelled as only a dotfiles manager does.
func installedPath(name string) (segments []string, marked bool) {
	segments = strings.Split(fold(name), "/")
	for i, segment := range segments {
		segments[i] = installedName(segment)
		marked = marked || i < len(segments)-1 && strings.HasPrefix(segments[i], ".") && segment[0] != '.'
	}
	return segments, marked
}

// keptFor returns the client whose settings a dotfiles repository would keep at a path, if any.
func keptFor(name string) (c *client, marked bool) {
	name = fold(name)
	if !containsAny(name, "dot_", "dot-") && !slices.Contains(undotted, path.Base(path.Dir(name))) {
		return nil, false
	}
	segments, marked := installedPath(name)
	last := len(segments) - 1
	if last > 0 && slices.Contains(undotted, segments[last-1]) {
		segments[last-1] = "." + segments[last-1]
	}
	if c, _ = clientOf(segments); !c.is(steering) || c.is(plugin) || !formatOf(segments[last]).isData() || slices.ContainsFunc(segments, holdsSamples) {
		return nil, false
	}
	return c, marked
}

// isKeptSettings reports whether a folded path names a client's settings outside their own place.
func isKeptSettings(name string) bool {
	if c, _ := keptFor(name); c != nil {
		return true
	}
	base := path.Base(name)
	return strings.Contains(name, "claude") && namesSettings(base) && formatOf(base) == jsonFormat && !slices.ContainsFunc(strings.Split(name, "/"), holdsSamples)
}

func namesSettings(base string) bool {
	return strings.Contains(base, "settings") || base == "hooks.json"
}

// byContent knows a client's settings outside their own place: Claude Code's under
// any name, and those of others in a folder that is named for the client. Those among
// samples are left out. A file that is not named like settings is a part for others
// to copy, and runs aside.
func (v view) byContent(root *jsontree.Node) view {
	if v.pointed || v.depth > 0 || v.client != nil && !v.template {
		return v
	}
	if c, marked := keptFor(v.as); c != nil && (marked || hasAgentsKeys(root)) {
		v.reader, v.recognised = c.name, true
		if marked && strings.HasSuffix(fold(v.as), ".tmpl") { // chezmoi fills it in, and no person copies it
			v.kind = scan.KindConfig
		}
		return v
	}
	if v.client != nil || v.format != jsonFormat || !looksLikeSettings(root) {
		return v
	}
	if segments := strings.Split(fold(v.as), "/"); !slices.ContainsFunc(segments, holdsSamples) {
		v.reader, v.recognised, v.aside = claudeCode, true, !namesSettings(segments[len(segments)-1])
	}
	return v
}

// hasAgentsKeys tells a client's settings from those of a program that only talks to the model of that name.
func hasAgentsKeys(root *jsontree.Node) bool {
	return looksLikeSettings(root) || root.Get("notify").Is(jsontree.Array) || root.Get("approval_policy") != nil || root.Get("sandbox_mode") != nil ||
		root.Get("tools", "discoveryCommand") != nil || root.Get("tools", "callCommand") != nil ||
		slices.ContainsFunc(root.Get("hooks").Pairs(), func(event jsontree.Member) bool {
			return slices.ContainsFunc(event.Value.Items, func(item *jsontree.Node) bool { return isHook(item) || item.Get("hooks") != nil })
		})
}

var templatedHome = regexp.MustCompile(`\{\{-? *\.chezmoi\.homeDir *-?\}\}`)

// templatedStarts returns what a command in a template of chezmoi starts once the home directory is filled in.
func (d *draft) templatedStarts() []launch.Start {
	if !d.template || len(d.ref.Fields[0].Value) > maxCommand {
		return nil
	}
	words := slices.Concat([]string{d.ref.Command}, d.ref.Args)
	for i, word := range words {
		words[i] = templatedHome.ReplaceAllLiteralString(word, "~")
	}
	return launch.Command(words).Starts
}

// keptCopies finds the scripts of a dotfiles repository that an autorun names by their
// installed path. script is the directory of the script that names it, if one does.
func (s *search) keptCopies(written, script string) (files []scan.File) {
	if s.frozen || !s.ref.Live() || script != "" && !s.recognised {
		return nil
	}
	dir := dirOf(s.as)
	name, anchor := anchorOf(written)
	var places []string
	if anchor != outside {
		places = append(places, path.Join(script, name))
	} else {
		own := "." + strings.TrimPrefix(installedName(fold(path.Base(dir))), ".")
		for _, folder := range slices.Compact([]string{own, ".claude"}) {
			if _, rest, found := strings.Cut(fold(written), "/"+folder+"/"); found && folder != "." {
				files, places = append(files, s.filesAt(rest)...), append(places, path.Join(dir, rest))
			}
		}
		if home, rest, _ := strings.Cut(written, "/"); oneOf(home, "~", "$HOME", "${HOME}") {
			places = append(places, path.Join(dirOf(dir), rest))
		}
	}
	if _, marked := installedPath(s.as); !marked || !s.recognised {
		return files
	}
	for _, place := range places {
		segments, _ := installedPath(place)
		for _, kept := range s.repo.installed()[strings.Join(segments, "/")] {
			files = append(files, s.repo.resolve(kept).files...)
		}
	}
	return files
}

// installedFiles maps each path as a dotfiles manager installs it to the paths that it is kept under.
func (r *repository) installedFiles() map[string][]string {
	kept := map[string][]string{}
	for _, entry := range r.index() {
		segments, _ := installedPath(entry.folded)
		name := strings.Join(segments, "/")
		kept[name] = append(kept[name], entry.Path)
	}
	return kept
}
