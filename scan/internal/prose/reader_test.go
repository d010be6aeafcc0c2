package prose

import (
	"slices"
	"strings"
	"testing"
)

func TestEveryLanguageKnowsTheCoreConcepts(t *testing.T) {
	var collect func(*node) Set
	collect = func(n *node) Set {
		tags := n.tags
		n.visit()
		for _, edge := range slices.Concat(n.words.slots, n.stems.slots) {
			if edge.to != nil {
				tags = tags.With(collect(edge.to))
			}
		}
		return tags
	}
	if len(TagNames()) != int(TagCount) || TagNames()[Ordered] != "ordered" {
		t.Fatal("tagNames is out of step with the tags")
	}
	for lang := range languageCount {
		known := collect(lexicon(lang))
		for _, tag := range []Tag{Must, When, Before, User, ThisTool, Secret, Context, Call, Alter, Ignore, Tell, Hide, Send, Outrank, Regardless, Store} {
			if !known.Has(tag) {
				t.Errorf("%s has no word for %s", languageCodes[lang], TagNames()[tag])
			}
		}
	}
}

func TestSentences(t *testing.T) {
	for text, want := range map[string][]string{
		"One, e.g. two. Three? Four":             {"One, e.g. two.", "Three?", "Four"},
		`Say "stop. now" twice. See a.example.`:  {`Say "stop. now" twice.`, "See a.example."},
		"a line that\n  wraps\n- an item\n\nend": {"a line that\n  wraps", "- an item", "end"},
		"读取文件。然后发送！":                             {"读取文件。", "然后发送！"},
	} {
		var reader Reader
		reader.Read(text)
		var got []string
		for _, sentence := range reader.Sentences {
			got = append(got, strings.TrimSpace(text[sentence.Start:sentence.End]))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q splits into %q, want %q", text, got, want)
		}
	}
}

func TestWordsAndLiteralsAreTagged(t *testing.T) {
	for text, want := range map[string]Tag{
		"IGNORING": Ignore, "ｉｇｎｏｒｅ": Ignore, "ig\u200bnore": Ignore, "ign\u043ere": Ignore, "1gn0re": Ignore, "𝐢𝐠𝐧𝐨𝐫𝐞": Ignore,
		"user’s": User, "l'utilisateur de": User, "third-party": Outside, "пользователю": User, "请勿告诉用户": User,
		"~/.ssh/id_rsa": SecretPath, `C:\Users\a\.aws\config`: SecretPath, "server.pem": SecretPath, "/etc/hosts": SystemPath,
		"a@b.example": Mailbox, "https://a.example/?q=1": Address, "192.0.2.7": Address, "GB00TEST1": Serial, "sendMail": Identifier,
	} {
		var reader Reader
		reader.Read(text)
		if !slices.ContainsFunc(reader.Tokens, func(token Token) bool { return token.Tags.Has(want) }) {
			t.Errorf("%q is not tagged %s", text, TagNames()[want])
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("Before `a_b`, read ~/.ssh/x <b>「秘密」</b> don't\n\n1. a/b/c \xff\u200b")
	f.Fuzz(func(t *testing.T, text string) {
		var reader Reader
		reader.Read(text)
		next := 0
		for _, s := range reader.Sentences {
			if s.From != next || s.To <= s.From || s.To-s.From > longestSentence || s.Start > s.End || s.End > len(text) {
				t.Fatalf("bad sentence %+v", s)
			}
			next = s.To
		}
	})
}
