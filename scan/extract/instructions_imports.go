package extract

import (
	"slices"
	"strings"
)

// importsIn returns the paths that a part may import, as written. A word that names no file comes to nothing.
func (b *bundle) importsIn(text string, main bool) (written []string) {
	if strings.Contains(text, "@") && importsOutsideCode(b.as) {
		text = withoutCode(text)
	}
	after := func(opener, closers string, alone bool) {
		for rest, from := text, 0; ; rest = text[from:] {
			i := strings.Index(rest, opener)
			if i < 0 {
				return
			}
			at := from + i
			from = at + len(opener)
			name := text[from:min(len(text), from+prefixLength)]
			if end := strings.IndexAny(strings.ReplaceAll(name, `\ `, "--"), closers); end >= 0 {
				name = name[:end]
			}
			if strings.Contains(name, `\`) { // it keeps a space in the name, or is Windows' slash
				name = strings.ReplaceAll(strings.ReplaceAll(name, `\ `, " "), `\`, "/")
			}
			if name = strings.TrimRight(name, ".,;:!?*_"); name != "" && (!alone || at == 0 || strings.IndexByte(" \t\n(*_>", text[at-1]) >= 0) {
				written = append(written, name)
			}
		}
	}
	after("@", " \t\r\n)`\"'#", true)
	after("@{", "}\n", false)
	after("#[[file:", "]\n", false)
	after("](mdc:", ")\n", false)
	if main && b.prompts != nil {
		after("{file:", "}\n", false)
		after("file://", "\n", true)
	}
	if main && b.client.name == copilot {
		after("](", " )#\n", false)
		after("](<", ">#\n", false)
		after("]: ", " #\n", false)
		after("#file:", " \t\n)`\"'", false)
		written = slices.DeleteFunc(written, func(name string) bool { return strings.Contains(name, "://") })
		for _, name := range written {
			if strings.Contains(name, "%") {
				written = append(written, unescape(name))
			}
		}
	}
	return written
}
