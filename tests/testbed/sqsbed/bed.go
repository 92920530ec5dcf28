// Package sqsbed runs tests against an emulator of SQS, moto or ElasticMQ, or against AWS.
//
// Set DLQ_TEST_SQS_REGION to run the conformance suite in your own account, with the
// standard credential chain. DLQ_TEST_SQS_URL gives another endpoint.
package sqsbed

import (
	"cmp"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/drivertest"
	driver "github.com/dlq-gateway/dlq/drivers/sqs"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed"
)

const (
	region, account = "us-east-1", "123456789012"
	// ARNPrefix and a name make the ARN of an emulator's queue.
	ARNPrefix = "arn:aws:sqs:" + region + ":" + account + ":"
	// lock is short, since a closed receiver's messages return only when it runs out.
	lock           = 2 * time.Second
	maxMessageSize = 64 << 10
	patience       = 2 * time.Minute
)

// Bed is one emulator or account.
type Bed struct {
	// Client reaches it past the link that Cut breaks. So does a client made from Config.
	Client *sqs.Client
	Config aws.Config
	// URL is the emulator's own endpoint.
	URL string

	front *front
	proxy *testbed.Proxy
	// outside says that the queues outlive the test unless they are deleted.
	outside bool
}

// New starts moto, until the test ends.
func New(t testing.TB) *Bed {
	t.Helper()
	prefix, port := testbed.Conda(t, "moto", "moto=5.1", "flask", "flask-cors"), strconv.Itoa(testbed.FreePort(t))
	command := exec.Command(filepath.Join(prefix, "bin", "moto_server"), "-H", "127.0.0.1", "-p", port)
	command.Env = []string{"HOME=" + t.TempDir(), "AWS_EC2_METADATA_DISABLED=true", "AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test"}
	return start(t, command, port)
}

// NewElasticMQ starts ElasticMQ, until the test ends.
func NewElasticMQ(t testing.TB) *Bed {
	t.Helper()
	classPath, port := testbed.Maven(t, "elasticmq", "org.elasticmq:elasticmq-server_2.13:1.6.14"), strconv.Itoa(testbed.FreePort(t))
	return start(t, testbed.Java(t, classPath,
		"-Drest-sqs.bind-hostname=127.0.0.1", "-Drest-sqs.bind-port="+port, "-Drest-stats.enabled=false",
		"-Dnode-address.host=127.0.0.1", "-Dnode-address.port="+port, "-Daws.region="+region, "-Daws.accountId="+account,
		"org.elasticmq.server.Main"), port)
}

// NewOutside uses the account that the environment names. It skips the test if there is none.
func NewOutside(t testing.TB) *Bed {
	t.Helper()
	region := os.Getenv("DLQ_TEST_SQS_REGION")
	if region == "" {
		t.Skip("set DLQ_TEST_SQS_REGION to test against your own AWS account")
	}
	own, err := config.LoadDefaultConfig(t.Context(), config.WithRegion(region))
	require.NoError(t, err)
	endpoint, err := url.Parse(cmp.Or(os.Getenv("DLQ_TEST_SQS_URL"), "https://sqs."+region+".amazonaws.com"))
	require.NoError(t, err)
	f := newFront(endpoint)
	f.signAs(own)
	// AWS sets the source itself. Another endpoint can be an emulator that does not.
	f.addsSources = os.Getenv("DLQ_TEST_SQS_URL") != ""
	b := connect(t, f)
	b.outside = true
	return b
}

func start(t testing.TB, server *exec.Cmd, port string) *Bed {
	t.Helper()
	testbed.StartProcess(t, server)
	testbed.WaitForPort(t, "127.0.0.1:"+port)
	endpoint := &url.URL{Scheme: "http", Host: "127.0.0.1:" + port}
	b := connect(t, newFront(endpoint))
	b.URL = endpoint.String()
	return b
}

func connect(t testing.TB, f *front) *Bed {
	t.Helper()
	server := httptest.NewServer(f)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	settings := aws.Config{
		Region: region, BaseEndpoint: &server.URL, HTTPClient: server.Client(),
		Credentials: credentials.NewStaticCredentialsProvider("test", "test", ""),
	}
	return &Bed{Client: sqs.NewFromConfig(settings), Config: settings, front: f, proxy: testbed.NewProxy(t, server.Listener.Addr().String())}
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

// SetLatency adds to every round trip of the driver.
func (b *Bed) SetLatency(roundTrip time.Duration) { b.proxy.SetLatency(roundTrip) }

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
