//go:build !js

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/file"
	"github.com/cairn-ecs/cairn/store/postgres"
	"github.com/cairn-ecs/cairn/store/remote/server"
)

func init() { register(newServeCommand) }

func newServeCommand() *cobra.Command {
	var addr string
	var config server.Config
	cmd := &cobra.Command{
		Use:   "serve [flags] FOLDER|postgres://...",
		Short: "Serve players' saves over HTTP",
		Long: `Serve players' saves over HTTP, from a folder or from PostgreSQL.

Every request needs a token for one game and player; see 'cairn token'. The secret
that signs tokens comes from CAIRN_SECRET or --secret-file. The server speaks plain
HTTP, so put it behind a proxy with TLS before it leaves the machine.`,
		Example: `  export CAIRN_SECRET=$(openssl rand -hex 32)
  cairn serve --origin https://game.example.com cloud-saves
  cairn serve --addr :8080 postgres://cairn@db.example.com/saves`,
		Args: arguments(1, 1),
	}
	secret := secretFlag(cmd)
	flags := cmd.Flags()
	flags.StringVar(&addr, "addr", "127.0.0.1:8787", "listen on `HOST:PORT`")
	flags.StringSliceVar(&config.Origins, "origin", nil, "allow pages of this `ORIGIN`, or * for all; may be repeated")
	flags.Int64Var(&config.MaxBlobBytes, "max-blob-bytes", 0, "the size of the largest blob (default 16 MiB)")
	flags.Int64Var(&config.MaxPlayerBytes, "max-player-bytes", 0, "how much each player may keep (default 256 MiB)")
	flags.IntVar(&config.MaxPlayerBlobs, "max-player-blobs", 0, "how many blobs each player may keep (default 5000)")

	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if config.Secret, err = secret(); err != nil {
			return err
		}
		saves, closeSaves, err := openServed(args[0])
		if err != nil {
			return err
		}
		defer closeSaves()
		logger := log.New(cmd.ErrOrStderr(), "", log.LstdFlags)
		config.OnError = func(err error) { logger.Print(err) }
		handler, err := server.New(saves, config)
		if err != nil {
			return err
		}
		// A wrong password should stop the server now, and not fail the first player.
		if _, err := saves.Stat(cmd.Context(), "probe"); err != nil && !errors.Is(err, store.ErrNotFound) {
			return cmp.Or(errors.Unwrap(err), err) // The name of the probe would mean nothing to the user.
		}
		listener, err := net.Listen("tcp", addr)
		if err != nil {
			return fmt.Errorf("%w; choose another address with --addr", err)
		}
		fmt.Fprintf(cmd.OutOrStdout(), "Serving saves at http://%s\n", listener.Addr())
		return serveUntilDone(cmd.Context(), listener, &http.Server{
			Handler: handler, ErrorLog: logger, MaxHeaderBytes: 16 << 10,
			ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 5 * time.Minute, WriteTimeout: 10 * time.Minute, IdleTimeout: 2 * time.Minute,
		})
	}
	return cmd
}

func openServed(address string) (s store.Store, release func(), err error) {
	switch {
	case isPostgres(address):
		db, err := postgres.Open(address)
		return db, func() { _ = db.Close() }, err
	case address == "" || strings.Contains(address, "://"):
		return nil, nil, errors.New("saves are served from a folder, or from an address that starts with postgres://")
	}
	return file.New(address), func() {}, nil
}

// serveUntilDone gives the requests under way a moment to finish once ctx ends.
func serveUntilDone(ctx context.Context, listener net.Listener, s *http.Server) error {
	failed := make(chan error, 1)
	go func() { failed <- s.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	if s.Shutdown(grace) != nil {
		return s.Close()
	}
	return nil
}
