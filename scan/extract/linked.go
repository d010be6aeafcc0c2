package extract

import "mcplatch/scan"

// linkedReads bounds the cost of many links to one large file, which is parsed anew for each.
// It is used between the rounds of reading, so that the same link is always the one too many.
type linkedReads struct {
	sizes map[scan.File]int // negative until a second link leads to the file
	spent int
}

// mayReadLinked counts one more link to a file, and reports whether it is within maxReread.
func (r *repository) mayReadLinked(file scan.File) bool {
	const small = 64 << 10 // the packages of a monorepo may well share such files
	if r.linked.sizes == nil {
		r.linked.sizes = map[scan.File]int{}
	}
	size, seen := r.linked.sizes[file]
	if !seen {
		size = -1
	} else if size < 0 {
		data, _ := r.content(file) // a failure is reported where the file is read
		size = len(data)
	}
	if r.linked.sizes[file] = size; size <= small {
		return true
	}
	r.linked.spent += size
	return r.linked.spent <= maxReread
}

func tooManyLinks(as string, target scan.File) scan.Gap {
	unread := gap(as, "is one of too many symlinks to large files, and was not read; remove some")
	unread.Subject = target.ID
	return unread
}
