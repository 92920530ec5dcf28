package frameworks

import (
	"slices"
	"strings"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// outageClasses in a decoder's stack trace mean that it could not reach its
// schema registry, which says nothing about the payload.
var outageClasses = []string{
	"java.net.ConnectException", "java.net.SocketException", "java.net.SocketTimeoutException",
	"java.net.UnknownHostException", "java.net.NoRouteToHostException",
	"org.apache.kafka.common.errors.TimeoutException", "org.apache.kafka.connect.errors.RetriableException",
}

// readReason is unspecified when the broker's reason should stand.
func (f *framework) readReason(h *headers, e *dlqv1.Error) dlqv1.Reason {
	if named := reasonNamed(h.text(f.Reason)); named != dlqv1.Reason_REASON_UNSPECIFIED {
		return named
	}
	reason := f.ruledReason(h)
	mentioned := func(class string) bool { return e.GetType() == class || strings.Contains(e.GetStack(), class) }
	switch {
	case reason == dlqv1.Reason_REASON_MALFORMED_PAYLOAD && slices.ContainsFunc(outageClasses, mentioned):
		return dlqv1.Reason_REASON_DEPENDENCY_UNAVAILABLE
	case reason == dlqv1.Reason_REASON_UNSPECIFIED && len(f.Reason) == 0 && f.describesFailure():
		return dlqv1.Reason_REASON_HANDLER_ERROR
	}
	return reason
}

// ruledReason applies the entry's rules, then its malformed types.
func (f *framework) ruledReason(h *headers) dlqv1.Reason {
	for _, rule := range f.Reasons {
		if h.hasAny(rule.When) {
			return reasonNamed(rule.Reason)
		}
	}
	// Every field counts here, since the decoding exception can be the wrapper or its cause.
	for i := range f.ErrorType {
		if class, _ := h.value(&f.ErrorType[i]); slices.Contains(f.MalformedTypes, class) {
			return dlqv1.Reason_REASON_MALFORMED_PAYLOAD
		}
	}
	return dlqv1.Reason_REASON_UNSPECIFIED
}

var wordSeparators = strings.NewReplacer("-", "_", " ", "_")

// reasonNamed reads words such as "missing-entity" and "REASON_TIMEOUT".
func reasonNamed(word string) dlqv1.Reason {
	const prefix = "REASON_"
	name := strings.TrimPrefix(strings.ToUpper(wordSeparators.Replace(word)), prefix)
	return dlqv1.Reason(dlqv1.Reason_value[prefix+name])
}
