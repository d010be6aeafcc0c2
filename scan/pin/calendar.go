package pin

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"mcplatch/scan/internal/words"
)

// maxMaskedZones allows for a description that gives examples beside the local zone.
const maxMaskedZones = 8

const zoneMask = "\xffzone"

const (
	monthPattern   = `(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)`
	weekdayPattern = `(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|Mon|Tue|Wed|Thu|Fri|Sat|Sun)`
	dayPattern     = `[0-3]?\d(?:st|nd|rd|th)?`
	yearPattern    = `20\d\d`
	clockPattern   = `[0-2]?\d:[0-5]\d(?::[0-5]\d)?(?:[ \x{202F}]?[AaPp][Mm])?`
	offsetPattern  = `[+-][01]?\d(?::?[0-5]\d)?`

	shortZonePattern = `(?:(?:Etc/)?(?:UTC|GMT)(?:` + offsetPattern + `)?|(?:[ECMPAN]|AK|AE|AC|AW|NZ)[SD]T|[CEW]ES?T|[BIJKH]ST|MSK|SGT|HKT|BRT|SAST)`
	windowsZones     = `(?:Pacific|Mountain|Central|Eastern|Atlantic|Alaskan?|Hawaiian|GMT|China|India|Japan|Tokyo|Korea|Singapore|Romance|` +
		`(?:[WE]\.|Central|Western|Eastern) Europe(?:an)?|(?:AUS|Australian) Eastern|British|Greenwich) (?:Standard|Daylight|Summer|Mean) Time`
	zonePattern = `(?:Africa|America|Antarctica|Arctic|Asia|Atlantic|Australia|Europe|Indian|Pacific|US|Canada|Brazil)(?:/[A-Z][A-Za-z_-]+){1,2}|` +
		windowsZones + `|Coordinated Universal Time|` + shortZonePattern

	datePattern = monthPattern + `\.? +` + dayPattern + `(?:,? ` + clockPattern + `(?: ` + shortZonePattern + `)?)?(?:,? ` + yearPattern + `)?` +
		`|` + dayPattern + `(?: of |[ -])` + monthPattern + `(?:,?[ -]` + yearPattern + `)?` +
		`|` + monthPattern + `,? ` + yearPattern +
		`|[0-3]?\d[/.][0-3]?\d[/.]` + yearPattern + `|` + yearPattern + `[/.][01]?\d[/.][0-3]?\d`
	// JavaScript follows a time with its offset, and with the zone's name in brackets.
	clockZonePattern = `(?: ` + shortZonePattern + `(?: \((?:` + windowsZones + `|Coordinated Universal Time))?)?`
	momentPattern    = `(?:` + weekdayPattern + `,? (?:the )?)?(?:` + datePattern + `)(?:(?:,| at|, at)? ` + clockPattern + clockZonePattern + `)?` +
		`|` + weekdayPattern + `|` + monthPattern + `|` + clockPattern + `|` + yearPattern
)

// A whole date in German, Spanish, Portuguese, French, Italian or Russian, and the words that call it today's.
const (
	foreignWeekdayPattern = `(?i:(?:mon|diens|donners|frei|sams|sonn)tag|mittwoch|lunes|martes|miércoles|jueves|viernes|sábado|domingo|` +
		`(?:segunda|terça|quarta|quinta|sexta)-feira|(?:lun|mar|mercre|jeu|vendre|same)di|dimanche|(?:lune|marte|mercole|giove|vener)dì|sabato|domenica)`
	foreignMonthPattern = `(?i:januar|februar|märz|april|mai|ju[nl]io?|august|(?:septem|okto|novem|dezem)ber|enero|febrero|marzo|abril|mayo|agosto|` +
		`(?:septie|novie|dicie|septe|nove|déce|sette|dice)mbre|oct[ou]bre|janeiro|fevereiro|março|maio|ju[nl]ho|(?:setem|outu|novem|dezem)bro|` +
		`janvier|février|mars|avril|juin|juillet|août|gennaio|febbraio|aprile|maggio|giugno|luglio|ottobre|` +
		`января|февраля|марта|апреля|мая|июня|июля|августа|сентября|октября|ноября|декабря)`
	foreignDatePattern = `(?:` + foreignWeekdayPattern + `,? (?:de[rn] )?)?[0-3]?\d(?:\.|er)? (?:de )?` + foreignMonthPattern + ` (?:de )?` + yearPattern
)

var foreignToday = []string{"heute", "hoy", "hoje", "hui", "sommes", "oggi", "сегодня"}

var (
	zones = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(?:` + zonePattern + `)\b`) })
	dates = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(yearPattern + `年[01]?\d月[0-3]?\d日(?:[ ，]?(?:星期|周)[一二三四五六日天])?|\b` + foreignDatePattern + `\b|\b(?:` + momentPattern + `)\b`)
	})
)

// maskCalendar hides today's date in words and the machine's own time zone. Both are
// drawn from closed lists, and count only where the text says that they are the present ones.
func (m *masker) maskCalendar(text string) string {
	if m.times > 0 && speaksOfNow(text) {
		text = replaceSome(text, dates(), &m.times, timeMask, candidate.isNow)
	}
	if m.zones > 0 && mayNameZone(text) {
		keys := m.keyWords()
		text = replaceSome(text, zones(), &m.zones, zoneMask, func(c candidate) bool {
			said := slices.Concat(keys, c.wordsNear(2*reach))
			return (strings.HasPrefix(c.token, "Etc/") || isZone(c.token)) && c.isWhole() &&
				(anyWord(said, isLocalWord) && anyWord(said, isZoneWord) || c.isStatedZone())
		})
	}
	return text
}

// replaceSome masks the matches that are wanted, as long as any are left.
func replaceSome(text string, pattern *regexp.Regexp, left *int, mask string, wanted func(candidate) bool) string {
	const mostLookedAt = 64
	var masked strings.Builder
	done := 0
	for _, span := range pattern.FindAllStringIndex(text, mostLookedAt) {
		if *left > 0 && wanted(candidate{before: text[:span[0]], token: text[span[0]:span[1]], after: text[span[1]:]}) {
			masked.WriteString(text[done:span[0]] + mask)
			*left, done = *left-1, span[1]
		}
	}
	if done == 0 {
		return text
	}
	return masked.String() + text[done:]
}

// speaksOfNow and mayNameZone are quick tests that keep nearly all text from the regular expressions.
func speaksOfNow(text string) bool {
	return containsOneOf(text, "oday", "ODAY", "urrent", "URRENT", " now", "Now", "s of ", "今天", "当前", "eute", "oy ", "oje ", "hui", "sommes", "ggi ", "егодня",
		"It is ", "It's ", "ate: ", "ate is ", "ime: ", "ime is ") &&
		containsOneOf(text, "20", ":", "day", "Jan", "Feb", "Ma", "Apr", "Ju", "Aug", "Sep", "Oct", "Nov", "Dec")
}

func mayNameZone(text string) bool {
	return containsOneOf(text, "/", "T") && (len(text) < 40 && !strings.Contains(text, " ") || containsOneOf(text, "zone", "Zone", "time", "Time", "TZ", "ates ", "时区"))
}

func containsOneOf(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// isNow reports whether a date is given as the present one, as in "Today is Friday"
// or "the current year (2026)", and not merely near such a word.
func (c candidate) isNow() bool {
	near := c.before[max(0, len(c.before)-reach):]
	if containsOneOf(near[max(0, len(near)-24):], "今天", "当前日期", "当前时间") {
		return true
	}
	if !c.isWhole() {
		return false
	}
	if after := strings.ToLower(c.after[:min(len(c.after), reach)]); strings.HasPrefix(after, " (today)") || strings.HasPrefix(after, " is today") {
		return true
	}
	label := words.Letters.Split(strings.ReplaceAll(near[strings.LastIndex(near, ". ")+1:], timeMask, ""))
	for i, word := range slices.Backward(label) {
		if slices.Contains(foreignToday, word) {
			return true
		}
		switch word {
		case "ist", "der", "es", "el", "é", "è", "il", "est", "c", "le", "nous":
		case "today", "now", "currently":
			return true
		case "current":
			return i < len(label)-1
		case "as":
			return label[len(label)-1] == "of"
		case "is", "s", "it", "date", "time", "datetime", "day", "month", "year", "weekday", "week", "and", "the", "of", "at", "local", "server", "utc", "t", "z":
		default:
			if !dates().MatchString(strings.ToUpper(word[:1]) + word[1:]) { // an earlier part of the same date
				return false
			}
		}
	}
	// The sentence says no more than "It is 9:15" or "Server date: May 4".
	return len(label) > 0 && (label[0] == "it" || anyWord(label, func(word string) bool { return word == "date" || word == "time" }))
}

// isStatedZone reports whether a sentence says no more than "Time zone: X" or "All times are in X (Y)".
func (c candidate) isStatedZone() bool {
	near := zones().ReplaceAllString(c.before[max(0, len(c.before)-reach):], "")
	if bracket := strings.LastIndexByte(near, '('); bracket >= 0 && bracket < len(near)-1 {
		near = near[bracket:]
	}
	named := false
	for _, word := range words.Letters.Split(near[strings.LastIndexAny(near, ".\n")+1:]) {
		switch word {
		case "zone", "timezone", "tz", "times", "timestamps", "dates":
			named = true
		case "time", "all", "the", "and", "is", "are", "in", "use", "shown", "given", "returned", "reported", "displayed":
		default:
			return false
		}
	}
	return named
}

// isWhole reports whether the token is no part of a URL, a path or a longer number.
func (c candidate) isWhole() bool {
	c.after = strings.TrimLeft(c.after, "'\")")
	if rest, punctuated := strings.CutPrefix(c.after, "。"); punctuated {
		c.after = " " + rest
	}
	return c.standsApart()
}

func (c candidate) wordsNear(distance int) []string {
	return words.Letters.Split(c.before[max(0, len(c.before)-distance):] + " " + c.after[:min(len(c.after), distance)])
}

func isZoneWord(word string) bool {
	return word == "zone" || word == "timezone" || word == "tz" || word == "time" || word == "times" || strings.Contains(word, "时区")
}

func isLocalWord(word string) bool {
	switch word {
	case "local", "system", "machine", "host", "server", "current", "currently", "detected", "default", "defaults", "user", "your", "today":
		return true
	}
	return strings.Contains(word, "本地") || strings.Contains(word, "当前")
}
