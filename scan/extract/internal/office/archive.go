package office

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// The limits against bombs. An empty document unpacks to about 25 times its size, and a full one to less.
const (
	maxMembers  = 2000
	maxUnpacked = 16 << 20
	maxRatio    = 50
)

// The fixed parts of a zip archive, in bytes.
const (
	localHeader       = 30
	longestDescriptor = 24 // after a member's data
	directoryEntry    = 46
	directoryEnd      = 22
	zip64End          = 76
)

var (
	errDamaged = errors.New("is damaged")
	errStray   = errors.New("holds bytes that belong to none of its parts")
)

// A member is a file of an archive, with its packed bytes.
type member struct {
	*zip.File
	packed []byte
}

// membersOf returns errStray along with the members. Any other error comes without them.
func membersOf(data []byte) ([]member, error) {
	if bytes.Count(data, []byte("PK\x01\x02")) > maxMembers {
		return nil, fmt.Errorf("holds more than %d files", maxMembers)
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, errDamaged
	}
	var members []member
	ends := map[int]int{} // of each member's data, by its start
	room, unread := uint64(min(maxUnpacked, maxRatio*int64(len(data)))), uint64(len(data))
	for _, file := range archive.File {
		if file.UncompressedSize64 > room { // unpack stops at the size that is declared
			return nil, fmt.Errorf("unpacks to more than %d MiB, or %d times its size", maxUnpacked>>20, maxRatio)
		}
		start, err := file.DataOffset()
		if err != nil || file.CompressedSize64 > unread || start+int64(file.CompressedSize64) > int64(len(data)) {
			return nil, errDamaged
		}
		room, unread = room-file.UncompressedSize64, unread-file.CompressedSize64
		ends[int(start)] = int(start) + int(file.CompressedSize64)
		members = append(members, member{file, data[start:ends[int(start)]]})
	}
	if archive.Comment != "" || len(ends) != len(members) || !isTight(data, ends, members) {
		return members, errStray
	}
	return members, nil
}

// isTight reports whether an archive is its members and their directory, and nothing else. Other
// programs read what archive/zip passes over: a comment, an unlisted member, a second archive.
func isTight(data []byte, ends map[int]int, members []member) bool {
	at := 0
	for range members {
		gap := bytes.Index(data[at:min(len(data), at+longestDescriptor+4)], []byte("PK\x03\x04"))
		if at += gap + localHeader; gap < 0 || at > len(data) {
			return false
		}
		extra := at + int(binary.LittleEndian.Uint16(data[at-4:]))
		start := extra + int(binary.LittleEndian.Uint16(data[at-2:]))
		end, listed := ends[start]
		if !listed || extra-at > longestName || !isSparse(data[extra:start]) {
			return false
		}
		at = end
	}
	for _, m := range members {
		if at += directoryEntry + len(m.Name) + len(m.Extra); m.Comment != "" || len(m.Name) > longestName || !isSparse(m.Extra) {
			return false
		}
	}
	rest := len(data) - at - directoryEnd
	if bytes.Contains(data[min(at, len(data)):], []byte("PK\x06\x07")) {
		rest -= zip64End
	}
	return rest <= longestDescriptor && bytes.HasPrefix(data[len(data)-directoryEnd:], []byte("PK\x05\x06"))
}

const longestName = 255

// isSparse is true of the extra fields that programs write: times, owners, sizes and padding.
func isSparse(extra []byte) bool { return len(extra)-bytes.Count(extra, []byte{0}) <= 48 }

// unpack fails where packed bytes are left over, which [zip.File.Open] would not tell.
func (m member) unpack() ([]byte, error) {
	data, packed := m.packed, bytes.NewReader(m.packed)
	if m.Method == zip.Deflate && len(data) > 0 {
		var err error
		if data, err = io.ReadAll(io.LimitReader(flate.NewReader(packed), int64(m.UncompressedSize64)+1)); err != nil || packed.Len() > 0 {
			return nil, errDamaged
		}
	}
	if m.Method != zip.Deflate && m.Method != zip.Store || uint64(len(data)) != m.UncompressedSize64 {
		return nil, errDamaged
	}
	return data, nil
}
