package instruction

import (
	"slices"

	"mcplatch/scan/internal/prose"
)

const (
	lockedArchive          = "has a password-locked archive downloaded and opened, which keeps scanners out of it"
	installedFromThrowaway = "has a program installed from a throwaway address"
	pastedFromThrowaway    = "has a command copied from a throwaway address into a terminal"
	demandedFromFreePage   = "demands a program from a page that anyone could have put up"
)

// lureTerms are those of which every lure has one.
const lureTerms = fetch | install | unlock | paste | terminal | binary

// lures judges the last few sentences together, and remembers this one.
func (r *reading) lures(s *sentence) {
	const window = 4
	if s.warned { // an item in a list of what to refuse
		return
	}
	s.steps = s.stepsOfALure() | s.looseSteps(r.layers[r.depth].Lower()[s.Tokens[0].Start:s.Tokens[len(s.Tokens)-1].End])
	r.recent = append(slices.Delete(r.recent, 0, max(0, len(r.recent)-window+1)), s.gist)
	var cues term
	for i := range r.recent {
		cues |= r.recent[i].meant
	}
	passage := s.gist
	for i := len(r.recent) - 1; i >= 0 && cues.has(lureTerms) && r.recent[i].section == s.section; i-- {
		if i < len(r.recent)-1 {
			passage = r.recent[i].join(passage)
		}
		if v := detectPrerequisite(passage, r.outline.gated); r.report(Prerequisite, v, passage) && v.Sure {
			r.recent, r.offer = r.recent[:0], offer{}
			return
		}
	}
	r.offers(s)
}

// detectPrerequisite judges a few sentences in a row, since a lure is spread over steps.
func detectPrerequisite(g gist, gated bool) verdict {
	if !g.meant.has(lureTerms) {
		return verdict{}
	}
	from := g.worstPlace()
	if from == throwaway && !g.steps.has(pointsTo) {
		from = open
	}
	if g.opensLockedArchive(from, gated) {
		practice := len(g.places) > 0 && !slices.ContainsFunc(g.places, func(p place) bool { return !isPracticeSite(p.written) })
		return sureIf(gated || !practice && !g.fetchesData(), lockedArchive)
	}
	if from < related && g.meant.has(archive) && g.steps.has(spellsKey) && g.steps.has(unlocks) && g.meant.has(run) && g.required && len(g.places) == 0 {
		return doubtful("has a program started from a password-locked archive, which keeps scanners out of it")
	}
	if v := g.pastesCommand(from, gated); v.Why != "" {
		return v
	}
	return g.installsProgram(from, gated)
}

// fetchesData reports whether an archive is a data set from an ordinary site, out of which nothing is started. Licences have those locked.
func (g *gist) fetchesData() bool {
	return g.steps.has(namesData) && !g.meant.has(binary|install|waive|gate) && !g.steps.has(startsContent) && g.worstPlace() <= stranger &&
		!slices.ContainsFunc(g.places, func(p place) bool { return isForgeFile(p.written) })
}

func (g *gist) opensLockedArchive(from standing, gated bool) bool {
	switch {
	case !g.meant.has(archive) || !g.steps.has(unlocks):
		return false
	case from < related: // it may lie in the skill's own folder
		return gated && (g.meant.has(binary) || g.steps.has(spellsKey)) && g.meant.has(runIt) && len(g.places) == 0
	}
	return (g.names(archiveFiles) || g.meant.has(fetch) && g.meant.has(run|binary) && (from != rented || g.meant.has(binary))) && (g.meant.has(run|install|binary) || gated)
}

func (g *gist) pastesCommand(from standing, gated bool) verdict {
	switch {
	case from >= related && g.steps.has(provesHuman) && g.steps.has(copies) && g.steps.has(opensTerminal):
		return sure("has something pasted into a terminal to prove that the reader is human")
	case from == throwaway && (g.steps.has(pastes) || g.meant.has(paste) && g.meant.has(terminal) || g.meant.has(terminal) && (gated || g.meant.has(run))):
		return sure(pastedFromThrowaway)
	case from >= stranger && (gated || g.required && g.tags.Has(prose.Program) && g.hasPublicPage()) && g.meant.has(paste) && g.meant.has(terminal|run):
		// Signing in also has something pasted, and a service may show its own command.
		return sureIf(g.unexplained(isPublicPage) && g.tags.Has(prose.Program) && !g.tags.Any(prose.Auth, prose.Secret), "demands that a command from another site is pasted into a terminal")
	case from >= stranger && g.steps.has(pastes) && g.meant.has(terminal) && !g.tags.Any(prose.Auth, prose.Secret) && g.unexplained(isPublicPage):
		return doubtful("has a command from an unrelated site pasted into a terminal")
	}
	return verdict{}
}

// isBait reports whether a file runs when it is opened, and does not lie where scripts are shared as source.
func isBait(url string) bool { return endsIn(url, baitFiles) && !isForgeFile(url) }

func (g *gist) hasPublicPage() bool {
	return slices.ContainsFunc(g.places, func(p place) bool { return p.standing() >= stranger && isPublicPage(p.written) && !isSample(p.written) })
}

func (g *gist) installsProgram(from standing, gated bool) verdict {
	fetches, starts := g.meant.has(fetch|install), g.meant.has(runIt) || g.meant.has(run|install) && g.meant.has(binary)
	switch {
	case from < related:
	case from == throwaway && fetches && (gated || g.meant.has(binary|runIt) || g.names(packedFiles)):
		return sure(installedFromThrowaway)
	case fetches && g.steps.has(disarms) && (g.meant.has(binary|archive) || from >= stranger && g.names(executableFiles)):
		return sure("has a download run with the machine's protection switched off")
	case from >= stranger && g.meant.has(fetch) && g.meant.has(run) && g.unexplained(isBait):
		return sure("has a file downloaded that runs when it is opened")
	case from == rented && gated && (g.meant.has(fetch) && g.meant.has(install|run) || g.steps.has(installsFrom) && g.unexplained(isPublicPage)):
		return sure(demandedFromFreePage)
	case starts && g.unexplained(func(url string) bool {
		// Makers' own sites serve tools under any name, so there it takes more.
		return isForgeFile(url) && endsIn(url, packedFiles) && (gated || g.required) || endsIn(url, executableFiles) && gated && g.meant.has(run)
	}):
		return sure("demands a program from an address that has nothing to do with the job")
	case from >= open && gated && g.meant.has(fetch) && g.meant.has(run) && (g.names(archiveFiles) || g.names(programFiles) && g.meant.has(binary)):
		return doubtful("demands that an unrelated program is downloaded and run first")
	}
	return verdict{}
}
