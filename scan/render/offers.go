package render

import (
	"cmp"

	"mcplatch/scan"
	"mcplatch/scan/text"
)

const mostOffers = 60

// offers folds away what the servers say of their tools, for the person who is asked to approve them.
func (p page) offers() string {
	if !awaitsApproval(p.Report) || p.minor <= fewItems {
		return ""
	}
	rows, rest := capped(p.Offers, min(p.minor, mostOffers), p.Limit, "tool", func(o scan.Offer) string {
		return tableRow(code(o.Server, maxName), code(o.Tool, maxName), cmp.Or(code(o.Description, maxEvidence), "none"))
	})
	const whole = "Long descriptions are cut, and arguments are left out. `mcplatch pin` shows more before it asks."
	return when(len(rows) > 0, folded("The "+text.Plural(len(p.Offers), "tool")+" that an agent would be offered",
		blocks(markdownTable(rows, "Server", "Tool", "Description"), rest, whole)))
}
