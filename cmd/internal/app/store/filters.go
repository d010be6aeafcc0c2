package store

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcplatch/scan"
)

const maxFilterLength = 2000

// A Filter narrows a list. One with choices takes any number of them, separated by commas. The
// others take a text, and match all of it.
type Filter struct {
	Name    string
	Label   string
	Choices []Choice
	Input   string // the type of its form field if it takes a text; empty if only links set it
	Example string

	match func(q *query, value string) (string, error)
}

// A Choice is one value of a [Filter].
type Choice struct {
	Value string
	Label string // as pages show it, and so as a search finds it
	where string
}

func (f Filter) condition(q *query, value string) (string, error) {
	if f.match != nil {
		return f.match(q, value)
	}
	var chosen, known []string
	for _, c := range f.Choices {
		known = append(known, c.Value)
	}
	for word := range strings.SplitSeq(strings.ToLower(value), ",") {
		i := slices.Index(known, strings.TrimSpace(word))
		if i < 0 {
			return "", badSelection("%s cannot be %q. It takes %s.", f.Name, clip(word, 50), strings.Join(known, ", "))
		}
		chosen = append(chosen, f.Choices[i].where)
	}
	return anyOf(chosen...), nil
}

// oneOf filters by a column that holds one of some words.
func oneOf(name, label, column string, values ...string) Filter {
	f := Filter{Name: name, Label: label}
	for _, value := range values {
		f.Choices = append(f.Choices, Choice{value, value, column + " = '" + value + "'"})
	}
	return f
}

func yesOrNo(name, label string, yes, no Choice) Filter {
	yes.Value, no.Value = "yes", "no"
	return Filter{Name: name, Label: label, Choices: []Choice{yes, no}}
}

func shown(label, where string) Choice { return Choice{Label: label, where: where} }

var severities = []scan.Severity{scan.Critical, scan.High, scan.Medium, scan.Low, scan.Info}

func bySeverity(where func(scan.Severity) string, more ...Choice) Filter {
	f := Filter{Name: "severity", Label: "Severity"}
	for _, severity := range severities {
		f.Choices = append(f.Choices, Choice{severity.String(), severity.String(), where(severity)})
	}
	f.Choices = append(f.Choices, more...)
	return f
}

func hasRank(severity scan.Severity) string { return fmt.Sprintf("rank = %d", severity) }

var (
	noSeverity = Choice{"none", "none", "rank = 0"}
	byKind     = oneOf("kind", "Kind", "subject_kind", "server", "autorun", "instruction", "grant", "setting")
)

// byText filters with a condition in which %s stands for the value, in lower case.
func byText(name, label, example, where string) Filter {
	f := Filter{Name: name, Label: label, Example: example, match: func(q *query, value string) (string, error) {
		return fmt.Sprintf(where, q.bind(strings.ToLower(value))), nil
	}}
	if example != "" {
		f.Input = "text"
	}
	return f
}

func byRepository(where string) Filter {
	f := byText("repository", "Repository", "owner/name", where)
	match := f.match
	f.match = func(q *query, value string) (string, error) {
		if owner, name, _ := strings.Cut(value, "/"); owner == "" || name == "" || strings.ContainsAny(name, "/#, ") {
			return "", badSelection("repository takes one whole name, such as acme/site. To find a part of a name, use q.")
		}
		return match(q, value)
	}
	return f
}

func byNumber(name, label, where string) Filter {
	return Filter{Name: name, Label: label, match: func(q *query, value string) (string, error) {
		number, err := strconv.ParseInt(value, 10, 64)
		if err != nil {
			return "", badSelection("%s takes a number.", name)
		}
		return fmt.Sprintf(where, q.bind(number)), nil
	}}
}

// byDay returns the filters "since" and "until", which both include their day.
func byDay(what, column string) []Filter {
	bound := func(name, operator string, days int) Filter {
		return Filter{Name: name, Label: what + " " + name, Input: "date", match: func(q *query, value string) (string, error) {
			day, err := time.Parse(time.DateOnly, value)
			if err != nil {
				return "", badSelection("%s takes a day in UTC, such as 2026-08-03.", name)
			}
			return column + operator + q.bind(day.AddDate(0, 0, days)), nil
		}}
	}
	return []Filter{bound("since", " >= ", 0), bound("until", " < ", 1)}
}
