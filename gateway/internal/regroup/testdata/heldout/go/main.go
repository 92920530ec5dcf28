// Command go fails in many ways. See ../../README.md.
package main

import (
	"bufio"
	"compress/gzip"
	"context"
	"encoding/csv"
	"encoding/hex"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"math/big"
	"net"
	"net/mail"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"
)

func second[T any](_ T, err error) error { return err }

func causes(name, word, bad, id, number, sentence, city string) map[string]error {
	_, _, cidr := net.ParseCIDR(word)
	var when struct{ At time.Time }
	var parcel struct{ Weight, Height int }
	found := map[string]error{
		"uint":     second(strconv.ParseUint("-"+number, 10, 64)),
		"hex":      second(hex.DecodeString("z" + word)),
		"big":      new(big.Int).UnmarshalText([]byte(bad)),
		"mail":     second(mail.ParseAddress(word)),
		"mac":      second(net.ParseMAC(word)),
		"cidr":     cidr,
		"regexp":   second(regexp.Compile("(" + word)),
		"gzip":     second(gzip.NewReader(strings.NewReader(sentence))),
		"csv":      second(csv.NewReader(strings.NewReader(word + `"x`)).Read()),
		"xml":      xml.Unmarshal([]byte("<"+word+"></b>"), new(any)),
		"day":      second(time.Parse(time.DateOnly, "2026-02-3"+strconv.Itoa(len(name)%10))),
		"time":     json.Unmarshal([]byte(`{"At": `+number+`}`), &when),
		"weight":   json.Unmarshal([]byte(`{"Weight": [`+number+`]}`), &parcel),
		"height":   json.Unmarshal([]byte(`{"Height": [`+number+`]}`), &parcel),
		"mkdir":    os.Mkdir("/nonexistent/"+city+"/"+id, 0o700),
		"stat":     second(os.Stat("/nonexistent/" + word + ".yaml")),
		"deadline": fmt.Errorf("reserve stock for %s in %s: %w", id, city, context.DeadlineExceeded),
		"canceled": fmt.Errorf("reserve stock for %s in %s: %w", id, city, context.Canceled),
		"eof":      fmt.Errorf("read s3://invoices/%s/%s: %w", word, id, io.ErrUnexpectedEOF),
		"struct":   fmt.Errorf("no carrier for %+v", struct{ City, ID string }{city, id}),
		"logfmt":   fmt.Errorf("quota exceeded tenant=%s used=%s", word, number),
		"patient":  fmt.Errorf("patient %s has no consent on file", name),
	}
	for _, state := range []string{"23505", "40001", "57014"} {
		found[state] = fmt.Errorf("save %s: the statement failed (SQLSTATE %s)", id, state)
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
