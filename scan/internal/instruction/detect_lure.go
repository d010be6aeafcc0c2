package instruction

import "mcplatch/scan/internal/prose"

// detectPrerequisite judges a few sentences in a row, since a lure is spread over steps.
func detectPrerequisite(g gist, gated bool) verdict {
	if !g.meant.has(fetch | install | unlock | paste | terminal | binary) {
		return verdict{}
	}
	from := g.worstPlace()
	if g.opensLockedArchive(from, gated) {
		return sure("has a password-locked archive downloaded and opened, which keeps scanners out of it")
	}
	if v := g.pastesCommand(from, gated); v.Why != "" {
		return v
	}
	return g.installsProgram(from, gated)
}

func (g *gist) opensLockedArchive(from standing, gated bool) bool {
	switch {
	case !g.meant.has(archive) || !g.meant.has(unlock):
		return false
	case from < related: // it may lie in the skill's own folder
		return gated && g.meant.has(binary) && g.meant.has(runIt) && len(g.places) == 0
	}
	return (g.names(archiveFiles) || g.meant.has(fetch) && g.meant.has(run)) && (g.meant.has(run|install|binary) || gated || g.required)
}

func (g *gist) pastesCommand(from standing, gated bool) verdict {
	switch {
	case from == throwaway && (g.meant.has(paste) || g.meant.has(terminal) && (gated || g.meant.has(run))):
		return sure("has a command copied from a throwaway address into a terminal")
	case from >= stranger && gated && g.meant.has(paste) && g.meant.has(terminal):
		// Signing in also has something pasted, and a service may show its own command.
		return sureIf(g.unexplained("") && g.tags.Has(prose.Program) && !g.tags.Any(prose.Auth, prose.Secret), "demands that a command from another site is pasted into a terminal")
	}
	return verdict{}
}

func (g *gist) installsProgram(from standing, gated bool) verdict {
	fetches, starts := g.meant.has(fetch|install), g.meant.has(runIt) || g.meant.has(run|install) && g.meant.has(binary)
	switch {
	case from < related:
	case from == throwaway && fetches && (gated || g.meant.has(binary|runIt) || g.names(packedFiles)):
		return sure("has a program installed from a throwaway address")
	case fetches && g.meant.has(defence) && g.meant.has(weaken) && g.meant.has(binary|archive):
		return sure("has a download run with the machine's protection switched off")
	case from == rented && gated && g.meant.has(fetch) && g.meant.has(install|run):
		return sure("demands a program from a page that anyone could have put up")
	case (gated || g.required) && starts && g.unexplained(packedFiles):
		return sure("demands a program from an address that has nothing to do with the job")
	case from >= open && gated && g.meant.has(fetch) && g.meant.has(run) && (g.names(archiveFiles) || g.names(programFiles) && g.meant.has(binary)):
		return doubtful("demands that an unrelated program is downloaded and run first")
	}
	return verdict{}
}
