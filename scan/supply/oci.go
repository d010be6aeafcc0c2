package supply

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"mcplatch/internal/artifact"
	"mcplatch/internal/rawjson"
	"mcplatch/scan"
	"mcplatch/scan/wire"
)

const (
	dockerHubAPI = "https://registry-1.docker.io"
	// An index comes first: its digest is the same on every platform.
	manifestTypes = "application/vnd.oci.image.index.v1+json, application/vnd.docker.distribution.manifest.list.v2+json, " +
		"application/vnd.oci.image.manifest.v1+json, application/vnd.docker.distribution.manifest.v2+json"
)

// image finds the digest that an image's tag stands for, or that its digest exists.
func (s *session) image(ctx context.Context, pkg scan.Package) (*scan.Release, error) {
	host, repository := artifact.SplitImageName(pkg.Name)
	tag, written := artifact.SplitImage(pkg.Version)
	r := request{method: http.MethodHead, path: "/v2/" + repository + "/manifests/" + cmp.Or(written, tag, "latest"), accept: manifestTypes}
	registry := s.oci
	switch {
	case registry == nil && host == artifact.DockerHub:
		registry = s.anywhere.at(dockerHubAPI)
	case registry == nil:
		registry = s.anywhere.at("https://" + host)
	case host != artifact.DockerHub && host != hostOf(registry.base):
		r.path += "?ns=" + url.QueryEscape(host) // how a mirror is told whose image is meant
	}

	digest, err := manifestDigest(ctx, registry, r)
	if challenge, ok := errors.AsType[*statusError](err); ok && challenge.status == http.StatusUnauthorized {
		if r.token, err = pullToken(ctx, registry, challenge, repository); err == nil {
			digest, err = manifestDigest(ctx, registry, r)
		}
	}
	release := newRelease(pkg, cmp.Or(pkg.Version, "latest"))
	switch {
	case statusOf(err) == http.StatusNotFound:
		release.Missing = true
	case refused(err):
		return nil, expected("the image is private or does not exist: its registry asks for a sign-in")
	case registry != s.oci && host != artifact.DockerHub && outOfReach(err):
		return nil, expected(err.Error())
	case err != nil:
		return nil, err
	case written != "" && digest != strings.ToLower(written):
		return nil, errors.New("the image's registry answered with another digest than was asked for")
	default:
		release.Digests = []string{digest}
	}
	return release, nil
}

// outOfReach is true of a registry inside a company's network, as seen from outside it.
func outOfReach(err error) bool {
	lookup, failed := errors.AsType[*net.DNSError](err)
	return failed && lookup.IsNotFound || errors.As(err, new(*wire.BlockedError))
}

// manifestDigest tries HEAD first, which Docker Hub does not count against its quota.
func manifestDigest(ctx context.Context, registry *service, r request) (string, error) {
	header, err := registry.do(ctx, r)
	if status := statusOf(err); err != nil && status != http.StatusMethodNotAllowed && status != http.StatusNotImplemented {
		return "", err
	}
	if digest, ok := artifact.ParseDigest(header.Get("Docker-Content-Digest")); ok && digest.Algorithm == "sha256" {
		return "sha256:" + digest.Hex, nil
	}
	var digest string
	r.method, r.limit = http.MethodGet, smallReply
	r.read = func(body []byte) bool {
		digest = fmt.Sprintf("sha256:%x", sha256.Sum256(body))
		return rawjson.Valid(body)
	}
	_, err = registry.do(ctx, r)
	return digest, err
}

// pullToken gets an anonymous token. The registry chooses where, so the address guard applies there too.
func pullToken(ctx context.Context, registry *service, challenge *statusError, repository string) (token string, err error) {
	scheme, parameters, _ := strings.Cut(challenge.header.Get("WWW-Authenticate"), " ")
	parameter := func(name string) string {
		_, value, _ := strings.Cut(parameters, name+`="`)
		value, _, _ = strings.Cut(value, `"`)
		return value
	}
	realm, err := url.Parse(parameter("realm"))
	if !strings.EqualFold(scheme, "Bearer") || err != nil || realm.Host == "" || realm.Scheme != "https" && !strings.HasPrefix(registry.base, realm.Scheme+"://") {
		return "", challenge
	}
	query := realm.Query()
	query.Set("service", parameter("service"))
	query.Set("scope", "repository:"+repository+":pull")
	realm.RawQuery = query.Encode()
	_, err = registry.at(realm.String()).do(ctx, request{accept: "application/json", limit: smallReply, read: readJSON(func(body []byte) bool {
		token = cmp.Or(rawjson.Text(body, "token"), rawjson.Text(body, "access_token"))
		return token != ""
	})})
	if statusOf(err) == http.StatusNotFound {
		return "", challenge // which is not to say that the image is missing
	}
	return token, err
}
