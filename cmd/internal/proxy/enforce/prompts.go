package enforce

import (
	"bytes"
	"encoding/json"

	"mcplatch/cmd/internal/proxy/incident"
	"mcplatch/cmd/internal/proxy/rpc"
	"mcplatch/internal/rawjson"
	"mcplatch/scan"
)

// checkPromptText holds the answer to prompts/get to its pin. A text depends on
// its arguments, and the pinned one was fetched with others. So where the two
// differ, the server must still give the pinned text for the pin's arguments,
// and the text at hand must pass the rules.
func (k *pinCheck) checkPromptText(c rpc.Call, result json.RawMessage) (json.RawMessage, *rpc.Refusal) {
	r := c.Request()
	if why := k.content.checkSize(r.Name, result); why != nil {
		return nil, why
	}
	got := scan.Definition{Kind: scan.PromptText, Name: r.Name, Raw: result}
	approved := k.approved()
	pinnedWith, difference := approved.promptText(got)
	deferred := rpc.NeedsInput(result) && rawjson.Get(result, "messages") == nil && !rpc.HasMiscased(result, "messages")
	switch {
	case deferred:
	case pinnedWith != nil && difference == nil:
		if why := k.content.checkText(r.Name, rawjson.Get(result, "_meta")); why != nil {
			return nil, why
		}
		k.journal.recordShown([]scan.Definition{got})
		return result, nil
	case pinnedWith != nil:
		if !sameArguments(pinnedWith, r.Arguments) || rawjson.Get(r.Params, "inputResponses") != nil {
			difference = refetchPrompt(c, approved, pinnedWith)
		}
		if difference != nil && k.withholds(*driftRecord(*difference)) {
			return nil, rpc.Refuse(rpc.CodeRefused, "the text of this prompt is withheld: %s", k.explain(incident.Drift))
		}
	}
	judged := got
	judged.Raw = withoutValues(result, r.Arguments)
	if why := k.content.checkOrders(judged); why != nil {
		return nil, why
	}
	if pinnedWith == nil && !deferred && rawjson.Get(r.Params, "inputResponses") == nil {
		approved.learnPromptText(got, r.Arguments)
	}
	k.journal.recordShown([]scan.Definition{got})
	return result, nil
}

// refetchPrompt gets the prompt with the pin's arguments, and returns how its text differs.
func refetchPrompt(c rpc.Call, approved *approved, arguments json.RawMessage) *scan.Difference {
	r := c.Request()
	reply := c.AskServer("prompts/get", rawjson.With(rpc.Object("name", rawjson.Quote(r.Name)), "arguments", arguments))
	again := scan.Definition{Kind: scan.PromptText, Name: r.Name, Raw: reply.Result}
	if reply.Error != nil {
		again.Raw = reply.Error // an error in place of the pinned text is drift too
	}
	_, difference := approved.promptText(again)
	return difference
}

func sameArguments(a, b json.RawMessage) bool {
	within := func(a, b json.RawMessage) bool {
		for key, value := range rawjson.Members(a) {
			if rpc.Canonical(rawjson.Get(b, key)) != rpc.Canonical(value) {
				return false
			}
		}
		return true
	}
	return within(a, b) && within(b, a)
}

// withoutValues takes what the user wrote out of a prompt's text, so that only
// the server's words are judged. Short values stay, since the server's own
// words may contain them by chance.
func withoutValues(result, arguments json.RawMessage) json.RawMessage {
	const shortest = 24
	var texts [][]byte
	for s := range rawjson.Strings(result, 0) {
		text := []byte(s)
		for _, value := range rawjson.Members(arguments) {
			if given := rawjson.Text(value); len(given) >= shortest {
				text = bytes.ReplaceAll(text, []byte(given), []byte("sample"))
			}
		}
		texts = append(texts, rawjson.Quote(string(text)))
	}
	return rawjson.Array(texts)
}
