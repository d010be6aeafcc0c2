package render

import (
	"cmp"
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/text"
)

// blockers tells the blocking findings in Markdown, and folds all but the first few.
func (p page) blockers() string {
	fixes, changes := once{}, once{}
	hostile := len(p.critical()) > 0
	var items []string
	var counts []int // of the findings in each item
	room, size, critical, left := p.major, 0, 0, len(p.blocking)
	for _, a := range p.accounts {
		if room == 0 || p.Limit > 0 && size > p.Limit {
			break
		}
		// Beside a critical finding, advice on getting the others approved would mislead.
		if hostile && a.lead.Severity < scan.Critical || !fixes.first(a.fix) {
			a.fix = ""
		}
		told := a.passages[:min(room, len(a.passages))]
		item, serious := "", 1
		if f := a.lead; len(told) > 0 {
			item, serious = p.accountBlock(a, told), countLike(f, told)
		} else {
			f.Fix = a.fix
			if !changes.first(changeKey(f)) {
				f.Evidence, f.Before, f.After = when(!repeatsChange(f), f.Evidence), "", ""
			}
			item = findingBlock(f, p.places(a.lead))
		}
		if a.lead.Severity == scan.Critical {
			critical++
		}
		items, counts = append(items, listItem(item)), append(counts, serious)
		room, size, left = room-max(1, len(told)), size+len(item), left-serious
	}
	open, more := len(items), 0
	if open > openFindings+1 {
		open = min(openFindings, cmp.Or(critical, openFindings))
	}
	for _, n := range counts[open:] {
		more += n
	}
	return blocks(blocks(items[:open]...), folded(text.Plural(more, "more finding"), blocks(items[open:]...)), notShown(left, "serious finding"))
}

// countLike counts the findings that are not mere warnings beside the lead.
func countLike(lead scan.Finding, passages []passage) (n int) {
	for _, p := range passages {
		for _, f := range p {
			if f.Blocking || !lead.Blocking && f.Severity >= scan.High {
				n++
			}
		}
	}
	return n
}

// accountBlock starts no line with foreign text, so none can pass for a command.
func (p page) accountBlock(a account, told []passage) string {
	label, says := a.says()
	// It is escaped whole, since a full stop could make an address of the word before it.
	summary := when(len(says) > 0, text.Prose(text.Line(label+" "+joinPhrases(says)+".", maxSays*maxSentence)))
	texts := each(told, func(one passage) string {
		caption := when(len(a.passages) > 1, sentence(one.caption())+when(one[0].At != a.lead.At && one[0].At.File != "", " ("+placeCode(one[0].At)+")")+":")
		quotes := each(one.quotes(), func(quote string) string { return "Found: " + code(quote, maxEvidence) })
		rules := each(one, func(f scan.Finding) string {
			return code(f.Rule, maxName) + when(f.Blocking != a.lead.Blocking, " (warning)")
		})
		return blocks(caption, changeBlock(one[0]), blocks(quotes...), "<sub>Rules: "+strings.Join(slices.Compact(rules), ", ")+"</sub>")
	})
	open := len(texts)
	if open > openFindings+1 {
		open = openFindings
	}
	return blocks(findingLine(a.heading(), p.places(a.lead)), summary, blocks(texts[:open]...),
		folded(text.Plural(len(texts)-open, "more text"), blocks(texts[open:]...)), when(a.fix != "", "Fix: "+sentence(a.fix)))
}

// joinPhrases joins phrases into sentences, and says "tells the model" once for a run of them.
func joinPhrases(phrases []string) string {
	const tells = "tells the model to "
	var out strings.Builder
	for i, phrase := range phrases {
		if rest, ok := strings.CutPrefix(phrase, tells); ok && i > 0 && strings.HasPrefix(phrases[i-1], tells) {
			out.WriteString("; to " + rest)
		} else {
			out.WriteString(when(i > 0, ". It ") + phrase)
		}
	}
	return out.String()
}
