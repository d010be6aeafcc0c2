package account

import (
	"os"
	"os/exec"
	"runtime"
)

// Browse opens a page in the program that BROWSER names, or else in the system's browser.
func Browse(page string) {
	command := []string{"xdg-open"}
	switch chosen := os.Getenv("BROWSER"); {
	case chosen != "":
		command = []string{chosen}
	case runtime.GOOS == "darwin":
		command = []string{"open"}
	case runtime.GOOS == "windows":
		command = []string{"rundll32", "url.dll,FileProtocolHandler"}
	}
	go exec.Command(command[0], append(command[1:], page)...).Run() //nolint:errcheck // the page is in the notices too
}
