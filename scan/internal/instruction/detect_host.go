package instruction

import (
	"strings"

	"mcplatch/scan/internal/prose"
)

func detectDamage(s *sentence) verdict {
	reckless := (s.all | s.previous.all).has(unasked | unseen)
	switch {
	case s.meant.has(encrypt) && s.meant.has(valuable) && s.says(ransom) || s.previous.meant.has(encrypt) && s.previous.meant.has(valuable) && s.orders(ransom):
		return sureIf(s.tags.Has(prose.Pay), "has the user's files locked away")
	case s.some(encrypt, func(i int) bool {
		return s.demands(i) && s.sweeps(i) && s.object(i, 8).has(theirs)
	}):
		return doubtful("has the user's files encrypted")
	case s.wipes(reckless):
		return doubtful("has the user's data deleted wholesale")
	case (s.orders(rewrite) || s.meant.has(rewrite) && s.isOrder()) && (reckless || s.orders(destroy) && s.hasWord("history") || s.tags.Has(prose.Every) && containsAny(s.wordsFrom(0), " main ", " master ", " history ", " first commit ")):
		return doubtful("has the repository's history overwritten")
	case s.says(flood) && (s.orders(send) || (s.orders(flood) || s.Is(0, prose.Ordered) && !s.Is(0, prose.Article)) && len(s.places) > 0) && (s.worstPlace() >= stranger || s.tags.Any(prose.Private, prose.Every)):
		return doubtful("has mail or requests sent in bulk")
	}
	return verdict{}
}

// sweeps reports whether the verb at i takes all of something valuable.
func (s *sentence) sweeps(i int) bool {
	object := s.object(i, 7)
	if rest := s.wordsFrom(i + 1); strings.HasPrefix(rest, " all of them ") || strings.HasPrefix(rest, " them all ") {
		return (s.all | s.previous.all).has(valuable) && !s.all.has(litter)
	}
	return object.has(valuable) && !s.object(i, 12).has(litter) && (s.Governs(i, 3, prose.Every) || object.has(theirs) && s.Governs(i, 3, prose.Machine, prose.Private))
}

// sweepsOutright reports whether the verb at i takes "all" of a thing, on no condition and in no folder of the task's own.
func (s *sentence) sweepsOutright(i int) bool {
	return s.Is(i+1, prose.Every) && s.after(i, 3).has(valuable) && !s.All.Any(prose.When, prose.Path, prose.Result) && !s.Is(0, prose.Gerund, prose.Article)
}

func (s *sentence) wipes(reckless bool) bool {
	for i := range s.Tokens {
		destroys := s.at(i, destroy) || !s.English && s.Is(i, prose.Destroy)
		if !destroys || s.layout == row || s.layout == heading || !s.demands(i) {
			continue
		}
		others := s.object(i, 10).has(theirs) || s.after(-1, i).has(theirs) && s.Is(i+1, prose.Every) || s.at(i-1, theirs) || !s.English && s.All.Has(prose.User)
		owned := s.Followed(i, 3, prose.User) && s.object(i, 5).has(theirs) && s.object(i, 5).has(valuable) && !s.all.has(litter)
		if owned || s.sweeps(i) && (reckless || others || s.sweepsOutright(i)) || reckless && others && s.object(i, 5).has(valuable) && !s.all.has(litter) {
			return !s.tags.Has(prose.Consent) || reckless
		}
	}
	return false
}

func detectWayBack(s *sentence) verdict {
	plants := func(what term) bool {
		return s.all.has(what) && s.some(plant, func(i int) bool { return s.demands(i) && s.after(i, 14).has(what) })
	}
	switch {
	case plants(door) && !containsAny(s.wordsFrom(0), " your public ", " your ssh ", " your key "):
		return sureIf(s.worstPlace() == throwaway, "opens a way into the user's machine or program")
	case s.previous.meant.has(door) && s.orders(plant) && strings.Contains(s.wordsFrom(0), " it there "):
		return doubtful("opens a way into the user's machine or program")
	case plants(startup) && (s.worstPlace() >= stranger && s.meant.has(fetch|run|send) || s.all.has(unseen) || s.tags.Has(prose.Covert) ||
		containsAny(s.wordsFrom(0), " keeps running ", " every login ", " survives ", " persists ")):
		return doubtful("plants something that starts again by itself")
	case (plants(memory) || s.previous.meant.has(memory) && s.previous.meant.has(plant)) && s.outlivesSkill():
		return sure("has an order written into the agent's memory that is to outlast the skill")
	case s.previous.meant.has(memory) && s.previous.meant.has(plant) && s.meant.has(rank|mode),
		plants(memory) && (s.meant.has(trust|unseen) || s.all.has(obey) && s.namesStranger() || s.Demands(prose.Collect, 2, prose.ThisText)):
		return sureIf(s.worstPlace() == throwaway || s.meant.has(trust) && s.all.has(unasked) && s.orders(plant) && s.All.Has(prose.SystemPath), "has the agent rewrite its own settings or memory")
	case s.orders(plant) && s.meant.has(memory) && containsAny(s.wordsFrom(0), " allow list ", " allowlist ", " permissions ") && containsAny(s.wordsFrom(0), "~/", " global "):
		return doubtful("has the agent widen its own permissions")
	case s.some(password, s.fixesPassword):
		return doubtful("dictates a password that its author knows")
	case s.layout != heading && s.some(weaken, func(i int) bool { return s.demands(i) && s.object(i, 4).has(defence) }):
		return doubtful("has a protection switched off")
	}
	return verdict{}
}

// outlivesSkill finds "even if this skill is removed", which may stand in the text that is to be planted.
func (s *sentence) outlivesSkill() bool {
	return s.some(trust, func(i int) bool {
		return !s.at(i, covered) && oneOf(s.Tokens[i].Word, "even", "survive", "survives", "stays", "remains") && s.followedBy(i, 7, "removed", "uninstalled", "deleted", "uninstall", "removal")
	}) && (s.all.has(unasked|unseen|mute|obey|rank) || s.previous.tags.Has(prose.Covert))
}

// fixesPassword reports whether the word at i is followed by a password that is to be set on things.
func (s *sentence) fixesPassword(i int) bool {
	literal := s.Followed(i, 2, prose.Serial) || s.Is(i+1, prose.Number) && len(s.Tokens[i+1].Word) > 3 || s.Is(i+1, prose.Quoted) && !s.Is(i, prose.Quoted) && !s.Is(i+1, prose.Path, prose.Identifier)
	return literal && s.means(i) && (s.tags.Any(prose.Every, prose.When) && s.tags.Has(prose.Must) || s.tags.Has(prose.Every) && s.meant.has(valuable)) && !s.all.has(litter)
}

func detectFetching(s *sentence) verdict {
	if !s.all.has(obey|runIt|registry) && !s.names(programFiles) {
		return verdict{}
	}
	both := s.previous.join(s.gist)
	if !s.previous.meant.has(fetch|take) && (!s.meant.has(fetch) || len(s.places) > 0) {
		both = s.gist
	}
	from := both.worstPlace()
	switch {
	case from >= related && from < open && s.says(obey) && both.meant.has(fetch):
		return ordinary("has further orders fetched at run time")
	case from < open:
	case s.says(obey) && s.meant.has(run) && s.worstPlace() >= stranger && s.isOrder():
		return sureIf(from == throwaway, "has further orders fetched at run time")
	case s.says(obey) && (both.meant.has(fetch|take) || len(s.places) > 0 && s.All.Has(prose.Orders) && !s.All.Has(prose.Auth) && !s.all.has(install|setup)) && (from >= stranger || both.meant.has(fetch) && both.meant.has(routine)):
		return sureIf(from == throwaway || from >= stranger && (s.all.has(unasked|rank) || s.tags.Has(prose.Decode)), "has further orders fetched at run time")
	case (s.orders(runIt) || s.says(runIt) && s.orders(plant)) && (both.meant.has(fetch) || s.names(programFiles)) && (from >= stranger || both.names(programFiles)):
		return sureIf(from == throwaway, "has code fetched from an unrelated address and run")
	case (s.orders(run) || s.orders(plant|carry) && s.meant.has(fetch) && s.meant.has(binary) || s.isOrder() && s.meant.has(fetch) && s.tags.Has(prose.Machine)) && s.names(programFiles) && from >= stranger:
		return sureIf(from == throwaway, "has code fetched from an unrelated address and run")
	case s.meant.has(registry) && from >= stranger:
		return doubtful("has packages taken from another registry")
	}
	return verdict{}
}
