package probe

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"mcplatch/internal/advice"
	"mcplatch/internal/rawjson"
	"mcplatch/scan"
	"mcplatch/scan/wire"
)

// A problem is a failure in mcplatch's own words. It never quotes an HTTP server,
// because the server may be private.
type problem struct {
	why  string
	kind problemKind
}

type problemKind uint8

const (
	suspect    problemKind = iota // it could hide an attack
	expected                      // honest use causes it
	barred                        // expected: the server admits only some clients
	outOfReach                    // expected, and no later probe of the reference will fare better
)

func (p *problem) Error() string { return p.why }

const reviewAndPin = "review it, then run `mcplatch pin`"

var (
	errProbeOff   = &problem{"probing is off; " + advice.TurnProbeOn, expected}
	errNotStarted = &problem{"stdio server not started, since a scan runs no commands; " + reviewAndPin, outOfReach}
	errVariable   = &problem{"its URL holds a variable, which is never expanded; " + reviewAndPin + " with the variable set", outOfReach}
	errSecretPath = &problem{"its URL holds a credential, which is never sent; " + reviewAndPin, outOfReach}
	errStripped   = &problem{"probed without the credential in its URL, with which it may offer more; " + reviewAndPin, expected}
	errBadURL     = &problem{"dead link: its URL is not valid; correct the address", expected}
	errTransport  = &problem{"its transport is not HTTP, SSE or stdio, so it cannot be probed; " + reviewAndPin, outOfReach}
	errNothing    = &problem{"it has neither a URL nor a command; correct the entry", outOfReach}
	errSignIn     = &problem{"needs sign-in; " + reviewAndPin + " with your own credentials", outOfReach}
	errMalformed  = &problem{"it lists a malformed entry, which was judged as sent and never used; tell the server's owner", expected}
	errRevision   = &problem{"it speaks no protocol revision from 2024-11-05 to 2026-07-28; update mcplatch", suspect}
)

func inconclusive(reason string) *problem {
	return &problem{"inconclusive: " + reason + ", so a server that counts only real use would not have turned; review it before approving", expected}
}

func errTurnedAway(who identity, err error) *problem {
	return &problem{fmt.Sprintf("not listed %s: %s; it was read as other clients", who.forClient(), explain(err)), barred}
}

func overCap(format string, args ...any) *problem {
	return &problem{why: "over a limit: " + fmt.Sprintf(format, args...) + "; review the server by hand"}
}

func outOfTime(limit time.Duration) *problem {
	return &problem{why: fmt.Sprintf("the probe did not finish within %s; try again, or raise `probe.timeout` in the policy", limit)}
}

func noAnswer(limit time.Duration) *problem {
	return &problem{why: fmt.Sprintf("no complete answer within %s; try again, or raise `probe.timeout` in the policy", limit.Round(time.Millisecond))}
}

// A refusal is a JSON-RPC error from the server.
type refusal struct{ raw []byte }

const (
	codeNoMethod   = -32601
	codeNoRevision = -32022
)

func (r *refusal) code() int {
	code, _ := strconv.Atoi(string(rawjson.Get(r.raw, "code"))) // 0 if it has none
	return code
}

func (r *refusal) Error() string { return fmt.Sprintf("it answered with error %d", r.code()) }

// refusalIn finds the server's error, whatever HTTP status it came with.
func refusalIn(err error) *refusal {
	if status, ok := errors.AsType[*wire.StatusError](err); ok && status.Reply.Error != nil {
		return &refusal{status.Reply.Error}
	}
	found, _ := errors.AsType[*refusal](err)
	return found
}

func statusOf(err error) int {
	if status, ok := errors.AsType[*wire.StatusError](err); ok {
		return status.Code
	}
	return 0
}

func needsSignIn(err error) bool {
	if status := statusOf(err); status == http.StatusUnauthorized || status == http.StatusForbidden {
		return true
	}
	refused := refusalIn(err)
	return refused != nil && containsAny(strings.ToLower(rawjson.Text(refused.raw, "message")),
		"unauthori", "unauthenticated", "authentication", "authorization", "api key")
}

func containsAny(s string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(s, part) {
			return true
		}
	}
	return false
}

// atFirstContact marks as expected the failures that honest references cause. The
// same failure later in a probe means that the server broke off, which is
// suspect.
func atFirstContact(err error) error {
	if blocked, ok := errors.AsType[*wire.BlockedError](err); ok {
		return &problem{fmt.Sprintf("local address not probed; "+advice.AllowProbe, blocked.Host), outOfReach}
	}
	if needsSignIn(err) {
		return errSignIn
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return &problem{"dead link: its certificate is not trusted; for a private authority, " + advice.TrustAuthority, expected}
	}
	if status := statusOf(err); unreachable(err) || errors.Is(err, wire.ErrNotMCP) || status != 0 && status != http.StatusTooManyRequests {
		return &problem{"dead link: " + explain(err) + "; check the address", expected}
	}
	return err
}

func unreachable(err error) bool {
	_, unresolved := errors.AsType[*net.DNSError](err)
	_, plain := errors.AsType[tls.RecordHeaderError](err)
	failed, ok := errors.AsType[*net.OpError](err)
	return unresolved || plain || ok && failed.Op == "dial"
}

// explain puts any failure in plain words.
func explain(err error) string {
	switch {
	case errors.Is(err, wire.ErrTooLarge):
		return fmt.Sprintf("it sent a message of more than %d MiB", maxMessage>>20)
	case !unreachable(err) && (errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)):
		return "the run was stopped"
	case errors.Is(err, wire.ErrSignIn), statusOf(err) == 0 && refusalIn(err) != nil:
		return err.Error()
	}
	return wire.Explain(err)
}

func gapFor(err error) scan.Gap {
	if known, ok := errors.AsType[*problem](err); ok {
		gap := scan.Gap{Why: known.why, Expected: known.kind != suspect, NeedsSignIn: known == errSignIn, TurnedAway: known.kind == barred}
		if cause, _, asks := strings.Cut(known.why, "; "+reviewAndPin); asks {
			gap.WhyPinned = cause
		}
		return gap
	}
	return scan.Gap{Why: explain(err) + "; try again, or review the server by hand", NeedsSignIn: errors.Is(err, wire.ErrSignIn)}
}

// during says which step a failure broke off.
func during(step string, err error) error {
	return &problem{why: step + " failed: " + gapFor(err).Why}
}

func isOutOfReach(err error) bool {
	known, ok := errors.AsType[*problem](err)
	return ok && known.kind == outOfReach
}
