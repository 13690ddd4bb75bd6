//go:build !js

package socket

import (
	"errors"
	"fmt"
	"log"
	"sync"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/persist/replica"
	"github.com/cairn-ecs/cairn/persist/replica/internal/exchange"
)

// A Server sends a feed to everyone who connects, and takes their commands. It is an http.Handler. Its
// other methods belong to the world's goroutine, between ticks, and never wait for a client.
type Server struct {
	config   Config
	feed     *replica.Feed
	world    *storage.World
	commands *exchange.Commands
	checks   map[*storage.Type]func(player string, value any) error

	players []*player // those whom the world's goroutine has seen join
	epoch   uint64    // the world's, when it was last looked at

	mu       sync.Mutex
	arrivals []*connection // not yet among the players
	open     int           // how many connections there are
	closed   bool
	handlers sync.WaitGroup
}

// A player is a connection as the world's goroutine sees it.
type player struct {
	*connection
	peer    *replica.Peer
	sender  exchange.Sender
	waiting []handled // commands whose receipts are still due, oldest first
}

// A handled is a command that the world has taken.
type handled struct {
	number uint64 // the client's
	input  uint64 // the world's
	tick   uint64 // at whose end it has been carried out
}

// NewServer returns a server of a feed.
func NewServer(feed *replica.Feed, config Config) (*Server, error) {
	config, err := config.complete()
	if err != nil {
		return nil, fmt.Errorf("socket: %w", err)
	}
	world := storage.Of(feed.World())
	return &Server{
		config:   config,
		feed:     feed,
		world:    world,
		commands: exchange.NewCommands(feed.World(), config.MaxCommandBytes),
		checks:   map[*storage.Type]func(string, any) error{},
		epoch:    world.Epoch,
	}, nil
}

// Accept lets clients send a type of command. Before each is queued, check is called with the player whom
// [Config.Identify] named for the connection. It should write that into the command, over whatever the
// client put there, so that the handler, saves and recordings all know the sender. If check returns an
// error, the command is dropped and the client is told why.
func Accept[T any](s *Server, command *ecs.Command[T], check func(player string, command *T) error) {
	if check == nil {
		panic("socket: Accept needs a function that checks each command; it is how the game learns who sent it")
	}
	s.checks[s.commands.Accept(command)] = func(player string, value any) error {
		v := value.(*T)
		if err := check(player, v); err != nil {
			return err
		}
		command.Send(*v)
		return nil
	}
}

// Receive lets new players join, and queues the commands that have arrived. Call it before each tick.
func (s *Server) Receive() {
	s.checkAtRest("Receive")
	s.noticeGoingBack()
	s.admit()
	for _, p := range s.players {
		for range len(p.inbox) {
			s.take(p, <-p.inbox)
		}
	}
	s.dismiss()
}

// Send gives each client what has changed, and the receipts that are due. Call it after each tick. A client
// that is still busy with earlier messages is left out, and later gets one message for all that it missed.
// An error means that the world cannot be read, as when a shared value could not be saved either.
func (s *Server) Send() error {
	s.checkAtRest("Send")
	s.noticeGoingBack()
	var failure error
	for _, p := range s.players {
		failure = p.sendMessage()
		if failure != nil {
			break
		}
	}
	s.sendReceipts()
	return failure
}

// Close ends every connection, and refuses new ones. Clients go on trying to connect.
func (s *Server) Close() {
	s.mu.Lock()
	s.closed = true
	arrivals := s.arrivals
	s.arrivals = nil
	s.mu.Unlock()
	for _, c := range arrivals {
		c.end(nil)
	}
	for _, p := range s.players {
		p.end(nil)
	}
	s.handlers.Wait()
	for _, p := range s.players {
		s.config.OnLeave(p.name)
	}
	s.players = nil
}

func (s *Server) checkAtRest(method string) {
	if s.world.Busy() {
		panic("socket: Server." + method + " was called inside a tick or a query loop; call it between ticks")
	}
}

func (s *Server) admit() {
	s.mu.Lock()
	arrivals := s.arrivals
	s.arrivals = nil
	s.mu.Unlock()
	for _, c := range arrivals {
		s.config.OnJoin(c.name)
		s.players = append(s.players, &player{connection: c, peer: s.feed.Join(s.config.Visible(c.name))})
	}
}

// dismiss forgets the players whose connections have ended, once their last commands are taken.
func (s *Server) dismiss() {
	staying := s.players[:0]
	var leaving []string
	for _, p := range s.players {
		if p.ctx.Err() != nil && len(p.inbox) == 0 {
			leaving = append(leaving, p.name)
		} else {
			staying = append(staying, p)
		}
	}
	clear(s.players[len(staying):])
	s.players = staying
	for _, name := range leaving {
		s.config.OnLeave(name)
	}
}

// take queues one command in the world, or tells its sender why not.
func (s *Server) take(p *player, c command) {
	if c.wantsReceipt && len(p.waiting) >= maxReceipts {
		p.reply(c.number, 0, outcomeRefused, "too many earlier commands are still waiting to be saved")
		return
	}
	ty, value, err := s.commands.Decode(&p.sender, c.data)
	if errors.Is(err, replica.ErrUpdate) {
		p.reply(c.number, 0, outcomeMismatch, err.Error())
		return
	}
	if err == nil {
		err = s.checks[ty](p.name, value)
	}
	if err != nil {
		p.reply(c.number, 0, outcomeRefused, err.Error())
		return
	}
	if c.wantsReceipt {
		p.waiting = append(p.waiting, handled{number: c.number, input: s.world.NoteInput(), tick: s.world.Tick + 1})
	}
}

func (p *player) sendMessage() error {
	if p.unapplied.Load() >= window {
		return nil
	}
	var buffer []byte
	select {
	case buffer = <-p.idle:
	default:
		return nil
	}
	message, err := p.peer.Next(buffer[:0])
	if err != nil {
		p.idle <- buffer
		return err
	}
	p.unapplied.Add(1)
	p.messages <- message
	return nil
}

// sendReceipts answers the commands whose ticks have run and, if there is a slot, are durable.
func (s *Server) sendReceipts() {
	reached, result := s.world.Tick, outcomeHandled
	if s.config.Slot != nil {
		reached = min(reached, s.config.Slot.Status().Tick)
		result = outcomeDurable
	}
	for _, p := range s.players {
		for len(p.waiting) > 0 && p.waiting[0].tick <= reached {
			p.reply(p.waiting[0].number, p.waiting[0].tick, result, "")
			p.waiting = p.waiting[1:]
		}
	}
}

// noticeGoingBack fails the commands that a load, a rewind or a restore has taken out of the world. Without
// that, they would be called durable when the world next passed their tick.
func (s *Server) noticeGoingBack() {
	replaced := s.world.Epoch != s.epoch
	s.epoch = s.world.Epoch
	for _, p := range s.players {
		kept := len(p.waiting)
		for kept > 0 && (replaced || p.waiting[kept-1].input > s.world.LastInput) {
			kept--
		}
		for _, c := range p.waiting[kept:] {
			p.reply(c.number, c.tick, outcomeUndone, "")
		}
		p.waiting = p.waiting[:kept]
	}
}

func logError(err error) { log.Print(err) }
