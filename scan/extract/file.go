package extract

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"strings"

	"mcplatch/internal/decode"
	"mcplatch/internal/jsontree"
	"mcplatch/internal/source"
	"mcplatch/internal/syntax"
	"mcplatch/scan"
)

// A reading is one job under way.
type reading struct {
	job
	findings
	repo   *repository
	source source.File
	// assigned holds the variables that the file sets, once a script's entry has asked.
	assigned     map[string][]assignment
	makefiles    map[string]*makefile
	variableSets map[[2]string][]scan.Field // by file and sections
	// outputs holds what the scripts of its hooks hand to an agent, and handed what is recorded of that.
	outputs map[string]*hookOutput
	handed  map[string]bool

	live, started, fields, work int
	refusal                     string // the limit that was passed
}

// A view is a text to read: a file, or something embedded in one.
type view struct {
	*reading
	text   string
	inFile func(offset int) int
	kind   scan.Kind
	reader string // the client's name
	depth  int
	inCode bool
	// published is set in a manifest that is there for a registry.
	published bool
	// encoded is set where redaction could not find a credential in the source line.
	encoded bool
	broken  bool // so a lost or stray bracket may have moved an entry
	// sure is set where the context shows that the text is about MCP, so that a
	// plain "servers" key or a bare map needs no further proof.
	sure bool
	// recognised is set for a client's settings that only their content gives away.
	recognised bool
	// aside is set where commands run in a container, at the press of a button, or only for those who install them.
	aside bool
}

// crashed starts the reason given for a file that a reader could not survive.
const crashed = "could not be read because of a fault in mcplatch"

func (r *repository) readOne(j job) (found *findings) {
	defer func() { // a stranger's file must not end a process that serves others
		if cause := recover(); cause != nil {
			found = &findings{gaps: []scan.Gap{gap(j.file.Path, fmt.Sprintf("%s (%v); please report it", crashed, cause))}}
		}
	}()
	if j.file.Mode != scan.Regular {
		return r.follow(j)
	}
	return r.readFile(j)
}

// readText searches a config, script, program or document for servers, and
// shows the configs in it to every extractor.
func (r *repository) readText(j job) *findings {
	data, err := r.content(j.file)
	if err != nil {
		return j.unreadable(err)
	}
	if isLFSPointer(data) {
		return j.unreadable(r.inLFS())
	}
	strict := j.pointed || j.client != nil && !j.client.is(shared)
	text, err := decode.Text(data)
	if err != nil || !bytes.HasSuffix(data, text) && !mentionsMCP(text) && mentionsMCP(data) {
		if strict || j.client != nil && hinted(data, j.form) {
			return j.unreadable(cmp.Or(err, errors.New("its byte order mark does not match its content; save it as UTF-8")))
		}
		text = bytes.ToValidUTF8(bytes.ReplaceAll(data, []byte{0}, nil), nil) // a shell reads on past such bytes
	}
	if j.format == unnamedFormat {
		j.format = sniffUnnamed(j.as, text)
	}
	if j.format == unreadFormat {
		return nil
	}
	keeper, _ := keptFor(j.as)
	searched, runs := strict || keeper != nil || hinted(text, j.form), r.waking && j.runsThings(text)
	if !searched && !runs {
		return nil
	}
	const heavySize = 128 << 10
	if len(text) > heavySize {
		r.heavy.Lock()
		defer r.heavy.Unlock()
	}
	reading := &reading{job: j, repo: r, source: source.File{Path: j.file.Path, Text: string(text)}}
	reading.endLines()
	reading.read(strict, searched, runs)
	kept := reading.findings
	kept.textSize = len(text)
	return &kept
}

func sniffUnnamed(name string, text []byte) format {
	switch start := bytes.TrimSpace(text); {
	case bytes.HasPrefix(start, []byte("#!")):
		if line, _, _ := bytes.Cut(start, []byte("\n")); containsAny(string(line), "python", "node", "deno", "bun", "uv ") {
			return codeFormat
		}
		return scriptFormat
	case isGitHook(name):
		return scriptFormat
	case bytes.HasPrefix(start, []byte("{")):
		return jsonFormat
	case strings.HasSuffix(fold(name), "readme"):
		return proseFormat
	case !containsAny(string(text), "mcp add", "--add-mcp", "--mcp-config"):
		return unreadFormat
	case path.Base(name) == strings.ToUpper(path.Base(name)): // such as INSTALL
		return proseFormat
	}
	return scriptFormat // a Jenkinsfile needs no #!
}

// read searches the text for subjects, for what it runs, or both.
func (r *reading) read(strict, searched, runs bool) {
	v := view{reading: r, text: r.source.Text, inFile: func(offset int) int { return offset }, kind: scan.KindConfig, sure: r.pointed || r.client.is(dedicated)}
	if r.client != nil {
		v.reader = r.client.name
	}
	if r.template {
		v.kind = scan.KindDocs
	}
	var err error
	if len(v.text) > maxParse {
		r.refuse("it is larger than %d MiB", maxParse>>20)
	} else if searched {
		err = v.whole()
	}
	if runs && r.refusal == "" {
		v.wakeWhatRuns()
	}
	r.refuseLimit(err)
	if r.refusal != "" {
		r.reportRefusal(strict || runs)
	} else if fault, ok := errors.AsType[*jsontree.Error](err); ok {
		r.reportFault(fault, strict)
	}
}

// data reads text in a format of data.
func (v view) data(f format) error {
	documents, err := parse(v.text, f)
	if err != nil && v.depth == 0 && isApplicationFile(v.as) {
		documents, err = parse(withoutMavenMarks(v.text), f)
	}
	if err != nil && v.isNote() {
		v.format = proseFormat
		return v.prose()
	}
	v.broken = err != nil && v.kind != scan.KindDocs
	for _, document := range documents {
		if v.depth == 0 && f == jsonFormat && v.client.is(substituting) {
			v.substituted(document)
		}
		v.document(document)
	}
	return err
}

// isNote reports whether a file that fails as YAML is Markdown under that name.
func (v view) isNote() bool {
	return v.format == yamlFormat && v.depth == 0 && !v.loadedByName() && strings.Contains(v.text, "\n```")
}

func parse(text string, f format) ([]*jsontree.Node, error) {
	switch f {
	case yamlFormat:
		return syntax.YAML(text)
	case propertiesFormat:
		root, err := syntax.Properties(text)
		return []*jsontree.Node{root}, err
	case tomlFormat:
		root, err := syntax.TOML(text)
		return []*jsontree.Node{root}, err
	}
	root, err := jsontree.ParseString(text)
	return []*jsontree.Node{root}, err
}

// stored puts a value in a map that is made when it is first needed.
func stored[K comparable, V any](known map[K]V, key K, value V) map[K]V {
	if known == nil {
		known = map[K]V{}
	}
	known[key] = value
	return known
}

func (r *reading) refuse(why string, values ...any) {
	if r.refusal == "" {
		r.refusal = fmt.Sprintf(why, values...)
	}
}

// refuseLimit passes on a parser's refusal, and ignores its other faults.
func (r *reading) refuseLimit(err error) {
	var fault *jsontree.Error
	if errors.As(err, &fault) && fault.Limit {
		r.refuse("%s", fault.Reason)
	}
}

// spend charges work to the file, and reports whether reading may go on.
func (r *reading) spend(size int) bool {
	if r.work += size; r.work > maxWork {
		r.refuse("its values and embedded texts come to more than %d MiB", maxWork>>20)
	}
	return r.refusal == ""
}

func (v view) locate(start, end int) scan.Location {
	start = min(start, len(v.text))
	first := v.inFile(start)
	last := first
	if end > start {
		last = v.inFile(min(end, len(v.text))-1) + 1
	}
	at := v.source.Locate(first, last)
	if v.encoded {
		at.Source = ""
	}
	return at
}

func (v view) at(node *jsontree.Node) scan.Location { return v.locate(node.Start, node.End) }

// slice views a part of the text.
func (v view) slice(start, end int) view {
	outer := v.inFile
	v.text, v.inFile = v.text[start:end], func(offset int) int { return outer(start + offset) }
	return v
}

// embed views text that was decoded from the bytes at start. The view is empty
// once a limit is passed.
func (v view) embed(text string, start int) view {
	if v.depth++; v.depth > maxEmbedding {
		v.refuse("it has texts within texts more than %d deep", maxEmbedding)
	}
	if !v.spend(len(text)) {
		text = ""
	}
	start = min(start, len(v.text))
	outer, raw := v.inFile, v.text[start:]
	var offsets []int32
	v.text, v.sure = text, false
	v.inFile = func(offset int) int {
		if offsets == nil {
			offsets = align(text, raw)
		}
		return outer(start + int(offsets[offset]))
	}
	return v
}
