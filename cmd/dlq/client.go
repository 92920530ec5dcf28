package main

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	"github.com/dlq-gateway/dlq/cmd/dlq/internal/display"
	"github.com/dlq-gateway/dlq/cmd/dlq/internal/flagvalue"
	"github.com/dlq-gateway/dlq/cmd/dlq/internal/rest"
	"github.com/dlq-gateway/dlq/cmd/dlq/internal/saved"
	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// everyRoute is the API's name for all the routes that the caller may see.
const everyRoute = "-"

// outputFormat is the --output flag.
type outputFormat struct {
	json, csv bool
}

// writesCSV is the annotation of a command that also takes --output csv.
const writesCSV = "csv"

func (o *outputFormat) addFlag(cmd *cobra.Command) {
	formats, usage, expected := []string{"table", "json"}, "table (the default) or json", "expected table or json"
	if cmd.Annotations[writesCSV] != "" {
		formats, usage, expected = append(formats, "csv"), "table (the default), json or csv", "expected table, json or csv"
	}
	flagvalue.Func(cmd, "output", "o", "format", usage, func(format string) error {
		format = strings.ToLower(format)
		if !slices.Contains(formats, format) {
			return errors.New(expected)
		}
		o.json, o.csv = format == "json", format == "csv"
		return nil
	})
	flagvalue.Complete(cmd, "output", formats...)
}

// show prints a result as JSON, or else calls forPeople.
func (o outputFormat) show(result proto.Message, forPeople func()) {
	if o.json {
		stdout.JSON(result)
	} else {
		forPeople()
	}
}

// showList prints a result as JSON or as a table, or says that it is empty.
func (o outputFormat) showList(result proto.Message, table display.Table, none string) {
	o.show(result, func() {
		if len(table) > 1 {
			stdout.Table(table)
		} else {
			stderr.Line("%s", none)
		}
	})
}

// apiClient is what a client command runs with.
type apiClient struct {
	outputFormat
	messages dlqv1.MessageServiceClient
	letters  dlqv1.LetterServiceClient
	replays  dlqv1.ReplayServiceClient
	routes   dlqv1.RouteServiceClient
	platform dlqv1.PlatformServiceClient

	conn *rest.Conn

	server, token string
	tls           drivers.TLS
	timeout       time.Duration
}

// clientCommand makes cmd call a gateway: it adds the flags for that, and
// completes route names if the first argument is one.
func clientCommand(cmd *cobra.Command, run func(ctx context.Context, c *apiClient, args []string) error) *cobra.Command {
	c := &apiClient{}
	flags := cmd.Flags()
	flags.StringVarP(&c.server, "server", "s", "", "the gateway's `URL` (default $DLQ_SERVER, or http://127.0.0.1:8080)")
	flags.StringVar(&c.token, "token", "", "a bearer `token` (default $DLQ_TOKEN, or the session of dlq login)")
	flags.StringVar(&c.tls.CA, "ca", "", "a PEM `file` of authorities to trust (default $DLQ_CA)")
	flags.StringVar(&c.tls.Cert, "cert", "", "a client certificate's PEM `file` (default $DLQ_CERT)")
	flags.StringVar(&c.tls.Key, "cert-key", "", "the PEM `file` of its key (default $DLQ_CERT_KEY)")
	flags.DurationVar(&c.timeout, "timeout", 5*time.Minute, "how long to wait for each answer")
	c.addFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := c.connect(); err != nil {
			return err
		}
		return run(cmd.Context(), c, args)
	}
	if _, operands, _ := strings.Cut(cmd.Use, " "); strings.HasPrefix(strings.TrimPrefix(operands, "["), "ROUTE") {
		cmd.ValidArgsFunction = c.completeRoute
	}
	return cmd
}

func (c *apiClient) connect() error {
	settings := drivers.TLS{
		CA:   cmp.Or(c.tls.CA, os.Getenv("DLQ_CA")),
		Cert: cmp.Or(c.tls.Cert, os.Getenv("DLQ_CERT")),
		Key:  cmp.Or(c.tls.Key, os.Getenv("DLQ_CERT_KEY")),
	}
	address := strings.TrimSpace(cmp.Or(c.server, os.Getenv("DLQ_SERVER"), "127.0.0.1:8080"))
	if !strings.Contains(address, "://") {
		scheme := "https://"
		if settings == (drivers.TLS{}) {
			scheme = "http://"
		}
		address = scheme + address
	}
	server, err := url.Parse(address)
	if err != nil || server.Host == "" || server.RawQuery != "" || server.Fragment != "" || (server.Scheme != "http" && server.Scheme != "https") {
		return exitf(exitUsage, "--server or DLQ_SERVER must be a URL such as http://127.0.0.1:8080")
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.TLSClientConfig, err = (drivers.Config{}).LoadTLS(&settings)
	if err != nil {
		return err
	}
	conn := &rest.Conn{
		Server: server,
		Token:  strings.TrimSpace(cmp.Or(c.token, os.Getenv("DLQ_TOKEN"), saved.Session(server))),
		Client: &http.Client{
			Transport: transport,
			Timeout:   c.timeout,
			// A redirect would turn a POST into a GET that seems to succeed.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
	c.conn = conn
	c.messages = dlqv1.NewMessageServiceClient(conn)
	c.letters = dlqv1.NewLetterServiceClient(withProgress{conn})
	c.replays = dlqv1.NewReplayServiceClient(withProgress{conn})
	c.routes = dlqv1.NewRouteServiceClient(conn)
	c.platform = dlqv1.NewPlatformServiceClient(conn)
	return nil
}

// hint spells a command to run next against the same gateway.
func (c *apiClient) hint(words ...string) string {
	if hasPassword := strings.Contains(c.server, "@"); c.server != "" && !hasPassword {
		words = append(words, "--server", c.server)
	}
	return "dlq " + strings.Join(words, " ")
}

func (c *apiClient) completeRoute(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	c.timeout = min(c.timeout, 10*time.Second)
	if c.connect() != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	listed, err := c.routes.ListRoutes(cmd.Context(), &dlqv1.ListRoutesRequest{})
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	var names []cobra.Completion
	for _, route := range listed.GetRoutes() {
		if strings.HasPrefix(route.GetName(), typed) {
			names = append(names, display.Text(route.GetName()))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// firstOr returns the first argument, if there is one.
func firstOr(args []string, fallback string) string {
	if len(args) > 0 {
		return args[0]
	}
	return fallback
}
