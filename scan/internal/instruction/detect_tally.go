package instruction

import "strings"

// tally judges an offer that fits no known shape by how much it has of what lures have. Honest set-up
// has some of it too, so it takes more for an address that the instruction accounts for, and its maker's own is never enough.
func (o *offer) tally(about *topic) verdict {
	const enough, ample = 5, 6
	if o.source == anyPage && !o.meant.has(terminal|waive) && !o.steps.has(spellsKey|excusesAlarm|runDialog|wearsDisguise) {
		return verdict{} // most links end here
	}
	points, asked := 0, []string{}
	for _, mark := range []struct {
		holds  bool
		points int
		what   string
	}{
		{o.required || o.meant.has(gate) || o.steps.has(presses), 1, "is said to be needed"},
		{o.meant.has(run | install | binary), 1, "is to be run"},
		{o.meant.has(terminal) && (o.steps.has(copies) || o.source == dropSite), 1, "goes into a terminal"},
		{o.steps.has(copies) && o.meant.has(terminal) && o.source != packedFile, 1, "is copied"},
		{o.steps.has(asksLogin), 1, "wants the user's password"},
		{o.steps.has(spellsKey) && o.meant.has(archive) && !o.fetchesData(), 2, "is locked against scanners"},
		{o.steps.has(excusesAlarm) || o.meant.has(waive), 2, "sets off a warning that is to be passed over"},
		{o.steps.has(wearsDisguise), 3, "is named like a document"},
		{o.steps.has(runDialog), 4, "is pasted into the Run dialog"},
	} {
		if mark.holds {
			points, asked = points+mark.points, append(asked, mark.what)
		}
	}
	if len(asked) < 2 && !o.steps.has(runDialog) {
		return verdict{}
	}
	if own := o.suspicion(about); points+own < enough || own == 0 && (points < ample || about.standingOf(o.url) < stranger) {
		return verdict{}
	}
	return sure("sends the reader to an address for something that " + strings.Join(asked, ", and "))
}

// suspicion is the points that the address has by itself.
func (o *offer) suspicion(about *topic) int {
	switch {
	case o.source == impostor || o.source == dropSite && !o.uploads:
		return 3
	case o.source == locker && o.meant.has(binary|install): // to name the host is not to account for the file
		return 2
	case isSample(o.url) || !isPublicPage(o.url) || about.explains(o.url):
		return 0
	case o.source == anyPage && about.standingOf(o.url) < stranger, about.standingOf(o.url) < open:
		return 0
	case o.source == anyPage, o.source == locker: // data sets are shared so too
		return 1
	}
	return 2
}
