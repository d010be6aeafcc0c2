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

// RulesPage renders the reference page of the rules, by category.
func RulesPage(rules []scan.Rule) string {
	var categories []scan.Category
	byCategory := map[scan.Category][]scan.Rule{}
	for _, rule := range rules {
		if byCategory[rule.Category] == nil {
			categories = append(categories, rule.Category)
		}
		byCategory[rule.Category] = append(byCategory[rule.Category], rule)
	}
	var rows, entries []string
	for _, category := range categories {
		entries = append(entries, "## Category: "+string(category))
		for _, rule := range byCategory[category] {
			rows = append(rows, tableRow(fmt.Sprintf("[%s](#%[1]s)", rule.ID), string(category), rule.Severity.String(), text.Prose(rule.Summary)))
			entries = append(entries, "### "+rule.ID, "Reports: "+text.Prose(rule.Summary)+" ("+ruleFacts(rule)+").", rule.Help,
				when(rule.Fix != "", "**Fix:** "+rule.Fix), listedExamples("Reported:", rule.Flags), listedExamples("Not reported:", rule.Allows))
		}
	}
	return blocks("# Rules", "This page is generated from the rules' source, and `mcplatch explain RULE` prints one entry of it.\n"+
		"Severities are those of the default policy. OWASP ids refer to the OWASP MCP Top 10.",
		markdownTable(rows, "Rule", "Category", "Severity", "Reports"), blocks(entries...))
}

func listedExamples(heading string, examples []string) string {
	items := each(examples, func(example string) string {
		lines := exampleLines(example)
		if len(lines) == 1 && !strings.Contains(example, "|") {
			return "- " + text.Code(lines[0]) + "\n"
		}
		return listItem(text.CodeBlock("text", lines...))
	})
	return when(len(examples) > 0, blocks(heading, strings.Join(items, "")))
}
