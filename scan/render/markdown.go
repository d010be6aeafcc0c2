package render

import (
	"cmp"
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/rules/ruleid"
	"mcplatch/scan/text"
)

// MarkdownOptions steer [Markdown].
type MarkdownOptions struct {
	Limit   int      // the most bytes; zero for no limit
	Commit  string   // the commit that was judged
	Notices []string // about the run itself, such as a refused upload; may hold `code spans`
}

const (
	openFindings = 4   // blocking findings, or texts of one account, shown before the rest is folded
	openRows     = 8   // rows of a table shown before it is folded
	blockWidth   = 88  // a comment's code blocks scroll sideways beyond this
	fewItems     = 5   // lesser lists shrink to this before any blocking finding goes
	smallestItem = 20  // no item takes fewer bytes
	mostItems    = 1e6 // stands for all
)

// A page is a report with a cap on the length of its lists.
type page struct {
	*scan.Report
	findings
	accounts []account      // the blocking findings, with the warnings about the same texts
	apart    []scan.Finding // the other warnings
	copies   copies
	MarkdownOptions
	major int // blocking findings, of which those about one text count as one
	minor int // each other list
}

// Markdown renders a report for a comment, a job summary or a check run. Over
// the limit it leaves out whole items, the least important first, and says how
// many. The verdict and the next step go last.
func Markdown(r *scan.Report, o MarkdownOptions) string {
	r, repeated := condense(r)
	p := page{Report: r, copies: repeated, findings: sortOut(r), MarkdownOptions: o, major: mostItems, minor: mostItems}
	if r.Verdict == scan.Pass {
		// A lenient policy must not bury an attack among the warnings.
		grave := func(f scan.Finding) bool { return f.Severity >= scan.High }
		p.blocking = slices.DeleteFunc(slices.Clone(p.warnings), func(f scan.Finding) bool { return !grave(f) })
		p.warnings = slices.DeleteFunc(p.warnings, grave)
	}
	p.accounts, p.apart = accountsOf(p.blocking, p.warnings)
	if o.Limit <= 0 {
		return p.String()
	}
	p.major = min(len(p.blocking), o.Limit/smallestItem)
	p.minor = o.Limit / smallestItem
	for {
		if out := p.String(); len(out) <= o.Limit {
			return out
		}
		switch {
		case p.minor > fewItems, p.major <= 1 && p.minor > 0:
			p.minor /= 2
		case p.major > 0:
			p.major = p.major * 3 / 4
		default:
			return p.bare()
		}
	}
}

func (p page) String() string {
	servers, burst := p.subjectTable(), p.burstTimeline()
	if p.Verdict == scan.Pass {
		return blocks(p.headline(), p.approval(), p.blockers(), burst, p.milder(servers), p.gaps(), p.notices(), p.footer())
	}
	return blocks(p.headline(), p.approval(), servers, p.blockers(), burst, p.gaps(), p.offers(), p.nextStep(), p.milder(""), p.notices(), p.footer())
}

// bare is for a limit that no list fits in.
func (p page) bare() string {
	verdict := "mcplatch: " + string(p.Verdict) + "\n"
	for _, out := range []string{blocks(p.headline(), p.nextStep()), blocks(verdict, p.shortStep()), verdict} {
		if len(out) <= p.Limit {
			return out
		}
	}
	return verdict[:p.Limit]
}

func (p page) approval() string {
	return when(p.ApprovedBy != "", "Approved by "+code(p.ApprovedBy, maxName)+". A change to what was approved, or to what a server says, voids the approval.")
}

// places sets a finding's place, and those of its copies, as code.
func (p page) places(f scan.Finding) string {
	return listPlaces(append([]scan.Location{f.At}, placesOf(p.copies.of(f))...), " ", placeCode)
}

func title(severity scan.Severity) string {
	name := severity.String()
	return strings.ToUpper(name[:1]) + name[1:]
}

// FindingMarkdown renders one finding as a review comment on its line.
func FindingMarkdown(f scan.Finding) string {
	return blocks(findingBlock(f, ""), when(f.Waived != "", "Waived: "+sentence(f.Waived)),
		when(f.ID != "", "<sub>mcplatch finding "+code(f.ID, maxPath)+"</sub>"))
}

func findingLine(f scan.Finding, where string) string {
	source := joinSet(" ", where, code(f.Rule, maxName))
	return "**" + title(f.Severity) + ":** " + sentence(f.Message) + when(source != "", "<br><sub>"+source+"</sub>")
}

// findingBlock starts no line with foreign text, so none can pass for a command.
func findingBlock(f scan.Finding, where string) string {
	evidence := code(f.Evidence, maxEvidence)
	found, why := when(evidence != "" && !repeatsChange(f), "Found: "+evidence), ""
	if found != "" && f.Rule == ruleid.TurnedPoisonous { // its evidence explains, and quotes nothing
		found, why = "", "The new text "+sentence(f.Evidence)+"."
	}
	return blocks(findingLine(f, where), found, changeBlock(f), why, when(f.Fix != "", "Fix: "+sentence(f.Fix)))
}

func changeBlock(f scan.Finding) string {
	if f.Before == f.After {
		return ""
	}
	var lines []string
	was, is := sides(f.Before, f.After, plain, plain)
	for _, side := range []struct{ label, sign, text string }{{"before", "- ", was}, {"after", "+ ", is}} {
		lines = append(lines, "@@ "+side.label+" @@")
		for _, line := range Wrap(cmp.Or(disowned(side.text), "(nothing)"), blockWidth) {
			lines = append(lines, side.sign+line)
		}
	}
	return text.CodeBlock("diff", lines...)
}

// burstTimeline sets names as code, so that no repository is linked or notified.
func (p page) burstTimeline() string {
	if p.Burst == nil || len(p.Burst.PullRequests) == 0 {
		return ""
	}
	rows, rest := capped(p.Burst.PullRequests, p.minor, p.Limit, "pull request", func(pr scan.BurstPullRequest) string {
		return tableRow(openedAt(pr), text.Code(pullRequestName(pr)), pullRequestNote(p.Burst, pr))
	})
	timeline := blocks(markdownTable(rows, "Opened", "Pull request", "Adds"), rest)
	if len(rows) > openRows || p.Verdict == scan.Pass {
		timeline = folded("Timeline", timeline)
	}
	return blocks("#### The author's recent pull requests", burstStory(p.Burst, text.Code), timeline)
}

// milder folds away the findings that do not block, after the given lead.
func (p page) milder(lead string) string {
	items, rest := capped(slices.Concat(p.apart, p.notes, p.waived), p.minor, p.Limit, "finding", func(f scan.Finding) string {
		lines := []string{findingLine(f, p.places(f))}
		if f.Waived != "" {
			lines = append(lines, "Waived: "+sentence(f.Waived))
		} else if f.Severity > scan.Info {
			evidence := code(f.Evidence, maxEvidence)
			lines = append(lines, when(evidence != "", "Found: "+evidence), when(f.Fix != "", "Fix: "+sentence(f.Fix)))
		}
		return listItem(joinSet("<br>", lines...) + "\n" + changeBlock(f))
	})
	counts := findings{warnings: p.apart, notes: p.notes, waived: p.waived}.counts()
	summary := joinSet(", ", when(lead != "", kindCounts(p.tabled())), counts)
	return folded(summary, blocks(lead, strings.Join(items, ""), rest))
}

func (p page) gaps() string {
	var unexpected, expected []scan.Gap
	for _, gap := range p.Unchecked {
		if gap.Expected {
			expected = append(expected, gap)
		} else {
			unexpected = append(unexpected, gap)
		}
	}
	return blocks(p.gapList("Could not be checked", unexpected), p.gapList("Not checked", expected))
}

func (p page) gapList(label string, gaps []scan.Gap) string {
	items, rest := capped(gaps, p.minor, p.Limit, "item", func(gap scan.Gap) string {
		return describeGap(gap, func(name string) string { return cmp.Or(code(name, maxSentence), "this run") }, text.Prose)
	})
	list := blocks(when(len(items) > 0, "- "+strings.Join(items, "\n- ")), rest)
	switch {
	case len(gaps) == 0:
		return ""
	case len(items) == 0:
		return "**" + label + ":** " + text.Plural(len(gaps), "item") + "."
	case len(gaps) == 1:
		return "**" + label + ":** " + items[0]
	case len(items) > openRows:
		return folded("<b>"+label+":</b> "+text.Plural(len(gaps), "item"), list)
	}
	return blocks("**"+label+":**", list)
}

func (p page) notices() string {
	items, rest := capped(p.Notices, p.minor, p.Limit, "notice", func(notice string) string { return "> **Note:** " + sentence(notice) })
	return blocks(blocks(items...), rest)
}

func (p page) footer() string {
	const shortCommit = 7
	commit := p.Commit[:min(len(p.Commit), shortCommit)]
	return "<sub>mcplatch" + when(commit != "", " at "+text.Code(commit)) + ": " + joinSet("; ", coverage(p.Report), gapCount(p.Report)) + ".</sub>"
}
