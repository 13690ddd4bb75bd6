//go:build !js

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os/exec"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/viewer/server"
	"github.com/cairn-ecs/cairn/web"
)

func init() { register(newViewCommand) }

func newViewCommand() *cobra.Command {
	var in reading
	var addr string
	var noOpen bool
	cmd := &cobra.Command{
		Use:   "view SAVE",
		Short: "Browse a save and its log in the viewer",
		Long: `Browse a save and its log in the viewer, until Ctrl-C.

The viewer follows a slot that a game is writing, and never changes it. It
listens only on loopback, and serves only the save that it was given.`,
		Example: `  cairn view saves/world.cairn
  cairn view --addr localhost:7000 --no-open player-export.txt`,
		Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			save, err := in.source(cmd, args[0])
			if err != nil {
				return err
			}
			defer save.release()
			// Damage is for the viewer to show. Anything else is better said here, at once.
			if _, err := save.Open(cmd.Context()); err != nil && !fault.Is(err, fault.ErrCorrupt, fault.ErrDiverged) {
				return save.explain(err)
			}
			upload := web.UploadLimit(int64(in.limits.WithDefaults().Bytes))
			handler := web.Handler(nil, "", server.Serving(save.Source), web.WithLimits(in.limits), upload)
			listener, err := listenOnLoopback(addr)
			if err != nil {
				return err
			}
			address := "http://" + listener.Addr().String() + "/"
			fmt.Fprintln(cmd.OutOrStdout(), address)
			fmt.Fprintf(cmd.ErrOrStderr(), "Serving %s, read only. Press Ctrl-C to stop.\n", save.shown)
			if !noOpen {
				if err := openBrowser(address); err != nil {
					fmt.Fprintf(cmd.ErrOrStderr(), "No browser could be started (%v); open the address yourself.\n", err)
				}
			}
			service := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}
			defer context.AfterFunc(cmd.Context(), func() { _ = service.Close() })()
			if err := service.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
				return err
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&addr, "addr", "127.0.0.1:0", "the loopback `HOST:PORT` to listen on; port 0 is any that is free")
	cmd.Flags().BoolVar(&noOpen, "no-open", false, "do not start a browser")
	in.flags(cmd)
	return cmd
}

// listenOnLoopback refuses any other address, since the viewer has no authentication.
func listenOnLoopback(addr string) (net.Listener, error) {
	host, port, err := net.SplitHostPort(addr)
	if err != nil {
		return nil, fmt.Errorf("--addr %s: write it as HOST:PORT, such as localhost:7000", addr)
	}
	if cmp.Or(host, "localhost") == "localhost" {
		host = "127.0.0.1"
	}
	if ip, err := netip.ParseAddr(host); err != nil || !ip.IsLoopback() {
		return nil, fmt.Errorf("--addr %s: the viewer has no login, so it listens only on loopback; use localhost:%s, and ssh -L to reach it from another machine", addr, port)
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, fmt.Errorf("%w; choose another --addr", err)
	}
	return listener, nil
}

func openBrowser(address string) error {
	opener := exec.Command("xdg-open", address)
	switch runtime.GOOS {
	case "darwin":
		opener = exec.Command("open", address)
	case "windows":
		opener = exec.Command("rundll32", "url.dll,FileProtocolHandler", address)
	}
	if err := opener.Start(); err != nil {
		return err
	}
	go func() { _ = opener.Wait() }() // the address is printed, whatever becomes of the browser
	return nil
}
