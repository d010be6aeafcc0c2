package render

import (
	"fmt"
	"io"
	"slices"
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

// RulesPage renders the reference page of the rules: one line for each, by category and severity.
// Each has its id as an anchor. [Rule] writes the rest of a rule's entry.
func RulesPage(rules []scan.Rule) string {
	var categories []scan.Category
	for _, rule := range rules {
		if !slices.Contains(categories, rule.Category) {
			categories = append(categories, rule.Category)
		}
	}
	page := []string{"# Rules", "**`mcplatch explain RULE` prints why a rule matters, how to fix a finding, and examples of what it does and does not report.**\n" +
		"This page lists the rules with their default severities, which the [policy](policy.md#severities-and-paths) can change, and their\n" +
		"entries in the OWASP MCP Top 10. It is generated from their source."}
	for _, category := range categories {
		page = append(page, "## Category: "+string(category))
		for severity := scan.Critical; severity >= scan.Info; severity-- {
			var list string
			for _, rule := range rules {
				list += when(rule.Category == category && rule.Severity == severity, ruleLine(rule))
			}
			page = append(page, when(list != "", "Severity **"+severity.String()+"**:"), list)
		}
	}
	return blocks(page...)
}

func ruleLine(rule scan.Rule) string {
	return fmt.Sprintf("- <a id=%q></a>`%[1]s`: %s%s.\n", rule.ID, text.Prose(rule.Summary), when(rule.OWASP != "", " ("+rule.OWASP+")"))
}
