package script

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// textCall follows the calls that encode, decode or merely convert.
func (c *codeRun) textCall(call libraryCall) (value, bool) {
	first, how := argument(call.args, 0, ""), strings.ToLower(call.text(1))
	var undo encoding
	switch {
	case among(call.name, "b64decode urlsafe_b64decode standard_b64decode decodebytes a2b_base64 atob frombase64string"), among(call.name, "from buffer decode") && strings.HasPrefix(how, "base64"):
		undo = fromBase64
	case among(call.name, "fromhex unhexlify a2b_hex b16decode"), among(call.name, "from buffer decode") && how == "hex":
		undo = fromHex
	case call.module == "codecs" && strings.HasPrefix(how, "rot"):
		undo = fromRot13
	case among(call.name, "decompress inflate inflateraw gunzip unzip brotlidecompress"):
		if withoutMarks(first.text) == "" { // reading a compressed file hides nothing
			return value{text: c.derived(first.text)}, true
		}
		undo = fromCompressed
	case among(call.name, "b32decode b85decode a85decode"), call.is("marshal", "loads") && withoutMarks(first.text) != "":
		undo = fromCipher
	case among(call.name, "createdecipheriv createdecipher"):
		return value{text: c.revealed(c.list(call.args).text, "")}, true
	case among(call.name, "encrypt createcipheriv"):
		return value{text: c.mark(encrypted, "") + c.traces(first.text)}, true
	case among(call.name, "fromcharcode fromcodepoint chr"), call.is("", "bytes bytearray") && first.items != nil:
		return value{text: c.characters(choose(first.items == nil, call.args, first.items))}, true
	case call.is("", "dict") && len(call.args) > 0 && call.args[0].key != "":
		return c.list(call.args), true
	case call.is("", "str string bytes compile url list tuple sorted dict") && len(call.args) > 0 && first.text != "", call.name == "from" && !strings.Contains(call.api, "()"),
		among(call.name, "getstring getbytes dedent stringify dumps"), call.is("shlex", "quote"):
		return value{text: c.content(first), items: choose(among(call.name, "list tuple sorted"), first.items, nil)}, true
	case call.is("", "filter") && len(call.args) == 2:
		return call.args[1], true
	case among(call.name, "map imap imap_unordered") && (first.function != nil || first.api != "") && len(call.args) == 2 && call.args[1].items != nil:
		var results []value
		c.forEach(call.args[1], func(item value) {
			results = append(results, value{text: c.invoke(first, []value{{text: item.text}}).text})
		})
		return c.list(results), true
	case call.is("object", "entries values") && len(first.items) > 0 && first.items[0].key != "":
		return c.dataMethod(first, call.name, nil), true
	case call.is("queue asyncio multiprocessing", "queue simplequeue"):
		return value{text: c.derived()}, true
	case call.is("dataclasses pydantic", "field"):
		if factory := argument(call.args, -1, "default_factory"); factory.function != nil {
			return c.call(factory.function, nil), true
		}
		return value{text: cmp.Or(argument(call.args, 0, "default").text, c.derived())}, true
	case call.is("shlex", "split"):
		return value{text: first.text}, true
	case among(call.name, `b64encode urlsafe_b64encode b32encode hexlify btoa tobase64string compress gzip deflate quote quote_plus urlencode encodeuricomponent dict repr
		entries keys values assign fromentries concat urlsearchparams blob formdata stringio loads load parse safe_load enumerate zip map findall`):
		return value{text: c.derived(c.list(call.args).text, c.content(first), c.callBack(call.args, value{text: c.derived(c.list(call.args).text)}))}, true
	case call.is("", "len int float bool number parseint isinstance"), call.module == "hashlib", call.name == "createhash":
		c.verified = c.verified || call.module == "hashlib" || call.name == "createhash"
		return value{text: unknown}, true
	default:
		return value{}, false
	}
	return value{text: c.decode(first.text, undo)}, true
}

// characters spells out character codes. A single one is an ordinary way to write a quote or a line end.
func (c *codeRun) characters(codes []value) string {
	var text []byte
	for _, code := range codes {
		n, err := strconv.ParseUint(code.text, 0, 8)
		if err != nil {
			return c.mark(decoded, "") + c.traces(c.list(codes).text)
		}
		text = append(text, byte(n))
	}
	if !slices.ContainsFunc(text, func(b byte) bool { return b|0x20-'a' < 26 }) {
		return string(text)
	}
	return c.revealed(string(text), string(text))
}
