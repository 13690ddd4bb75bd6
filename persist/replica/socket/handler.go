//go:build !js

package socket

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/coder/websocket"

	"github.com/cairn-ecs/cairn/internal/platform/access"
)

// ServeHTTP serves one client, until either side ends the connection.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !access.OriginAllowed(s.config.Origins, r) {
		http.Error(w, "this page's origin is not among the server's Origins", http.StatusForbidden)
		return
	}
	// The library's own check of the origin is skipped for the one above.
	ws, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{protocol}, InsecureSkipVerify: true})
	if err != nil {
		return // Accept has answered
	}
	defer ws.CloseNow() //nolint:errcheck // there is nobody left to tell
	c, err := s.connect(ws, r)
	if err != nil {
		deny(ws, err)
		return
	}
	defer s.disconnect()
	if err := c.run(); err != nil {
		s.config.OnError(fmt.Errorf("socket: player %q was dropped: %w", c.name, err))
	}
}

// connect identifies a client, and leaves it for the world's goroutine to find.
func (s *Server) connect(ws *websocket.Conn, r *http.Request) (*connection, error) {
	if ws.Subprotocol() != protocol {
		return nil, errors.New("this server speaks " + protocol + "; update the game")
	}
	name, err := s.config.Identify(withToken(r))
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, errors.New("it is shutting down")
	}
	// Arrivals that have left again still take memory, until the game next calls Receive.
	if max(s.open, len(s.arrivals)) >= s.config.MaxClients {
		return nil, errors.New("it is full")
	}
	c := newConnection(ws, name, &s.config)
	s.arrivals = append(s.arrivals, c)
	s.open++
	s.handlers.Add(1)
	return c, nil
}

func (s *Server) disconnect() {
	s.mu.Lock()
	s.open--
	s.mu.Unlock()
	s.handlers.Done()
}

// withToken returns the request with the token from its subprotocols in the usual header.
func withToken(r *http.Request) *http.Request {
	for offer := range strings.SplitSeq(strings.Join(r.Header.Values("Sec-WebSocket-Protocol"), ","), ",") {
		if token, ok := strings.CutPrefix(strings.TrimSpace(offer), tokenPrefix); ok {
			r = r.Clone(r.Context())
			r.Header.Set("Authorization", "Bearer "+token)
			break
		}
	}
	return r
}

// deny tells a client why it is not served. That is a frame and not an HTTP status, which a browser would
// hide from the game.
func deny(ws *websocket.Conn, reason error) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	if ws.Write(ctx, websocket.MessageBinary, append([]byte{frameDenial}, shortened(reason.Error())...)) == nil {
		_ = ws.Close(websocket.StatusPolicyViolation, "") // the client has the reason, whether or not it answers
	}
}
