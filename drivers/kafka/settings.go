package kafka

import (
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/dlq-gateway/dlq/drivers"
)

// settings are the driver's own keys.
type settings struct {
	TLS  *drivers.TLS  `yaml:"tls"`
	SASL *saslSettings `yaml:"sasl"`
	// GroupPrefix and a dead-letter topic's name make the group that drains it.
	GroupPrefix string `yaml:"group_prefix"`
	// SessionTimeout is how long a killed gateway keeps its partitions.
	SessionTimeout time.Duration `yaml:"session_timeout"`
}

func readSettings(config drivers.Config) (settings, error) {
	s := settings{GroupPrefix: "dlq-gateway.", SessionTimeout: 10 * time.Second}
	if err := config.DecodeOptions(&s); err != nil {
		return s, err
	}
	if s.GroupPrefix == "" {
		return s, errors.New("group_prefix is empty")
	}
	if s.SessionTimeout < 6*time.Second || s.SessionTimeout > 30*time.Minute {
		return s, errors.New("session_timeout must be between 6s and 30m, which is what Kafka allows by default")
	}
	return s, nil
}

// clientOptions returns what every client of one broker has in common.
func clientOptions(config drivers.Config, s settings) ([]kgo.Opt, error) {
	seeds, err := parseSeeds(config.URL)
	if err != nil {
		return nil, err
	}
	options := []kgo.Opt{
		kgo.SeedBrokers(seeds...),
		kgo.ClientID("dlq-gateway"),
		kgo.DisableClientMetrics(),
		kgo.DialTimeout(5 * time.Second),
		// Enough to replace a stale connection or follow a moved coordinator.
		kgo.RequestRetries(3),
		kgo.RetryBackoffFn(func(tries int) time.Duration { return time.Duration(min(tries, 10)) * 100 * time.Millisecond }),
		kgo.MetadataMinAge(250 * time.Millisecond),
		kgo.MetadataMaxAge(30 * time.Second),
		kgo.MaxDecompressBatchBytes(largestDecompressed),
	}
	tlsConfig, err := config.LoadTLS(s.TLS)
	if err != nil {
		return nil, err
	}
	if tlsConfig != nil {
		options = append(options, kgo.DialTLSConfig(tlsConfig))
	}
	if s.SASL != nil {
		mechanism, err := s.SASL.mechanism(config, tlsConfig != nil)
		if err != nil {
			return nil, err
		}
		options = append(options, kgo.SASL(mechanism))
	}
	return options, nil
}

// parseSeeds reads a list of HOST:PORT. Its errors do not quote the list, in
// which someone may have put a password.
func parseSeeds(list string) ([]string, error) {
	if strings.Contains(list, "@") {
		return nil, errors.New("url cannot hold credentials: put them under sasl")
	}
	seeds := strings.FieldsFunc(list, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	if len(seeds) == 0 {
		return nil, errors.New("url must list at least one broker as HOST:PORT")
	}
	for i, seed := range seeds {
		seeds[i] = strings.TrimPrefix(strings.ToLower(seed), "kafka://")
		host, port, splitErr := net.SplitHostPort(seeds[i])
		_, portErr := strconv.ParseUint(port, 10, 16)
		if splitErr != nil || portErr != nil || host == "" || strings.Contains(host, "/") {
			return nil, fmt.Errorf("url: broker %d is not HOST:PORT (the keys tls and sasl choose the security protocol)", i+1)
		}
	}
	return seeds, nil
}
