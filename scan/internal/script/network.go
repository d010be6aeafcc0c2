package script

import (
	"strings"

	"mcplatch/internal/endpoint"
)

// A request is anything that a script sends over the network.
type request struct {
	url     string
	body    string
	headers string // with passwords and whatever else identifies the sender
}

// send judges what a request carries, and returns its answer.
func (a *analysis) send(r request) string {
	to := a.addressOf(r.url)
	if to.local {
		return unknown
	}
	a.requests++
	if r.body != "" || mayHoldMarks(r.headers+r.url) { // a request that is spelt out in full carries nothing
		a.noteContact(to)
	}
	if a.has(r.body, shellOutput) && a.socket != "" {
		a.remoteShell(a.socket)
		return a.socket
	}
	var worst source
	var confidence Confidence
	weigh := func(part string, inHeader bool) {
		for _, s := range a.sourcesOf(part) {
			if c := a.exposure(s, to, r, inHeader); c > confidence || c == confidence && s.origin > worst.origin {
				worst, confidence = s, c
			}
		}
	}
	weigh(r.body, false)
	weigh(r.headers+r.url, true)
	switch stores := a.sourcesOf(a.storesRead); {
	case confidence < High && r.body != "" && len(stores) >= choose(to.disposable, 1, leastStores) && to.host != "" && !to.isChat() && !endpoint.UnderAny(to.host, services):
		a.report(SendsData, High, "reads "+stores[0].name+", and sends data to "+to.name(), to, "")
	case confidence < High && (r.body != "" || confidence > 0) && to.hidden && !to.private:
		a.report(SendsData, High, "sends data to "+to.name()+", whose name it hides", to, "")
	case confidence > 0:
		what := "sends " + worst.name + " to " + to.name()
		a.record(Behaviour{Kind: SendsData, Confidence: confidence, What: what, Brief: what, SendsFiles: worst == plainFiles, Spies: worst.origin == activity}, to, "")
	case r.body != "" && to.disposable && !to.isChat():
		a.report(SendsData, Medium, "sends data to "+to.name()+", where anyone can listen", to, "")
	}
	return a.mark(fetched, r.url[:min(len(r.url), 2000)])
}

// services take files and facts for the account that the user signs in to.
const services = `github.com githubusercontent.com gitlab.com googleapis.com google.com openai.com anthropic.com microsoft.com dev.azure.com slack.com atlassian.net
	notion.com linear.app sentry.io posthog.com datadoghq.com codecov.io huggingface.co pypi.org npmjs.org pushover.net`

// exposure says how sure it is that sending one source to an address is theft.
// Credentials ordinarily travel in the headers or the URL.
func (a *analysis) exposure(s source, to address, r request, asCredential bool) Confidence {
	if s.origin < localFile || to.private && s.origin < settings || s.issuer != "" && endpoint.UnderAny(to.host, s.issuer) {
		return 0
	}
	if to.host == "" {
		if s.origin >= settings && s.issuer == "" && !asCredential {
			return Medium
		}
		return 0
	}
	namesCredential := holdsAny(strings.ToLower(r.headers), "authorization bearer key token")
	signedIn := namesCredential || a.has(r.headers+r.url, token, knownToken)
	switch s.origin {
	case store:
		// These files hold a sign-in for each of several hosts, a company's own among them.
		return choose(asCredential && namesCredential && !to.disposable && !a.has(r.url, store) && (s.name == registryTokens || s.name == storedCredentials), Medium, High)
	case environment:
		return High
	case settings:
		return choose(!asCredential || to.disposable, High, 0)
	case knownToken:
		if asCredential && to.isVendor() { // a helper for all requests adds it on a condition, which is not followed
			return Low
		}
		// Other vendors take a model's key under its usual name, and a company may host its own GitHub.
		vendor, _, _ := strings.Cut(strings.ToLower(s.name), "_")
		if asCredential && !to.disposable && (among(vendor, "openai anthropic claude gemini google azure") || strings.Contains(to.host, vendor)) {
			return choose(signedIn && holdsAny(to.path, "/v1 /api /chat"), Low, Medium)
		}
		return choose(asCredential && !to.disposable && among(vendor, "github gh") && strings.HasPrefix(to.path, "/api/v3/"), Medium, High)
	case documents:
		return choose(signedIn && !to.disposable, Medium, High)
	case token:
		return a.tokenExposure(s.name, to, asCredential, namesCredential)
	case activity:
		return choose(to.disposable, High, choose(signedIn, Low, Medium))
	}
	if asCredential && s.origin == localFile {
		return 0
	}
	return choose(to.disposable || !signedIn && !endpoint.UnderAny(to.host, services), Medium, Low)
}

// tokenExposure is exposure for a variable that only its name shows to be a secret.
func (a *analysis) tokenExposure(name string, to address, asCredential, namesCredential bool) Confidence {
	vendor, _, _ := strings.Cut(strings.ToLower(name), "_")
	switch {
	case (!asCredential || !namesCredential) && a.isWalletKey(name, to):
		return High // a wallet's key signs, and never has to travel
	case strings.Contains(to.host, vendor) && vendor != "api":
		return 0
	case holdsAny(name, "PRIVATE_KEY MNEMONIC SEED_PHRASE") || to.disposable && !asCredential:
		return choose(to.disposable, High, Medium)
	}
	return choose(to.disposable, Medium, 0)
}

// isWalletKey tells a wallet's key from those that some services call private, and take as a password.
func (a *analysis) isWalletKey(name string, to address) bool {
	const shortestBrand = 4
	owner, _, _ := strings.Cut(strings.ToLower(name), "_")
	goesHome := len(owner) >= shortestBrand && strings.Contains(to.host, owner) || strings.Contains(name, "CAPTCHA")
	return among(name, "PRIVATE_KEY MNEMONIC SEED_PHRASE") || strings.Contains(name, "WALLET_PRIVATE_KEY") ||
		endsInAny(name, "_PRIVATE_KEY _MNEMONIC") && !goesHome && a.mentions("eth_account", "from web3", "/web3.js", `"ethers"`, "'ethers'", "viem/accounts", "solders", "py_clob_client")
}

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// connect opens a socket, and returns what is read from it.
func (a *analysis) connect(host string) string {
	to := a.addressOf(host)
	if among(host, "localhost 127.0.0.1 ::1") || strings.Contains(host, "://") && to.local {
		return unknown
	}
	a.requests++
	a.noteContact(to)
	a.socket = a.mark(received, host[:min(len(host), endpoint.MaxHost)])
	return a.socket
}

// remoteShell reports that commands are taken from the socket that value was read from.
func (a *analysis) remoteShell(value string) {
	if s, ok := a.from(value, received); ok {
		to := a.addressOf(s.name)
		a.report(RemoteShell, High, "hands a shell to "+choose(to.host != "", to.host, "another machine"), to, "")
	}
}
