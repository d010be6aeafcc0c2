package dashboard

import (
	"fmt"
	"html/template"
	"net/url"
	"strconv"
	"strings"
	"time"

	"mcplatch/cmd/internal/site"
	"mcplatch/scan/text"
)

// functions are those that templates call. All foreign text goes through show, or brief.
func (d *dashboard) functions() template.FuncMap {
	return template.FuncMap{
		"style":      func() template.CSS { return template.CSS(styleCSS) },
		"navigation": func() any { return navigation },
		"forge":      func() site.Site { return d.Site },

		"show":    text.Reveal,
		"brief":   func(s string) string { return text.Line(s, 200) },
		"ticks":   func(s string) []string { return strings.Split(text.Reveal(s), "`") },
		"odd":     func(i int) bool { return i%2 == 1 },
		"number":  number,
		"counted": counted,
		"minute":  minute,
		"ago":     ago,
		"short":   func(commit string) string { return commit[:min(len(commit), 7)] },
		"join":    strings.Join,
		"link":    func(address, label string) link { return link{address, label} },

		"pullName": pullName, "burstAdds": burstAdds,
		"repositoryPage": repositoryPage, "pullPage": pullPage, "findingPage": findingPage,
	}
}

// A link without an address shows as text.
type link struct{ Address, Label string }

func repositoryPage(repository string) string {
	owner, name, _ := strings.Cut(repository, "/")
	return "/repositories/" + url.PathEscape(owner) + "/" + url.PathEscape(name)
}

func pullPage(repository string, number int) string {
	return repositoryPage(repository) + "/pulls/" + strconv.Itoa(number)
}

// findingPage takes the number 0 for a default branch.
func findingPage(repository string, number int, id string) string {
	return either(number == 0, repositoryPage(repository), pullPage(repository, number)) + "/findings/" + url.PathEscape(id)
}

func burstPage(account int64) string { return "/bursts/" + strconv.FormatInt(account, 10) }

func pullName(repository string, number int) string { return fmt.Sprintf("%s#%d", repository, number) }

func burstAdds(live bool) string { return either(live, "a live server or autorun", "a listing") }

// number groups thousands.
func number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", number(n/1000), n%1000)
}

// counted is [text.Plural] with grouped thousands.
func counted(n int, noun string) string {
	_, plural, _ := strings.Cut(text.Plural(n, noun), " ")
	return number(n) + " " + plural
}

func minute(t time.Time) string { return either(t.IsZero(), "", t.UTC().Format("2006-01-02 15:04")) }

// lasting names a length of time in its largest unit.
func lasting(d time.Duration) string {
	switch {
	case d >= 48*time.Hour:
		return counted(int(d.Hours())/24, "day")
	case d >= 2*time.Hour:
		return counted(int(d.Hours()), "hour")
	case d >= time.Minute:
		return counted(int(d.Minutes()), "minute")
	}
	return "under a minute"
}

func ago(t time.Time) string {
	if d := time.Since(t); d < -time.Minute {
		return "in " + lasting(-d)
	}
	return lasting(time.Since(t)) + " ago"
}
