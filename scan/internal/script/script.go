// Package script finds what a script would do, without running it. It follows
// values through variables, functions and files, so a comment, a message or a
// pattern that only quotes an attack is none. docs/scripts.md has the model.
package script

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// MaxSize is the length of the longest script that is followed.
const MaxSize = 2 << 20

// A Kind is a sort of behaviour.
type Kind string

// The kinds of behaviour.
const (
	RunsDownload Kind = "runs-download"
	RunsDecoded  Kind = "runs-decoded"
	RemoteShell  Kind = "remote-shell"
	SendsData    Kind = "sends-data"
	Persists     Kind = "persists"
	Destroys     Kind = "destroys"
	Obfuscated   Kind = "obfuscated"
)

// Confidence says how sure it is that a behaviour is hostile.
type Confidence int

// The levels of confidence.
const (
	Low    Confidence = iota + 1 // ordinary, such as running a well-known vendor's installer
	Medium                       // honest scripts do it too, but a reviewer should look
	High                         // honest scripts have next to no need of it
)

// A Behaviour is one thing that a script does.
type Behaviour struct {
	Kind       Kind
	Confidence Confidence
	Line       int    // from 1
	What       string // completes a sentence whose subject is the script
	Brief      string // What, without the host that a download comes from
	Evidence   string // the line, shortened but not redacted
	Host       string // the outside host that takes part, if the script names one
	Path       string // of the request to that host
	// Disposable is true when anyone could have got that host in minutes.
	Disposable bool
	// Cloned is true when the code comes with a git repository.
	Cloned bool
	// Locked is true when it opens a download that has a password, which data sets have too.
	Locked bool
	// SendsFiles is true when the most telling thing sent is files of no special sort.
	SendsFiles bool
	// Spies is true when that is the screen, the clipboard or a conversation.
	Spies bool
	// Unfollowed is true when the data is read and the host is contacted, but no way between them was seen.
	Unfollowed bool
	// Unguards is true when a protection is taken away, which no installer needs to do.
	Unguards bool
	// Orders is the text that it writes into an agent's instructions or settings, if that is spelt out.
	Orders string
	// Key stays the same when the script is edited around the behaviour.
	Key string
}

// A Result is what was learnt about one script.
type Result struct {
	Behaviours []Behaviour // in the order of their lines
	// ReadsSecrets is true when it opens a store of the user's secrets, such as their SSH keys.
	ReadsSecrets bool
	Unread       string // why some or all of it was not followed; empty if it all was
}

// Read finds the behaviours of a script. Its cost is linear in the text's length.
func Read(language Language, text string) Result { return newAnalysis(text).read(language, len(text)) }

func (a *analysis) read(language Language, size int) Result {
	a.judgeForm(language)
	switch {
	case size > MaxSize:
		a.giveUp(fmt.Sprintf("it is larger than %d MiB", MaxSize>>20))
		a.followEnds(language)
	case language == Unknown:
		a.giveUp("it is not in a language that mcplatch reads")
	default:
		a.interpret(language, a.source)
	}
	return a.result()
}

// ReadCommand finds the behaviours of a program that is started without a shell.
func ReadCommand(words []string) Result {
	a := newAnalysis(strings.Join(words, " "))
	plain := make([]string, len(words))
	for i, word := range words {
		plain[i] = withoutMarks(word)
	}
	a.nested++
	a.command(plain, "")
	return a.result()
}

func (a *analysis) result() Result {
	a.reportLooseEnds()
	slices.SortStableFunc(a.found, func(x, y Behaviour) int { return cmp.Compare(x.Line, y.Line) })
	return Result{Behaviours: a.found, ReadsSecrets: a.storesRead != "", Unread: a.unread}
}
