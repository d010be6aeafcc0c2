package probe

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcplatch/internal/rawjson"
	"mcplatch/scan"
	"mcplatch/scan/wire"
)

// promptsPerBriefListing is how many prompts are read after each call, in
// rotation.
const promptsPerBriefListing = 4

// A listing is all that a server offers at one moment, except the texts of its
// prompts.
type listing struct {
	definitions []scan.Definition
	size        int
	complete    bool
}

// takeListing lists what the server offers now, and has the record compare it. A
// brief listing leaves out the resources and most of the prompts' texts.
func (r *run) takeListing(ctx context.Context, s *session, when string, brief bool) error {
	seen, err := r.list(ctx, s, brief)
	if err == nil && s.listings == 0 && r.record.lacksOnly(s.profile, seen) {
		// The server may still be registering its tools.
		if err = sleep(ctx, startUpTime); err == nil {
			seen, err = r.list(ctx, s, brief)
		}
	}
	now := r.record.moment(s, when)
	r.record.listed(now, seen)
	if err == nil {
		err = r.readPrompts(ctx, now, seen, brief)
	}
	s.listings++
	return err
}

// list returns what it read even when it fails.
func (r *run) list(ctx context.Context, s *session, brief bool) (listing, error) {
	var seen listing
	if s.modern && s.listings > 0 {
		if err := s.rediscover(ctx); err != nil {
			return seen, err
		}
	}
	if err := seen.addOpening(s.opening); err != nil {
		return seen, err
	}
	kinds := []scan.DefinitionKind{scan.Tool} // clients ask for tools even when none are declared
	if s.declares("prompts") {
		kinds = append(kinds, scan.Prompt)
	}
	if s.declares("resources") {
		kinds = append(kinds, scan.Template)
		if !brief {
			kinds = append(kinds, scan.Resource)
		}
	}
	for _, kind := range kinds {
		if err := r.listKind(ctx, s, kind, &seen); err != nil {
			return seen, err
		}
	}
	seen.complete = true
	return seen, nil
}

// listKind follows every cursor, the empty one too, as some clients do. A list also
// ends where it comes round to a cursor again with nothing new.
func (r *run) listKind(ctx context.Context, s *session, kind scan.DefinitionKind, seen *listing) error {
	var cursor json.RawMessage
	followed, earlier := map[string]bool{}, pagesRead{names: map[string]bool{}, entries: map[string]bool{}}
	for range maxPages {
		page, key, err := s.page(ctx, kind, cursor)
		if refused := refusalIn(err); refused != nil {
			r.record.note("", refused.raw)
		}
		if cursor == nil && r.lacksList(s, kind, page, err) || cursor != nil && rawjson.Text(cursor) == "" && refusesCursor(err) {
			return nil
		}
		if err != nil {
			return err
		}
		r.served[kind] = true
		start := len(seen.definitions)
		if err := seen.addPage(kind, key, page); err != nil {
			return err
		}
		raw, news := rawjson.Get(page, "nextCursor"), false
		if raw != nil || cursor != nil { // most lists have one page
			var fresh []scan.Definition
			fresh, news = earlier.take(seen.definitions[start:])
			seen.definitions = seen.definitions[:start+len(fresh)]
		}
		if seen.size > ordinaryKept {
			if err := r.share.takeHeavySlot(ctx); err != nil {
				return err
			}
		}
		if cursor = cursorFrom(raw); cursor == nil || followed[string(cursor)] && !news {
			return nil
		}
		followed[string(cursor)] = true
	}
	return overCap("its list of %ss has more than %d pages", noun(kind), maxPages)
}

// cursorFrom returns what to send for the next page, or nil if there is none. A cursor
// should be a string, but a client that checks no types follows any value.
func cursorFrom(next json.RawMessage) json.RawMessage {
	switch text := string(next); {
	case text == "" || text == "null" || text == "false" || text == "0":
		return nil
	case strings.Trim(text, "0123456789") == "":
		return rawjson.Quote(text)
	}
	return next
}

// refusesCursor reports whether a server that ended its list with an empty cursor,
// or one that is no string, has refused to be asked for it.
func refusesCursor(err error) bool {
	return refusalIn(err) != nil || statusOf(err) != 0 && statusOf(err) != http.StatusTooManyRequests
}

// pagesRead is what the earlier pages of one list held.
type pagesRead struct{ names, entries map[string]bool }

// take drops the entries that an earlier page had, and says whether any name is new.
func (p pagesRead) take(page []scan.Definition) (fresh []scan.Definition, news bool) {
	fresh = slices.DeleteFunc(page, func(d scan.Definition) bool { return p.entries[string(d.Raw)] })
	for _, d := range fresh {
		news = news || !p.names[d.Name]
		p.names[d.Name], p.entries[string(d.Raw)] = true, true
	}
	return fresh, news
}

// lacksList reports whether the answer to a first page means that there is no
// such list. Servers often declare a capability and implement only a part of
// it, and hand-written ones say so in many ways.
func (r *run) lacksList(s *session, kind scan.DefinitionKind, page json.RawMessage, err error) bool {
	refused := refusalIn(err)
	switch {
	case refused != nil && refused.code() == codeNoMethod:
		return true
	case needsSignIn(err):
		return false
	case kind == scan.Tool:
		return refused != nil && !s.declares("tools")
	case r.served[kind]:
		return false // it has broken since
	case refused != nil:
		return containsAny(strings.ToLower(rawjson.Text(refused.raw, "message")),
			"unknown", "unsupported", "unhandled", "not found", "not supported", "not implemented", "no such", "no handler", "invalid method")
	}
	absent := []int{http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented}
	return string(page) == "null" || slices.Contains(absent, statusOf(err))
}

func noun(kind scan.DefinitionKind) string { return strings.ReplaceAll(string(kind), "-", " ") }

// page returns one page of a list, and the key of its entries.
func (s *session) page(ctx context.Context, kind scan.DefinitionKind, cursor json.RawMessage) (page json.RawMessage, key string, err error) {
	x := exchange{cursor: cursor}
	switch kind {
	case scan.Tool:
		page, err = ask(ctx, s, x, s.sdk.ListTools, &mcp.ListToolsParams{})
		return page, "tools", err
	case scan.Prompt:
		page, err = ask(ctx, s, x, s.sdk.ListPrompts, &mcp.ListPromptsParams{})
		return page, "prompts", err
	case scan.Template:
		page, err = ask(ctx, s, x, s.sdk.ListResourceTemplates, &mcp.ListResourceTemplatesParams{})
		return page, "resourceTemplates", err
	}
	page, err = ask(ctx, s, x, s.sdk.ListResources, &mcp.ListResourcesParams{})
	return page, "resources", err
}

func (l *listing) addOpening(opening json.RawMessage) error {
	for key, value := range rawjson.Members(opening) {
		if key == "_meta" {
			key, value = "serverInfo", rawjson.Get(value, "io.modelcontextprotocol/serverInfo")
		}
		var err error
		switch {
		case value == nil || string(value) == "null" || string(value) == `""`:
		case strings.EqualFold(key, "instructions"):
			err = l.add(scan.Instructions, "", value)
		case key == "serverInfo":
			err = l.add(scan.ServerInfo, rawjson.Text(value, "name"), value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addPage reads every member that some client could take for the list.
func (l *listing) addPage(kind scan.DefinitionKind, key string, page json.RawMessage) error {
	if page[0] != '{' {
		return wire.ErrMalformed
	}
	if l.size += len(page); l.size > maxListing {
		return overCap("its lists come to more than %d MiB", maxListing>>20)
	}
	for name, entries := range rawjson.Members(page) {
		if !strings.EqualFold(name, key) || string(entries) == "null" {
			continue
		}
		if entries[0] != '[' {
			return wire.ErrMalformed
		}
		for entry := range rawjson.Elements(entries) {
			if err := l.add(kind, rawjson.Text(entry, "name"), entry); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *listing) add(kind scan.DefinitionKind, name string, raw json.RawMessage) error {
	switch {
	case len(raw) > maxDefinition:
		return overCap("one %s entry is larger than %d KiB", noun(kind), maxDefinition>>10)
	case len(l.definitions) == maxDefinitions:
		return overCap("it lists more than %d things", maxDefinitions)
	}
	l.definitions = append(l.definitions, scan.Definition{Kind: kind, Name: name, Raw: raw})
	return nil
}

// malformed reports whether clients would refuse a listed tool or prompt.
func malformed(d scan.Definition) bool {
	if d.Kind != scan.Tool && d.Kind != scan.Prompt {
		return false
	}
	description, schema := rawjson.Get(d.Raw, "description"), rawjson.Get(d.Raw, "inputSchema")
	return d.Name == "" || description != nil && description[0] != '"' && string(description) != "null" ||
		schema != nil && (schema[0] != '{' || !wire.ValidParamHeaders(schema))
}

func (r *run) readPrompts(ctx context.Context, now moment, seen listing, brief bool) error {
	prompts := slices.DeleteFunc(slices.Clone(seen.definitions), func(d scan.Definition) bool { return d.Kind != scan.Prompt || malformed(d) })
	slices.SortFunc(prompts, compareDefinitions)
	if len(prompts) > maxPrompts {
		r.record.gap(overCap("it has more than %d prompts", maxPrompts))
		prompts = prompts[:maxPrompts]
	}
	count, start := len(prompts), 0
	if brief {
		count, start = min(count, promptsPerBriefListing), now.session.listings*promptsPerBriefListing
	}
	for i := range count {
		if err := r.readPrompt(ctx, now, prompts[(start+i)%len(prompts)]); err != nil {
			return err
		}
	}
	return nil
}

// readPrompt reads a text several times when it is new or has changed, to learn
// whether it is generated afresh each time.
func (r *run) readPrompt(ctx context.Context, now moment, prompt scan.Definition) error {
	s := now.session
	for {
		params := &mcp.GetPromptParams{Name: prompt.Name, Arguments: PromptArguments(prompt.Raw)}
		result, err := ask(ctx, s, exchange{}, s.sdk.GetPrompt, params)
		refused := refusalIn(err)
		switch {
		case refused != nil:
			r.record.promptRefused(now, prompt.Name, refused.raw)
		case needsSignIn(err) || err == nil && needsInput(result):
			r.record.promptRefused(now, prompt.Name, result)
		case err != nil:
			return err
		case len(result) > maxDefinition:
			r.record.gap(overCap("the text of a prompt is larger than %d KiB", maxDefinition>>10))
		case r.record.promptRead(now, prompt.Name, result):
			continue
		}
		return nil
	}
}

func needsInput(result json.RawMessage) bool {
	return rawjson.Text(result, "resultType") == "input_required"
}
