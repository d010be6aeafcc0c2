package extract

import (
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"

	"mcplatch/internal/jsontree"
	"mcplatch/internal/source"
	"mcplatch/scan"
)

// settingsIn returns every value of a file of settings, under its dotted key.
func (s *search) settingsIn(file scan.File) []scan.Field {
	p := s.program(file)
	type result struct {
		fields []scan.Field
		whole  bool
		fault  error // of syntax, after which the fields are those that could be recovered
	}
	read := once(&s.repo.settings, file.Path, func() (r result) {
		text := &source.File{Path: file.Path, Text: p.text}
		switch f := formatOf(fold(path.Base(file.Path))); {
		case p.problem != nil || len(p.text) > maxParse:
			return r
		case f.isData():
			documents, err := parse(p.text, f)
			for _, root := range documents {
				r.fields = flattenKeys(text, "", root, r.fields)
			}
			fault, broken := errors.AsType[*jsontree.Error](err)
			r.whole, r.fault = !broken || !fault.Limit, err
		default:
			r.fields, r.whole = assignedLines(text), true
		}
		s.repo.keep(len(r.fields) * valueCost)
		r.whole = r.whole && len(r.fields) <= maxFields
		return r
	})
	if !read.whole {
		switch {
		case isConfig(file): // it has been listed
		case p.problem != nil:
			s.gaps = append(s.gaps, unreadProgram(file, p))
		default:
			s.gaps = append(s.gaps, gap(file.Path, fmt.Sprintf("it decides what an agent runs, and has over %d MiB, %d values or %d levels; split or simplify it",
				maxParse>>20, maxFields, jsontree.MaxDepth)))
		}
		return nil
	}
	if read.fault != nil && !isConfig(file) {
		s.gaps = append(s.gaps, gap(file.Path, fmt.Sprintf("it decides what an agent runs, and is not valid (%v); mend it", read.fault)))
	}
	s.spend(len(read.fields))
	return read.fields
}

func flattenKeys(text *source.File, key string, node *jsontree.Node, fields []scan.Field) []scan.Field {
	if node == nil || len(fields) > maxFields {
		return fields
	}
	for _, item := range node.Items {
		fields = flattenKeys(text, key, item, fields)
	}
	for _, member := range node.Members {
		name := strings.TrimPrefix(key+"."+member.Key, ".")
		fields = flattenKeys(text, shortened(name), member.Value, fields)
	}
	if node.Kind != jsontree.Array && node.Kind != jsontree.Object {
		fields = append(fields, scan.Field{Role: scan.RoleOther, Name: key, Value: node.Text, At: text.Locate(node.Start, node.End)})
	}
	return fields
}

// shortened keeps the ends of a long key, and tells it from every other one.
func shortened(key string) string {
	if len(key) <= prefixLength {
		return key
	}
	const kept = prefixLength / 3
	return key[:kept] + digest([]byte(key)) + key[len(key)-kept:]
}

// assignedLines reads the NAME=value lines of a .env, .envrc, .npmrc or .yarnrc.
// Their readers differ in details, so it takes whatever any of them would.
func assignedLines(text *source.File) (fields []scan.Field) {
	for start := 0; start < len(text.Text) && len(fields) <= maxFields; {
		line := text.Text[start:]
		if end := strings.IndexAny(line, "\r\n"); end >= 0 {
			line = line[:end]
		}
		if name, value := splitAssignment(line); name != "" {
			fields = append(fields, scan.Field{Role: scan.RoleOther, Name: name, Value: value, At: text.Locate(start, start+len(line))})
		}
		start += len(line) + 1
	}
	return fields
}

func splitAssignment(line string) (name, value string) {
	line = strings.TrimSpace(line)
	if line == "" || line[0] == '#' || line[0] == ';' {
		return "", ""
	}
	if rest, exported := strings.CutPrefix(line, "export"); exported && strings.TrimLeft(rest, " \t") != rest {
		line = strings.TrimSpace(rest)
	}
	// A .yarnrc and direnv's own commands have a blank in place of "=", and dotenv also takes ": ".
	cut := strings.IndexAny(line, "= \t")
	if strings.HasPrefix(line, "dotenv") && cut < 0 { // direnv's command needs no operand
		return line, ""
	} else if cut < 0 {
		return "", ""
	}
	name, value = line[:cut], strings.TrimPrefix(strings.TrimSpace(line[cut:]), "=")
	return unquoted(strings.TrimSuffix(strings.TrimSuffix(name, ":"), "[]")), unquoted(strings.TrimSpace(value))
}

// unquoted takes the quotes, or else a trailing comment, off a key or value.
func unquoted(text string) string {
	if quoted, err := strconv.QuotedPrefix(text); err == nil && text[0] == '"' && endsLine(text[len(quoted):]) {
		text, _ = strconv.Unquote(quoted)
		return text
	}
	if text != "" && strings.ContainsAny(text[:1], "\"'`") {
		if inner, rest, closed := strings.Cut(text[1:], text[:1]); closed && endsLine(rest) {
			return inner
		}
		return text
	}
	text, _, _ = strings.Cut(text, " #")
	return strings.TrimSpace(text)
}

func endsLine(rest string) bool {
	rest = strings.TrimSpace(rest)
	return rest == "" || rest[0] == '#' || rest[0] == ';'
}
