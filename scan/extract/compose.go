package extract

import (
	"fmt"
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/extract/internal/launch"
)

// narrowToServices makes a Compose file count without the services that a command
// leaves alone. They are the project's daily work, as its own program is.
func (s *search) narrowToServices(tool launch.Tool) {
	var project []int
	for i, file := range s.files {
		if strings.Contains(fold(file.Path), "compose") && formatOf(fold(file.Path)) == yamlFormat && file.Content != "" {
			project = append(project, i)
		}
	}
	// One file may add to the services of another.
	if len(project) != 1 || s.files[project[0]].Indirect || len(tool.Option("-f", "--file")) > 1 {
		return
	}
	whole := &s.files[project[0]]
	files := s.repo.resolve(whole.Path).files
	if len(files) != 1 {
		return
	}
	whole.Own = true
	s.add(scan.Launcher{Path: whole.Path, Digest: digest(reachedServices(s.settingsIn(files[0]), tool.Args))})
}

// reachedServices lists the settings of the services that the arguments name, of
// those that they name in turn, and all that lies outside services. Where the
// command may start any service, it lists everything.
func reachedServices(fields []scan.Field, args []string) (listing []byte) {
	services := map[string][]scan.Field{}
	serviceOf := func(field scan.Field) string {
		rest, inside := strings.CutPrefix(field.Name, "services.")
		if name, _, _ := strings.Cut(rest, "."); inside {
			return name
		}
		return ""
	}
	for _, field := range fields {
		services[serviceOf(field)] = append(services[serviceOf(field)], field)
	}
	verb := slices.IndexFunc(args, func(arg string) bool { return arg == "run" || arg == "exec" })
	first := slices.IndexFunc(args[verb+1:], func(arg string) bool { return arg != "" && services[arg] != nil || strings.HasPrefix(arg, "$") })
	named := verb >= 0 && first >= 0 && services[args[verb+1+first]] != nil
	all := !named || slices.ContainsFunc(fields, func(field scan.Field) bool {
		return namesService(field) && strings.Contains(field.Value, "$") || strings.HasPrefix(field.Name, "include")
	})
	reached, wanted := map[string]bool{"": true}, slices.Clone(args)
	for i := 0; i < len(wanted); i++ {
		if reached[wanted[i]] {
			continue
		}
		reached[wanted[i]] = true
		for _, field := range services[wanted[i]] {
			if namesService(field) {
				wanted = append(wanted, strings.FieldsFunc(field.Name+":"+field.Value, func(r rune) bool { return r == '.' || r == ':' })...)
			}
		}
	}
	for _, field := range fields {
		if all || reached[serviceOf(field)] {
			listing = fmt.Appendf(listing, "%q %q\n", field.Name, field.Value)
		}
	}
	return listing
}

// namesService reports whether a setting may make one service start, or take after, another.
func namesService(field scan.Field) bool {
	return containsAny(field.Name, ".depends_on", ".links", ".extends", ".volumes_from") || strings.Contains(field.Value, "service:")
}
