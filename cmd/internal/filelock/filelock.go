// Package filelock lets processes take turns at a file.
package filelock
