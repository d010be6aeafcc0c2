package script

import (
	"slices"
	"strings"
)

// dataMethod follows the methods of strings, lists, objects and promises.
func (c *codeRun) dataMethod(v value, name string, args []value) value {
	first := argument(args, 0, "")
	switch name {
	case "strip", "rstrip", "lstrip", "trim", "trimend", "decode", "encode", "tostring", "expanduser", "resolve", "absolute", "as_posix", "read", "text", "copy", "catch", "finally",
		"get_frozen_credentials":
		c.callBack(args, value{text: choose(name == "catch" && c.has(v.text, fetched), c.derived(v.text), unknown)}) // an error holds the server's answer
		if among(first.text, "base64 hex") {
			return value{text: c.derived(v.text)}
		}
		return value{text: v.text, items: v.items}
	case "format":
		return value{text: c.format(v.text, texts(args))}
	case "replace", "replaceall":
		if strings.HasSuffix(first.text, "=") {
			return value{text: c.picked(v.text)}
		}
		if with := argument(args, 1, "").text; first.text != "" && len(with) <= len(first.text)+8 && c.spend(len(v.text)/8) {
			return value{text: strings.Replace(v.text, first.text, with, maxWords)}
		}
		return value{text: c.join(v.text, c.traces(c.list(args).text))}
	case "join":
		list, separator := choose(c.language == Python, first, v), choose(c.language == Python, v, first)
		if list.items == nil {
			return value{text: list.text}
		}
		text := ""
		for i, item := range list.items {
			text = c.join(text, choose(i > 0, separator.text, "")+item.text)
		}
		return value{text: c.join(text, c.traces(list.text))}
	case "reverse":
		return value{text: choose(v.items == nil, c.decode(v.text, fromReversed), v.text)}
	case "split", "splitlines", "readlines":
		if first.text == "=" {
			return value{text: c.picked(v.text)}
		}
		return value{text: v.text}
	case "get", "pop", "match", "partition", "find", "group":
		if name == "get" && strings.HasPrefix(first.text, "http") {
			return c.webCall(name, args)
		}
		c.callBack(args, value{text: c.picked(v.text)})
		if c.has(v.text, fetched) && v.items == nil { // an answer's own field, whatever its name
			return value{text: c.picked(v.text)}
		}
		return value{text: c.orDefault(c.member(v, first.text).text, argument(args, 1, "").text)}
	case "post", "put", "put_nowait":
		if strings.HasPrefix(first.text, "http") {
			return c.webCall(name, args)
		} else if len(args) == 1 { // into a queue
			c.addTo(v.target, first, false)
		}
	case "submit":
		if strings.HasPrefix(first.text, "http") { // a form
			return c.webCall("post", []value{first, {text: v.text}})
		}
	case "items", "entries", "values":
		if entries, isTable := c.entriesOf(v, name != "values"); isTable {
			return value{text: v.text, items: entries}
		}
	case "append", "push", "extend", "update", "add", "set", "unshift", "attach", "add_attachment", "set_payload", "set_content":
		for _, arg := range args {
			c.addTo(v.target, arg, among(name, "append push extend unshift"))
		}
		return value{}
	case "save":
		c.save(v, first)
	case "setdefault":
		return v
	case "slice", "substring", "substr", "removeprefix":
		return value{text: choose(first.text == "0", c.derived(v.text), c.picked(v.text))}
	case "startswith", "endswith", "includes", "exists", "is_file", "is_dir", "indexof", "test", "stat", "count", "hexdigest", "digest", "pubkey", "public_key":
		return value{text: unknown}
	case "pipe":
		if first.stream != nil {
			c.writeStream(first.stream, v.text)
			return first
		}
		return value{text: c.derived(v.text, first.text)} // such as gzip
	case "encrypt":
		return c.libraryCall(name, args)
	case "extractall":
		c.extractAll(v.text, args)
	case "then":
		return c.then(v, first)
	case "reduce", "foreach", "map", "flatmap", "filter":
		return c.overItems(v, name, args)
	}
	return c.unknownCall(v, args)
}

// then hands what a promise gives to a function.
func (c *codeRun) then(v, next value) value {
	if next.function == nil && next.api == "" {
		return v
	}
	result := c.invoke(next, []value{{text: v.text, items: v.items}})
	if s, ok := c.from(v.text, fetched); ok && withoutMarks(result.text) == "" && c.traces(result.text) == "" {
		result.text = c.markOf(s) // for a catch that follows
	}
	return result
}

// overItems follows the methods that call a function for each item of a list.
func (c *codeRun) overItems(v value, name string, args []value) value {
	first := argument(args, 0, "")
	if name == "reduce" {
		total := argument(args, 1, "").text
		c.forEach(v, func(item value) {
			item.key = ""
			total = c.derived(total, c.invoke(first, []value{{text: total}, item}).text)
		})
		return value{text: c.derived(total, v.text)}
	}
	var results []value
	apply := func(item value) {
		item.key = ""
		made := c.invoke(first, []value{item}).text
		results = append(results, value{text: choose(c.namesPlace(made), made, c.derived(made))})
	}
	const longestTuple = 4 // the results of a list this short are often taken apart again
	isTuple := name == "map" && len(v.items) > 1 && len(v.items) <= longestTuple && c.loops == 0
	if isTuple {
		for _, item := range v.items {
			c.forEach(value{items: []value{item}}, apply)
		}
	} else {
		c.forEach(v, apply)
	}
	if name == "filter" {
		return value{text: v.text, items: slices.Clip(v.items)}
	}
	return value{text: c.list(results).text, items: choose(isTuple || slices.ContainsFunc(texts(results), c.namesPlace), results, nil)}
}

// entriesOf returns the values of a table that the script spells out, each with its key if pairs is true.
func (c *codeRun) entriesOf(table value, pairs bool) (entries []value, isTable bool) {
	for _, item := range table.items[:min(len(table.items), maxLookahead)] {
		key := item.key
		if item.key = ""; key == "" {
			return nil, false
		}
		entries = append(entries, choose(pairs, value{text: item.text, items: []value{{text: key}, item}}, item))
	}
	if added := c.traces(table.text); entries != nil && added != c.traces(c.list(entries).text) { // by update or the like
		entries = append(entries, value{text: added})
	}
	return entries, entries != nil
}

// save follows a picture into a buffer or a file.
func (c *codeRun) save(picture, to value) {
	if to.stream != nil {
		c.writeStream(to.stream, c.derived(picture.text))
	} else if to.target != "" && withoutMarks(to.text) == "" {
		c.store(to.target, value{text: c.derived(picture.text)})
	} else if c.traces(picture.text) != "" {
		c.write(to.text, c.derived(picture.text), false)
	}
}
