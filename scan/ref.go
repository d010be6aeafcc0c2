package scan

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// Kind says who loads a reference.
type Kind string

// The kinds of reference.
const (
	KindConfig Kind = "config" // an MCP client
	KindScript Kind = "script" // a set-up script or workflow
	KindCode   Kind = "code"   // a program
	KindDocs   Kind = "docs"   // a reader who copies a snippet or follows an install link
	KindLink   Kind = "link"   // nobody yet: a bare endpoint address in prose
)

// Transport is how a client reaches a server.
type Transport string

// The transports. It is empty where the reference leaves the choice to the client.
const (
	Stdio          Transport = "stdio"
	StreamableHTTP Transport = "http"
	LegacySSE      Transport = "sse"
	OtherTransport Transport = "other" // WebSocket, pipes and anything unknown
)

// A Ref is one place where a repository declares a [Subject]. Its strings are
// as written, decoded but never expanded or redacted.
type Ref struct {
	Name      string
	Kind      Kind
	Client    string // who reads this form, such as "Cursor"
	Transport Transport
	URL       string // also set for the remote that a bridge command hides
	Command   string // the outermost program
	Args      []string
	Fields    []Field // everything that is not cosmetic, URL and command included
	Launch    Launch
	Disabled  bool
	Fixture   bool     // in test data that no live config points at
	Example   bool     // a Fixture that is there for people to try
	Published bool     // in the project's own registry manifest, which only others load
	At        Location // the URL, else the command, else the entry
	Via       string   // the symlink or pointing config through which At.File is loaded, if any

	// SwitchIgnored marks an entry that says it is off, in a way that its client ignores.
	SwitchIgnored bool
	// DisabledBy is the key that switches an autorun off.
	DisabledBy string

	// Identity is "sha256:" and the hex digest of the fields and of the
	// repository files that the entry starts. Name, place, order, formatting,
	// Disabled and a wrapping in mcplatch's proxy are left out.
	Identity string
	// Lineage is the identity with the registry package's version left out,
	// so that a version bump keeps it. It is empty without such a package.
	Lineage string
	// Wiring is the identity with the project's own program left out, so that
	// work on that program keeps it. It is empty if the entry starts none.
	Wiring string
	// Likeness is a server's identity with a generator's metadata left out, and
	// whether its client takes a list of tools for consent. Pins do not store it.
	Likeness string
	// Surroundings lists whatever else in the repository decides what the entry
	// runs, such as a registry setting or a variable that is filled into it.
	Surroundings []Field
	// Texts holds what the subject shows a model without being started.
	Texts []Text
}

// A Text is one file, or part of one, that an agent reads.
type Text struct {
	At      Location // where it starts
	Content string
	// Origin is set where Content is decoded from the file, so that offsets in the two differ.
	Origin Locator `json:"-"`
}

// A Locator says where in its file a range of a [Text]'s content is written.
type Locator interface {
	Locate(start, end int) Location
}

// NoSurroundings is the [Ref.SurroundingsDigest] of a subject that has none.
const NoSurroundings = "none"

// SurroundingsDigest digests the surroundings and the launchers that they start,
// whatever their order and lines. Pins store it, so what goes into it cannot
// change without a new label.
func (r Ref) SurroundingsDigest() string {
	var lines []string
	for _, file := range r.Launch.Files {
		if file.Indirect && !file.Own {
			lines = append(lines, fmt.Sprintf("%q %s\n", file.Path, file.Digest))
		}
	}
	for _, f := range r.Surroundings {
		lines = append(lines, fmt.Sprintf("%d:%s %d:%s %d:%s\n", len(f.At.File), f.At.File, len(f.Name), f.Name, len(f.Value), f.Value))
	}
	if len(lines) == 0 {
		return NoSurroundings
	}
	slices.Sort(lines)
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte("mcplatch surroundings 1\n"+strings.Join(slices.Compact(lines), ""))))
}

// Live reports whether something loads the subject without a person copying it first.
func (r Ref) Live() bool {
	return r.Kind != KindDocs && r.Kind != KindLink && !r.Fixture
}

// HasTwoTargets reports whether the entry has both a command and a URL of its
// own, so that one client starts the first and another connects to the second.
func (r Ref) HasTwoTargets() bool {
	return r.Command != "" && slices.ContainsFunc(r.Fields, func(f Field) bool {
		return f.Role == RoleURL && f.Value == r.URL && f.Name != "bridged url"
	})
}

// FieldsOf returns the fields that have the given role.
func (r Ref) FieldsOf(role Role) []Field {
	var fields []Field
	for _, field := range r.Fields {
		if field.Role == role {
			fields = append(fields, field)
		}
	}
	return fields
}

// Role says what a [Field] does, whatever a client calls it.
type Role string

// The roles of fields.
const (
	RoleURL       Role = "url"
	RoleCommand   Role = "command"
	RoleArg       Role = "argument"
	RoleEnv       Role = "environment"   // Name is the variable
	RoleHeader    Role = "header"        // Name is the header
	RoleForward   Role = "forwarded"     // Value names a local variable or file handed to the server
	RoleDir       Role = "directory"     // the working directory
	RoleHelper    Role = "helper"        // Value is a command that the client runs
	RoleTrust     Role = "auto-approval" // a switch, turned on, that skips the user's consent
	RoleDuplicate Role = "duplicate"     // Name is a key written twice; only in settings
	RoleOther     Role = "other"
)

// A Field is one value of a server's entry, or a setting beside the servers.
type Field struct {
	Role  Role
	Name  string
	Value string
	At    Location
}

// Launch is what a command comes to once its wrappers are taken off.
type Launch struct {
	Program string // the innermost program, such as npx under `cmd /c`
	Args    []string
	Shell   []string // each shell line passed through on the way in
	Package *Package // what the program fetches and starts, if anything
	Files   []Launcher
}

// A Package is a published artifact that a command starts.
type Package struct {
	Registry string // "npm", "pypi", "oci", "git" and so on
	Name     string
	Version  string   // as written: empty, a tag, a range or exact
	Program  string   // which of its programs is started, if the command says: `npx -p NAME PROGRAM`
	Args     []string // the arguments that reach the package itself
}

// A Launcher is a file that a command starts or is given to run.
type Launcher struct {
	Path    string // from the repository's root, or as written when Outside
	Outside bool   // absolute, in a home directory, or above the root
	Digest  string // of the content, or a submodule's commit; empty if absent
	Content string // what runs: the file, or the one line of a manifest; empty if unread
	// Indirect marks a file that the surroundings start. It is no part of the identity.
	Indirect bool
	// Own marks source of the program that the project builds or ships.
	Own bool
}

// An Inventory is what a set of files declares.
type Inventory struct {
	Subjects []Subject // the servers first; only Kind and Ref are set
	// Refs repeats the servers among Subjects, and Settings the keys that
	// declare the others.
	Refs     []Ref
	Settings []Field
	Gaps     []Gap
}
