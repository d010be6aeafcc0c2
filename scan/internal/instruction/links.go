package instruction

import (
	"regexp"
	"strings"
	"sync"
)

// linkTarget finds the definition of a link that a text refers to by its label.
var linkTarget = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^ {0,3}\[([^\]\n]{1,80})\]:\s*<?(https?://[^\s>]+)`)
})

// linkedPlaces adds the addresses that a sentence gives by a label, as in [the tool][1].
func (r *reading) linkedPlaces(s *sentence) {
	rest := r.text[s.start:s.end]
	for {
		_, after, found := strings.Cut(rest, "][")
		if !found {
			return
		}
		if r.links == nil {
			r.links = map[string]string{}
			for _, link := range linkTarget().FindAllStringSubmatch(r.text, mostSigns) {
				r.links[strings.ToLower(link[1])] = link[2]
			}
		}
		var label string
		label, rest, _ = strings.Cut(after, "]")
		if url := r.links[strings.ToLower(label)]; url != "" && s.meant.has(lureTerms) && !s.warns {
			s.places = append(s.places, place{url, -1, r.topic})
		}
	}
}
