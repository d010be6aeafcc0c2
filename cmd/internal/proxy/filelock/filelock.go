// Package filelock lets the proxies of one user take turns at a file.
package filelock
