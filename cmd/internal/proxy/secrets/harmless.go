package secrets

import (
	"net/netip"
	"slices"
	"strings"

	"mcplatch/internal/decode"
	"mcplatch/scan/text"
)

// isHarmless reports whether what looks like a secret in s opens nothing for whoever gets it.
func isHarmless(s string, secret text.Secret) bool {
	return secret.Kind == "credential" && isCursor(s[:secret.Start]) || isSample(s[secret.Start:secret.End]) || isLocalPassword(s, secret) || isInPicture(s, secret)
}

// isCursor reports whether the text ends in the name of a paging token.
func isCursor(before string) bool {
	name := strings.ToLower(before[max(0, len(before)-24):])
	return strings.Contains(name, "page") || strings.Contains(name, "next") || strings.Contains(name, "continuation")
}

// samples are published in manuals and standards. Each is a token without its
// issuer's prefix, or the signature of a JSON web token.
var samples = [...]string{
	"SflKxwRJSMeKKF2QT4fwpMeJf36POk6yJV_adQssw5c", "KMUFsIDTnFmyG3nMiGM6H9FNFUROf3wh7SmqJp-QV30", // jwt.io
	"TJVA95OrM7E2cBab30RMHrHDcEfxjoYZgeFONFh7HgQ", "dozjgNryP4J3jVmNHl0w5N_XgL0n3I9PlFUP0THsR8U",
	"dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk",                                                // RFC 7519
	"CRXP1A7WOeoJeXxjNni43kdQwgnWNReilDMblYTn_I0", "EGIM96RAZx35lJzdJsyH-qQwv8Hdp7fsn3W0YpN81IU", // Supabase's local stack
	"2YotnFZFEjr1zCsicMWpAA", "tGzv3JOkF0XG5Qx2TlKWIA", "7Fjfp0ZBr1KtDRbnfVdmIw", "czZCaGRSa3F0MzpnWDFmQmF0M2JW", // RFC 6749
	"QWxhZGRpbjpvcGVuIHNlc2FtZQ==",                         // RFC 7617
	"4eC39HqLyjWDarjtT1zdp7dc", "BQokikJOvBiI2HlWgH4olfQ2", // Stripe
	"16C7e42F292c6912E7710c838347Ae178B4a", "1B4a2e77838347a7E420ce178F2E7c6912E169246c34E1ccbF66C46812d16D5B1A9Dc86A1498", // GitHub
	"Eby8vdM02xNOcqFlqUwJPLlmEtlCDXJ1OUzFT50uSRZ6IFsuFq2UVErCz4I6tq/K1SZFPTOtr/KBHBeksoGMGw==", // Azure's storage emulator
}

func isSample(value string) bool {
	const longestPrefix = len("github_pat_")
	if strings.HasPrefix(value, "eyJ") && strings.Count(value, ".") == 2 {
		return slices.Contains(samples[:], value[strings.LastIndexByte(value, '.')+1:])
	}
	if slices.ContainsFunc(samples[:], func(sample string) bool {
		return strings.HasSuffix(value, sample) && len(value)-len(sample) <= longestPrefix
	}) {
		return true
	}
	return isCounting(value[strings.LastIndexAny(value[:min(len(value), longestPrefix)], "_-")+1:])
}

// isCounting recognises filler such as 1234567890abcdef: runs through the digits
// or the alphabet, with too little between them to hold a secret.
func isCounting(s string) bool {
	const mostBreaks = 8
	s, breaks := strings.ToLower(s), 0
	for i := 1; i < len(s); i++ {
		if s[i] != s[i-1]+1 && s[i-1:i+1] != "90" {
			breaks++
		}
	}
	return len(s) >= shortestSecret && breaks <= min(mostBreaks, len(s)/3)
}

// isLocalPassword recognises the password of a service on this machine, in a URL or
// a connection string. An issuer's token in its place is still that token.
func isLocalPassword(s string, secret text.Secret) bool {
	const near = 200 // bytes, within which a connection string names its host
	if len(text.Secrets(s[secret.Start:secret.End])) > 0 {
		return false
	}
	if secret.Kind == "password in a URL" {
		return isLocal(hostAround(s, secret.Start))
	}
	before, after := strings.ToLower(s[max(0, secret.Start-near):secret.Start]), strings.ToLower(s[secret.End:min(len(s), secret.End+near)])
	if !strings.HasSuffix(before, "password=") && !strings.HasSuffix(before, "pwd=") {
		return false
	}
	after, _, _ = strings.Cut(after, "\n")
	local := false
	for setting := range strings.FieldsFuncSeq(before[strings.LastIndexByte(before, '\n')+1:]+after, func(r rune) bool { return endsWord(r) || r == ';' }) {
		if key, host, _ := strings.Cut(setting, "="); key == "host" || key == "server" || key == "source" {
			if local = isLocal(host); !local {
				break
			}
		}
	}
	return local
}

// isLocal takes a host, with or without a port.
func isLocal(host string) bool {
	if name := strings.TrimRight(host, "0123456789"); strings.HasSuffix(name, ":") || strings.HasSuffix(name, ",") {
		host = name[:len(name)-1]
	}
	address, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return err == nil && (address.IsLoopback() || address.IsUnspecified()) || host == "localhost" || host == "host.docker.internal"
}

// isInPicture recognises a stretch of a large picture's base64 that starts like a
// token by chance. What the picture decodes to is still searched.
func isInPicture(s string, secret text.Secret) bool {
	const smallest = 64 << 10
	start := 0
	if strings.HasPrefix(s, "data:image/") {
		start = strings.IndexByte(s, ',') + 1
	}
	data := s[start:]
	return len(data) >= smallest && secret.Start > start && secret.End < len(s) && !strings.ContainsAny(s[secret.Start:secret.End], "_-.") &&
		slices.ContainsFunc([]string{"iVBORw0KGgo", "/9j/", "R0lGOD", "UklGR"}, func(magic string) bool { return strings.HasPrefix(data, magic) }) &&
		decode.IsBase64(s[secret.Start-1]) && decode.IsBase64(s[secret.End])
}
