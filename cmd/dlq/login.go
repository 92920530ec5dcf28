package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"
	"golang.org/x/oauth2"

	"github.com/dlq-gateway/dlq/cmd/dlq/internal/saved"
)

// loginTimeout is how long a person has in the browser.
const loginTimeout = 15 * time.Minute

func newLoginCommand() *cobra.Command {
	var noBrowser bool
	cmd := clientCommand(&cobra.Command{
		Use:   "login",
		Short: "Sign in through your identity provider",
		Long: `Sign in through the gateway's identity provider, in a browser. Later commands
for that gateway use the session, unless they are given a token.`,
		Example: "  dlq login --server https://dlq.example.com\n  dlq login --no-browser",
		Args:    cobra.NoArgs,
	}, func(ctx context.Context, c *apiClient, _ []string) error { return login(ctx, c, !noBrowser) })
	cmd.Flags().BoolVar(&noBrowser, "no-browser", false, "only show the address to open")
	return cmd
}

func login(ctx context.Context, c *apiClient, openBrowser bool) error {
	page, err := loginPage(ctx, c)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	verifier := oauth2.GenerateVerifier()
	challenge := oauth2.S256ChallengeFromVerifier(verifier)
	page.RawQuery = url.Values{"port": {strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)}, "challenge": {challenge}}.Encode()
	stderr.Line("Sign in at %s", page)
	stderr.Line("If the browser is on another machine, it ends at a page that does not load. Paste that page's address here.")
	if openBrowser {
		browser.Stdout, browser.Stderr = io.Discard, io.Discard
		go func() { _ = browser.OpenURL(page.String()) }() // The address is on the screen.
	}
	answer, err := awaitBrowser(ctx, listener, challenge)
	if err != nil {
		return err
	}
	if answer.Has("error") {
		return exitf(exitDenied, "%s", answer.Get("error"))
	}

	var session struct{ Token, Name string }
	if err := c.conn.JSON(ctx, http.MethodPost, "/auth/handover", map[string]string{"code": answer.Get("code"), "verifier": verifier}, &session); err != nil {
		return err
	}
	if err := saved.SetSession(c.conn.Server, session.Token); err != nil {
		return fmt.Errorf("save the session: %w", err)
	}
	stdout.Line("Signed in to %s as %s.", c.conn.Server.Redacted(), session.Name)
	if os.Getenv("DLQ_TOKEN") != "" {
		stderr.Line("DLQ_TOKEN is set. Commands use it instead of this session until you unset it.")
	}
	return nil
}

// loginPage returns the gateway's page that starts a sign-in.
func loginPage(ctx context.Context, c *apiClient) (*url.URL, error) {
	var status struct{ LoginURL string }
	if err := c.conn.JSON(ctx, http.MethodGet, "/auth/status", nil, &status); err != nil {
		return nil, err
	}
	page, err := c.conn.Server.JoinPath("/").Parse(status.LoginURL)
	if err != nil || status.LoginURL == "" || page.Scheme != "http" && page.Scheme != "https" {
		return nil, exitf(exitFailed, "this gateway has no sign-in, because it has no auth.oidc.client_id; give a token with --token or DLQ_TOKEN")
	}
	page.User = nil
	return page, nil
}

// awaitBrowser returns the query of the address at which the browser ends. It comes to the listener, or is pasted.
func awaitBrowser(ctx context.Context, listener net.Listener, state string) (url.Values, error) {
	arrived := make(chan url.Values, 1)
	offer := func(query url.Values) bool {
		if query.Get("state") != state {
			return false
		}
		select {
		case arrived <- query:
		default:
		}
		return true
	}
	server := &http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !offer(r.URL.Query()) {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		_, _ = io.WriteString(w, "You can close this page. The terminal has the result of dlq login.\n")
	})}
	go func() { _ = server.Serve(listener) }() // It ends with Shutdown.
	defer func() {
		closing, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_ = server.Shutdown(closing) // This only lets the page finish.
	}()
	go func() {
		for answers.Scan() {
			pasted := strings.TrimSpace(answers.Text())
			address, err := url.Parse(pasted)
			if pasted != "" && (err != nil || !offer(address.Query())) {
				stderr.Line("That is not the address of this sign-in. It starts with http://127.0.0.1.")
			}
		}
	}()
	select {
	case query := <-arrived:
		return query, nil
	case <-time.After(loginTimeout):
		return nil, exitf(exitDenied, "nobody signed in within %d minutes", int(loginTimeout.Minutes()))
	}
}

func newLogoutCommand() *cobra.Command {
	return clientCommand(&cobra.Command{
		Use: "logout", Short: "End the session of dlq login", Example: "  dlq logout", Args: cobra.NoArgs,
	}, func(ctx context.Context, c *apiClient, _ []string) error {
		server := c.conn.Server
		c.conn.Token = saved.Session(server)
		if c.conn.Token == "" {
			stdout.Line("You are not signed in to %s.", server.Redacted())
			return nil
		}
		var result struct{ Problem string }
		failure := c.conn.JSON(ctx, http.MethodPost, "/auth/logout", nil, &result)
		if err := saved.ForgetSession(server); err != nil {
			return err
		}
		if failure != nil {
			return fmt.Errorf("the session is gone from this machine, but the gateway keeps it until it expires: %w", failure)
		}
		stdout.Line("Signed out of %s.", server.Redacted())
		if result.Problem != "" {
			stderr.Line("%s", result.Problem)
		}
		return nil
	})
}
