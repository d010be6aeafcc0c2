package extract

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcplatch/scan"
)

// wholeFolder ends an import that takes in all files below a path.
const wholeFolder = "/**"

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
	plain := len(written)
	after("@{", "}\n", false)
	for _, name := range written[plain:] {
		written = append(written, name+wholeFolder)
	}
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

// documentsIn returns the documents of an imported folder, and lists the rest of it as unchecked.
func (b *bundle) documentsIn(importer string, folder destination) (files []scan.File) {
	if folder.outside || folder.tangled {
		return nil
	}
	inside, read := b.under(folder.path), 0
	for _, entry := range inside {
		if read < maxProjectParts && MayBeImported(entry.Path) {
			files, read = append(files, b.resolve(entry.Path).files...), read+1
		}
	}
	if read < len(inside) {
		why := fmt.Sprintf("imports the folder %q, and %d of its %d files were not read: only its first %d documents are",
			cmp.Or(folder.path, "."), len(inside)-read, len(inside), maxProjectParts)
		b.gaps = append(b.gaps, scan.Gap{What: importer, Why: why, At: scan.Location{File: importer}, Expected: true})
	}
	return files
}
