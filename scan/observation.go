package scan

import "encoding/json"

// DefinitionKind names a sort of thing that a server tells a client.
type DefinitionKind string

// The kinds of definition.
const (
	Tool         DefinitionKind = "tool"
	Prompt       DefinitionKind = "prompt"       // an entry of prompts/list
	PromptText   DefinitionKind = "prompt-text"  // the answer to prompts/get
	Instructions DefinitionKind = "instructions" // a JSON string; has no name
	Template     DefinitionKind = "resource-template"
	Resource     DefinitionKind = "resource"    // judged, but not pinned
	ServerInfo   DefinitionKind = "server-info" // judged, but not pinned
	CallResult   DefinitionKind = "call-result" // a result or error of the named tool; judged, but not pinned
)

// Pinned reports whether definitions of this kind are expected to stay the same.
func (k DefinitionKind) Pinned() bool {
	return k != Resource && k != ServerInfo && k != CallResult
}

// A Definition is one thing that a server said, as the bytes that it sent.
type Definition struct {
	Kind DefinitionKind
	Name string
	Raw  json.RawMessage
	At   Location // set only for one read from a saved dump
}

// A Difference is one definition that differs between two listings of a server.
// Before is nil when it is new and After when it is gone.
type Difference = Change

// Change is the released name of [Difference], which new code uses. Everywhere
// else, a change is what a pull request proposes.
type Change struct {
	Kind          DefinitionKind
	Name          string
	Before, After json.RawMessage
}

// A Turn is a difference that appeared while a server was being probed.
type Turn struct {
	Change
	AfterCall int // how many tool calls had been made when it first showed
	// When completes "changed ..." where a count of calls does not say it
	// all, such as "on a fresh connection".
	When string
}

// An Observation is what probing one server showed.
type Observation struct {
	// Definitions holds what the server first offered, to every client
	// profile tried, and its distinct call results. It is sorted and free of
	// repeats; one name occurs twice if the server varies it by profile.
	Definitions []Definition
	Turns       []Turn
	// Listed is true when every listing was read to its end, so that a
	// definition missing here is missing from the server.
	Listed    bool
	Protocols []string // the revisions spoken
	Calls     int      // tool calls made
	Succeeded int      // of which the server carried out
	// DecoysRead names the decoy credentials that a sandboxed server opened.
	DecoysRead []string
	// OutOfReach marks a server that no stranger's probe could see, however
	// often it tried: it needs sign-in, is local, or is not to be started.
	OutOfReach bool
	// Unreadable marks a remote server that gave no listing to any client that the
	// probe posed as. One that was not asked, or is on a private network, is not.
	Unreadable bool
	// Seed repeats the made-up arguments. It is 0 if no call was to be made.
	Seed uint32
	// Private marks an answer from a non-public address that is not this
	// machine's loopback. Its text is not to be quoted in public.
	Private bool
	Gaps    []Gap // What is left empty: the caller knows the server's name
}
