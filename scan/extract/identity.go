package extract

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/extract/internal/launch"
)

func (d *draft) identify(started launch.Result) {
	ref := &d.ref
	files := digests(*ref)
	ref.Identity = identity(ref.Fields, files)
	ref.Likeness = likeness(*ref)
	if slices.ContainsFunc(ref.Launch.Files, func(file scan.Launcher) bool { return file.Own && !file.Indirect }) {
		rest := *ref
		rest.Launch.Files = slices.DeleteFunc(slices.Clone(ref.Launch.Files), func(file scan.Launcher) bool { return file.Own })
		ref.Wiring = identity(ref.Fields, append(digests(rest), "own program"))
	}
	spec, unversioned := started.Spec, started.Unversioned
	if pkg := ref.Launch.Package; ref.Command == "" && pkg != nil && launch.IsVersion(pkg.Version) {
		spec, unversioned = pkg.Name, pkg.Name
		for _, field := range ref.FieldsOf(scan.RoleOther) {
			if oneOf(field.Name, "container", "uses", packageField) {
				spec = field.Value
			}
		}
	}
	i := slices.IndexFunc(ref.Fields, func(field scan.Field) bool {
		names := field.Role == scan.RoleArg || field.Role == scan.RoleCommand || field.Role == scan.RoleOther && ref.Command == ""
		return names && strings.Contains(field.Value, spec)
	})
	if spec != "" && i >= 0 {
		fields := slices.Clone(ref.Fields)
		fields[i].Value = strings.Replace(fields[i].Value, spec, unversioned, 1)
		ref.Lineage = identity(fields, files)
	}
}

// digests returns those of the files that are part of the identity.
func digests(ref scan.Ref) (all []string) {
	for _, file := range ref.Launch.Files {
		if file.Digest != "" && !file.Indirect {
			all = append(all, file.Digest)
		}
	}
	return all
}

// identity digests fields and the files that they start. Pins store it, so what
// goes into it cannot change without a new label.
//
// A client's name for a URL, command or argument is left out unless an entry
// uses two of them, since then the name decides which one counts.
func identity(fields []scan.Field, files []string) string {
	names := map[scan.Role]map[string]bool{scan.RoleURL: {}, scan.RoleCommand: {}, scan.RoleArg: {}, scan.RoleDir: {}}
	for _, field := range fields {
		if seen := names[field.Role]; seen != nil {
			seen[field.Name] = true
		}
	}
	var ordered, unordered []string
	for _, field := range fields {
		name := field.Name
		if len(names[field.Role]) == 1 {
			name = ""
		} else if field.Role == scan.RoleHeader {
			name = strings.ToLower(name)
		}
		line := fmt.Sprintf("%s %d:%s %d:%s\n", field.Role, len(name), name, len(field.Value), field.Value)
		if field.Role == scan.RoleArg {
			ordered = append(ordered, line)
		} else {
			unordered = append(unordered, line)
		}
	}
	slices.Sort(unordered)
	hash := sha256.New()
	for _, line := range slices.Concat([]string{"mcplatch identity 1\n"}, slices.Compact(unordered), ordered, files) {
		hash.Write([]byte(line))
	}
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}
