package servicebus

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus"
	"github.com/Azure/go-amqp"

	"github.com/dlq-gateway/dlq/drivers"
)

// errUnreadable marks something that arrived but that the SDK cannot decode.
var errUnreadable = errors.New("the Azure SDK cannot decode what the broker sent")

// errDenied marks a refusal by the administration API.
var errDenied = errors.New("the credential lacks the Manage right")

// contain turns the SDK's failures to decode into errUnreadable. Some are panics:
// it asserts the types of values that any producer or consumer can set.
func contain(call func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", errUnreadable, cause)
		}
	}()
	err = call()
	if err != nil && undecodablePattern.MatchString(err.Error()) {
		return fmt.Errorf("%w: %s", errUnreadable, undecodablePattern.FindString(err.Error()))
	}
	return err
}

// The SDK wraps many errors in a type that does not unwrap, leaving only their text.
var (
	conditionPattern   = regexp.MustCompile(`\*Error\{Condition: ([^,]+),`)
	undecodablePattern = regexp.MustCompile(`\b(decimal\d+|char) not implemented`)
)

// conditionOf returns the AMQP error condition behind an error, if there is one.
func conditionOf(err error) amqp.ErrCond {
	if err == nil {
		return ""
	}
	if errors.Is(err, azservicebus.ErrMessageTooLarge) {
		return amqp.ErrCondMessageSizeExceeded
	}
	if match := conditionPattern.FindStringSubmatch(err.Error()); match != nil {
		return amqp.ErrCond(match[1])
	}
	return ""
}

func hasCode(err error, code azservicebus.Code) bool {
	sdkErr, ok := errors.AsType[*azservicebus.Error](err)
	return ok && sdkErr.Code == code
}

// needsSession says that a plain receiver was refused by a session entity.
func needsSession(err error) bool {
	return conditionOf(err) == amqp.ErrCondNotAllowed && strings.Contains(strings.ToLower(err.Error()), "requires sessions")
}

// explain marks an error that says an entity does not exist.
func explain(err error) error {
	if conditionOf(err) == amqp.ErrCondNotFound || hasCode(err, azservicebus.CodeNotFound) {
		return fmt.Errorf("%w: %w", drivers.ErrNotFound, err)
	}
	return err
}
