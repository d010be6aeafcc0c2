package extract

import (
	"iter"
	"regexp"
	"strings"
	"sync"

	"mcplatch/internal/jsontree"
	"mcplatch/scan"
)

const prefixRuleCall = "prefix_rule"

// A prefixRule is Codex's decision about the commands that start with some words.
type prefixRule struct {
	command, decision string
	start             int  // of the call
	cut               bool // the command lacks the pattern's later words
}

var (
	rulePattern  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^\s*\(|\bpattern\s*=)\s*\[`) })
	ruleDecision = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[(,]\s*decision\s*=\s*"(\w+)"`) })
)

// prefixRulesIn yields a rule for each command of each prefix_rule(pattern = [...]). One allows unless it says otherwise.
func prefixRulesIn(text string) iter.Seq[prefixRule] {
	return func(yield func(prefixRule) bool) {
		end := -len(prefixRuleCall)
		for call := range strings.SplitSeq(strings.ReplaceAll(blankComments(text), "'", `"`), prefixRuleCall) {
			rule := prefixRule{decision: "allow", start: end}
			end += len(prefixRuleCall) + len(call)
			list := rulePattern().FindStringIndex(call)
			if rule.start < 0 || list == nil {
				continue
			}
			if said := ruleDecision().FindStringSubmatch(call); said != nil {
				rule.decision = said[1]
			}
			words, _ := jsontree.ParseString(call[list[1]-1:]) // the rest of the call follows the list, which is a fault
			var commands []string
			commands, rule.cut = commandsOf(words.List())
			for _, rule.command = range commands {
				if !yield(rule) {
					return
				}
			}
		}
	}
}

// commandsOf spells a pattern out, in which each word may be a list of alternatives.
// Where they multiply past a limit, the later words are left out.
func commandsOf(words []*jsontree.Node) (commands []string, cut bool) {
	const mostWords, mostCommands, longest = 16, 64, 200
	for i, word := range words[:min(len(words), mostWords)] {
		choices := leaves(word, nil)
		if i == 0 {
			commands = choices
			continue
		}
		if len(commands)*len(choices) > mostCommands {
			return commands, true
		}
		var longer []string
		for _, command := range commands {
			for _, choice := range choices {
				longer = append(longer, command[:min(len(command), longest)]+" "+choice[:min(len(choice), longest)])
			}
		}
		commands = longer
	}
	return commands, len(words) > mostWords
}

// blankComments puts spaces in place of Starlark's comments, and of the quotes inside its strings, so that offsets hold.
func blankComments(text string) string {
	blanked := []byte(text)
	var within byte // a quote, or #
	for i := 0; i < len(blanked); i++ {
		switch c := blanked[i]; {
		case c == '\n':
			within = 0
		case within == '#' || within == 0 && c == '#':
			within, blanked[i] = '#', ' '
		case within != 0 && c == '\\':
			i++
		case c == within:
			within = 0
		case within == 0 && (c == '"' || c == '\''):
			within = c
		case c == '"' || c == '\'':
			blanked[i] = ' '
		}
	}
	return string(blanked)
}

// prefixRules judges the rules that allow.
func (v view) prefixRules() {
	for rule := range prefixRulesIn(v.text) {
		if !v.spend(lookupCost + len(rule.command)) {
			return
		}
		if !rule.restricts() && prefixReach(rule.command) == scan.RoleWide {
			v.grant(scan.RoleWide, prefixRuleCall, rule.command, v.locate(rule.start, rule.start+len(prefixRuleCall)))
		}
	}
}

func (r prefixRule) restricts() bool { return oneOf(r.decision, "prompt", "forbidden") }
