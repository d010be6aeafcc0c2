// Package shell gives the extractors the tokenizer of mcplatch/scan/internal/shell.
package shell

import "mcplatch/scan/internal/shell"

// The tokenizer's types.
type (
	Command = shell.Command
	Dialect = shell.Dialect
	Word    = shell.Word
)

// Its constants.
const (
	MaxWords = shell.MaxWords
	POSIX    = shell.POSIX
	Windows  = shell.Windows
)

// Its functions.
var (
	Commands = shell.Commands
	Split    = shell.Split
	Texts    = shell.Texts
)
