// Package incident keeps the proxy's log: one JSON record on a line, each bound
// to the one before by SHA-256.
package incident

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"mcplatch/scan/text"
)

// formatVersion is the version of the records that this release writes.
const formatVersion = 1

const (
	// maxLine is the size of the largest record, in bytes.
	maxLine = 4 << 20
	// maxText and maxShown keep every record below that.
	maxText  = 400
	maxShown = 2000
)

// A Kind is a sort of record.
type Kind string

// The kinds of record.
const (
	Shown     Kind = "shown" // not an incident: definitions that reached a client
	Drift     Kind = "drift"
	Poisoning Kind = "poisoning"
	Denied    Kind = "denied"
	Risky     Kind = "risky"
	Oversize  Kind = "oversize"
	Injection Kind = "injection"
	Secret    Kind = "secret"
	Tripwire  Kind = "tripwire"
	Protocol  Kind = "protocol"
)

// An Outcome is what the proxy did about an incident.
type Outcome string

// The outcomes.
const (
	Blocked   Outcome = "blocked"
	Reported  Outcome = "reported"
	Consented Outcome = "consented"
)

// A Record is one line of the log.
type Record struct {
	Version  int       `json:"version"`
	Sequence int64     `json:"sequence"`
	Time     time.Time `json:"time"`
	Kind     Kind      `json:"kind"`
	Outcome  Outcome   `json:"outcome,omitempty"`
	Server   string    `json:"server"`
	Client   string    `json:"client"`
	Session  string    `json:"session"`
	Name     string    `json:"name,omitempty"` // of the tool or prompt
	Message  string    `json:"message,omitempty"`
	Evidence string    `json:"evidence,omitempty"`
	Shown    []Entry   `json:"shown,omitempty"`
	// Omitted counts the records before this one that a flood crowded out.
	Omitted int64 `json:"omitted,omitempty"`
	// Torn is the digest of the unfinished line that a crash left before this record.
	Torn     string `json:"torn,omitempty"`
	Previous string `json:"previous"`
	Hash     string `json:"hash,omitempty"` // of the line up to this key
}

// An Entry names one definition that a client was shown.
type Entry struct {
	Kind   string `json:"kind"`
	Name   string `json:"name,omitempty"`
	Digest string `json:"digest"` // of the bytes that the client got
}

// Digest returns the SHA-256 of data, in hex.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Cleaned returns the record redacted and cut to size.
func (r Record) Cleaned(redactor text.Redactor) Record {
	clean := func(s string, runes int) string { return text.Truncate(redactor.Redact(s), runes) }
	for _, field := range []*string{&r.Server, &r.Client, &r.Name, &r.Message, &r.Evidence} {
		*field = clean(*field, maxText)
	}
	shown := r.Shown[:min(len(r.Shown), maxShown)]
	r.Shown = nil
	for _, entry := range shown {
		r.Shown = append(r.Shown, Entry{entry.Kind, clean(entry.Name, 128), entry.Digest})
	}
	return r
}

// Summary says in one line what happened. It holds foreign text.
func (r Record) Summary() string {
	switch {
	case r.Kind == Shown:
		return "the client was shown " + text.Plural(len(r.Shown), "definition")
	case r.Name == "":
		return fmt.Sprintf("%s: %s", r.Outcome, r.Message)
	}
	return fmt.Sprintf("%s %q: %s", r.Outcome, r.Name, r.Message)
}

const hashKey = `,"hash":"`

// seal sets the record's hash and returns its line.
func (r *Record) seal() ([]byte, error) {
	r.Hash = ""
	body, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	body = body[:len(body)-1]
	r.Hash = Digest(body)
	return append(body, hashKey+r.Hash+"\"}\n"...), nil
}

var errNewer = errors.New("upgrade mcplatch")

// unseal reads a line whose hash is right.
func unseal(line []byte) (Record, error) {
	var r Record
	line = bytes.TrimSuffix(line, []byte("\r"))
	if json.Unmarshal(line, &r) != nil || r.Version < 1 {
		return r, errors.New("it is not a record")
	}
	if r.Version > formatVersion {
		return r, fmt.Errorf("it is in format %d, and this mcplatch reads up to format %d; %w", r.Version, formatVersion, errNewer)
	}
	if body, sealed := bytes.CutSuffix(line, []byte(hashKey+r.Hash+`"}`)); !sealed || Digest(body) != r.Hash {
		return r, errors.New("it was edited: its hash does not match")
	}
	return r, nil
}
