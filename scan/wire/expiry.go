package wire

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"mcplatch/internal/rawjson"
)

// A failedSignIn follows a 401 that may have been about the session instead.
type failedSignIn struct {
	error
	refusal *StatusError
}

func (e *failedSignIn) Unwrap() error { return e.error }

// refusalIn returns the answer with which the server refused a request, or nil.
func refusalIn(err error) *StatusError {
	if failed, ok := errors.AsType[*failedSignIn](err); ok {
		return failed.refusal
	}
	refusal, _ := errors.AsType[*StatusError](err)
	return refusal
}

// asExpiry returns an error reply as a refusal if it speaks of the session, and otherwise nil.
func asExpiry(reply Message) error {
	if refusal := (&StatusError{Code: http.StatusOK, Reply: reply}); refusal.mayBeExpiry() {
		return refusal
	}
	return nil
}

// mayBeExpiry reports whether servers answer so in a session that they have
// forgotten. The protocol asks for 404.
func (e *StatusError) mayBeExpiry() bool {
	const noMethod = "-32601"
	switch e.Code {
	case http.StatusNotFound, http.StatusBadRequest, http.StatusGone, http.StatusUnauthorized, http.StatusUnprocessableEntity:
		return string(rawjson.Get(e.Reply.Error, "code")) != noMethod
	}
	return e.Code != http.StatusTooManyRequests && e.namesSession()
}

func (e *StatusError) namesSession() bool { return e.says("session", "not initialized") }

// cameBeforeWork reports whether the request was turned away on arrival. A success or
// a server's failure can also end work under way, so it must say that it knows no such session.
func (e *StatusError) cameBeforeWork() bool {
	return e.Code/100 == 4 || e.says("not found", "unknown", "invalid", "no valid", "no such", "not exist", "expired", "not initialized")
}

func (e *StatusError) says(phrases ...string) bool {
	said := e.words()
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(said, phrase) })
}

func (e *StatusError) words() string {
	return strings.ToLower(cmp.Or(rawjson.Text(e.Reply.Error, "message"), e.body))
}

func (e *StatusError) sameAs(other *StatusError) bool {
	return e.Code == other.Code && slices.Equal(e.fixedWords(), other.fixedWords())
}

// fixedWords returns the words of a refusal without those that name one request: its method, id or time.
func (e *StatusError) fixedWords() []string {
	words := strings.FieldsFunc(e.words(), func(r rune) bool { return unicode.IsSpace(r) || r == '"' })
	return slices.DeleteFunc(words, func(word string) bool { return strings.ContainsAny(word, "/0123456789") })
}
