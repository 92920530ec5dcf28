// Command go fails in many ways. See ../../README.md.
package main

import (
	"bufio"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"
)

type order struct {
	Amount   float64 `json:"amount"`
	Quantity int     `json:"quantity"`
}

func second[T any](_ T, err error) error { return err }

func causes(name, word, bad, id, number, sentence, city string) map[string]error {
	_, _, noPort := net.SplitHostPort(word + ".shop.example")
	found := map[string]error{
		"atoi":      second(strconv.Atoi(bad)),
		"float":     second(strconv.ParseFloat(bad, 64)),
		"range":     second(strconv.ParseInt(number+"000", 10, 8)),
		"bool":      second(strconv.ParseBool(word)),
		"time":      second(time.Parse(time.RFC3339, word)),
		"duration":  second(time.ParseDuration(word)),
		"zone":      second(time.LoadLocation(word + "x")),
		"address":   second(netip.ParseAddr(word)),
		"port":      noPort,
		"url":       second(url.Parse("https://shop.example/" + word + "/%zz")),
		"base64":    second(base64.StdEncoding.DecodeString(word + "!")),
		"file":      second(os.Open("/nonexistent/" + word + "/" + id)),
		"json":      json.Unmarshal([]byte(`{"amount": q`+word+`}`), &order{}),
		"amount":    json.Unmarshal(fmt.Appendf(nil, `{"amount": %q}`, bad), &order{}),
		"quantity":  json.Unmarshal(fmt.Appendf(nil, `{"quantity": %q}`, bad), &order{}),
		"fraction":  json.Unmarshal([]byte(`{"quantity": `+number+`.5}`), &order{}),
		"user":      fmt.Errorf("load user %q: no rows in result set", name),
		"tenant":    fmt.Errorf("tenant %s is suspended", word),
		"ship":      fmt.Errorf("ship order %s to %s: %w", id, city, os.ErrDeadlineExceeded),
		"greeting":  fmt.Errorf("render greeting for %s: template is empty", name),
		"long note": fmt.Errorf("note %q has %d characters", sentence, len(sentence)),
	}
	for _, why := range []string{"connection refused", "connection reset by peer", "connection timed out", "no route to host", "network is unreachable", "broken pipe"} {
		found[why] = fmt.Errorf("dial tcp 10.0.%d.7:5432: connect: %s", len(name), why)
	}
	for _, code := range []string{"NotFound", "Unavailable", "PermissionDenied", "DeadlineExceeded", "ResourceExhausted", "Internal"} {
		found[code] = fmt.Errorf("charge %s: rpc error: code = %s desc = the call failed", id, code)
	}
	for _, status := range []int{401, 503} {
		found[fmt.Sprint("status ", status)] = fmt.Errorf("POST https://pay.example/v1/%s: unexpected status %d", word, status)
	}
	return found
}

func main() {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		f := strings.Split(lines.Text(), "\t")
		for cause, err := range causes(f[0], f[1], f[2], f[3], f[4], f[5], f[6]) {
			if err != nil {
				fmt.Printf("%s\t%T\t%s\n", cause, err, strings.ReplaceAll(err.Error(), "\n", " "))
			}
		}
	}
}
