package githubtest

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"maps"
	"slices"
)

// getTarball answers with the archive itself, where GitHub redirects to it.
func getTarball(c *call) reply {
	at := c.repo.resolve(c.PathValue("ref"))
	if at == nil {
		return notFound()
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	archive := tar.NewWriter(packer)
	for _, path := range slices.Sorted(maps.Keys(at.files)) {
		switch contents := c.repo.blobs[at.files[path].sha]; at.files[path].mode {
		case modeSymlink:
			_ = archive.WriteHeader(&tar.Header{Name: at.sha[:7] + "/" + path, Typeflag: tar.TypeSymlink, Linkname: contents})
		case modeFile, modeProgram:
			mode := map[string]int64{modeFile: 0o664, modeProgram: 0o775}[at.files[path].mode]
			_ = archive.WriteHeader(&tar.Header{Name: at.sha[:7] + "/" + path, Mode: mode, Size: int64(len(contents))})
			_, _ = archive.Write([]byte(contents))
		}
	}
	_, _ = archive.Close(), packer.Close()
	return ok(packed.Bytes())
}
