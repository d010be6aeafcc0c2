package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/text"
)

// A difference is how a subject differs from the one that the base had.
type difference struct {
	added, removed       []scan.Field // of its entry
	newAround, oldAround []scan.Field // of its surroundings
	files                []fileEdit
}

// A fileEdit is a started file whose content differs. One side is zero if only the other starts it.
type fileEdit struct{ before, after scan.Launcher }

func (e fileEdit) path() string { return cmp.Or(e.after.Path, e.before.Path) }

func differenceOf(subject *scan.Subject) difference {
	before, after := *subject.Before, subject.Ref
	d := difference{added: onlyIn(after.Fields, before.Fields), removed: onlyIn(before.Fields, after.Fields)}
	if subject.NewSurroundings {
		d.newAround, d.oldAround = onlyIn(after.Surroundings, before.Surroundings), onlyIn(before.Surroundings, after.Surroundings)
	}
	gone := filesOnlyIn(before, after)
	for _, file := range filesOnlyIn(after, before) {
		edit := fileEdit{after: file}
		if i := slices.IndexFunc(gone, func(old scan.Launcher) bool { return old.Path == file.Path }); i >= 0 {
			edit.before = gone[i]
			gone = slices.Delete(gone, i, i+1)
		}
		d.files = append(d.files, edit)
	}
	for _, file := range gone {
		d.files = append(d.files, fileEdit{before: file})
	}
	return d
}

func onlyIn(fields, others []scan.Field) []scan.Field {
	shared := map[scan.Field]bool{}
	for _, field := range others {
		field.At = scan.Location{}
		shared[field] = true
	}
	return slices.DeleteFunc(slices.Clone(fields), func(field scan.Field) bool {
		field.At = scan.Location{}
		return shared[field]
	})
}

func filesOnlyIn(ref, other scan.Ref) []scan.Launcher {
	return slices.DeleteFunc(slices.Clone(ref.Launch.Files), func(file scan.Launcher) bool {
		return slices.ContainsFunc(other.Launch.Files, func(o scan.Launcher) bool { return o.Path == file.Path && o.Digest == file.Digest })
	})
}

// extent says how far an edit to a subject goes, which decides who has to approve it.
type extent uint8

const (
	ownProgram extent = iota // only source that the project builds or ships
	launchers                // the scripts that it starts
	wholeEntry               // its entry or its surroundings
)

// extentOf is for a subject whose status is [scan.Changed].
func extentOf(subject *scan.Subject) extent {
	before, after, d := subject.Before, subject.Ref, differenceOf(subject)
	// A file that the surroundings did not start before stands in for another program.
	shadows := slices.ContainsFunc(d.files, func(e fileEdit) bool { return e.after.Indirect && e.before.Path == "" })
	// One that comes with an edit to a script is that script's new import.
	shadows = shadows && !slices.ContainsFunc(d.files, func(e fileEdit) bool { return e.before.Path != "" && e.after.Path != "" && !e.after.Own })
	reordered := !slices.Equal(before.Args, after.Args)
	if len(d.added)+len(d.removed)+len(d.newAround)+len(d.oldAround) > 0 || len(d.files) == 0 || reordered || shadows {
		return wholeEntry
	}
	sameWiring := before.Identity == after.Identity || after.Wiring != "" && before.Wiring == after.Wiring
	if sameWiring && !subject.NewSurroundings {
		return ownProgram
	}
	return launchers
}

// describeSwap says what changed about a subject, and points at the first line that did.
func describeSwap(in *input, subject *scan.Subject) scan.Finding {
	d := differenceOf(subject)
	finding := about(subject, fmt.Sprintf("%s has changed without approval: %s", named(subject), d.summary(subject)))
	finding.Fix = approvalFix(subject)
	d.show(in, &finding, subject)
	if subject.NewSurroundings {
		finding.Key = subject.Ref.SurroundingsDigest()
	}
	return finding
}

// named is how a message starts to speak of a subject.
func named(subject *scan.Subject) string { return subject.Kind.String() + " " + label(subject.Ref) }

func (d difference) summary(subject *scan.Subject) string {
	var parts []string
	add := func(part string) {
		if !slices.Contains(parts, part) && len(parts) < 5 {
			parts = append(parts, part)
		}
	}
	for _, field := range slices.Concat(d.added, d.removed) {
		if subject.Kind == scan.AutorunSubject && field.Role == scan.RoleOther && field.Name == subject.Ref.Name {
			add(declaredBy(subject.Ref))
		} else {
			add(fieldLabel(field))
		}
	}
	for _, field := range slices.Concat(d.newAround, d.oldAround) {
		add(strconv.Quote(text.Truncate(field.Name, 60)) + " in " + field.At.File)
	}
	started := "launcher "
	if subject.Kind == scan.AutorunSubject {
		started = "script "
	}
	for _, edit := range d.files {
		if len(parts) == 0 {
			add(started + strconv.Quote(edit.path()))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "what it starts")
}

// declaredBy names the value of an autorun that has no command.
func declaredBy(ref scan.Ref) string {
	if strings.HasPrefix(ref.Name, "hooks") {
		return "what it does"
	}
	return "source"
}

// place returns the first field that differs, or else the given place.
func (d difference) place(otherwise scan.Location) scan.Location {
	if len(d.added) > 0 && d.added[0].At.Line > 0 {
		return d.added[0].At
	}
	return otherwise
}

// show gives a finding the text before and after, and the place that differs.
func (d difference) show(in *input, finding *scan.Finding, subject *scan.Subject) {
	finding.At = d.place(finding.At)
	if was, is := reach(*subject.Before), reach(subject.Ref); was != is {
		finding.Before, finding.After = was, is
	}
	beyondReach := func(field scan.Field) bool {
		return finding.After == "" || field.Role != scan.RoleURL && field.Role != scan.RoleCommand && field.Role != scan.RoleArg && (field.Role != scan.RoleHelper || field.Name != subject.Ref.Name)
	}
	finding.Before, finding.After = withFields(finding.Before, slices.Concat(d.removed, d.oldAround), beyondReach),
		withFields(finding.After, slices.Concat(d.added, d.newAround), beyondReach)
	if finding.Before == finding.After && len(d.files) > 0 {
		edit := [2]string{d.files[0].before.Content, d.files[0].after.Content}
		lines, known := in.edited[edit]
		if !known {
			lines[0], lines[1] = changedLines(edit[0], edit[1])
			in.edited[edit] = lines
		}
		finding.Before, finding.After = lines[0], lines[1]
	}
}

// withFields appends NAME=value for the wanted fields, less their secrets.
func withFields(start string, fields []scan.Field, wanted func(scan.Field) bool) string {
	const most = 8
	var parts []string
	if start != "" {
		parts = append(parts, start)
	}
	for _, field := range fields {
		if value := text.Redact(field.Value); wanted(field) && len(parts) < most {
			if text.IsSecret(field.Name, field.Value) && value == field.Value {
				value = text.Mask
			}
			parts = append(parts, field.Name+"="+text.Truncate(value, 200))
		}
	}
	return strings.Join(parts, ", ")
}

func listSurroundings(ref scan.Ref) string {
	return cmp.Or(withFields("", ref.Surroundings, func(scan.Field) bool { return true }), "no setting steers it now")
}

// changedLines returns the lines that only one of two texts has.
func changedLines(before, after string) (gone, come string) {
	only := func(content, other string) string {
		const longest = 1000
		shared := map[string]bool{}
		for line := range strings.Lines(other) {
			shared[strings.TrimSpace(line)] = true
		}
		var lines strings.Builder
		for line := range strings.Lines(content) {
			if line = strings.TrimSpace(line); !shared[line] && lines.Len() <= longest {
				lines.WriteString(text.Redact(text.Truncate(line, 8*longest)) + "\n")
			}
		}
		return text.Truncate(strings.TrimSpace(lines.String()), longest)
	}
	if strings.ContainsRune(before, 0) || strings.ContainsRune(after, 0) {
		return "", "" // compiled
	}
	return only(before, after), only(after, before)
}

func fieldLabel(field scan.Field) string {
	switch field.Role {
	case scan.RoleURL:
		return "URL"
	case scan.RoleHelper:
		return "command"
	case scan.RoleArg:
		return "arguments"
	case scan.RoleCommand, scan.RoleDir:
		return string(field.Role)
	case scan.RoleEnv:
		return "variable " + strconv.Quote(field.Name)
	case scan.RoleHeader:
		return "header " + strconv.Quote(field.Name)
	}
	return "key " + strconv.Quote(field.Name)
}
