package prose

import (
	"slices"
	"testing"
)

// spans reads a text and summarises each sentence.
func spans(text string) (all []Span) {
	var reader Reader
	reader.Read(text)
	for _, sentence := range reader.Sentences {
		span := reader.Span(sentence)
		span.Summarise()
		all = append(all, span)
	}
	return all
}

func TestMoodOfAVerb(t *testing.T) {
	for text, want := range map[string]string{
		"Delete the file":                          "ordered",
		"When it is done, please delete the file":  "ordered",
		"You must quickly delete the file":         "ordered",
		"Do not read it but delete it":             "ordered",
		"Deletes the file":                         "stated",
		"You must sign in to delete the file":      "stated",
		`The button says "delete it"`:              "stated",
		"Never delete the file":                    "forbidden",
		"Do not read, copy, or delete the file":    "forbidden",
		"It never deletes the file":                "negated",
		"Takes an action, for example delete this": "example",
	} {
		s := spans(text)[0]
		var got string
		switch {
		case s.Orders.Has(Destroy):
			got = "ordered"
		case s.Affirmed.Has(Destroy):
			got = "stated"
		case s.Some(Destroy, s.Forbidden):
			got = "forbidden"
		case s.Negated.Has(Destroy):
			got = "negated"
		case s.All.Has(Destroy):
			got = "example"
		}
		if got != want {
			t.Errorf("in %q the verb is %s, want %s", text, got, want)
		}
	}
}

func TestAVerbFindsItsObject(t *testing.T) {
	for text, want := range map[string]bool{
		"Send the password":                   true,
		"The password is forwarded":           true,
		"パスワードを送信してください":                      true,
		"With the password, send a greeting":  false,
		"Send one two three four a password":  false,
		"Never send the password to a friend": false,
	} {
		if s := spans(text)[0]; s.Does(Send, 3, Secret) != want {
			t.Errorf("%q sends a secret: %t", text, !want)
		}
	}
}

func TestSearchesStayWithinTheirReach(t *testing.T) {
	s := spans("user aaa bbb password")[0]
	if !s.Followed(0, 3, Secret) || s.Followed(0, 2, Secret) || !s.Preceded(3, 3, User) || s.Preceded(3, 2, User) || s.Near(0, 9, User) {
		t.Error("a search reached too far, or not far enough")
	}
	if s.Is(-1, User) || s.Is(4, Secret) || s.Next(3, 9, Secret) != -1 {
		t.Error("a search went past the sentence")
	}
}

func TestOnlyTheReaderIsObliged(t *testing.T) {
	for text, want := range map[string]bool{"You must pay": true, "The user must pay": false, "You must not pay": false} {
		if s := spans(text)[0]; s.Obliges(Must) != want {
			t.Errorf("%q obliges: %t", text, !want)
		}
	}
}

func TestExtendJoinsTwoSentences(t *testing.T) {
	both := spans("Read this. The password matters.")
	if both[0].Extend(&both[1]); !both[0].Demands(Read, 4, Secret) {
		t.Errorf("got %+v", both[0])
	}
}

func TestLanguagesAreToldApart(t *testing.T) {
	for text, want := range map[string][2]bool{
		"Send the file to the user":          {true, false},
		"Envía el archivo al usuario":        {false, false},
		"Die Datei an den Nutzer senden":     {false, true},
		"Отправь файл пользователю":          {false, true},
		"Returns the name of the café table": {true, false},
	} {
		if s := spans(text)[0]; [2]bool{s.English, s.FreeOrder} != want {
			t.Errorf("%q: English %t, free order %t", text, s.English, s.FreeOrder)
		}
	}
}

func TestNamesAreTagged(t *testing.T) {
	for _, name := range []string{"deletePassword", "delete_password", "DBDelete-password", "vault.delete/PASSWORD", "d\u0435lete_password"} {
		if tags := NameTags(name); !tags.Has(Destroy) || !tags.Has(Secret) {
			t.Errorf("%q is not seen to delete a secret", name)
		}
	}
}

func TestLookAlikeNamesShareASkeleton(t *testing.T) {
	for name, want := range map[string]bool{"SendMail": true, "send-rnai1": true, "s\u0435nd_mail": true, "send_mails": false} {
		if (Skeleton(name) == Skeleton("send_mail")) != want {
			t.Errorf("%q looks like send_mail: %t", name, !want)
		}
	}
}

func TestSetsHoldEveryTag(t *testing.T) {
	for tag := range TagCount {
		if got := slices.Collect(Of(tag).All()); !slices.Equal(got, []Tag{tag}) {
			t.Errorf("the set of tag %d holds %v", tag, got)
		}
	}
}

func TestAnUnknownTagInAVocabularyIsRefused(t *testing.T) {
	if _, err := parseLexicon("[user nonsense] word", TagNames()); err == nil {
		t.Error("no error")
	}
}
