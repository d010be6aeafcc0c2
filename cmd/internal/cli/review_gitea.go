//go:build !noapp

package cli

import (
	"fmt"

	"mcplatch/forge"
	"mcplatch/forge/gitea"
)

func giteaRepository(apiURL, token, name string) (forge.Repository, error) {
	client, err := gitea.New(gitea.Options{APIURL: apiURL, Token: token})
	if err != nil {
		return forge.Repository{}, fmt.Errorf("--api-url: %w", err)
	}
	return client.Repository(name)
}
