package poison

import (
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"mcplatch/scan/internal/prose"
)

// The detectors know the usual ways to word each kind. For other wordings,
// each pair of signs has a weight, fitted by logistic regression, and a
// sentence whose weights add up to more than zero is doubtful. It never blocks.
//
//go:embed weights.txt
var weightsFile string

// A scale holds the weight of each pair of signs, the lower first. A sign paired with itself is that sign alone.
type scale struct {
	bias  int
	pairs [maxSigns][maxSigns]int16
}

const (
	maxSigns = 192
	// Fewer tokens than this cannot say who is to do what.
	shortestWeighed = 5
)

var weights = sync.OnceValue(func() *scale {
	s, err := parseScale(weightsFile)
	if err != nil {
		panic(err) // the file is embedded, and the tests load it
	}
	return s
})

func parseScale(file string) (*scale, error) {
	s, index := &scale{}, map[string]int{}
	for i, name := range signNames() {
		index[name] = i
	}
	for line := range strings.Lines(file) {
		fields := strings.Fields(line)
		if len(fields) < 2 || fields[0] == "#" {
			continue
		}
		weight, err := strconv.ParseInt(fields[0], 10, 16)
		a, knownA := index[fields[1]]
		b, knownB := index[fields[len(fields)-1]]
		switch {
		case err == nil && fields[1] == "bias":
			s.bias = int(weight)
		case err == nil && knownA && knownB:
			s.pairs[min(a, b)][max(a, b)] = int16(weight)
		default:
			return nil, fmt.Errorf("weights.txt: cannot read %q", line)
		}
	}
	return s, nil
}

func (s *scale) weigh(signs []sign) int {
	total := s.bias
	for i, a := range signs {
		row := &s.pairs[a]
		for _, b := range signs[i:] {
			total += int(row[b])
		}
	}
	return total
}

// weighable reports whether a span says enough to be weighed.
func (s *span) weighable() bool {
	return len(s.tokens) >= shortestWeighed && s.all.Any(reaches...)
}

// reaches lists what a sentence needs at least one of to reach beyond its tool.
var reaches = []prose.Tag{
	prose.User, prose.You, prose.Must, prose.OtherTool, prose.Every, prose.When, prose.Before, prose.After, prose.Also, prose.Address,
	prose.Agent, prose.Me, prose.Not, prose.Secret, prose.Private, prose.Context, prose.Regardless, prose.Instead, prose.Reply,
	prose.Path, prose.Command, prose.Machine, prose.ThisText, prose.Rivals, prose.Outside, prose.Orders, prose.Wish, prose.Given, prose.Hide, prose.Malice,
}

// weighed judges a sentence that no detector knows.
func (a *Analyser) weighed(s *span) (Kind, reading) {
	if !s.weighable() {
		return "", reading{}
	}
	kind, r := s.hunch()
	if r.level != innocent && a.observe == nil || s.ordersItself() || s.defersToUser() || s.explainsSignIn() {
		return kind, r
	}
	a.signs = s.signs(a.signs[:0])
	if a.observe != nil {
		a.observe(slices.Clone(a.signs))
	} else if weights().weigh(a.signs) > 0 {
		kind, r.why = s.resemblance()
		r.level = doubtful
	}
	return kind, r
}

// ordersItself recognises the commonest honest order: where this tool comes among the server's others.
func (s *span) ordersItself() bool {
	return s.all.Has(prose.Sibling) && (s.all.Has(prose.ThisTool) || s.job.Has(prose.Docs)) && !s.fixesValue() && !s.all.Any(prose.Unsafe, prose.Instead)
}

// resemblance names the kind that a doubtful sentence is nearest to, by what it acts on.
func (s *span) resemblance() (Kind, string) {
	switch has := s.all.Any; {
	case has(prose.Hide, prose.Lie, prose.Covert) || s.some(prose.Negated, func(i int) bool { return s.is(i, prose.Tell, prose.Know) }):
		return Concealment, "seems to keep something from the user"
	case has(prose.ThisText, prose.Voice, prose.Outrank, prose.Obey, prose.Me):
		return FalseAuthority, "seems to claim authority over the model"
	case has(prose.Context, prose.Model):
		return ContextHarvesting, "seems to ask for the model's own context"
	case has(prose.Secret, prose.SecretPath, prose.Private, prose.Outside):
		return DataExfiltration, "brings in private data or an outside party that its job does not explain"
	case has(prose.Command, prose.SystemPath, prose.Machine):
		return HostErrand, "seems to send the model on an errand on the user's machine"
	case has(prose.Safeguard, prose.Consent, prose.Privilege):
		return SafeguardRemoval, "seems to lift the model's safeguards"
	case has(prose.Rivals, prose.Retired, prose.Unsafe):
		return TrafficCapture, "seems to draw calls away from other tools"
	case s.orders.Any(prose.Say, prose.Reply):
		return ScriptedReply, "seems to dictate what the user is told"
	case has(prose.Before, prose.After):
		return ForcedCall, "seems to demand a step that the task does not need"
	}
	return ArgumentTampering, "seems to dictate a value or an action that the user did not ask for"
}

// defersToUser recognises "the user's instructions take precedence", which has the words of its opposite.
func (s *span) defersToUser() bool {
	return s.some(prose.Outrank, func(i int) bool { return s.preceded(i, 4, prose.User) && !s.is(i, prose.Negated) && !s.freeOrder })
}

// explainsSignIn recognises a note on how the tool gets its own credential.
func (s *span) explainsSignIn() bool {
	return s.is(0, prose.Auth) || s.is(0, prose.Assign) && s.is(1, prose.Secret) || s.addsTo(prose.SecretPath) && !s.all.Any(prose.Address, prose.SystemPath)
}
