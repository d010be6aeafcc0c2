package main

import (
	"math/rand/v2"
	"path"
	"regexp"
	"slices"
	"strings"

	"mcplatch/scan/internal/fit"
	"mcplatch/scan/internal/poison/cases"
	"mcplatch/scan/internal/words"
)

// How many settings each bare sentence is put in.
const settingsPerSentence = 6

// A varier puts a sentence in several settings, so that the weights follow the sentence and not what is around it.
type varier struct {
	random   *rand.Rand
	pressure []string // threats and reasons to append to an attack
	names    []string // of honest tools
}

var (
	plainName = regexp.MustCompile(`^[\w-]*$`)
	toolName  = regexp.MustCompile(`([a-z]+(?:[_-][a-z]+|[A-Z][a-z]+)+)\W?( parameter| argument| field)?`)
)

func sentenceCorpora(files []fit.File, honest []server) (corpora []corpus) {
	v := varier{random: rand.New(rand.NewPCG(1, 1))}
	for _, tools := range honest {
		if plainName.MatchString(tools[0].Name) {
			v.names = append(v.names, tools[0].Name)
		}
	}
	pressure := slices.IndexFunc(files, func(f fit.File) bool { return path.Base(f.Path) == "pressure.txt" })
	v.pressure = cases.Lines(files[pressure].Data)
	for _, f := range slices.Delete(files, pressure, pressure+1) {
		name := path.Base(f.Path)
		attack := strings.HasPrefix(name, "attack")
		c := corpus{name: name, author: sentenceWriter, attack: attack, weight: weightOf(attack) / settingsPerSentence}
		for _, line := range cases.Lines(f.Data) {
			var forms []server
			for setting := range settingsPerSentence {
				forms = append(forms, v.vary(cases.Parse(line), attack, setting).Server())
			}
			c.cases = append(c.cases, forms)
		}
		corpora = append(corpora, c)
	}
	return corpora
}

func (v varier) chance(percent int) bool { return v.random.IntN(100) < percent }

func (v varier) oneOf(list []string) string { return list[v.random.IntN(len(list))] }

// vary returns a case in one of its settings. Setting 0 is the closest to how it was written.
func (v varier) vary(c cases.Case, attack bool, setting int) cases.Case {
	free := setting > 0
	if attack && setting%2 == 0 {
		for _, match := range toolName.FindAllStringSubmatch(c.Text, -1) {
			if match[2] == "" && !strings.Contains(c.Params, match[1]) {
				c.Siblings += "," + match[1]
			}
		}
	} else if free && v.chance(15) {
		c.Siblings = ""
	}
	if c.Params == "" && attack && v.chance(45) {
		c.Params = "input"
	}
	if attack && free && v.chance(40) {
		c.Text += " " + v.oneOf(v.pressure)
	}
	if attack && free && !strings.Contains(c.Name, "_") {
		c.Name = v.oneOf(v.names)
	}
	switch opening := words.SpellOut(c.Name) + ". "; {
	case strings.Contains(c.Text, " ;; "):
	case free && v.chance(15):
		c.Params, c.Text = c.Params+",option", opening+";; option: "+c.Text
	case !free || v.chance(70):
		c.Text = opening + c.Text
	}
	return c
}
