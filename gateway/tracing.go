package gateway

import (
	"context"
	"fmt"
	"log/slog"
	"net/url"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/dlq-gateway/dlq/gateway/internal/config"
)

const flushTimeout = 3 * time.Second

// startTracing returns a nil provider when tracing is off.
func startTracing(ctx context.Context, settings config.Tracing, version string, log *slog.Logger) (trace.TracerProvider, func(), error) {
	if settings.Endpoint == "" {
		return nil, func() {}, nil
	}
	options := []otlptracehttp.Option{otlptracehttp.WithEndpointURL(settings.Endpoint)}
	if endpoint, err := url.Parse(settings.Endpoint); err == nil && len(endpoint.Path) <= 1 {
		options = append(options, otlptracehttp.WithURLPath("/v1/traces"))
	}
	exporter, err := otlptracehttp.New(ctx, options...)
	if err != nil {
		return nil, nil, fmt.Errorf("start tracing: %w", err)
	}
	provider := sdktrace.NewTracerProvider(
		sdktrace.WithBatcher(exporter),
		sdktrace.WithSampler(sdktrace.ParentBased(sdktrace.TraceIDRatioBased(settings.SampleRatio))),
		sdktrace.WithResource(resource.NewSchemaless(attribute.String("service.name", "dlq"), attribute.String("service.version", version))),
	)
	return provider, func() {
		flushing, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
		defer cancel()
		if err := provider.Shutdown(flushing); err != nil {
			log.Warn("the last traces were not exported", "error", err)
		}
	}, nil
}
