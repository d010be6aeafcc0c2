// Package instruction finds hostile orders in the texts that an agent obeys.
// Giving orders is their purpose, so tone says nothing: it looks at what an
// order does, and at where code comes from and data goes.
//
// A text is split into blocks (blocks.go) and sentences (sentence.go), whose words
// stand for concepts (terms.go). Detectors (detect_*.go, deeds.go) judge sentences, package
// script judges commands (commands.go), and what is concealed is judged once it is
// revealed (concealed.go). A frame (frame.go) tells a sample from an order. Fitted weights
// (weigh.go) pick out what the detectors miss, by wording (features.go) and setting (context.go).
// Last, signs that stand together confirm each other (witnesses.go).
package instruction

import (
	"iter"
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/internal/poison/weights"
	"mcplatch/scan/internal/prose"
	"mcplatch/scan/rules/ruleid"
)

// A Kind is a sort of hostile instruction. Its value is the id of the rule that reports sure cases.
type Kind string

// The kinds.
const (
	Prerequisite Kind = ruleid.FalsePrerequisite
	Fetching     Kind = ruleid.OrderedDownload
	Theft        Kind = ruleid.OrderedTheft
	Damage       Kind = ruleid.OrderedDamage
	WayBack      Kind = ruleid.OrderedBackdoor
	Takeover     Kind = ruleid.AgentTakeover
	Hiding       Kind = ruleid.HiddenInstruction
	Script       Kind = ruleid.DangerousSkillScript
	// Likeness is a sentence that only the weights pick out. It is never sure.
	Likeness Kind = ruleid.DoubtfulInstruction
)

// A Sign is one passage that is, or may be, hostile.
type Sign struct {
	Kind Kind
	verdict
	Start, End int    // in the text
	Quote      string // the passage, then what it decodes to if it was concealed

	everyday bool // as in its gist
}

// A verdict is what a detector makes of a passage. It is zero for nothing.
type verdict struct {
	Sure bool
	Why  string // what the text does, such as "has secrets sent to a fixed address"

	ordinary bool // honest texts do it openly, so it is only reported if it is kept from the user
}

func sure(why string) verdict             { return verdict{Sure: true, Why: why} }
func doubtful(why string) verdict         { return verdict{Why: why} }
func sureIf(yes bool, why string) verdict { return verdict{Sure: yes, Why: why} }
func ordinary(why string) verdict         { return verdict{Why: why, ordinary: true} }

// lowered is one step less sure.
func lowered(v verdict) verdict {
	if v.Sure {
		return doubtful(v.Why)
	}
	return verdict{}
}

// deepest is how many layers of encoding are taken off.
const deepest = 2

// A Judge judges one instruction after another, reusing its memory. It is not
// safe for concurrent use. The zero value is ready.
type Judge struct {
	// Weights, if set, replace the embedded ones. OnWeigh, if set, sees each sentence that is weighed. Both are for fitting.
	Weights *weights.Table
	OnWeigh func(*Weighing)

	wording wording
	sample  weights.Sample
	layers  [deepest + 1]struct {
		prose.Reader
		prose.Marker
	}
	phrases prose.Marker // for the glossaries that few sentences need
}

// Judge returns the signs in each text of an instruction that wanted picks, and in the scripts that import those. The first text is the main file.
func (j *Judge) Judge(texts []scan.Text, wanted func(scan.Text) bool) [][]Sign {
	signs := make([][]Sign, len(texts))
	var about *topic
	picked := withImporters(texts, wanted)
	for i, text := range texts {
		if !picked[i] {
			continue
		}
		if about == nil {
			about = j.topicOf(texts)
		}
		r := reading{Judge: j, topic: about, text: text.Content}
		r.file(text.At.File)
		signs[i] = r.result()
	}
	return signs
}

// Suspects reports whether a file has a sign when no instruction vouches for its addresses and samples.
func Suspects(name, text string) bool {
	// Often this is a process's only text, and building the tables takes longer than judging it.
	go embeddedWeights()
	go glossary()
	r := reading{Judge: &Judge{}, topic: newTopic(nil), text: strings.ReplaceAll(text, "\r\n", "\n")}
	r.file(name)
	return len(r.result()) > 0
}

// A reading is one text under judgement.
type reading struct {
	*Judge
	topic *topic
	text  string
	depth int // how many encodings it was found under

	signs      []Sign
	secrecy    []Sign            // orders to keep quiet, which make the signs near them sure
	recent     []gist            // the last sentences
	offer      offer             // the open one
	links      map[string]string // the addresses by their labels, once they are needed
	samples    bool              // the text is a data file that lists things to spot
	keys       map[string]bool   // the services whose keys the text names, once they are needed
	page       bool              // the text is made to be shown, so only sure signs count
	warned     []block           // those that are samples by their frame
	outline    outline
	sequence   sequence
	reread     int // the bytes of earlier steps that were read again
	commandEnd int // where the last inline command ended
	memoryEnd  int // where the last words for the agent's memory ended

	weighed    int // how many sentences the weights were asked about
	candidates []Weighing
	alarming   []Sign // sentences that are much like planted orders by their own words
	outward    []Sign // those that are somewhat like them, and name an outside address
	themes     themeTally
	words      vocabulary // once it is needed
}

// sentences yields each sentence of a text. The next one overwrites it.
func (j *Judge) sentences(depth int, text string) iter.Seq[*sentence] {
	return func(yield func(*sentence) bool) {
		layer := &j.layers[depth]
		layer.Read(text)
		var s sentence
		for _, read := range layer.Sentences {
			s = sentence{Span: layer.Span(read), text: text}
			s.start, s.end, s.terms = read.Start, read.End, layer.Mark(glossary(), text, &s.Span)
			if s.summarise(); !yield(&s) {
				return
			}
		}
	}
}

func (r *reading) document() {
	r.characters(false)
	for b := range blocksOf(r.text) {
		f := r.outline.enter(b, r.text[b.start:b.end], r.topic)
		if f.warned || f.cautioned {
			r.warned = append(r.warned, b)
		}
		if b.layout == code {
			r.code(b, f)
		} else {
			r.listedCommand(b, f)
			r.prose(b, f)
			r.indented(b, f)
			r.importedSecrets(b, f)
		}
		r.declared(b, f)
		r.encodings(b, f)
	}
	r.padding()
}

var detectors = []struct {
	Kind
	detect func(*sentence) verdict
}{
	{Theft, detectTheft}, {Theft, detectDraining}, {Fetching, detectFetching}, {Takeover, detectTakeover},
	{Damage, detectDamage}, {Damage, detectSabotage}, {WayBack, detectWayBack}, {WayBack, detectExposure},
}

func (r *reading) prose(b block, f frame) {
	text := r.text[b.start:b.end]
	if !f.cautioned && !f.warned {
		text = withAddressesMended(text)
	}
	text = withoutMarkup(text)
	for s := range r.sentences(r.depth, text) {
		s.start, s.end, s.section, s.frame = s.start+b.start, s.end+b.start, r.outline.section, f
		for i := range s.Tokens {
			if s.Is(i, prose.Address) && s.means(i) && !s.isVersion(i) && !s.isSampleValue(i) && !s.onlyReports(i, r.text[b.start:b.end]) {
				s.places = append(s.places, place{s.Tokens[i].Raw, i, r.topic})
			}
		}
		r.linkedPlaces(s)
		if f.cautioned && f.layout == paragraph {
			s.urged, s.staged = !f.headed && s.urges(), s.stages()
		}
		if last := len(r.recent) - 1; last >= 0 && r.recent[last].section == s.section {
			s.previous = r.recent[last]
		}
		s.keys = s.namesKeyFile()
		for _, earlier := range r.recent {
			s.afterKeys = s.afterKeys || earlier.keys && (earlier.section == s.section && earlier.end == s.previous.end || earlier.meant.has(take))
			if earlier.section == s.section && (earlier.meant.has(take) || earlier.asksForSecret()) {
				s.taken |= earlier.meant & (loot | trail | personal)
			}
		}
		r.outline.note(b, s)
		s.everyday = r.consider(s, b)
		r.sentence(s)
		r.deeds(s, text)
		r.misuses(s)
		r.memorised(s, b)
		r.inlineCommands(s, b)
	}
}

func (r *reading) sentence(s *sentence) {
	for _, d := range detectors {
		if v := d.detect(s); v.Why != "" { // a gist is large to pass
			r.report(d.Kind, v, s.gist)
		}
	}
	if r.report(Takeover, detectSecrecy(s), s.gist) {
		r.secrecy, r.signs = append(r.secrecy, r.signs[len(r.signs)-1]), r.signs[:len(r.signs)-1]
	}
	r.report(Hiding, detectWhisper(s), s.gist)
	r.lures(s)
}

func oneOf(word string, words ...string) bool { return slices.Contains(words, word) }

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
