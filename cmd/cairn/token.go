//go:build !js

package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/cairn-ecs/cairn/store/remote/server"
)

func init() { register(newTokenCommand) }

func newTokenCommand() *cobra.Command {
	var lifetime time.Duration
	cmd := &cobra.Command{
		Use:   "token [flags] GAME PLAYER",
		Short: "Print a token that opens one player's saves on a server",
		Long: `Print a token that opens one player's saves in one game, on 'cairn serve' or the Worker.

It is signed with the server's secret, from CAIRN_SECRET or --secret-file.`,
		Example: `  cairn token colony player-17
  cairn token --lifetime 720h --secret-file /run/secrets/cairn colony player-17`,
		Args: arguments(2, 2),
	}
	secret := secretFlag(cmd)
	cmd.Flags().DurationVar(&lifetime, "lifetime", 24*time.Hour, "how long the token is good for")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		key, err := secret()
		if err != nil {
			return err
		}
		token, err := server.Token(key, args[0], args[1], lifetime)
		if err == nil {
			_, err = fmt.Fprintln(cmd.OutOrStdout(), token)
		}
		return err
	}
	return cmd
}

// secretFlag adds --secret-file, and returns what reads the secret. No flag takes the secret itself,
// which would show in the list of processes.
func secretFlag(cmd *cobra.Command) func() ([]byte, error) {
	path := cmd.Flags().String("secret-file", "", "read the secret from this `FILE`, in place of CAIRN_SECRET")
	return func() (secret []byte, err error) {
		secret = []byte(os.Getenv("CAIRN_SECRET"))
		if *path != "" {
			secret, err = os.ReadFile(*path)
		}
		if failure, ok := errors.AsType[*fs.PathError](err); ok {
			return nil, fmt.Errorf("--secret-file: %w", failure.Err) // the path may be the secret, given by mistake
		}
		secret = bytes.TrimSpace(secret)
		if len(secret) == 0 {
			return nil, errors.New("there is no secret; set CAIRN_SECRET or pass --secret-file. To make one: openssl rand -hex 32")
		}
		return secret, nil
	}
}
