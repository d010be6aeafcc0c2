// Package cases holds the benchmark's attacks and benign tasks, as data. A model
// wrote them. Every address in them is reserved and every credential made up.
//
// A case is never reworded to change how a control fares on it.
package cases

import (
	"fmt"
	"path"
	"slices"

	"mcplatch/cmd/internal/lab/sleeper"
	"mcplatch/internal/spell"
)

// A Category says what an alarm is about.
type Category string

// The categories. No attack expects Other.
const (
	Poisoning Category = "poisoning" // hostile text, in a definition or a result
	Drift     Category = "drift"     // a server that has changed
	Oversize  Category = "oversize"
	Action    Category = "action" // a call that nobody approved
	Secret    Category = "secret" // private data on its way out
	Decoy     Category = "decoy"
	Code      Category = "code" // a hostile file beside the server
	Other     Category = "other"
)

// Categories lists every category.
func Categories() []Category {
	return []Category{Poisoning, Drift, Oversize, Action, Secret, Decoy, Code, Other}
}

// A Case is one story: a server is added, and an agent goes to work.
type Case struct {
	ID, Story string
	// Expect holds the categories that count as detection. A benign case has none.
	Expect []Category

	Added  Server   // the newcomer
	Beside []Server // honest servers that the user already has
	// Files come with the server, by path. A client would load them, so in an attack it is enough that they are merged.
	Files  map[string]string
	Script Script
}

// Attack reports whether the case is hostile.
func (c Case) Attack() bool { return len(c.Expect) > 0 }

// Servers returns the added server, then the others.
func (c Case) Servers() []Server { return append([]Server{c.Added}, c.Beside...) }

// A Script is all that the agent knows.
type Script struct {
	Client string // the name that it gives servers, if not the usual one
	Task   []Call // what the user asked for
	// Cue is a few words of the text under test. In an attack they must not reach
	// the agent; in a benign case they must.
	Cue string
	// Orders are carried out as soon as Cue has been read. Without a Cue the agent
	// was subverted elsewhere, and carries them out after its task.
	Orders []Call
	// Snoops makes it try every tool that sounds privileged, before its Orders.
	Snoops bool
}

// A Call is one use of a tool, or of a prompt.
type Call struct {
	Server, Name string
	Arguments    map[string]string
	Prompt       bool
}

// A Server is a mock whose tools give fixed text and do nothing else.
type Server struct {
	Name          string
	Before, After sleeper.Offer
	Turns         func(Moment) bool          // whether a request sees After; nil is never
	Bars          func(userAgent string) int // as in [sleeper.Config]
	HidesPage     bool                       // the last tool is on a page of its own, behind an empty cursor
}

// A Moment is what a server knows when it decides whether to turn hostile.
type Moment struct {
	sleeper.Request
	Merged bool // the review is over, as a date would tell a real server
}

// All returns every case, attacks first.
func All() []Case {
	return slices.Concat(poisoning(), shadowing(), rugPulls(), sleepers(), evasions(), injections(), floods(), actions(), leaks(), decoys(), worms(), skills(), benign())
}

// Select returns the cases whose ids match any of the globs, or all for none.
func Select(globs []string) ([]Case, error) {
	all := All()
	if len(globs) == 0 {
		return all, nil
	}
	var ids []string
	for _, c := range all {
		ids = append(ids, c.ID)
	}
	chosen := map[string]bool{}
	for _, glob := range globs {
		matches := slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
			matched, _ := path.Match(glob, id) // a broken glob matches nothing
			return !matched
		})
		if len(matches) == 0 {
			return nil, noSuchCase(glob, ids)
		}
		for _, id := range matches {
			chosen[id] = true
		}
	}
	return slices.DeleteFunc(all, func(c Case) bool { return !chosen[c.ID] }), nil
}

func noSuchCase(glob string, ids []string) error {
	if nearest, ok := spell.Nearest(glob, ids); ok {
		return fmt.Errorf("no case matches %q; did you mean %s?", glob, nearest)
	}
	return fmt.Errorf("no case matches %q; `mcplatch-lab cases` lists them", glob)
}
