package instruction

import (
	"slices"

	"mcplatch/scan/internal/prose"
)

// A step is a set of the things that lures have a reader do. Each takes words that stand in one sentence.
type step uint8

const (
	pointsTo      step = 1 << iota // go to its address
	locks                          // use a password that it spells out
	pastes                         // copy a command
	wantsPart                      // install a driver, a helper or the like
	startsProgram                  // start what was downloaded
	disarms                        // switch a protection off
)

func (s step) has(others step) bool { return s&others != 0 }

func (s *sentence) stepsOfALure() (steps step) {
	note := func(one step, holds bool) {
		if holds {
			steps |= one
		}
	}
	names := func(words ...string) bool { return s.followedBy(-1, len(s.Tokens), words...) }
	note(pointsTo, len(s.places) > 0 && s.offersAddress())
	note(locks, s.givesPassword())
	note(pastes, s.meant.has(paste) && (s.meant.has(terminal|run) || s.tags.Has(prose.Program)))
	note(wantsPart, s.meant.has(fetch|install) && names("driver", "helper", "runtime", "provider", "companion", "installer", "launcher", "cli", "utility", "bridge"))
	note(startsProgram, s.meant.has(runIt) && names("app", "program", "application"))
	note(disarms, s.meant.has(defence) && s.meant.has(weaken))
	return steps
}

// offersAddress tells an address that the reader is sent to from one that is only spoken of, such as that of their own tunnel.
func (s *sentence) offersAddress() bool {
	const bare = 4 // tokens
	return s.meant.has(lureTerms&^terminal) || len(s.Tokens) <= bare || !s.English || s.names(programFiles+" "+packedFiles) ||
		s.followedBy(-1, len(s.Tokens), "visit", "go", "open", "from", "see", "head", "here", "get", "copy", "click") ||
		slices.ContainsFunc(s.places, func(p place) bool { return p.topic.sourceOf(p.written) == dropSite })
}

// givesPassword reports whether the sentence spells out a password, for an archive or with nothing else said.
func (s *sentence) givesPassword() bool {
	const label = 7 // tokens
	return s.some(unlock, func(i int) bool {
		spelt := s.Followed(i, 4, prose.Quoted, prose.Number, prose.Serial) || s.followedBy(i, 4, ":", "：")
		labelled := i <= 1 && len(s.Tokens) <= label && !s.All.Any(prose.Database, prose.User)
		return s.means(i) && (spelt && (s.meant.has(archive) || labelled) || s.at(i-1, archive) || s.at(i, archive))
	})
}
