package weights

import "testing"

var features = []string{"a", "b"}

func TestOddsAddUpWhatTheSampleHas(t *testing.T) {
	send, mail := NewSymbol("send"), NewSymbol("mail")
	terms := []Term{{First: send}, {First: send, Second: mail}, {First: send, Second: mail, Apart: true}, {First: mail}}
	file := "# heading\r\n-1000 bias\r\n2 features a a\n4 features b a\n8 " + terms[0].String() + "\n16 " + terms[1].String() + "\n32 " + terms[2].String() + "\n"
	table, err := Parse(file, features)
	if err != nil {
		t.Fatal(err)
	}
	for want, sample := range map[int]Sample{
		-1000: {Features: []Feature{1}, Terms: terms[3:]},
		-994:  {Features: []Feature{0, 1}},
		-968:  {Terms: terms[2:]},
		-944:  {Terms: terms},
		-972:  {Terms: terms, Tokens: 80},
	} {
		if got := table.Odds(&sample); got != want {
			t.Errorf("%v has odds %d, want %d", sample, got, want)
		}
	}
}

func TestMalformedLinesAreRefused(t *testing.T) {
	for _, line := range []string{"x bias", "99999 word a", "1 features a c", "1 phrase a", "1", "\n"} {
		if _, err := Parse(line, features); err == nil {
			t.Errorf("%q is accepted", line)
		}
	}
}
