package script

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

const (
	maxVariables = 4096
	maxValues    = 8 // of one variable, from branches and loops
	maxArguments = 5 // of a function that passes them on to a command
)

// An openFunction is one that is being read.
type openFunction struct {
	function string
	shadowed map[string][]string // what its variables held outside it
	branches int                 // how many blocks are open in it
}

// parameterWord stands for a parameter, in what a function runs.
func parameterWord(i int) string { return "$ARGUMENT" + strconv.Itoa(i) }

// spellings returns what spell gives for each value that its variables may have.
func (f *reachFinder) spellings(spell func(*spelling) string) (all []string) {
	for pick := range maxValues {
		s := spelling{values: f.values, pick: pick, left: maxSpeltNodes}
		if spelt := spell(&s); spelt != "" && !slices.Contains(all, spelt) {
			all = append(all, spelt)
		}
		if !s.more {
			break
		}
	}
	return all
}

func (f *reachFinder) valuesOf(nodes []node) []string {
	return f.spellings(func(s *spelling) string { return s.value(nodes) })
}

// set keeps the earlier values too, if adds is true.
func (f *reachFinder) set(name string, values []string, adds bool) {
	earlier, known := f.values[name]
	if !known && len(f.values) >= maxVariables || name == "" {
		return
	}
	if _, saved := f.scope.shadowed[name]; !saved && f.scope.shadowed != nil && name[0] != '.' && !strings.HasSuffix(name, "()") {
		f.scope.shadowed[name], adds = earlier, false
	}
	if adds {
		values = append(slices.DeleteFunc(slices.Clone(earlier), func(v string) bool { return v == unknownWord || slices.Contains(values, v) }), values...)
	}
	f.values[name] = values[:min(len(values), maxValues)]
}

// assign keeps what a statement puts into a variable, loops over or returns.
func (f *reachFinder) assign(statement []node) {
	const longestStart = 6 // as in `export const name: string =`
	first := nodeAt(statement, 0)
	switch {
	case first.isName("return"):
		f.set(f.scope.function+"()", f.valuesOf(statement[1:]), true)
	case first.isName("for") && nodeAt(statement, 1).isGroup("("):
		f.loop(statement[1].kids)
	case first.isName("for"):
		f.loop(statement[1:])
	}
	start := statement[:min(len(statement), longestStart)]
	equals := slices.IndexFunc(start, func(n node) bool { return n.is("=") })
	name := slices.IndexFunc(start, func(n node) bool { return !n.isName("export const let var self this") && !n.is(".") })
	if equals <= 0 || start[name].kind != nameNode || name+1 != equals && !start[name+1].is(":") {
		return
	}
	f.set(variableAt(start, name), f.valuesOf(statement[equals+1:]), f.scope.branches > 0)
	if last := len(statement) - 1; nodeAt(statement, last-1).isName("promisify") && slices.ContainsFunc(statement[last].kids, func(n node) bool { return n.isName(starters) }) {
		f.wrappers[start[name].text] = []string{parameterWord(0) + " " + parameterWord(1)}
	}
}

func (f *reachFinder) loop(head []node) {
	const longestStart = 3 // as in "const name of"
	in := slices.IndexFunc(head[:min(len(head), longestStart)], func(n node) bool { return n.isName("in of") })
	if in < 1 {
		return
	}
	list := head[in+1:]
	if end := slices.IndexFunc(list, func(n node) bool { return n.is(":") }); end >= 0 {
		list = list[:end]
	}
	var items []string
	for _, spelt := range f.valuesOf(list) {
		if spelt[0] == ' ' && !strings.Contains(spelt, `"`) {
			items = append(items, strings.Fields(spelt)...)
		}
	}
	f.set(head[in-1].text, items, false)
}

// functionBefore reads the head of a function, if the nodes end in one.
func functionBefore(language Language, head []node) (name string, parameters []node, found bool) {
	const longestResultType = 8 // nodes
	if language == Python {
		def := slices.IndexFunc(head[:min(len(head), 2)], func(n node) bool { return n.isName("def") })
		return nodeAt(head, def+1).text, nodeAt(head, def+2).kids, def >= 0
	}
	i := len(head) - 1
	arrow := nodeAt(head, i).is("=>")
	if arrow && nodeAt(head, i-1).kind == nameNode && !nodeAt(head, i-2).is(":") {
		i, parameters = i-1, head[i-1:i]
	} else {
		for i >= max(0, len(head)-longestResultType) && !head[i].isGroup("(") && !head[i].isGroup("{") {
			i--
		}
		if !nodeAt(head, i).isGroup("(") || i+1 < len(head) && !head[i+1].is(":") && !head[i+1].is("=>") || nodeAt(head, i-1).isName("if for while switch catch await") {
			return "", nil, false
		}
		parameters = head[i].kids
	}
	i--
	for nodeAt(head, i).isName("function async") || nodeAt(head, i).is("=") {
		i--
	}
	return choose(nodeAt(head, i).kind == nameNode, nodeAt(head, i).text, ""), parameters, true
}

// function reads a body with variables of its own. A callback runs its commands for the function around it.
func (f *reachFinder) function(name string, parameters, body []node) {
	outer := f.scope
	f.scope = openFunction{function: cmp.Or(name, outer.function), shadowed: map[string][]string{}}
	f.defined[name] = true
	position := 0
	for _, parameter := range split(parameters, ",") {
		switch first := nodeAt(parameter, 0); {
		case (first.is("*") || first.is("...")) && name != "":
			rest := " "
			for ; position < maxArguments; position++ {
				rest += parameterWord(position) + " "
			}
			f.set(nodeAt(parameter, 1).text, []string{rest}, false)
		case first.kind == nameNode && !first.isName("self"):
			f.set(first.text, []string{choose(position < maxArguments && name != "", parameterWord(position), unknownWord)}, false)
			position++
		}
	}
	f.search(body, literals{})
	for variable, values := range f.scope.shadowed {
		if f.values[variable] = values; values == nil {
			delete(f.values, variable)
		}
	}
	f.scope = outer
}
