package extract

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"mcplatch/internal/decode"
	"mcplatch/scan"
	"mcplatch/scan/extract/internal/office"
	"mcplatch/scan/internal/hidden"
)

// A bundle is one instruction while its files are gathered.
type bundle struct {
	*survey
	start
	findings
	folder  string // a skill's
	parts   []*part
	known   map[string]*part // by path; nil for one too many
	inScope bool
	size    int
}

// A part is one file of an instruction.
type part struct {
	scan.File
	name         string // in the identity: from the skill's folder, so that a copy keeps it
	text, digest string // empty until it is loaded
	origin       scan.Locator
}

// read returns nil for an instruction that is out of scope.
func (s *survey) read(from start) *findings {
	b := &bundle{survey: s, start: from, known: map[string]*part{}, inScope: from.via != "" && s.touches(from.via)}
	if s.ctx.Err() != nil {
		return nil
	}
	main := b.include(from.file, "")
	if from.prompts != nil {
		main.text, main.origin, main.digest = from.prompts.Content, from.prompts.Origin, digest([]byte(from.prompts.Content))
	}
	name := from.file.Path
	if isSkillFile(from.as) {
		b.folder = dirOf(from.file.Path)
		name = path.Base(cmp.Or(dirOf(from.as), "SKILL.md"))
		b.includeFolder()
	}
	b.includeImports(main)
	if !b.inScope || !b.keep(subjectCost) {
		return nil
	}
	ref := scan.Ref{Name: name, Kind: scan.KindConfig, Client: from.client.name, Fixture: from.fixture, At: scan.Location{File: from.file.Path, Line: 1}, Via: from.via}
	if folder := governedBy(from.as); folder != "" { // so a sample's pin does not approve the same text for the whole repository
		ref.Surroundings = []scan.Field{{Role: scan.RoleOther, Name: "folder", Value: folder}}
	}
	var lines []string
	for _, p := range b.parts {
		if b.load(p); p.text != "" {
			ref.Texts = append(ref.Texts, scan.Text{At: scan.Location{File: p.Path, Line: 1}, Content: p.text, Origin: p.origin})
		}
		if !b.keep(valueCost + len(p.text)) {
			return nil
		}
		lines = append(lines, fmt.Sprintf("%q %s\n", p.name, p.digest))
	}
	slices.Sort(lines)
	ref.Identity = digest([]byte("mcplatch instruction 1\n" + strings.Join(lines, "")))
	b.others = append(b.others, scan.Subject{Kind: scan.InstructionSubject, Ref: ref})
	return &b.findings
}

// governedBy returns the folder in which an instruction applies: that above its client's own, or else the one that it lies in.
func governedBy(name string) string {
	if isSkillFile(name) {
		name = dirOf(name)
	}
	folder, _, _ := strings.Cut("/"+dirOf(name), "/.")
	return strings.TrimPrefix(folder, "/")
}

// include returns nil for a file that is already there, or is one too many.
func (b *bundle) include(file scan.File, name string) *part {
	b.inScope = b.inScope || b.touches(file.Path)
	if _, known := b.known[file.Path]; known {
		return nil
	}
	if b.known[file.Path] = nil; len(b.known) > maxParts {
		if len(b.known) == maxParts+1 {
			b.unchecked(b.file.Path, "", fmt.Sprintf("comes with more than %d files, and the rest were not read; remove some", maxParts))
		}
		return nil
	}
	p := &part{File: file, name: name}
	b.parts, b.known[file.Path] = append(b.parts, p), p
	return p
}

func (b *bundle) unchecked(file, subject, why string) {
	unread := gap(file, why)
	unread.Subject, unread.Expected = subject, b.fixture
	b.gaps = append(b.gaps, unread)
}

// includeFolder takes in all of a skill's folder but the skills inside it, which stand alone.
func (b *bundle) includeFolder() {
	inside := b.under(b.folder)
	// A project that has a SKILL.md at its top is not all skill, and would be read whole for every change.
	project := b.folder == "" && len(inside) > maxProjectParts
	ours := func(name string) bool {
		owners := b.skills.owners(name)
		top, _, _ := strings.Cut(fold(name), "/")
		return (owners == nil || len(dirOf(owners[0].Path)) <= len(b.folder)) && !b.ignores(name) &&
			(!project || oneOf(top, "scripts", "references", "reference", "assets"))
	}
	if project {
		why := fmt.Sprintf("lies at the top of more than %d files, so only scripts/, references/ and assets/ were read with it", maxProjectParts)
		b.gaps = append(b.gaps, scan.Gap{What: b.file.Path, Why: why, At: scan.Location{File: b.file.Path}, Expected: true})
	}
	for _, entry := range inside {
		if ours(entry.Path) {
			b.includeEntry(entry.File, below(b.folder, entry.Path), true)
		}
	}
	// A deleted file is in no listing.
	b.inScope = b.inScope || !project && b.owning[b.file]
}

func (b *bundle) includeEntry(entry scan.File, name string, mayBeFolder bool) {
	if entry.Mode == scan.Regular {
		b.include(entry, name)
		return
	}
	b.inScope = b.inScope || b.touches(entry.Path)
	d := b.resolve(entry.Path)
	var inside []indexed
	if mayBeFolder && !d.outside && !d.tangled && d.path != "" {
		inside = b.under(d.path)
	}
	for _, file := range d.files {
		b.include(file, name)
	}
	for _, inner := range inside[:min(len(inside), maxParts+1)] {
		if len(b.known) <= maxParts {
			b.includeEntry(inner.File, name+"/"+below(d.path, inner.Path), false)
		}
	}
	if len(d.files)+len(inside) == 0 {
		b.parts = append(b.parts, &part{File: entry, name: name, digest: d.obstacle()})
		b.unchecked(entry.Path, digest([]byte(d.obstacle())), "is part of a skill, and leads to "+b.place(d)+b.commit("the file itself"))
	}
}

// includeImports follows imports to any depth, since clients differ in how far they go.
func (b *bundle) includeImports(main *part) {
	followed := map[string]bool{main.Path: true}
	for queue := []*part{main}; len(queue) > 0; queue = queue[1:] {
		importer := queue[0]
		if b.load(importer); importer != main && !MayBeImported(importer.Path) {
			continue
		}
		written := b.importsIn(importer.text, importer == main)
		slices.Sort(written)
		for _, name := range slices.Compact(written) {
			for _, file := range b.imported(importer.Path, name) {
				b.include(file, file.Path)
				if p := b.known[file.Path]; p != nil && !followed[file.Path] {
					followed[file.Path], queue = true, append(queue, p)
				}
			}
		}
	}
}

// imported looks beside the importer, beside a link to it, and from the top of its project or of the repository, as one client or another does.
func (b *bundle) imported(importer, written string) (files []scan.File) {
	project, _ := inProject(b.as)
	if folder, whole := strings.CutSuffix(written, wholeFolder); whole {
		return b.documentsIn(importer, b.resolve(dirOf(project)+"/"+folder))
	}
	if b.Elsewhere != nil && len(b.resolve(dirOf(importer)+"/"+written).files) == 0 {
		if file := b.Elsewhere(importer, written); file.Exists() {
			return []scan.File{file}
		}
	}
	if strings.HasPrefix(written, "~/") {
		why := fmt.Sprintf("imports %q from the user's home directory, which was not read", written)
		b.gaps = append(b.gaps, scan.Gap{What: importer, Why: why, At: scan.Location{File: importer}, Expected: true})
		return nil
	}
	for _, dir := range slices.Compact([]string{dirOf(importer), dirOf(b.as), dirOf(project), ""}) {
		d := b.resolve(dir + "/" + written)
		b.inScope = b.inScope || b.touches(d.path) || b.touches(path.Join(dir, written))
		if files = append(files, d.files...); d.submodule.Exists() && MayBeImported(written) {
			b.inScope = b.inScope || b.touches(d.submodule.Path)
			b.unchecked(importer, d.submodule.ID, "imports a file from "+d.obstacle()+"; review it there")
		}
	}
	return files
}

// load reads a part once, and lists it as unchecked if a person could not read it.
func (b *bundle) load(p *part) {
	if p.digest != "" {
		return
	}
	p.digest = cmp.Or(p.ID, "unread")
	if b.size > maxInstruction {
		b.unchecked(b.file.Path, "", fmt.Sprintf("comes with more than %d MiB, and the rest was not read; remove some files", maxInstruction>>20))
		return
	}
	data, err := b.content(p.File)
	if isLFSPointer(data) && !namedAsMedia(p.Path) {
		err = b.inLFS()
	}
	if err != nil {
		b.unchecked(p.Path, p.ID, "could not be read: "+err.Error())
		return
	}
	if b.size += len(data); office.Is(p.Path, data) && p.File != b.file {
		b.loadDocument(p, data)
		return
	}
	text, err := decode.Text(data)
	if what, harmless := opaque(p.Path, data, err == nil); what != "" {
		if p.digest = digest(data); harmless {
			return
		}
		b.unchecked(p.Path, p.digest, "is "+what+", so what it gives an agent was not checked; "+b.unlessKnown())
		if b.client.name == copilot && !isSkillFile(b.as) && p.File != b.file && !b.touches(p.Path) {
			b.gaps[len(b.gaps)-1].Expected = true // there any link counts as an import, and the change only adds the link
		}
		if formatOf(fold(path.Base(p.Path))) != unreadFormat && len(data) <= maxParse && bytes.Count(data, []byte{0}) < len(data)/100+2 {
			p.text = strings.ToValidUTF8(strings.ReplaceAll(string(data), "\x00", ""), "") // agents and shells read on past a stray NUL
		}
		return
	}
	// A checkout on Windows has the same identity.
	p.text = withPlainLineEnds(string(text))
	p.digest = digest([]byte(p.text))
	if len(p.text) > maxParse {
		p.text = strings.ToValidUTF8(p.text[:maxParse], "")
		b.unchecked(p.Path, p.digest, fmt.Sprintf("was read only to %d MiB; split or shorten it", maxParse>>20))
	} else if hidden.AfterPadding(p.text) >= 0 {
		b.unchecked(p.Path, p.digest, "is padded with blank space, so a reviewer will not see its end; take the padding out")
	}
	b.decodeValues(p)
}

// withPlainLineEnds takes a lone CR for a line end only in a text that has no other.
func withPlainLineEnds(text string) string {
	if text = strings.ReplaceAll(text, "\r\n", "\n"); !strings.Contains(strings.TrimRight(text, "\n"), "\n") {
		return strings.ReplaceAll(text, "\r", "\n")
	}
	return text
}

func (b *bundle) decodeValues(p *part) {
	name, main := p.Path, p.File == b.file
	if main {
		name = b.as // a client parses it by the name under which it meets it
	}
	read, err := asRead(name, p.text, main, main && b.client.name == "Qwen Code")
	if p.text, p.origin = read.Content, read.Origin; err != nil && main {
		b.unchecked(p.Path, p.digest, "could not be parsed: "+err.Error()+"; correct or simplify it")
	}
}
