package extract

// align maps each offset of decoded text to the raw text that it came from by
// dropping quotes, escapes and indentation. What cannot be matched nearby stays
// at the last place that could.
func align(decoded, raw string) []int32 {
	const reach = 8
	offsets := make([]int32, len(decoded)+1)
	at := 0
	for i := range len(decoded) {
		if c := decoded[i]; c > ' ' {
			for at < len(raw) && raw[at] <= ' ' {
				at++
			}
			next := at
			for passed := 0; next < len(raw) && next-at < prefixLength && raw[next] != c && passed < reach; next++ {
				if raw[next] > ' ' {
					passed++
				}
			}
			if next < len(raw) && raw[next] == c {
				offsets[i], at = int32(next), next+1
				continue
			}
		}
		offsets[i] = int32(at)
	}
	offsets[len(decoded)] = int32(at)
	return offsets
}
