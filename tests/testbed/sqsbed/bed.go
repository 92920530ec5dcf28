// Package sqsbed runs the moto emulator of SQS for tests.
package sqsbed

import (
	"net/http/httptest"
	"net/url"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/drivertest"
	driver "github.com/dlq-gateway/dlq/drivers/sqs"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed"
)

const (
	region    = "us-east-1"
	arnPrefix = "arn:aws:sqs:" + region + ":123456789012:"
	// lock is short, since a closed receiver's messages return only when it runs out.
	lock           = 2 * time.Second
	maxMessageSize = 64 << 10
	patience       = 2 * time.Minute
)

// Bed is one emulator.
type Bed struct {
	// Client reaches it past the link that Cut breaks.
	Client *sqs.Client

	front *front
	proxy *testbed.Proxy
}

// New starts an emulator that lasts until the test ends.
func New(t testing.TB) *Bed {
	t.Helper()
	prefix, port := testbed.Conda(t, "moto", "moto=5.1", "flask", "flask-cors"), strconv.Itoa(testbed.FreePort(t))
	command := exec.Command(filepath.Join(prefix, "bin", "moto_server"), "-H", "127.0.0.1", "-p", port)
	command.Env = []string{"HOME=" + t.TempDir(), "AWS_EC2_METADATA_DISABLED=true", "AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test"}
	testbed.StartProcess(t, command)
	testbed.WaitForPort(t, "127.0.0.1:"+port)

	b := &Bed{front: newFront(&url.URL{Scheme: "http", Host: "127.0.0.1:" + port})}
	server := httptest.NewServer(b.front)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	b.proxy = testbed.NewProxy(t, server.Listener.Addr().String())
	b.Client = sqs.New(sqs.Options{
		Region: region, BaseEndpoint: &server.URL, HTTPClient: server.Client(),
		Credentials: credentials.NewStaticCredentialsProvider("test", "test", ""),
	})
	return b
}

// Driver implements drivertest.Harness.
func (b *Bed) Driver() drivers.Driver { return driver.Driver() }

// Settings implements drivertest.Harness. Its static keys keep the SDK from
// looking for credentials anywhere else.
func (b *Bed) Settings() map[string]any {
	return map[string]any{
		"url": "http://" + b.proxy.Addr(), "region": region, "visibility_timeout": lock.String(),
		"access_key_id": "test", "secret_access_key": "test",
	}
}

// Features implements drivertest.Harness.
func (b *Bed) Features() drivertest.Features {
	return drivertest.Features{Identity: true, Reason: dlqv1.Reason_REASON_DELIVERY_LIMIT, LargestBody: maxMessageSize, Redelivery: 2 * lock}
}

// Cut implements drivertest.Harness.
func (b *Bed) Cut() (restore func()) { return b.proxy.Cut() }

// DropReplies lets the driver's messages arrive and loses their confirmations.
func (b *Bed) DropReplies() (restore func()) { return b.proxy.DropReplies() }

// FIFO returns the same emulator as a harness whose queues are FIFO.
func (b *Bed) FIFO() drivertest.Harness { return fifoBed{b} }

type fifoBed struct{ *Bed }

func (b fifoBed) Features() drivertest.Features {
	features := b.Bed.Features()
	features.Dedup = true
	return features
}

func (b fifoBed) NewQueue(t testing.TB) drivertest.Queue { return b.newQueue(t, ".fifo") }
