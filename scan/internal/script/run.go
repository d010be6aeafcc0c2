package script

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"crypto/sha256"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"mcplatch/internal/decode"
	"mcplatch/internal/endpoint"
)

// run follows a value that the script runs as code, and returns what that prints.
func (a *analysis) run(language Language, code string) string {
	// A shell tells a command from its arguments, so there the marks are judged once it is parsed.
	if language != Shell && language != Batch {
		a.runsForeign(code, false)
	}
	return a.runOwn(language, code)
}

// runEncoded follows PowerShell's encoded command. Programs also encode their own that way, to spare the quoting.
func (a *analysis) runEncoded(command string) string {
	if withoutMarks(command) == "" && a.traces(command) == "" && a.mentions("utf16le", "utf-16") {
		a.report(RunsDecoded, Medium, "runs a command that it encodes", address{}, a.evidence())
		return unknown
	}
	return a.run(PowerShell, a.decode(command, fromBase64))
}

// runOwn follows code that the script itself spells out.
func (a *analysis) runOwn(language Language, code string) string {
	if a.nested >= maxNested {
		a.giveUp(tooDeep)
		return unknown
	}
	if !a.spend(len(code)/2) || !a.enter() {
		return unknown
	}
	defer a.leave()
	a.nested++
	defer func() { a.nested-- }()
	if language != Shell && language != Batch {
		code = a.withoutDecodedMarks(code)
	}
	return a.interpret(language, code)
}

// runsForeign reports code that came from the network or was decoded. saved is true if it went through a file.
func (a *analysis) runsForeign(code string, saved bool) {
	outside := a.has(code, fetched, received)
	for _, s := range a.sourcesOf(code) {
		switch {
		case s.origin == received:
			a.remoteShell(code)
		case s.origin == fetched:
			a.runsDownload(s.name, saved, a.has(code, decoded))
		case s.origin == decoded && s.name != "":
			a.report(RunsDecoded, High, "runs an encoded command", address{}, s.name)
		case s.origin == decoded && !outside:
			a.report(RunsDecoded, choose(saved, Medium, High), "runs an encoded command", address{}, a.evidence())
		}
	}
}

func (a *analysis) runsDownload(url string, saved, encoded bool) {
	from, confidence, detail := a.addressOf(url), High, ""
	// No installer comes out of the DNS or an encoding, or is fetched anew at each start, whoever owns the host.
	encoded = encoded && !holdsAny(from.path, "/repos/ /repository/") // a forge's API serves every file so
	from.disposable = from.disposable || from.host != "" && (from.host == a.lookedUp || (encoded || a.planting) && !from.isVendor() && !from.private)
	switch {
	case from.local:
		return
	case from.disposable:
	case from.isVendor() && !strings.HasPrefix(url, "http:"):
		confidence = Low
	case from.host == "":
		confidence, detail = choose(saved, Low, Medium), a.evidence()
	case saved && a.verified, saved && from.host == "github.com" && strings.Contains(from.path, "/releases/"),
		saved && among(from.host, "github.com gitlab.com codeberg.org") && strings.HasSuffix(from.path, ".git"),
		saved && endpoint.UnderAny(from.host, "maven.org maven.apache.org registry.npmjs.org pythonhosted.org"):
		confidence = Medium
	}
	a.reportDownload(confidence, "runs code that it downloads", from, detail)
}

// runFile follows a file that is started, if the script wrote it.
func (a *analysis) runFile(language Language, name string) string {
	if strings.Contains(name, "://") {
		a.runsDownload(name, false, false)
		return unknown
	}
	clean := cleanPath(name)
	content, written := a.writtenAt(clean)
	if !written {
		return unknown
	}
	if withoutMarks(content) == "" {
		a.runsForeign(content, !strings.HasPrefix(clean, "/dev/fd/"))
		return unknown
	}
	if language == Unknown {
		language = LanguageOf(clean, withoutMarks(content))
	}
	return a.run(choose(language == Unknown, Shell, language), content)
}

// writtenAt returns what the script has put at a path. The working directory is
// not followed, so a download is known by its name alone.
func (a *analysis) writtenAt(clean string) (content string, written bool) {
	if content, written = a.files[clean]; written {
		return content, true
	}
	if a.unpackedIn != "" && strings.HasPrefix(clean, a.unpackedIn+"/") || a.inUnpacked && !strings.Contains(clean, "/") {
		return a.unpacked, true
	}
	content = a.files[path.Base(clean)]
	return content, a.has(content, fetched)
}

func (a *analysis) withoutDecodedMarks(text string) string {
	for _, s := range a.sourcesOf(text) {
		if s.origin == decoded && s.name != "" {
			text = strings.ReplaceAll(text, a.markOf(s), "")
		}
	}
	return text
}

// An encoding undoes itself, as far as it can.
type encoding func(string) []byte

func fromBase64(text string) []byte { data, _ := decode.Base64(strings.TrimSpace(text)); return data }
func fromHex(text string) []byte {
	data, _ := decode.Hex(strings.Join(strings.Fields(text), ""))
	return data
}
func fromCipher(string) []byte { return nil }

func fromReversed(text string) []byte {
	runes := []rune(text)
	slices.Reverse(runes)
	return []byte(string(runes))
}

func fromRot13(text string) []byte {
	data := []byte(text)
	for i, c := range data {
		if letter := c | 0x20 - 'a'; letter < 26 {
			data[i] = c - letter + (letter+13)%26
		}
	}
	return data
}

func fromCompressed(text string) []byte {
	var r io.Reader = flate.NewReader(strings.NewReader(text))
	if z, err := zlib.NewReader(strings.NewReader(text)); err == nil {
		r = z
	} else if g, err := gzip.NewReader(strings.NewReader(text)); err == nil {
		r = g
	}
	data, _ := io.ReadAll(io.LimitReader(r, int64(min(maxValue, 20*len(text))))) // what came before a fault still counts
	return data
}

// decode returns a mark, followed by the decoded text if the encoded one is in the script.
func (a *analysis) decode(text string, undo encoding) string {
	plain := a.withoutDecodedMarks(text)
	if plain == "" || withoutMarks(plain) != plain {
		return a.mark(decoded, "") + a.traces(text)
	}
	a.spend(len(plain) / 8)
	data := undo(plain)
	if len(data) > 3 && data[1] == 0 && data[3] == 0 { // PowerShell encodes UTF-16
		data = bytes.ReplaceAll(data, []byte{0}, nil)
	}
	return a.revealed(plain, string(data))
}

// revealed marks text that the script spells in a way that a reader cannot follow.
func (a *analysis) revealed(encoded, text string) string {
	return a.mark(decoded, fmt.Sprintf("%.8x", sha256.Sum256([]byte(encoded)))) + text
}
