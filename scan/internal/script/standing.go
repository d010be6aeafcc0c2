package script

// IsDisposable reports whether anyone could have got the host of a URL in minutes.
func IsDisposable(url string) bool { return new(analysis).addressOf(url).disposable }

// IsVendor reports whether only the maker of a well-known tool can publish at a URL.
func IsVendor(url string) bool { return new(analysis).addressOf(url).isVendor() }
