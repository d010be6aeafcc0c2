//go:build noapp

package cli

import (
	"errors"

	"mcplatch/forge"
)

func giteaRepository(_, _, _ string) (forge.Repository, error) {
	return forge.Repository{}, errors.New("this build leaves Gitea out; build mcplatch without the tag noapp")
}
