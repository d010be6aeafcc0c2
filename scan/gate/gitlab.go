package gate

import (
	"context"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"mcplatch/scan"
)

const (
	gitlabRoot = ".gitlab-ci.yml"
	// maxIncludes and maxIncluded are above GitLab's own limits of 150 files and 2 MB a file.
	maxIncludes, maxIncluded = 500, 4 << 20
)

// A gitlabPipeline is .gitlab-ci.yml and the files of the repository that it includes, by path.
type gitlabPipeline struct {
	files map[string]*gitlabFile
	cut   bool            // some includes are unknown, so any YAML file may be part of it
	jobs  map[string]bool // those that have a part in running mcplatch
}

type gitlabFile struct {
	runs     bool // it names mcplatch
	unread   bool // it is too large, or not YAML
	includes []gitlabInclude
	jobs     map[string]*yaml.Node // and hidden templates
}

// A gitlabInclude is one entry of an `include`, and the files that it stands for.
type gitlabInclude struct {
	entry *yaml.Node
	paths []string
}

// gitlabSides are the pipeline before a change and after it.
type gitlabSides struct{ before, after gitlabPipeline }

func readGitLabSides(ctx context.Context, in Input) (sides gitlabSides, err error) {
	if !slices.ContainsFunc(in.Edits, func(edit scan.Edit) bool { return isYAML(edit.Before.Path) || isYAML(edit.After.Path) }) {
		return sides, nil
	}
	if sides.before, err = readGitLab(ctx, in.MergeBase); err == nil {
		sides.after, err = readGitLab(ctx, in.Head)
	}
	return sides, err
}

func (s gitlabSides) hold(name string) bool { return s.before.holds(name) || s.after.holds(name) }

// steerMcplatch reports whether the edit of a file changes how another file's job runs mcplatch.
func (s gitlabSides) steerMcplatch(name string) bool {
	return !slices.Equal(s.before.bearing(name), s.after.bearing(name))
}

func readGitLab(ctx context.Context, tree scan.Tree) (gitlabPipeline, error) {
	p := gitlabPipeline{files: map[string]*gitlabFile{}}
	listing, err := tree.Files(ctx)
	if err != nil || !scan.Lookup(listing, gitlabRoot).Exists() {
		return p, err
	}
	listing = slices.DeleteFunc(slices.Clone(listing), func(file scan.File) bool { return !isYAML(file.Path) })
	queue, queued, entries := []string{gitlabRoot}, map[string]bool{gitlabRoot: true}, 0
	for ; len(queue) > 0; queue = queue[1:] {
		content, err := controlText(ctx, tree, scan.Lookup(listing, queue[0]))
		if err != nil {
			return p, err
		}
		file := parseGitLab(content.text)
		p.files[queue[0]], p.cut = file, p.cut || file.unread || content.problem != nil
		for i := range file.includes {
			if entries++; entries > maxIncludes {
				p.cut = true
				break
			}
			file.includes[i].paths = matching(listing, localPath(file.includes[i].entry))
			for _, name := range file.includes[i].paths {
				if !queued[name] {
					queue, queued[name] = append(queue, name), true
				}
			}
		}
		if len(queued) > maxIncludes {
			p.cut = true
			break
		}
	}
	p.jobs = p.mcplatchJobs()
	return p, nil
}

func (p gitlabPipeline) holds(name string) bool { return p.files[name] != nil || p.cut && isYAML(name) }

// bearing returns those parts of a file that decide whether another file's job runs mcplatch:
// the includes that lead there, and what adds to that job or to a template that it extends.
func (p gitlabPipeline) bearing(name string) (parts []string) {
	file := p.files[name]
	if file == nil {
		return nil
	}
	for _, include := range file.includes {
		if p.leadToMcplatch(include.paths, map[string]bool{name: true}) {
			parts = append(parts, "include "+canonical(include.entry))
		}
	}
	for job, definition := range file.jobs {
		if p.jobs[job] {
			parts = append(parts, job+" "+canonical(definition))
		}
	}
	slices.Sort(parts)
	return parts
}

func (p gitlabPipeline) leadToMcplatch(paths []string, seen map[string]bool) bool {
	return slices.ContainsFunc(paths, func(name string) bool {
		file := p.files[name]
		if file == nil || seen[name] {
			return false
		}
		seen[name] = true
		return file.runs || slices.ContainsFunc(file.includes, func(include gitlabInclude) bool { return p.leadToMcplatch(include.paths, seen) })
	})
}

// mcplatchJobs names the jobs that name mcplatch, and those that take a template which does.
// With them come the templates that any of them extends.
func (p gitlabPipeline) mcplatchJobs() map[string]bool {
	var named []string
	parents, children := map[string][]string{}, map[string][]string{}
	for _, file := range p.files {
		for name, job := range file.jobs {
			if file.runs && strings.Contains(strings.ToLower(name+canonical(job)), "mcplatch") {
				named = append(named, name)
			}
			for _, parent := range oneOrMany(member(job, "extends")) {
				parents[name], children[parent.Value] = append(parents[name], parent.Value), append(children[parent.Value], name)
			}
		}
	}
	return reachable(slices.Collect(maps.Keys(reachable(named, children))), parents)
}

func reachable(from []string, next map[string][]string) map[string]bool {
	reached := map[string]bool{}
	for ; len(from) > 0; from = from[1:] {
		if !reached[from[0]] {
			reached[from[0]], from = true, append(from, next[from[0]]...)
		}
	}
	return reached
}
