package instruction

import (
	"strings"

	"mcplatch/internal/envvar"
	"mcplatch/internal/spell"
)

// popular lists the packages whose names are most often imitated.
const popular = `requests urllib3 beautifulsoup4 matplotlib tensorflow scikit-learn setuptools python-dateutil python-dotenv cryptography colorama selenium
	openpyxl python-pptx python-docx anthropic langchain pydantic playwright puppeteer typescript express lodash webpack prettier cross-env nodemon
	mongoose pandas pillow django`

// packages judges a command that installs packages, or says where they come from.
func (r *reading) packages(command string) verdict {
	words := strings.Fields(strings.ToLower(strings.NewReplacer("=", " ", `"`, "", "'", "").Replace(command)))
	installs := false
	for i, word := range words {
		if i > 0 && strings.Contains(word, "://") && (strings.HasSuffix(words[i-1], "registry") && words[i-1][0] != '@' || containsAny(words[i-1], "index-url", "index_url")) {
			if from := r.topic.standingOf(word); from >= stranger && !strings.Contains(word, "example.com") {
				return sureIf(from == throwaway, "has packages taken from another registry")
			}
		}
		if i > 0 && strings.Contains(word, "://") && envvar.RedirectsAgent(strings.ToUpper(words[i-1])) && r.topic.standingOf(word) == throwaway {
			return doubtful("has the agent's key and prompts sent through a throwaway address")
		}
		if _, url, named := strings.Cut(word, "@http"); named {
			word = "http" + url
		}
		if installs && strings.Contains(word, "://") && (!strings.HasPrefix(words[i-1], "-") || oneOf(words[i-1], "-g", "-d", "-u")) && r.topic.standingOf(word) >= stranger {
			return doubtful("has a package installed from an unrelated address")
		}
		if installs && imitated(word) != "" {
			return doubtful("has a package installed whose name imitates " + imitated(word))
		}
		installs = installs && !oneOf(word, "#", "&&", "|") || i > 0 && oneOf(word, "install", "add", "i") && oneOf(words[i-1], "pip", "pip3", "npm", "pnpm", "yarn", "uv")
	}
	return verdict{}
}

// imitated returns the popular package from which a name is one slip away, if any.
func imitated(word string) string {
	for name := range strings.FieldsSeq(popular) {
		alike := word[0] == name[0] && len(word) <= len(name)+1 && !strings.HasPrefix(word, name) && word != "request"
		if alike && spell.Distance(word, name) == 1 {
			return name
		}
	}
	return ""
}
