package artifact

import (
	"encoding/base64"
	"encoding/hex"
	"strings"
)

// A Digest is a hash of a package's content, in one spelling.
type Digest struct {
	Algorithm string // sha1, sha256, sha384 or sha512
	Hex       string
}

// ParseDigest reads "sha256:HEX", and npm's "sha512-BASE64".
func ParseDigest(text string) (Digest, bool) {
	algorithm, encoded, isHex := strings.Cut(text, ":")
	sum, err := hex.DecodeString(encoded)
	if !isHex {
		algorithm, encoded, _ = strings.Cut(text, "-")
		sum, err = base64.StdEncoding.DecodeString(encoded)
	}
	size, known := map[string]int{"sha1": 20, "sha256": 32, "sha384": 48, "sha512": 64}[algorithm]
	return Digest{algorithm, hex.EncodeToString(sum)}, known && err == nil && len(sum) == size
}

// Algorithm returns the name that a digest starts with, in either spelling.
func Algorithm(digest string) string {
	return digest[:max(0, strings.IndexAny(digest, ":-"))]
}
