package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"
)

// files are an archive's contents by name. Order, times, owners and modes are
// fixed, so that equal contents give equal bytes.
type files map[string][]byte

// An artifact is one file of a release.
type artifact struct {
	name string
	data []byte
}

// fixedTime is the earliest that zip can hold.
func fixedTime() time.Time { return time.Date(1980, time.January, 1, 0, 0, 0, 0, time.UTC) }

func modeOf(name string) fs.FileMode {
	if strings.TrimSuffix(strings.TrimPrefix(name, "package/"), ".exe") == "mcplatch" {
		return 0o755
	}
	return 0o644
}

func (f files) tarGz() ([]byte, error) {
	var out bytes.Buffer
	compressed := gzip.NewWriter(&out)
	archive := tar.NewWriter(compressed)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		header := &tar.Header{Name: name, Size: int64(len(f[name])), Mode: int64(modeOf(name)), ModTime: fixedTime()}
		if err := archive.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := archive.Write(f[name]); err != nil {
			return nil, err
		}
	}
	err := errors.Join(archive.Close(), compressed.Close())
	return out.Bytes(), err
}

func (f files) zip() ([]byte, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: fixedTime()}
		header.SetMode(modeOf(name))
		entry, err := archive.CreateHeader(header)
		if err != nil {
			return nil, err
		}
		if _, err = entry.Write(f[name]); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return out.Bytes(), err
}
