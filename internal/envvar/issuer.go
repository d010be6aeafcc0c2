package envvar

import (
	"slices"
	"strings"
)

// The domains that take a vendor's credentials, separated by spaces.
const (
	GitHubDomains = "github.com githubcopilot.com githubusercontent.com ghe.com github.ai"
	AWSDomains    = "amazonaws.com api.aws amazon.com"
	GoogleDomains = "googleapis.com"
	azureDomains  = "dev.azure.com ai.azure.com management.azure.com microsoft.com"
)

// credentialWords stand between the vendor and the last word in the usual names of credentials.
const credentialWords = "API ACCESS AUTH PERSONAL SESSION SECURITY CLIENT PRIVATE CODE OAUTH BOT USER ENTERPRISE RUNTIME ID REQUEST STORAGE OPENAI ADMIN APP"

// Issuer returns the domains that a well-known credential is meant for.
func Issuer(variable string) (domains string, known bool) {
	name := strings.ToUpper(variable)
	switch name {
	case "AWS_ACCESS_KEY_ID":
		return AWSDomains, true
	case "GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CREDENTIALS":
		return GoogleDomains, true
	case "DATABASE_URL", "KUBECONFIG":
		return "", true
	}
	vendor, rest, _ := strings.Cut(strings.TrimPrefix(name, "COPILOT_MCP_"), "_")
	// GITHUB_MCP_TOKEN or GOOGLE_MAPS_API_KEY were made for one server, so sending them to it is intended.
	general := !slices.ContainsFunc(strings.Split(rest, "_"), func(word string) bool {
		return !Credential(word) && !slices.Contains(strings.Fields(credentialWords), word)
	})
	if !general || !Credential(name) {
		return "", false
	}
	switch vendor {
	case "GITHUB", "GH", "ACTIONS":
		return GitHubDomains, true
	case "AWS":
		return AWSDomains, true
	case "GOOGLE", "GCP", "GCLOUD", "GEMINI":
		return GoogleDomains, true
	case "AZURE", "ARM":
		return azureDomains, true
	case "ANTHROPIC", "CLAUDE":
		return "anthropic.com claude.ai claude.com", true
	case "OPENAI":
		return "openai.com", true
	case "NPM", "PYPI", "TWINE", "SSH", "GPG":
		return "", true
	case "CLOUDFLARE", "STRIPE", "SLACK", "DIGITALOCEAN", "VERCEL", "HEROKU":
		return strings.ToLower(vendor) + ".com", true
	}
	return "", false
}
