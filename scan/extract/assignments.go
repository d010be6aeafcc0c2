package extract

import (
	"strings"

	"mcplatch/scan"
)

// An assignment is the value that one line of a script gives a variable.
type assignment struct {
	value string
	start int
}

// assignedValues adds what a script's own lines give the variables of an entry.
// Otherwise an edit to URL=... would swap the server of `mcp add notes "$URL"`
// and keep its identity. Nothing is expanded.
func (d *draft) assignedValues() {
	if d.ref.Kind != scan.KindScript {
		return
	}
	if d.assigned == nil {
		d.assigned = assignmentsIn(d.source.Text)
	}
	followed := map[string]bool{}
	// The list grows, since a value may name further variables.
	for i := 0; i < len(d.ref.Fields); i++ {
		for _, name := range variablesIn(d.ref.Fields[i].Value) {
			if followed[name] {
				continue
			}
			followed[name] = true
			for _, a := range d.assigned[name] {
				d.add(scan.RoleOther, "$"+name, a.value, d.source.Locate(a.start, a.start+len(a.value)))
			}
		}
	}
}

// assignmentsIn reads the lines of shells, Makefiles, Dockerfiles and workflows
// that set a variable.
func assignmentsIn(text string) map[string][]assignment {
	found := map[string][]assignment{}
	end := 0
	for line := range strings.Lines(text) {
		end += len(line)
		rest := strings.TrimLeft(line, " \t")
		for _, lead := range []string{"export ", "local ", "readonly ", "declare -r ", "set ", "SET ", "ENV ", "ARG ", `"`, "$env:", "$"} {
			rest = strings.TrimPrefix(rest, lead)
		}
		name := leadingName(rest)
		rest = strings.TrimLeft(rest[len(name):], " \t")
		value, assigns := strings.CutPrefix(strings.TrimLeft(rest, ":?+"), "=")
		if !assigns && name == strings.ToUpper(name) { // in YAML, capitals tell a variable from other keys
			value, assigns = strings.CutPrefix(rest, ": ")
		}
		if value = strings.TrimLeft(value, " \t\"'"); assigns && name != "" {
			found[name] = append(found[name], assignment{strings.TrimRight(value, " \t\r\n\"'"), end - len(value)})
		}
	}
	return found
}

// variablesIn returns the names in $A, ${A}, $(A), %A%, $env:A and ${{ env.A }}.
func variablesIn(value string) (names []string) {
	for {
		i := strings.IndexAny(value, "$%")
		if i < 0 {
			return names
		}
		value = strings.TrimLeft(value[i+1:], "{( ")
		value = strings.TrimPrefix(strings.TrimPrefix(value, "env."), "env:")
		if name := leadingName(value); name != "" {
			names = append(names, name)
		}
	}
}

const nameLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

func leadingName(text string) string {
	rest := strings.TrimLeft(text, nameLetters)
	return text[:len(text)-len(rest)]
}
