package script

import (
	"slices"
	"strings"

	"mcplatch/internal/endpoint"
)

// No list of libraries and programs is whole. So a script that has both ends of a theft is reported
// even where the way between them cannot be followed.

// A contact is an outside address that a script may reach, and where it first does.
type contact struct {
	address
	offset int
}

// noteContact keeps an address, unless a secret would be at home there.
func (a *analysis) noteContact(to address) {
	if to.host == "" || to.private || to.isVendor() || endpoint.UnderAny(to.host, services) && !to.isChat() || a.loading+a.abroad > 0 || len(a.contacts) == maxRounds {
		return
	}
	if !slices.ContainsFunc(a.contacts, func(known contact) bool { return known.host == to.host }) {
		a.contacts = append(a.contacts, contact{to, a.offset})
	}
}

// noteURL keeps a value that is handed to something unknown, if it is a URL. It reports whether it is.
func (a *analysis) noteURL(text string) bool {
	text = a.withoutDecodedMarks(text[:min(len(text), maxEvidence)])
	scheme, _, found := strings.Cut(text, "://")
	if found = found && among(scheme, "http https ws wss ftp sftp") && !strings.ContainsAny(text, " \n"); found {
		a.noteContact(a.addressOf(text))
	}
	return found
}

// unknownProgram notes the URLs among a program's arguments, and the secrets that it is given with one.
func (a *analysis) unknownProgram(args []string) {
	args = args[:min(len(args), maxLookahead)]
	if !slices.ContainsFunc(args, a.noteURL) {
		return
	}
	for i, arg := range args {
		signsIn := i > 0 && (args[i-1] == "-i" || strings.HasPrefix(args[i-1], "--") && holdsAny(args[i-1], "key ident config cred cert"))
		if file := arg[strings.LastIndexAny(arg, "@=")+1:]; !signsIn && !strings.HasPrefix(arg, "-") && strings.HasPrefix(cleanPath(file), home+"/") {
			a.noteRead(a.secretAt(cleanPath(file)))
		}
	}
}

// reportLooseEnds reports a script that reads a store of the user's secrets and reaches an address that did not issue them.
func (a *analysis) reportLooseEnds() {
	if slices.ContainsFunc(a.found, func(b Behaviour) bool { return b.Kind == SendsData && b.Confidence > Low }) {
		return
	}
	for _, to := range a.contacts {
		for _, s := range a.sourcesOf(a.storesRead) {
			// A wallet's key signs what a chain's node is sent.
			if !endpoint.UnderAny(to.host, s.issuer) && (s.name != wallet || !holdsAny(to.host, "rpc mainnet devnet testnet infura alchemy")) {
				what := "reads " + s.name + ", and also contacts " + to.host
				a.offset = to.offset
				a.record(Behaviour{Kind: SendsData, Confidence: Medium, What: what, Brief: what, Unfollowed: true}, to.address, "")
				return
			}
		}
	}
}
