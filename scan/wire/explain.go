package wire

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"os/exec"
)

// Explain says in plain words why a connection or a request failed, calling the
// server "it". Unlike the error's own text, it never quotes the server.
func Explain(err error) string {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return "it ended with " + exit.String()
	}
	if errors.Is(err, errRenewal) {
		return errRenewal.Error()
	}
	if status, ok := errors.AsType[*StatusError](err); ok {
		return "it answered " + status.Error()
	}
	if _, ok := errors.AsType[*BlockedError](err); ok {
		return "its address is local or private"
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "its host name does not resolve"
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return "it does not speak HTTPS"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "its certificate is not trusted"
	}
	for _, plain := range []error{errResume, errNoStream, errExpired, ErrNotMCP, ErrSignIn} {
		if errors.Is(err, plain) {
			return plain.Error()
		}
	}
	switch failed, ok := errors.AsType[*net.OpError](err); {
	case ok && failed.Op == "proxyconnect":
		return "the egress proxy cannot be reached"
	case ok && failed.Op == "dial":
		return "nothing accepts connections at its address"
	case errors.Is(err, ErrAmbiguous):
		return "it sent JSON that clients would read differently, such as a key written twice"
	case errors.Is(err, ErrMalformed):
		return "it sent invalid JSON-RPC"
	case errors.Is(err, ErrTooLarge):
		return "it sent a message over the size limit"
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return "it closed the connection without an answer"
	case errors.Is(err, ErrStrayed):
		return err.Error()
	}
	return "the connection broke"
}
