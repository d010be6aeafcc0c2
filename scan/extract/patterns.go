package extract

import (
	"path"
	"strings"

	"mcplatch/scan/extract/internal/launch"
)

// matching follows each file that a pattern such as hooks.d/*.sh has run.
// For a server they count as surroundings, since its identity stays as it is.
func (s *search) matching(start launch.Start, script string) {
	if s.frozen && !s.indirect {
		s.targets = append(s.targets, func() { s.matching(start, script) })
		return
	}
	written := joinPath(start.Dir, start.Name)
	wild := strings.IndexByte(written+"*", '*')
	cut := strings.LastIndexByte(written[:wild], '/') + 1
	folder, pattern := written[:cut], fold(written[cut:])
	for _, d := range s.destinations(folder+".", script) {
		if d.outside || d.tangled {
			continue
		}
		inside := s.repo.under(d.path)
		if !s.spend(len(inside)) {
			return
		}
		for _, entry := range inside {
			if matches, _ := path.Match(pattern, strings.TrimPrefix(entry.folded, fold(d.path)+"/")); matches {
				s.addFiles(s.repo.resolve(entry.Path).files, start.Dir)
			}
		}
	}
}
