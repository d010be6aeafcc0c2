package artifact

import "strings"

// DockerHub is the host of an image whose name has none.
const DockerHub = "docker.io"

// SplitImageName returns an image's host and repository, with all that the name leaves implied.
func SplitImageName(name string) (host, repository string) {
	host, repository, nested := strings.Cut(name, "/")
	if !nested || !strings.ContainsAny(host, ".:") && host != "localhost" {
		host, repository = DockerHub, name
	}
	if host = strings.ToLower(host); host == "index.docker.io" {
		host = DockerHub
	}
	if host == DockerHub && !strings.Contains(repository, "/") {
		repository = "library/" + repository
	}
	return host, repository
}

// SplitImage takes apart an image's version, which is a tag, a digest or both.
func SplitImage(version string) (tag, digest string) {
	if strings.HasPrefix(version, "sha256:") {
		return "", version
	}
	tag, digest, _ = strings.Cut(version, "@")
	return tag, digest
}
