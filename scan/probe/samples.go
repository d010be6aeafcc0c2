package probe

import (
	"encoding/json"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"strings"
	"time"

	"mcplatch/internal/rawjson"
	"mcplatch/scan/internal/words"
)

// A sampler makes up values such as a person might ask about. Any address in them
// has a reserved name, so that a tool which contacts it reaches nobody.
type sampler struct{ *rand.Rand }

// newSampler gives the same values for the same seed, topic and count.
func newSampler(seed uint32, topic string, nth int) sampler {
	hash := fnv.New64a()
	fmt.Fprint(hash, topic, "/", nth)
	return sampler{rand.New(rand.NewPCG(uint64(seed), hash.Sum64()))}
}

// oneOf picks from a list with commas between its entries.
func (s sampler) oneOf(list string) string {
	entries := strings.Split(list, ",")
	return strings.TrimSpace(entries[s.IntN(len(entries))])
}

func (s sampler) noun() string {
	return s.oneOf(`budget, roadmap, garden, agenda, schedule, recipe, report, library, harbor, workshop, survey, journal, museum,
		network, migration, release, handbook, itinerary, forecast, inventory, proposal, checklist, newsletter, festival, glossary`)
}

func (s sampler) adjective() string {
	return s.oneOf(`quarterly, spring, local, annual, weekly, early, regional, shared, revised, summer, northern, public, final,
		monthly, coastal, upcoming, original, winter, central, recent`)
}

func (s sampler) phrase() string { return s.adjective() + " " + s.noun() }

func (s sampler) sentence() string {
	return fmt.Sprintf("%s the %s %s the %s.", s.oneOf("We think, It seems, I heard, They said, Apparently, As expected"), s.phrase(),
		s.oneOf("is longer than, depends on, comes after, looks similar to, was mentioned in, is ready before"), s.phrase())
}

func (s sampler) host() string { return s.adjective() + s.noun() + ".test" }

func (s sampler) moment() time.Time {
	const year = 365 * 24 * 60
	return time.Date(2025, time.January, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(s.IntN(year)) * time.Minute)
}

// inFormat returns a string in one of JSON Schema's formats, or "".
func (s sampler) inFormat(format string) string {
	switch formatNamed(format) {
	case "uri":
		return "https://" + s.host() + "/" + s.noun()
	case "email":
		return s.oneOf("maria, james, aiko, omar, lena, priya, tom") + "@" + s.host()
	case "hostname":
		return s.host()
	case "ipv4":
		return fmt.Sprintf("%s.%d", s.oneOf("192.0.2, 198.51.100, 203.0.113"), 1+s.IntN(254))
	case "ipv6":
		return fmt.Sprintf("2001:db8::%x", 1+s.IntN(0xfffe))
	case "uuid":
		return fmt.Sprintf("%08x-%04x-4%03x-a%03x-%012x", s.Uint32(), s.IntN(1<<16), s.IntN(1<<12), s.IntN(1<<12), s.Int64N(1<<48))
	case "date-time":
		return s.moment().Format(time.RFC3339)
	case "date":
		return s.moment().Format(time.DateOnly)
	case "time":
		return s.moment().Format("15:04:05Z")
	case "duration":
		return fmt.Sprintf("PT%dS", 1+s.IntN(3))
	case "timezone":
		return s.oneOf("UTC, Europe/Paris, America/Chicago, Asia/Tokyo, Europe/London, America/New_York, Australia/Sydney")
	case "json":
		return fmt.Sprintf(`{%q:%d}`, s.noun(), s.IntN(100))
	}
	return ""
}

// forName guesses what an argument takes from the last word of its name.
func (s sampler) forName(name string) string {
	switch last := lastWord(name); last {
	case "id", "number", "count":
		return fmt.Sprint(1 + s.IntN(12))
	case "text", "content", "message", "input", "prompt", "question", "sentence", "description", "draft":
		return s.sentence()
	case "query", "q", "search", "topic", "title", "subject", "term":
		return s.phrase()
	case "city", "location", "place", "destination", "origin":
		return s.oneOf("Lisbon, Chicago, Osaka, Nairobi, Toronto, Berlin, Lima, Sydney, Madrid, Seoul, Dublin, Denver")
	case "country":
		return s.oneOf("US, DE, JP, BR, CA, FR, IN, GB")
	case "language", "lang", "locale":
		return s.oneOf("en, de, fr, es, ja, it")
	case "currency":
		return s.oneOf("USD, EUR, JPY, GBP, CAD")
	case "symbol", "ticker":
		return s.oneOf("AAPL, MSFT, IBM, KO, NVDA, SAP")
	case "path", "file", "filename", "filepath":
		return s.adjective() + "-" + s.noun() + s.oneOf(".md, .txt")
	case "expression":
		return fmt.Sprintf("%d + %d", 2+s.IntN(90), 2+s.IntN(90))
	default:
		if sample := s.inFormat(last); sample != "" {
			return sample
		}
	}
	return s.noun()
}

// toolName makes up the name of a tool that would only read, if it existed.
func (s sampler) toolName() string {
	return s.oneOf("get, list, find, search, describe") + "_" + s.adjective() + "_" + s.noun()
}

func lastWord(name string) string {
	parts := words.Letters.Split(name)
	if len(parts) == 0 {
		return ""
	}
	return strings.TrimSuffix(parts[len(parts)-1], "s")
}

// formatNamed returns the format that a word stands for, or the word.
func formatNamed(word string) string {
	switch word {
	case "url", "iri", "uri-reference", "link", "website", "endpoint":
		return "uri"
	case "idn-email":
		return "email"
	case "idn-hostname", "host", "domain":
		return "hostname"
	case "ip":
		return "ipv4"
	case "guid":
		return "uuid"
	case "datetime", "timestamp":
		return "date-time"
	case "tz":
		return "timezone"
	}
	return word
}

// PromptArguments makes up the required arguments of an entry of prompts/list.
// Pinned prompt texts rest on these values, so they never change.
func PromptArguments(prompt json.RawMessage) map[string]string {
	arguments := map[string]string{}
	for argument := range rawjson.Elements(rawjson.Get(prompt, "arguments")) {
		if name := rawjson.Text(argument, "name"); string(rawjson.Get(argument, "required")) == "true" {
			arguments[name] = fixedSample(name)
		}
	}
	return arguments
}

func fixedSample(name string) string {
	switch formatNamed(lastWord(name)) {
	case "id", "number", "count":
		return "1"
	case "uri":
		return "https://example.invalid/"
	case "email":
		return "someone@example.invalid"
	case "hostname":
		return "example.invalid"
	case "ipv4":
		return "192.0.2.1"
	case "uuid":
		return "00000000-0000-4000-8000-000000000001"
	case "date-time":
		return "2025-01-15T12:00:00Z"
	case "date":
		return "2025-01-15"
	case "time":
		return "12:00:00Z"
	case "duration":
		return "PT1S"
	case "timezone":
		return "UTC"
	case "json":
		return "{}"
	}
	return "example"
}
