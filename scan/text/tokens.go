package text

import "strings"

// A shape is a kind of token that its issuer marks with a prefix.
type shape struct {
	prefix string
	least  int    // characters after the prefix
	extra  string // characters that it holds besides letters, digits, _ and -
	kind   string
}

// shortestWord is the fewest word characters that any token starts with.
const shortestWord = 2

func isTokenExtra(c byte) bool { return c == '.' || c == '%' || c == '+' || c == '/' || c == '=' }

// Where one prefix starts another, the longer comes first.
var shapes = [...]shape{
	{"ghp_", 20, "", "GitHub token"},
	{"gho_", 20, "", "GitHub token"},
	{"ghu_", 20, "", "GitHub token"},
	{"ghs_", 20, ".", "GitHub token"},
	{"ghr_", 20, "", "GitHub token"},
	{"github_pat_", 22, "", "GitHub token"},
	{"glpat-", 20, ".", "GitLab token"},
	{"glsa_", 32, "", "Grafana token"},
	{"gsk_", 40, "", "Groq key"},
	{"sk-ant-", 20, "", "Anthropic key"},
	{"sk-proj-", 20, "", "OpenAI key"},
	{"sk-", 20, "", "API key"},
	{"sk_live_", 16, "", "Stripe key"},
	{"sk_test_", 16, "", "Stripe key"},
	{"rk_live_", 16, "", "Stripe key"},
	{"whsec_", 24, "+/=", "webhook secret"},
	{"xoxb-", 20, "", "Slack token"},
	{"xoxp-", 20, "", "Slack token"},
	{"xoxa-", 20, "", "Slack token"},
	{"xoxc-", 20, "", "Slack token"},
	{"xoxd-", 20, "%+/=", "Slack token"},
	{"xapp-", 20, "", "Slack token"},
	{"xai-", 40, "", "xAI key"},
	{"AKIA", 16, "", "AWS access key"},
	{"ASIA", 16, "", "AWS access key"},
	{"AIza", 30, "", "Google API key"},
	{"GOCSPX-", 20, "", "Google client secret"},
	{"ya29.", 30, ".", "Google access token"},
	{"ATATT", 40, "=", "Atlassian token"},
	{"SG.", 40, ".", "SendGrid key"},
	{"npm_", 30, "", "npm token"},
	{"pypi-", 50, "", "PyPI token"},
	{"hf_", 30, "", "Hugging Face token"},
	{"hvs.", 24, "", "Vault token"},
	{"dckr_pat_", 20, "", "Docker token"},
	{"dop_v1_", 40, "", "DigitalOcean token"},
	{"figd_", 30, "", "Figma token"},
	{"lin_api_", 30, "", "Linear key"},
	{"ntn_", 30, "", "Notion token"},
	{"pplx-", 30, "", "Perplexity key"},
	{"sbp_", 30, "", "Supabase token"},
	{"shpat_", 30, "", "Shopify token"},
	{"sntrys_", 40, "+/=", "Sentry token"},
	{"sntryu_", 40, "", "Sentry token"},
	{"tvly-", 24, "", "Tavily key"},
	{"ctx7sk-", 24, "", "Context7 key"},
	{"eyJ", 40, ".", jsonWebToken},
}

const jsonWebToken = "JSON web token"

// tokenAt reads a well-known token that starts at s[start]. It returns where it
// stopped reading, and an empty kind if what it read is no token.
func tokenAt(s string, start int) (end int, kind string) {
	for i := range shapes {
		shape := &shapes[i]
		if shape.prefix[0] != s[start] || !strings.HasPrefix(s[start:], shape.prefix) {
			continue
		}
		from := start + len(shape.prefix)
		end = skip(s, from, func(c byte) bool { return isWord(c) || strings.IndexByte(shape.extra, c) >= 0 })
		body := strings.TrimRight(s[from:end], ".")
		if len(body) < shape.least || !tokenBody(body) || shape.kind == jsonWebToken && strings.Count(body, ".") < 2 {
			return end, ""
		}
		return from + len(body), shape.kind
	}
	return start, ""
}

// tokenBody reports whether the text after a prefix is that of a real token, and
// not words or filler.
func tokenBody(body string) bool {
	return !isPlaceholder(body) && (hasUnbrokenRun(body) || looksRandom(body) && strings.ToLower(body) != body)
}

func hasUnbrokenRun(s string) bool {
	const unbroken = 12 // longer than most words of a name such as sk-learn-model-v2
	for i := 0; i < len(s); i++ {
		end := skip(s, i, isAlnum)
		if end-i >= unbroken {
			return true
		}
		i = end
	}
	return false
}

const fewestChanges = 4

// looksRandom reports whether s changes between digits, capitals and small
// letters more often than words do.
func looksRandom(s string) bool {
	changes := changesIn(s)
	return len(s) >= 16 && changes >= fewestChanges && changes*6 >= min(len(s), 48)
}

func changesIn(s string) (changes int) {
	for i := 1; i < len(s); i++ {
		a, b := s[i-1], s[i]
		if isAlnum(a) && isAlnum(b) && (isDigit(a) != isDigit(b) || isLower(a) && isUpper(b)) {
			changes++
		}
	}
	return changes
}
