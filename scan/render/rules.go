package render

import (
	"fmt"
	"io"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/text"
)

const pageWidth = 80

// Rule writes one rule's page for a terminal.
func Rule(w io.Writer, rule scan.Rule) error {
	_, err := io.WriteString(w, blocks(
		reflow(rule.ID+": "+rule.Summary)+ruleFacts(rule), reflow(rule.Help), reflow(when(rule.Fix != "", "Fix: "+rule.Fix)),
		indentedExamples("Reported:", rule.Flags), indentedExamples("Not reported:", rule.Allows)))
	return err
}

func ruleFacts(rule scan.Rule) string {
	return joinSet(", ", "severity "+rule.Severity.String(), "category "+string(rule.Category), when(rule.OWASP != "", "OWASP "+rule.OWASP))
}

// reflow wraps the paragraphs of a Markdown text. Lists, tables and code keep their lines.
func reflow(markdown string) string {
	paragraphs := each(strings.Split(strings.TrimSpace(markdown), "\n\n"), func(paragraph string) string {
		for _, mark := range []string{"\n- ", "\n* ", "\n|", "\n```", "\n    ", "\n1. "} {
			if strings.Contains("\n"+paragraph, mark) {
				return paragraph
			}
		}
		return strings.Join(Wrap(paragraph, pageWidth), "\n")
	})
	return blocks(paragraphs...)
}

func indentedExamples(heading string, examples []string) string {
	out := heading + "\n"
	for _, example := range examples {
		for i, line := range exampleLines(example) {
			out += "  " + when(i == 0, "- ") + when(i > 0, "  ") + text.Terminal(line) + "\n"
		}
	}
	return when(len(examples) > 0, out)
}

func exampleLines(example string) []string {
	return each(strings.Split(strings.TrimSpace(example), "\n"), func(line string) string { return text.Truncate(line, maxSentence) })
}

// RulesPage renders the reference page of the rules: an index by severity, and then each rule's entry.
func RulesPage(rules []scan.Rule) string {
	var categories []scan.Category
	byCategory := map[scan.Category][]scan.Rule{}
	for _, rule := range rules {
		if byCategory[rule.Category] == nil {
			categories = append(categories, rule.Category)
		}
		byCategory[rule.Category] = append(byCategory[rule.Category], rule)
	}
	var index, entries []string
	said := firstUses{}
	for _, category := range categories {
		index = append(index, fmt.Sprintf("**[%s](#category-%[1]s)**", category), linksBySeverity(byCategory[category]))
		entries = append(entries, "## Category: "+string(category))
		for _, rule := range byCategory[category] {
			entries = append(entries, "### "+rule.ID,
				"**"+rule.Severity.String()+":** "+text.Prose(rule.Summary)+when(rule.OWASP != "", " ("+rule.OWASP+")")+".",
				said.once(rule.ID, rule.Help), when(rule.Fix != "", "**Fix:** "+said.once(rule.ID, rule.Fix)),
				listedExamples("Reported:", rule.Flags), listedExamples("Not reported:", rule.Allows))
		}
	}
	return blocks("# Rules", "Each entry gives a rule's default severity, its place in the OWASP MCP Top 10, the fix, and examples.\n"+
		"`mcplatch explain` lists the rules, and `mcplatch explain RULE` prints one. This page is generated from their source.",
		blocks(index...), blocks(entries...))
}

func ruleLink(id string) string { return fmt.Sprintf("[%s](#%[1]s)", id) }

func linksBySeverity(rules []scan.Rule) string {
	var list string
	for severity := scan.Critical; severity >= scan.Info; severity-- {
		var links []string
		for _, rule := range rules {
			if rule.Severity == severity {
				links = append(links, ruleLink(rule.ID))
			}
		}
		list += when(len(links) > 0, "- "+severity.String()+": "+strings.Join(links, ", ")+"\n")
	}
	return list
}

// A text up to this long is quicker to read again than to look up.
const longestRepeated = 80

// firstUses maps a text to the first rule whose entry has it.
type firstUses map[string]string

// once returns a text the first time, and after that a link to the rule that has it.
func (f firstUses) once(id, s string) string {
	if first, ok := f[s]; ok && len(s) > longestRepeated {
		return "See " + ruleLink(first) + "."
	}
	f[s] = id
	return s
}

func listedExamples(heading string, examples []string) string {
	if len(examples) == 1 && fitsOneLine(examples[0]) {
		return heading + " " + text.Code(exampleLines(examples[0])[0])
	}
	items := each(examples, func(example string) string {
		lines := exampleLines(example)
		if fitsOneLine(example) {
			return "- " + text.Code(lines[0]) + "\n"
		}
		return listItem(text.CodeBlock("text", lines...))
	})
	return when(len(examples) > 0, blocks(heading, strings.Join(items, "")))
}

// fitsOneLine reports whether an example can be a code span, in which a pipe would be escaped.
func fitsOneLine(example string) bool {
	return len(exampleLines(example)) == 1 && !strings.Contains(example, "|")
}
