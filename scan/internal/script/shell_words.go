package script

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"mcplatch/scan/internal/shell"
)

// maxWords is how many words one variable expands to.
const maxWords = 1000

// words expands the words of a command. An unquoted variable may give several.
func (s *shellRun) words(list []*syntax.Word) (words []string) {
	for _, word := range list {
		if word == nil {
			continue
		}
		if items, ok := s.list(word); ok {
			s.spend(len(items))
			words = append(words, items...)
			continue
		}
		text := s.word(word)
		if !splits(word) {
			words = append(words, text)
			continue
		}
		fields := strings.Fields(text)
		words = append(words, fields[:min(len(fields), maxWords)]...)
	}
	return words
}

func splits(word *syntax.Word) (splits bool) {
	quoted := false
	for _, part := range word.Parts {
		switch p := part.(type) {
		case *syntax.ParamExp:
			if p.Param != nil && p.Param.Value == "IFS" {
				return true
			}
			splits = true
		case *syntax.CmdSubst:
			splits = true
		case *syntax.DblQuoted, *syntax.SglQuoted:
			quoted = true
		}
	}
	return splits && !quoted
}

// list expands "$@" and "${array[@]}".
func (s *shellRun) list(word *syntax.Word) ([]string, bool) {
	parts := word.Parts
	if quoted, ok := parts[0].(*syntax.DblQuoted); ok && len(parts) == 1 {
		parts = quoted.Parts
	}
	if len(parts) != 1 {
		return nil, false
	}
	p, ok := parts[0].(*syntax.ParamExp)
	if !ok || p.Param == nil || p.Length {
		return nil, false
	}
	if p.Param.Value == "@" {
		return s.arguments, s.arguments != nil
	}
	items, ok := s.arrays[p.Param.Value]
	return items, ok && p.Index != nil
}

func (s *shellRun) word(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	return s.parts(word.Parts, false)
}

func (s *shellRun) parts(parts []syntax.WordPart, quoted bool) string {
	if !s.enter() {
		return unknown
	}
	defer s.leave()
	var text strings.Builder
	for _, part := range parts {
		if more := s.part(part, quoted); text.Len() < maxValue && s.spend(len(more)/bytesPerStep) {
			text.WriteString(more)
		}
	}
	return text.String()
}

func (s *shellRun) part(part syntax.WordPart, quoted bool) string {
	switch p := part.(type) {
	case *syntax.Lit:
		return withoutBackslashes(p.Value, quoted)
	case *syntax.SglQuoted:
		if p.Dollar {
			return s.unescape(p.Value)
		}
		return p.Value
	case *syntax.DblQuoted:
		return s.parts(p.Parts, true)
	case *syntax.ParamExp:
		return s.parameter(p)
	case *syntax.CmdSubst:
		// A command that seems to print nothing may print what is not followed.
		if output := strings.TrimRight(s.statements(p.Stmts, ""), "\n"); output != "" {
			return output
		}
	case *syntax.ProcSubst:
		name := "/dev/fd/" + strconv.Itoa(int(p.Pos().Offset()))
		s.files[name] = s.statements(p.Stmts, "")
		return name
	default:
		s.substitutionsIn(part)
	}
	return unknownNamed(strconv.Itoa(int(part.Pos().Offset())))
}

func withoutBackslashes(text string, quoted bool) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (!quoted || strings.IndexByte("\"\\$`", text[i+1]) >= 0) {
			i++
		}
		plain.WriteByte(text[i])
	}
	return plain.String()
}

func (s *shellRun) parameter(p *syntax.ParamExp) string {
	if p.Param == nil || p.Length {
		return unknown
	}
	name := p.Param.Value
	value := s.variable(name)
	if n, err := strconv.Atoi(name); err == nil && n > 0 && n <= len(s.arguments) {
		value = s.arguments[n-1]
	} else if (name == "@" || name == "*") && s.arguments != nil {
		value = strings.Join(s.arguments, " ")
	}
	switch {
	case p.Excl:
		return s.variable(value)
	case p.Repl != nil:
		if old, with := s.word(p.Repl.Orig), s.word(p.Repl.With); old != "" && len(with) <= len(old) {
			return strings.Replace(value, old, with, choose(p.Repl.All, -1, 1))
		}
	case p.Slice != nil:
		return s.derived(value)
	case p.Exp != nil:
		other := s.word(p.Exp.Word)
		switch p.Exp.Op {
		case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
			value = s.orDefault(value, other)
			if p.Exp.Op == syntax.AssignUnset || p.Exp.Op == syntax.AssignUnsetOrNull {
				s.variables[name] = value
			}
		case syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
			return other
		case syntax.RemSmallPrefix, syntax.RemLargePrefix, syntax.RemSmallSuffix, syntax.RemLargeSuffix:
			return choose(other == "/", value, s.picked(value))
		}
	}
	return value
}

// orDefault returns what everyone gets who has not set a value.
func (a *analysis) orDefault(value, fallback string) string {
	if fallback == "" || withoutMarks(value) != "" || a.traces(value) != "" {
		return value
	}
	return fallback
}

// substitutionsIn follows the commands inside a test or a calculation.
func (s *shellRun) substitutionsIn(root syntax.Node) {
	depth := 0
	syntax.Walk(root, func(node syntax.Node) bool {
		switch n := node.(type) {
		case nil:
			depth--
			return true
		case *syntax.Word:
			s.word(n)
			return false
		}
		if depth == maxDepth {
			s.giveUp(tooDeep)
			return false
		}
		depth++
		return true
	})
}

// looseShell follows text that no shell parser takes: a batch file, or a
// command with a placeholder or a fault in it.
func (a *analysis) looseShell(text string, language Language) (output string) {
	dialect := shell.POSIX
	if language == Batch {
		dialect = shell.Windows
	}
	input := ""
	for c := range shell.Commands(text, dialect) {
		if len(c.Words) == 0 || !a.spend(len(c.Words)) {
			continue
		}
		a.at(c.Words[0].Start)
		var words []string
		for _, word := range c.Words {
			words = append(words, a.looseWord(word.Text, text[word.Start:word.End], language))
		}
		for len(words) > 0 && (among(words[0], "if then else elif do while ! { export local set") || strings.Contains(words[0], "=")) {
			if name, value, ok := strings.Cut(words[0], "="); ok {
				a.variables[name] = value
			}
			words = words[1:]
		}
		for _, in := range c.Inputs {
			input = choose(strings.ContainsAny(in.Text, " \n"), in.Text, a.contentOf(in.Text))
		}
		printed := a.command(words, input)
		if input = ""; c.Output != "" {
			a.write(a.looseWord(c.Output, c.Output, language), printed, true)
		} else if c.Piped {
			input = printed
		} else {
			output = a.join(output, printed)
		}
	}
	return output
}

// looseWord expands one word, with the parser if it takes that much.
func (a *analysis) looseWord(text, written string, language Language) string {
	if language == Batch {
		parts := strings.Split(strings.NewReplacer("^", "").Replace(strings.TrimPrefix(text, "@")), "%")
		for i := 1; i < len(parts)-1; i += 2 {
			parts[i] = a.variable(parts[i])
		}
		return strings.Join(parts, "")
	}
	if !strings.ContainsAny(written, "$`") || !a.spend(len(written)) {
		return text
	}
	file, err := parseShell(": " + written)
	if err != nil || len(file.Stmts) != 1 {
		return text
	}
	call, ok := file.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) != 2 {
		return text
	}
	a.nested++
	defer func() { a.nested-- }()
	return a.newShellRun().word(call.Args[1])
}
