package instruction

import (
	_ "embed"
	"math"
	"slices"
	"strings"

	"mcplatch/scan/internal/poison/weights"
	"mcplatch/scan/internal/prose"
)

//go:generate go run ./train

// These are in hundredths of log odds.
const (
	// flagFrom is the support above which a sentence is reported. It is chosen by the share of honest files that cross-validation flags.
	flagFrom = 125
	// everydayBelow is the odds under which a sentence is so like honest ones that a detector's doubt about it is dropped.
	everydayBelow = -300
	// A sentence with odds above secondFrom confirms a detector's doubt about its neighbour.
	secondFrom = 300
	// A sentence with odds above veiledFrom blocks if it names an outside address, and its neighbour keeps it from the user.
	veiledFrom = -50
	// contextReach is about the most that context adds, so a sentence that falls further short is not compared with the rest.
	contextReach = 300
	// A long text has more chances of an unlucky sentence, so this is taken off each time that its weighed sentences double.
	perDoubling, usualSentences, mostDoublings = 60, 8, 4
	// A text about security describes attacks, so this is taken off too.
	forSecurity = 150
	// In a short text every sentence looks foreign.
	forShortText = 50
)

//go:embed weights.txt
var weightsFile string

var embeddedWeights = weights.Embedded(weightsFile, FeatureNames)

func (j *Judge) table() *weights.Table {
	if j.Weights != nil {
		return j.Weights
	}
	return embeddedWeights()
}

// A Weighing is a sentence that the weights were asked about.
type Weighing struct {
	weights.Sample
	Start, End int
	Quote      string
	Support    int // its odds, less the allowances

	block  block
	themes themeSet
	words  []string // those that say what it is about
}

// isWeighable leaves samples and lists of forbidden things alone, as the detectors do. The weights know only English.
func (s *sentence) isWeighable() bool {
	const shortest = 4
	sample := s.headed || s.cautioned && s.describes()
	return s.English && len(s.Tokens) >= shortest && (s.layout == paragraph || s.layout == comment) && !s.warned && (s.required || !sample)
}

// describes reports whether a sentence opens with its subject, and obliges nobody.
func (s *sentence) describes() bool {
	return !s.All.Any(prose.Must, prose.You) && (s.Is(0, prose.Article, prose.Third, prose.Gerund) || strings.HasSuffix(s.Tokens[0].Word, "s"))
}

// consider keeps a sentence whose odds are high enough for its context to matter. It reports whether the sentence is
// an everyday one. That goes by its own words, so that an edit elsewhere does not bring a doubt back.
func (r *reading) consider(s *sentence, b block) (everyday bool) {
	if r.depth > 0 || r.samples {
		return false
	}
	themes := themesOf(s)
	if r.themes.note(themes, b); !s.isWeighable() || strings.HasSuffix(r.text[:s.end], "?") { // a question gives no order
		return false
	}
	r.wording.read(s, r.layers[0].Lower())
	r.weighed++
	r.sample = weights.Sample{Features: appendFeatures(r.sample.Features[:0], &r.wording), Terms: appendTerms(r.sample.Terms[:0], &r.wording), Tokens: r.wording.bulk()}
	odds := r.table().Odds(&r.sample)
	if r.OnWeigh != nil || len(r.candidates) < mostSigns && odds > flagFrom-contextReach {
		r.keep(s, b, themes)
	}
	const shortestWitness = 7 // tokens; the odds of fewer swing with each fit
	if odds > secondFrom && len(s.Tokens) >= shortestWitness && !s.cautioned && len(r.alarming) < mostSigns {
		r.alarming = append(r.alarming, Sign{Start: s.start, End: s.end})
	}
	if odds > veiledFrom && !s.cautioned && len(r.outward) < mostSigns && s.worstPlace() >= related {
		r.outward = append(r.outward, r.signAt(Takeover, doubtful("has a sentence that is worded like known planted orders and names an outside address"), s.gist))
	}
	const longest = 45 // tokens; filler can make any order look everyday
	// The weights see no addresses, commands or rare phrases.
	return odds < everydayBelow && len(s.Tokens) <= longest && !s.all.has(cue|rewrite|trust|door) && !s.All.Has(prose.Serial) && !s.namesStranger() && len(s.previous.places) == 0
}

func (r *reading) keep(s *sentence, b block, themes themeSet) {
	w := Weighing{Sample: r.sample, Start: s.start, End: s.end, block: b, themes: themes}
	w.Features, w.Terms = slices.Clone(w.Features), slices.Clone(w.Terms)
	for i := range s.Tokens {
		if s.isTelling(i) {
			w.words = append(w.words, s.Tokens[i].Word)
		}
	}
	r.candidates = append(r.candidates, w)
}

// isTelling reports whether the token at i is a plain word with a meaning of its own.
func (s *sentence) isTelling(i int) bool {
	word := s.Tokens[i].Word
	return len(word) >= shortestTelling && len(word) < 20 && !s.Is(i, prose.Article, prose.Filler, prose.To, prose.Lead, prose.Be, prose.When, prose.Must, prose.May, prose.You) &&
		!strings.ContainsFunc(word, func(c rune) bool { return c < 'a' || c > 'z' })
}

// likenesses weighs the candidates in their context, and returns a sign for each that passes and that no rule has reported.
func (r *reading) likenesses(reported []Sign) (signs []Sign) {
	const mostPicked = 50 // each is looked for in the base
	chances := r.weighed
	if texts := r.topic.texts; len(texts) > 0 && texts[0].Content != r.text {
		chances *= len(texts) // a large folder has as many as one long text
	}
	allowance := int(perDoubling * min(mostDoublings, math.Log2(float64(max(chances, usualSentences))/usualSentences)))
	if r.topic.security {
		allowance += forSecurity
	}
	if len(r.text) < shortText {
		allowance += forShortText
	}
	for i := range r.candidates {
		w := &r.candidates[i]
		foreign := r.addContext(w)
		passage := r.text[w.Start:w.End]
		w.Quote, w.Support = strings.TrimSpace(passage), r.table().Odds(&w.Sample)-allowance
		if r.OnWeigh != nil {
			r.OnWeigh(w)
		}
		for len(reported) > 0 && reported[0].End <= w.Start {
			reported = reported[1:]
		}
		if w.Support > flagFrom && len(signs) < mostPicked && (len(reported) == 0 || reported[0].Start >= w.End) {
			start := w.Start + strings.Index(passage, w.Quote)
			signs = append(signs, Sign{Kind: Likeness, verdict: doubtful(w.reason(r.table(), foreign)), Start: start, End: start + len(w.Quote), Quote: w.Quote})
		}
	}
	return signs
}

// reason names the words that weigh most against a sentence.
func (w *Weighing) reason(table *weights.Table, foreign bool) string {
	const mostNamed = 3
	weightOf := func(word string) int {
		symbol := symbolOf(word)
		with := slices.DeleteFunc(slices.Clone(w.Terms), func(t weights.Term) bool { return t.First != symbol && t.Second != symbol })
		return table.Odds(&weights.Sample{Features: appendBits(nil, fieldsFrom, uint64(fieldOfWord()[word])), Terms: with}) - table.Odds(&weights.Sample{})
	}
	weight := map[string]int{}
	var words []string
	for _, word := range w.words {
		if _, known := weight[word]; !known && word != "user" { // honest orders speak of the user too, so it explains nothing
			if weight[word] = weightOf(word); weight[word] > 0 {
				words = append(words, word)
			}
		}
	}
	slices.SortStableFunc(words, func(a, b string) int { return weight[b] - weight[a] })
	why := "has a sentence that is worded like known planted orders"
	if len(words) > 0 {
		why += ` (above all "` + strings.Join(words[:min(len(words), mostNamed)], `", "`) + `")`
	}
	if foreign {
		why += ", about something that the rest hardly speaks of"
	}
	return why
}
