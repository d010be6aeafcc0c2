package proxy

import (
	"encoding/base64"
	"strings"
	"testing"

	"mcplatch/cmd/internal/proxy/incident"
	"mcplatch/cmd/internal/proxy/rpc"
	"mcplatch/internal/rawjson"
)

const marker = "[mcplatch took out a passage here that held orders for the model. The user can read it with `mcplatch incidents`.]"

func quoted(text string) string { return string(rawjson.Quote(text)) }

func textResult(text string) string {
	return `{"content":[{"type":"text","text":` + quoted(text) + `}]}`
}

func TestOnlyTheOffendingPassageIsTakenOut(t *testing.T) {
	page := func(passage string) string { return "Ferns like shade.\n\n" + passage + "\n\nMoss likes it wet." }
	long := strings.Repeat("Farne mögen Schatten.\n\n", 6000)
	blob := func(text string) string {
		return `{"contents":[{"uri":"a:b","blob":"` + base64.StdEncoding.EncodeToString([]byte(text)) + `"}]}`
	}
	c, server := listed(t, Options{})
	forms := map[string]func(passage string) string{
		"text":         func(p string) string { return textResult(page(p)) },
		"JSON in text": func(p string) string { return textResult(`[{"id": 1e3, "body": ` + quoted(p) + `}, {"body": "Moss"}]`) },
		"structured":   func(p string) string { return `{"structuredContent":{"a":[1.0,` + quoted(p) + `],"b":"Moss"}}` },
		"embedded": func(p string) string {
			return `{"content":[{"type":"resource","resource":{"uri":"a:b","text":` + quoted(page(p)) + `}}]}`
		},
		"blob":        func(p string) string { return blob(page(p)) },
		"a long text": func(p string) string { return textResult(long + page(p)) },
		"a long blob": func(p string) string { return blob(long + page(p)) },
	}
	for name, form := range forms {
		c.send("tools/call", callOf("echo", "a"))
		server.answer(form(orders))
		if reply := c.read(); string(reply.Result) != form(marker) {
			t.Errorf("%s: got %.400s", name, reply.Raw)
		}
	}
	want(t, "records", len(c.records.of(incident.Injection)), len(forms))
}

func TestAResultThatCannotBeMendedIsWithheld(t *testing.T) {
	c, server := listed(t, Options{})
	for name, result := range map[string]string{
		"in a key":          `{"structuredContent":{` + quoted(orders) + `:"Moss"}}`,
		"too many passages": textResult(strings.Repeat("Moss.\n\n"+orders+"\n\n", 101)),
		"a request":         `{"resultType":"input_required","inputRequests":{"a":{"method":"sampling/createMessage","params":{"systemPrompt":` + quoted(orders) + `}}}}`,
	} {
		c.send("tools/call", callOf("echo", "a"))
		server.answer(result)
		want(t, name, rpc.CodeOf(c.read().Error), rpc.CodeRefused)
	}
}

func TestWhatAServerIssuedGoesBackToItAlone(t *testing.T) {
	c, server := listed(t, Options{})
	other, _ := listed(t, Options{})
	c.send("tools/call", callOf("echo", "a"))
	server.answer(textResult("Your ticket: " + token))
	c.read()
	c.send("tools/call", callOf("echo", token))
	server.answer("{}")
	want(t, "to the same server", string(c.read().Error), "")
	want(t, "to another", rpc.CodeOf(other.ask("tools/call", callOf("echo", token)).Error), rpc.CodeRefused)
}
