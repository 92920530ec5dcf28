package rabbitmq

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"

	amqp "github.com/rabbitmq/amqp091-go"
)

// dialer connects to any node of a cluster.
type dialer struct {
	nodes failover[node]
	// first is the first URL, parsed. All of them name one virtual host.
	first amqp.URI
}

// node is one server. It does TLS itself, so that a tap can sit above it.
type node struct {
	url string      // always amqp://, with a port
	tls *tls.Config // nil for a plain connection
}

func newDialer(addresses string, settings *tls.Config) (*dialer, error) {
	d := &dialer{}
	for i, address := range splitURLs(addresses) {
		uri, err := amqp.ParseURI(address)
		if err != nil {
			// The parser's own error quotes the password.
			return nil, errors.New("url: expected amqp://USER:PASSWORD@HOST:PORT/VHOST or amqps://, with reserved characters percent-encoded")
		}
		if i == 0 {
			d.first = uri
		}
		if uri.Vhost != d.first.Vhost {
			return nil, errors.New("url: give each node as a whole URL, all with the same virtual host")
		}
		n, err := newNode(address, uri, settings)
		if err != nil {
			return nil, err
		}
		d.nodes.all = append(d.nodes.all, n)
	}
	return d, nil
}

func newNode(address string, uri amqp.URI, settings *tls.Config) (node, error) {
	if uri.CertFile+uri.KeyFile+uri.CACertFile+uri.ServerName != "" {
		return node{}, errors.New("url: give certificates and the server name under the `tls` key")
	}
	plain, _ := url.Parse(address) // ParseURI has accepted it
	plain.Scheme, plain.Host = "amqp", net.JoinHostPort(uri.Host, strconv.Itoa(uri.Port))
	n := node{url: plain.String()}
	if uri.Scheme == "amqps" {
		n.tls = cmp.Or(settings, &tls.Config{MinVersion: tls.VersionTLS12}).Clone()
		n.tls.ServerName = cmp.Or(n.tls.ServerName, uri.Host)
	} else if settings != nil {
		return node{}, errors.New("tls: the url must start with amqps://, or the connection would not be encrypted")
	}
	return n, nil
}

// dial connects to the first node that answers. With a gate, the session has a tap.
func (d *dialer) dial(ctx context.Context, gate *gate) (s *session, err error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	err = d.nodes.try(ctx, func(ctx context.Context, n node) (err error) {
		s, err = n.dial(ctx, gate)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("connect to RabbitMQ: %w", err)
	}
	return s, nil
}

func (n node) dial(ctx context.Context, gate *gate) (*session, error) {
	s := &session{}
	detach := func() bool { return true }
	var err error
	s.connection, err = amqp.DialConfig(n.url, amqp.Config{
		Properties: amqp.Table{"product": "DLQ Gateway", "connection_name": "dlq"},
		Dial: func(network, address string) (net.Conn, error) {
			conn, err := new(net.Dialer).DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			s.socket = &socket{Conn: conn, buffer: bufio.NewWriterSize(conn, 64<<10)}
			detach = context.AfterFunc(ctx, func() { _ = conn.Close() })
			var stream net.Conn = s.socket
			if n.tls != nil {
				secure := tls.Client(stream, n.tls)
				if err := secure.HandshakeContext(ctx); err != nil {
					return nil, err
				}
				stream = secure
			}
			if gate != nil {
				s.tap = newTap(stream, gate)
				stream = s.tap
			}
			return stream, nil
		},
	})
	if err == nil {
		s.channel, err = s.connection.Channel()
	}
	if !detach() {
		err = ctx.Err()
	}
	if err != nil {
		if s.socket != nil {
			_ = s.socket.Close()
		}
		return nil, err
	}
	s.closes = s.channel.NotifyClose(make(chan *amqp.Error, 1))
	return s, nil
}
