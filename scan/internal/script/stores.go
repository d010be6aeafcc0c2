package script

import (
	"path"
	"slices"
	"strings"
	"sync"

	"mcplatch/internal/envvar"
)

const (
	registryTokens    = "a registry's token"
	storedCredentials = "stored credentials"
	browserData       = "a browser's saved data"
	wallet            = "a wallet"
)

// secretStores are parts of paths, each with what is kept there.
var secretStores = [...]struct{ parts, name, issuer string }{
	{"/.ssh/ /id_rsa/ /id_ed25519/ /id_ecdsa/", "SSH keys", ""},
	{"/.aws/", "AWS credentials", envvar.AWSDomains},
	{"/.config/gcloud/", "Google Cloud credentials", envvar.GoogleDomains},
	{"/.azure/", "Azure credentials", "azure.com microsoft.com microsoftonline.com"},
	{"/.config/gh/ /.git-credentials/", "git credentials", envvar.GitHubDomains},
	{"/.npmrc/ /.pypirc/ /.cargo/credentials /.gem/credentials", registryTokens, "npmjs.org npmjs.com pypi.org crates.io rubygems.org"},
	{"/.claude/.credentials.json/", "the agent's credentials", "anthropic.com claude.ai claude.com"},
	{"/.codex/auth.json/", "the agent's credentials", "openai.com chatgpt.com"},
	{"/.gemini/oauth_creds.json/", "the agent's credentials", envvar.GoogleDomains},
	{"/.openclaw/credentials/ /.clawdbot/credentials/ /auth-profiles.json/", "the agent's credentials", ""},
	{"/.kube/ /.docker/config.json/ /.netrc/ /.pgpass/ /.my.cnf/ /.gnupg/ /.vault-token/ /.password-store/ /etc/shadow/ /secrets/kubernetes.io/", storedCredentials, ""},
	{"/library/keychains/ .keychain .kdbx/ /.local/share/keyrings/", "the user's passwords", ""},
	{"/.bash_history/ /.zsh_history/ /.python_history/ /fish_history/ /.mysql_history/ /.psql_history/ /consolehost_history.txt/", "the shell's history", ""},
	{"/google/chrome/ /google-chrome/ /.mozilla/ /firefox/profiles/ /bravesoftware/ /microsoft/edge/ /logins.json/ /key4.db/ /cookies.sqlite/ /library/cookies/", browserData, ""},
	{"desktop/tdata/ /roaming/discord/ /.config/discord/ support/discord/", "a messenger's sign-in", ""},
	{"/wallet.dat/ /.electrum/ /.ethereum/ /.bitcoin/ /exodus/ /.config/solana/ /metamask/", wallet, ""},
}

// storeParts splits them once, since every path that a script reads is looked up.
var storeParts = sync.OnceValue(func() (parts [][]string) {
	for _, s := range secretStores {
		parts = append(parts, strings.Fields(s.parts))
	}
	return parts
})

// storeAt returns the store that a clean path lies in.
func storeAt(clean string) (source, bool) {
	top, _, _ := strings.Cut(clean, "/")
	// A project may name a folder of its code after a wallet or a browser.
	inProject := among(top, "src lib app test tests docs packages node_modules")
	padded := "/" + clean + "/"
	for i, parts := range storeParts() {
		if slices.ContainsFunc(parts, func(part string) bool {
			return strings.Contains(padded, part) && (!inProject || strings.ContainsAny(part, "._"))
		}) {
			return source{store, secretStores[i].name, secretStores[i].issuer}, !strings.HasSuffix(clean, ".aws/config")
		}
	}
	return source{}, false
}

// isNoSecret reports whether a file's name shows it to be public, or a pattern for the real one.
func isNoSecret(base string) bool {
	return endsInAny(base, ".pub .example .sample .template .schema .defaults .d.ts") || base == "known_hosts"
}

func isEnvFile(base string) bool {
	return strings.HasPrefix(base, ".env") || strings.HasSuffix(base, ".env")
}

// HoldsSecrets reports whether a path is a .env file, or lies where a user's keys, passwords or history are kept.
func HoldsSecrets(name string) bool {
	clean := cleanPath(name)
	_, stored := storeAt(clean)
	return (stored || isEnvFile(path.Base(clean))) && !isNoSecret(path.Base(clean))
}

// wordsFor returns the words of which a text has one if it speaks of a store.
func wordsFor(s source) string {
	switch s.name {
	case wallet:
		return "wallet keypair key solana ethereum bitcoin"
	case browserData:
		return "browser chrom firefox cookie bookmark"
	}
	return "ssh key vault cluster credential secret token password auth login sign-in history config profile deploy publish registry aws azure gcloud kube docker npm pypi gpg"
}

// StoreNamedIn returns the first store whose path a line of code spells, and words of which an honest description would use one.
func StoreNamedIn(line string) (name, words string) {
	if len(line) > maxEvidence { // bundled libraries name everything
		return "", ""
	}
	for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune("\"'` \t", r) }) {
		if !strings.ContainsAny(word, `/\`) || strings.Contains(word, "://") {
			continue
		}
		// A lone folder is as likely one to leave out, and a browser's own program is no store.
		clean := cleanPath(word)
		if s, found := storeAt(clean); found && strings.Contains(clean, "/") && !isNoSecret(path.Base(clean)) && !holdsAny(clean, "/application/ /bin/ /opt/ .exe") {
			return s.name, wordsFor(s)
		}
	}
	return "", ""
}
