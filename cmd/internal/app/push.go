package app

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"mcplatch/cmd/internal/app/queue"
	"mcplatch/cmd/internal/app/store"
	"mcplatch/scan"
	"mcplatch/scan/extract"
)

// pushOf has a default branch judged again if a push may concern agents. That goes by path, so
// that an ordinary push costs little. What it misses is found when a pull request is merged, or
// at the next scheduled review.
func pushOf(about queue.Task, before string, files []scan.File, whole bool) store.Delivery {
	about.Kind = queue.Inventory
	push := &store.Push{Inventory: about, Before: before}
	if whole && len(extract.Configs(files)) == 0 && !slices.ContainsFunc(files, func(f scan.File) bool { return strings.Contains(f.Path, "mcplatch") }) {
		push.Certain, push.Paths = slices.ContainsFunc(files, func(f scan.File) bool { return extract.ForAgents(f.Path) }), withDirectories(files)
		return store.Delivery{Push: push}
	}
	// A config, the policy or the pins may have changed, and with them the verdicts of open pull requests.
	apply := queue.Task{Kind: queue.ApplyPolicy, Installation: about.Installation}
	if !isPolicyRepository(about.Repository) {
		apply.Repository = about.Repository
	}
	push.Certain = true
	return store.Delivery{Tasks: []queue.Task{apply}, Push: push}
}

// withDirectories lists the paths of files, and of the directories above them.
func withDirectories(files []scan.File) []string {
	paths := map[string]bool{}
	for _, file := range files {
		for name := file.Path; !paths[name]; name = path.Dir(name) {
			paths[name] = true
		}
	}
	return slices.Collect(maps.Keys(paths))
}

// watchedPaths lists what a push cannot be seen to matter by its path alone: the given files,
// and the folder of each skill.
func watchedPaths(files []string) (paths []string) {
	for _, name := range files {
		if strings.EqualFold(path.Base(name), "SKILL.md") {
			paths = append(paths, path.Dir(name))
		} else if !extract.ForAgents(name) {
			paths = append(paths, name)
		}
	}
	return paths
}

// decidingFiles lists the files that make the live subjects what they are.
func decidingFiles(evidence *scan.Evidence) (paths []string) {
	for _, subject := range evidence.Subjects() {
		ref := subject.Ref
		if !ref.Live() {
			continue
		}
		paths = append(paths, ref.At.File, cmp.Or(ref.Via, ref.At.File))
		for _, launcher := range ref.Launch.Files {
			paths = append(paths, launcher.Path)
		}
		for _, field := range ref.Surroundings {
			paths = append(paths, field.At.File)
		}
		for _, text := range ref.Texts {
			paths = append(paths, text.At.File)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
